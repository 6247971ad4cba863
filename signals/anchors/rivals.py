"""A view's rival: the view of another document that fits it best, in a given language.

Only views that share a *key*, one of their heaviest anchors, are compared. So each key can be
searched apart from the others, and a view meets at most `KEYS * HOLDERS` of a language.
"""

from typing import NamedTuple

import numpy as np

from polydrift.signals.anchors.rows import (
    Floats,
    Ints,
    Rows,
    look_up,
    ranks,
    row_numbers,
    rows_of,
    where,
)
from polydrift.signals.anchors.signatures import fits

KEYS = 24
# A key leads to this many views of each language: those in which it weighs most.
HOLDERS = 16
_SEARCHES_AT_ONCE = 10_000
# About the fit that two unrelated texts have. It is added before a logarithm is taken.
CHANCE_FIT = 0.05
# These define the published `mismatch`. A good rival says more than a poor fit, which may only
# mean that the texts have few anchors.
_RIVAL_POWER, _STEEPNESS = 1.2, 2
# These define `suggested_doc_id`: a rival that fits this much better than the view's own document,
# and at all, where `mismatch` is not below 0.45.
_CLEARLY_BETTER, _LEAST_FIT, _DOUBT = 1.25, 0.08, -0.2
# The fit of a page that has no source with the one to suggest (benchmarks/orphans.py).
_PARTNER_FIT = 0.25


class Rivals(NamedTuple):
    search: Ints  # those that found one
    view: Ints
    fit: Floats


def find_rivals(
    signed: Rows, keys: Rows, documents: Ints, langs: Ints, seekers: Ints, sought_langs: Ints
) -> Rivals:
    """Search for each of `seekers` in its sought language. Of equal rivals, the first row wins."""
    n_langs = max(langs.max(initial=0), sought_langs.max(initial=0)) + 1

    def entries(rows: Rows, row_langs: Ints) -> Ints:
        return np.asarray(rows.indices.astype(np.int64) * n_langs + row_langs[row_numbers(rows)])

    index, columns = np.unique(entries(keys, langs), return_inverse=True)
    holders = where(rows_of(keys.indptr, columns, keys.data), ranks(columns, keys.data) < HOLDERS)
    holders.resize(len(langs), len(index) + 1)
    holders = holders.astype(bool).T.tocsr()

    found = [Rivals(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
    for start in range(0, len(seekers), _SEARCHES_AT_ONCE):
        batch = slice(start, start + _SEARCHES_AT_ONCE)
        asked = keys[seekers[batch]]
        wanted = entries(asked, sought_langs[batch])
        places = look_up(index, np.arange(len(index)), wanted, len(index))
        asked = rows_of(asked.indptr, places, asked.data)
        asked.resize(asked.shape[0], len(index) + 1)
        met = (asked.astype(bool) @ holders).sorted_indices().tocoo()
        foreign = documents[seekers[batch][met.row]] != documents[met.col]
        search, view = start + met.row[foreign], met.col[foreign]
        fit = fits(signed, seekers[search], view)
        order = np.lexsort((-fit, search))
        best = order[np.diff(search[order], prepend=-1) != 0]
        found.append(Rivals(search[best], view[best], fit[best]))
    return Rivals(*map(np.concatenate, zip(*found, strict=True)))


def pull(rival_fit: Floats, fit_at_home: Floats) -> Floats:
    """A rival that fits its own document better still is likely a neighbour, and counts less."""
    return np.asarray(rival_fit * (1 + np.minimum(1, rival_fit / (fit_at_home + 1e-9))) / 2)


def mismatch_log_odds(fit: Floats, pulls: Floats) -> Floats:
    """How much better two views fit their rivals than each other."""
    ratio = _RIVAL_POWER * np.log(pulls + CHANCE_FIT) - np.log(fit + CHANCE_FIT)
    return np.asarray(_STEEPNESS * ratio)


def is_suggested(fit: Floats, rival_fit: Floats, log_odds: Floats, is_orphan: Ints) -> Ints:
    """Whether a view's rival is worth naming."""
    is_better = (rival_fit >= np.maximum(_CLEARLY_BETTER * fit, _LEAST_FIT)) & (log_odds > _DOUBT)
    return np.where(is_orphan, rival_fit >= _PARTNER_FIT, is_better)
