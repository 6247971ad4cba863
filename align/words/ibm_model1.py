"""IBM Model 1 (Brown et al. 1993), trained in both directions at once.

Two words count as aligned as far as both directions agree on it (Liang, Taskar and Klein 2006).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled

ITERATIONS = 4
# The weight of aligning a word with nothing, beside its translation probabilities.
NULL = 0.02
# Added to a word's count, or a rare word would soak up all that is unexplained around it.
SMOOTHING = 1.0


class Bitext(NamedTuple):
    """Pairs of sentences. Each language numbers its words from 0, without gaps."""

    own: Ints
    own_starts: Ints
    other: Ints
    other_starts: Ints


class Alignments(NamedTuple):
    """Pairs of words that meet, sorted by the first, and how often they align in each group."""

    own: Ints
    other: Ints
    counts: Floats


def align_words(bitext: Bitext, groups: Ints, n_groups: int, least: float) -> Alignments:
    """`groups` has each sentence pair's. Word pairs that align less than `least` are left out."""
    order = np.argsort(bitext.own, kind="stable")
    sentences = np.repeat(np.arange(len(groups)), np.diff(bitext.own_starts))[order]
    firsts, lasts = bitext.other_starts[sentences], bitext.other_starts[sentences + 1]
    n_cells = int((lasts - firsts).sum())
    cells, own, other = _cells(bitext.own[order], firsts, lasts, bitext.other, n_cells)
    counts, everything = np.ones(len(own), np.float32), np.arange(len(own), dtype=np.int32)
    one_group = np.zeros(len(sentences), np.int64)
    for iteration in range(ITERATIONS):
        chances = _chances(counts, own, other, len(bitext.own), len(bitext.other))
        if iteration < ITERATIONS - 1:
            counts = np.zeros(len(own), np.float32)
            _expect(cells, firsts, lasts, chances, everything, one_group, counts)
    # Only the pairs that may be kept get a count for each group. The others share a spare row.
    is_kept = counts >= least
    rows = (np.cumsum(is_kept) * is_kept * n_groups).astype(np.int32)
    counts = np.zeros((is_kept.sum() + 1) * n_groups, np.float32)
    _expect(cells, firsts, lasts, chances, rows, groups[sentences].astype(np.int64), counts)
    by_group = counts.reshape(-1, n_groups)[1:].astype(np.float64)
    return Alignments(own[is_kept], other[is_kept], by_group)


@compiled
def _cells(
    own: Ints, firsts: Ints, lasts: Ints, other: Ints, n_cells: int
) -> tuple[Ints, Ints, Ints]:
    """Number the word pairs. A cell is a word of `own`, which is sorted, with one beside it."""
    cells = np.empty(n_cells, np.int32)
    left, right = np.empty(n_cells, np.int32), np.empty(n_cells, np.int32)
    latest, cell, n_pairs = np.zeros(len(other), np.int32), 0, 0
    for word in range(len(own)):
        for partner in other[firsts[word] : lasts[word]]:
            if not latest[partner] or left[latest[partner] - 1] != own[word]:
                left[n_pairs], right[n_pairs] = own[word], partner
                n_pairs += 1
                latest[partner] = n_pairs
            cells[cell] = latest[partner] - 1
            cell += 1
    return cells, left[:n_pairs], right[:n_pairs]


@compiled
def _chances(
    counts: NDArray[np.float32], own: Ints, other: Ints, n_own: int, n_other: int
) -> NDArray[np.float32]:
    """The M step: for each pair, t(other | own) and t(own | other)."""
    own_totals, other_totals = np.zeros(n_own), np.zeros(n_other)
    for pair, count in enumerate(counts):
        own_totals[own[pair]] += count
        other_totals[other[pair]] += count
    chances = np.empty((len(counts), 2), np.float32)
    for pair, count in enumerate(counts):
        chances[pair, 0] = count / (own_totals[own[pair]] + SMOOTHING)
        chances[pair, 1] = count / (other_totals[other[pair]] + SMOOTHING)
    return chances


@compiled
def _expect(
    cells: Ints,
    firsts: Ints,
    lasts: Ints,
    chances: NDArray[np.float32],
    rows: Ints,
    columns: Ints,
    counts: NDArray[np.float32],
) -> None:
    """The E step. A cell counts at its pair's row plus its word's column."""
    n_other = 0
    for last in lasts:
        n_other = max(n_other, last)
    own_sums, other_sums, cell = np.zeros(len(firsts)), np.zeros(n_other), 0
    for word in range(len(firsts)):
        for partner in range(firsts[word], lasts[word]):
            other_sums[partner] += chances[cells[cell], 0]
            own_sums[word] += chances[cells[cell], 1]
            cell += 1
    cell = 0
    for word in range(len(firsts)):
        for partner in range(firsts[word], lasts[word]):
            pair = cells[cell]
            both = chances[pair, 0] * chances[pair, 1]
            both /= (other_sums[partner] + NULL) * (own_sums[word] + NULL)
            counts[rows[pair] + columns[word]] += np.sqrt(both)
            cell += 1
