"""A view's rival: the view of another document that fits it best, in a given language.

Only views that share a *key*, one of their heaviest anchors, are compared, and a view meets at most
`KEYS * HOLDERS` of a language. What their keys alone have in common picks a *shortlist* from those,
and only the shortlist's signatures have to be fetched.
"""

from typing import NamedTuple

import numpy as np

from polydrift.kernels import sparse
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.sparse_rows import Rows, heaviest, ranks, row_numbers, where

KEYS = 24
# A key leads to this many views of each language: those in which it weighs most.
HOLDERS = 16
# A shortlist has the view whose keys fit best. It has more, up to so many, if they are in question:
# if their keys fit at least this share as well as those of the seeker's own document.
_SHORTLIST, _IN_QUESTION = 16, 0.5
_SEARCHES_AT_ONCE = 5_000
# About the fit that two unrelated texts have. It is added before a logarithm is taken.
CHANCE_FIT = 0.05
# These define the published `mismatch`. A good rival says more than a poor fit, which may only
# mean that the texts have few anchors.
_RIVAL_POWER, _STEEPNESS = 1.2, 2


class Searches(NamedTuple):
    """Each is one view's, in one language."""

    # Its keys. Their columns are the rows of the holders.
    keys: Rows
    # The holders that are views of its own document: the first, and the one after the last.
    own_first: Ints
    own_end: Ints
    # The product of its keys with those of its own document's view in that language.
    at_home: Ints


def holders(keys: Ints, weights: Ints) -> Ints:
    """Of some views' entries, those to which their key leads, sorted by key.

    Of equals the earlier win, so cutting each stretch of the views first changes nothing.
    """
    order = np.argsort(keys, kind="stable")
    groups = np.cumsum(np.diff(keys[order], prepend=-1) != 0)
    return np.asarray(order[ranks(groups, weights[order]) < HOLDERS])


def shortlists(searches: Searches, held: Rows, is_exhaustive: bool) -> Rows:
    """A row for each search. `held` has a row for each key, and a column for each holder."""
    found = []
    for start in range(0, max(len(searches.at_home), 1), _SEARCHES_AT_ONCE):
        keys, first, end, at_home = (own[start : start + _SEARCHES_AT_ONCE] for own in searches)
        met = keys @ held
        sizes = np.diff(met.indptr)
        met = where(met, (met.indices < first.repeat(sizes)) | (met.indices >= end.repeat(sizes)))
        if not is_exhaustive:
            met = heaviest(met, _SHORTLIST)
            rows = row_numbers(met)
            is_best = ranks(rows, met.data) == 0
            met = where(met, is_best | (met.data >= _IN_QUESTION * at_home[rows]))
        found.append(met.sorted_indices())
    return sparse.vstack(found, format="csr")


def pull(rival_fit: Floats, fit_at_home: Floats) -> Floats:
    """A rival that fits its own document better still is likely a neighbour, and counts less."""
    return np.asarray(rival_fit * (1 + np.minimum(1, rival_fit / (fit_at_home + 1e-9))) / 2)


def mismatch_log_odds(fit: Floats, pulls: Floats) -> Floats:
    """How much better two views fit their rivals than each other."""
    ratio = _RIVAL_POWER * np.log(pulls + CHANCE_FIT) - np.log(fit + CHANCE_FIT)
    return np.asarray(_STEEPNESS * ratio)
