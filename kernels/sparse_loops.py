"""The loops behind the functions of `sparse_rows`."""

import numpy as np

from polydrift.kernels.arrays import Ints
from polydrift.kernels.compiled import compiled, inlined

# A row's number among so many, an anchor and a weight share one word, which numpy sorts quickly.
SORTED_ROWS, _WEIGHT_BITS = 256, 24
# Filling and clearing a hash table takes as long as so many merges.
_MOST_MERGED = 2


@compiled
def packed(starts: Ints, anchors: Ints, weights: Ints) -> Ints:
    entries = np.empty(len(anchors), np.int64)
    for row in range(len(starts) - 1):
        for at in range(starts[row], starts[row + 1]):
            entries[at] = (row % SORTED_ROWS << 31 | anchors[at]) << _WEIGHT_BITS | weights[at]
    return entries


@compiled
def added(starts: Ints, entries: Ints) -> tuple[Ints, Ints, Ints]:
    anchors, weights = np.empty(len(entries), np.int32), np.empty(len(entries), np.int32)
    new_starts, n = np.zeros(len(starts), np.int32), 0
    for row in range(len(starts) - 1):
        before, total = -1, 0
        for at in range(starts[row], starts[row + 1]):
            anchor = entries[at] >> _WEIGHT_BITS & (1 << 31) - 1
            total = total * (anchor == before) + (entries[at] & (1 << _WEIGHT_BITS) - 1)
            n += anchor != before
            anchors[n - 1], weights[n - 1], before = anchor, total, anchor
        new_starts[row + 1] = n
    return new_starts, anchors[:n], weights[:n]


@compiled
def products(
    n_slots: int,
    starts: Ints,
    anchors: Ints,
    weights: Ints,
    rows: Ints,
    other_starts: Ints,
    other_anchors: Ints,
    other_weights: Ints,
    other_rows: Ints,
) -> Ints:
    """A left row that comes again and again is held in a hash table, whose slots count its
    entries from 1. Any other is merged with its partner."""
    slots, found = np.zeros(n_slots, np.int32), np.zeros(len(rows), np.int64)
    mask, start = n_slots - 1, 0
    while start < len(rows):
        first, last, end = starts[rows[start]], starts[rows[start] + 1], start + 1
        while end < len(rows) and rows[end] == rows[start]:
            end += 1
        is_held = end - start > _MOST_MERGED
        for at in range(first, last if is_held else first):
            slot = anchors[at] & mask
            while slots[slot]:
                slot = (slot + 1) & mask
            slots[slot] = at + 1
        for pair in range(start, end):
            theirs = slice(other_starts[other_rows[pair]], other_starts[other_rows[pair] + 1])
            other = other_anchors[theirs], other_weights[theirs]
            if is_held:
                found[pair] = _looked_up(slots, anchors, weights, *other)
            else:
                found[pair] = _merged(anchors[first:last], weights[first:last], *other)
        if is_held:
            _clear(slots, anchors[first:last])
        start = end
    return found


@inlined
def _looked_up(slots: Ints, anchors: Ints, weights: Ints, others: Ints, their_weights: Ints) -> int:
    total, mask = 0, len(slots) - 1
    for at in range(len(others)):
        slot = others[at] & mask
        while slots[slot]:
            if anchors[slots[slot] - 1] == others[at]:
                total += weights[slots[slot] - 1] * their_weights[at]
                break
            slot = (slot + 1) & mask
    return total


@inlined
def _merged(anchors: Ints, weights: Ints, others: Ints, their_weights: Ints) -> int:
    """With no branch to guess. Unsigned places spare numba's test for negative ones."""
    total, here, there = 0, np.uint64(0), np.uint64(0)
    while here < np.uint64(len(anchors)) and there < np.uint64(len(others)):
        own, other = anchors[here], others[there]
        total += weights[here] * their_weights[there] * (own == other)
        here, there = here + np.uint64(own <= other), there + np.uint64(other <= own)
    return total


@inlined
def _clear(slots: Ints, anchors: Ints) -> None:
    for anchor in anchors:
        slot = anchor & (len(slots) - 1)
        while slots[slot]:
            slots[slot], slot = 0, (slot + 1) & (len(slots) - 1)


@compiled
def heaviest(
    group_bits: int, starts: Ints, anchors: Ints, weights: Ints, sizes: Ints
) -> tuple[Ints, Ints, Ints]:
    room = min(len(anchors), (len(starts) - 1) * len(sizes) * _greatest(sizes)) + 1
    kept_anchors, kept_weights = np.empty(room, np.int32), np.empty(room, np.int32)
    kept_starts, n = np.zeros(len(starts), np.int32), 0
    for row in range(len(starts) - 1):
        end = starts[row]
        while end < starts[row + 1]:
            start, group = end, anchors[end] >> group_bits
            while end < starts[row + 1] and anchors[end] >> group_bits == group:
                end += 1
            least, equals = _bar(weights[start:end], sizes[group])
            for at in range(start, end):
                kept_anchors[n], kept_weights[n] = anchors[at], weights[at]
                equals -= weights[at] == least
                n += (weights[at] > least) | ((weights[at] == least) & (equals >= 0))
        kept_starts[row + 1] = n
    return kept_starts, kept_anchors[:n], kept_weights[:n]


@inlined
def _bar(weights: Ints, n: int) -> tuple[int, int]:
    """The nth greatest weight, found by halving, and how many that equal it are among the n."""
    low, high, above = -1, _greatest(weights) if len(weights) > n else -1, 0
    while low < high:
        middle, more = (low + high) >> 1, 0
        for at in range(len(weights)):
            more += weights[at] > np.int32(middle)  # twice as many fit in a vector
        if more >= n:
            low = middle + 1
        else:
            high, above = middle, more
    return high, n - above


@inlined
def _greatest(values: Ints) -> int:
    greatest = 0
    for value in values:
        greatest = max(greatest, value)
    return greatest
