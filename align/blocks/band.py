"""Where the path through two versions may run, so that its cost grows with their length only."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from polydrift.align.blocks.viterbi import Strand
from polydrift.kernels.arrays import Ints

# In blocks. A landmark may be wrong, so the path may pass it by this far.
MARGIN = 24
# Where no landmark is further than the first from the diagonal, the second is margin enough.
_IN_STEP, _NARROW_MARGIN = 2, 3
# Between landmarks, it strays at most this far from the straight line.
FURTHEST = 1000


def band(source: Strand, translation: Strand, n_keys: int) -> tuple[Ints, Ints]:
    """For each number of the source's blocks, the fewest and most of the translation's."""
    n, m = len(source.kinds), len(translation.kinds)
    whole = np.zeros(n + 1, np.int64), np.full(n + 1, m)
    if min(n, m) <= (MARGIN if abs(n - m) <= _IN_STEP else 2 * MARGIN):
        return whole
    rows, columns = _landmarks(source, translation, n_keys)
    is_in_step = np.abs(rows - columns).max(initial=abs(n - m)) <= _IN_STEP
    margin = _NARROW_MARGIN if is_in_step else MARGIN
    if min(n, m) <= 2 * margin:
        return whole
    rows, columns = np.concatenate(([-1], rows, [n + 1])), np.concatenate(([0], columns, [m]))
    steps = np.arange(n + 1)
    before = np.searchsorted(rows, steps - margin, "right") - 1
    after = np.searchsorted(rows, steps + margin)
    low = np.maximum(columns[np.maximum(before, 0)] - margin, 0)
    high = np.minimum(columns[np.minimum(after, len(rows) - 1)] + margin, m)
    line = np.interp(np.arange(-1, n + 2), rows, columns).astype(np.int64)
    return np.maximum(low, line[:-2] - FURTHEST), np.minimum(high, line[2:] + FURTHEST)


def _landmarks(source: Strand, translation: Strand, n_keys: int) -> tuple[Ints, Ints]:
    """The longest rising chain of pairs of blocks that are the only holders of some key."""
    rows, columns = _only_holders(source, n_keys), _only_holders(translation, n_keys)
    both = (rows >= 0) & (columns >= 0)
    order = np.lexsort((-columns[both], rows[both]))
    rows, columns = rows[both][order], columns[both][order]
    chain = longest_rising(columns.tolist())
    return rows[chain], columns[chain]


def longest_rising(numbers: Sequence[int]) -> list[int]:
    """Return the indexes of a longest increasing subsequence, found by patience sorting."""
    # The lowest end of a chain of each length, and each number's place in one.
    ends: list[int] = []
    places = []
    for number in numbers:
        places.append(bisect_left(ends, number))
        ends[places[-1] : places[-1] + 1] = [number]
    chain: list[int] = []
    for n in reversed(range(len(places))):
        if places[n] == len(ends) - len(chain) - 1:
            chain.append(n)
    return chain[::-1]


def _only_holders(side: Strand, n_keys: int) -> Ints:
    holders = np.full(n_keys, -1)
    holders[side.keys] = np.repeat(np.arange(len(side.kinds)), np.diff(side.starts))
    return np.where(np.bincount(side.keys, minlength=n_keys) == 1, holders, -1)
