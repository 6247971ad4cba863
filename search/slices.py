"""How far a third of a view strays, both from the rest of it and from another version."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from polydrift.align.bags import MENTION
from polydrift.align.glossary import Glossary, weigh
from polydrift.kernels import sparse
from polydrift.kernels.arrays import Floats, Ints, starts_of
from polydrift.kernels.sparse_rows import Rows, products, row_numbers, rows_of, spread, summed
from polydrift.search.signatures import LENGTH, fits, shared_form
from polydrift.text.stems import Stemmed

SLICES = 6
# About what two unrelated texts share apart from their names. It is added before a logarithm.
CHANCE_FIT_OF_WORDS = 0.005
# What another language says counts a little less than the view's own rest. Chosen on insertions
# planted in English, German and Vietnamese articles.
_ACROSS = 0.8


class Slices(NamedTuple):
    """Unit vectors of words and numbers, `SLICES` rows to a view."""

    own: Rows  # to compare within the view
    shared: Rows  # to compare with other languages

    @classmethod
    def stacked(cls, groups: Sequence["Slices"], order: Ints) -> "Slices":
        """The views of several groups, in another order."""
        rows = (order[:, None] * SLICES + np.arange(SLICES)).ravel()
        return cls(*(sparse.vstack(own, format="csr")[rows] for own in zip(*groups, strict=True)))


def slices(excerpts: Stemmed, folds: Ints, glossary: Glossary) -> Slices:
    """Return each excerpt after its title, in slices of equally many characters."""
    titles, ends = excerpts.text_starts[:-1], excerpts.text_starts[1:]
    first, last = excerpts.spans[titles, 1], excerpts.spans[ends - 1, 1]
    cuts = first[:, None] + (last - first)[:, None] * np.arange(SLICES + 1) // SLICES
    edges = excerpts.starts.searchsorted(cuts.astype(excerpts.starts.dtype))
    words = spread(edges[:, 0], edges[:, -1])[1]
    stems = excerpts.stems[excerpts.terms[words]]
    bags = summed(starts_of(np.diff(edges).ravel()), stems, np.full(len(stems), MENTION))
    own = weigh(bags, glossary.anchors, glossary.worths.rarity)
    shared = shared_form(bags, np.repeat(folds, SLICES), glossary)
    return Slices(*(_unit(rows, glossary.worths.rarity[0]) for rows in (own, shared)))


def straying(views: Slices, references: Ints) -> Floats:
    """For each two adjacent slices after the first, and each view: the log ratio by which they hang
    together, yet agree less than the others do with the view's rest and with its reference."""
    first = np.arange(len(references)) * SLICES
    pairs = list(combinations(range(SLICES), 2))
    left, right = ((first[:, None] + side).ravel() for side in np.array(pairs).T)
    within = dict(zip(pairs, fits(views.own, left, right).reshape(-1, len(pairs)).T, strict=True))
    shared = views.shared
    wholes = summed(shared.indptr[::SLICES], shared.indices, shared.data // SLICES)
    across = products(wholes, references.repeat(SLICES), shared, np.arange(shared.shape[0]))
    across = across.reshape(-1, SLICES).T / LENGTH**2

    def level(values: list[Floats]) -> Floats:
        return np.asarray(np.log(sum(values) / len(values) + CHANCE_FIT_OF_WORDS))

    strays = []
    for third in pairwise(range(1, SLICES)):
        rest = [i for i in range(SLICES) if i not in third]
        apart = level([within[min(i, j), max(i, j)] for i in third for j in rest])
        together = level([within[third]]) + level([within[p] for p in combinations(rest, 2)])
        matched = level([across[i] for i in rest]) - level([across[i] for i in third])
        strays.append(together / 2 - apart + _ACROSS * matched)
    return np.array(strays)


def _unit(rows: Rows, padding: int) -> Rows:
    numbers = row_numbers(rows)
    norms = np.sqrt(np.bincount(numbers, rows.data.astype(float) ** 2) + float(padding) ** 2)
    return rows_of(rows.indptr, rows.indices, LENGTH * (rows.data / norms[numbers]))
