"""Which sentences are partners, from any measure of their similarity."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled
from polydrift.text.stems import Stemmed

# What a pair pays for each nat by which its lengths are out of proportion.
_UNEVEN = 0.1
# And for sharing a sentence with the pair before it.
_SHARED = 0.1


class Bars(NamedTuple):
    """The similarity that a pair must pass: on the path, and out of order."""

    in_order: float
    moved: float


def partners(pairs: SentencePairs, own: Stemmed, other: Stemmed, bars: Bars) -> SentencePairs:
    """The best path that keeps the order of both texts, and the best match of what it skips."""
    if not len(pairs.own):
        return pairs
    lengths = np.diff(own.spans)[pairs.own, 0] + 10, np.diff(other.spans)[pairs.other, 0] + 10
    ratios, trust = np.log(lengths[0] / lengths[1]), pairs.similarity**4 + 1e-12
    uneven = np.abs(ratios - (ratios * trust).sum() / trust.sum())
    gains = pairs.similarity - bars.in_order - _UNEVEN * uneven
    chosen = best_path(pairs.own, pairs.other, gains, other.n_sentences)
    on_path = chosen.copy()
    for sentences, n in (pairs.own, own.n_sentences), (pairs.other, other.n_sentences):
        bar = np.full(n, bars.moved)
        np.maximum.at(bar, sentences, pairs.similarity)
        bar[sentences[on_path]] = np.inf
        chosen |= pairs.similarity >= bar[sentences]
    return SentencePairs(*(column[chosen] for column in pairs))


@compiled
def best_path(rows: Ints, columns: Ints, gains: Floats, n_columns: int) -> NDArray[np.bool_]:
    """The chain of cells, rising in row and column, with the greatest sum. Skips are free.

    A cell may also lie right beside or below the one before it. Cells are sorted.
    """
    # Cells count from 1 here, and 0 is the empty chain.
    sums, before = np.zeros(len(rows) + 1), np.zeros(len(rows) + 1, np.int32)
    # A Fenwick tree of the best cell up to each column, and the last cell of each, in earlier rows.
    tree, above = np.zeros(n_columns + 1, np.int32), np.zeros(n_columns, np.int64)
    entered, best = 0, 0
    for cell in range(len(rows)):
        while rows[entered] < rows[cell]:
            entered += 1
            above[columns[entered - 1]], node = entered, columns[entered - 1] + 1
            while node <= n_columns:
                if sums[entered] > sums[tree[node]]:
                    tree[node] = entered
                node += node & -node
        previous, node = 0, int(columns[cell])
        while node:
            if sums[tree[node]] > sums[previous]:
                previous = tree[node]
            node -= node & -node
        total = sums[previous]
        for near in (cell, above[columns[cell]]):
            down, across = rows[cell] - rows[near - 1], columns[cell] - columns[near - 1]
            if near and down + across == 1 and down * across == 0 and sums[near] - _SHARED > total:
                previous, total = near, sums[near] - _SHARED
        sums[cell + 1], before[cell + 1] = total + gains[cell], previous
        if sums[cell + 1] > sums[best]:
            best = cell + 1
    chosen = np.zeros(len(rows), np.bool_)
    while best:
        chosen[best - 1], best = True, before[best]
    return chosen
