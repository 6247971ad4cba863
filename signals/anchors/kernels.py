"""The loops behind the functions of `rows`."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from polydrift.sampler.compiled import compiled, inlined

Ints: TypeAlias = NDArray[Any]

# A row's number among so many, an anchor and a weight share one word, which numpy sorts quickly.
SORTED_ROWS, _WEIGHT_BITS = 256, 24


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
    """The left row is held in a hash table, whose slots count its entries from 1."""
    slots, found = np.zeros(n_slots, np.int32), np.zeros(len(rows), np.int64)
    mask, first, last = n_slots - 1, 0, 0
    for pair in range(len(rows)):
        if not pair or rows[pair] != rows[pair - 1]:
            first, last = starts[rows[pair]], starts[rows[pair] + 1]
            for at in range(first, last):
                slot = anchors[at] & mask
                while slots[slot]:
                    slot = (slot + 1) & mask
                slots[slot] = at + 1
        total = 0
        for at in range(other_starts[other_rows[pair]], other_starts[other_rows[pair] + 1]):
            slot = other_anchors[at] & mask
            while slots[slot]:
                if anchors[slots[slot] - 1] == other_anchors[at]:
                    total += weights[slots[slot] - 1] * other_weights[at]
                    break
                slot = (slot + 1) & mask
        found[pair] = total
        if pair + 1 < len(rows) and rows[pair + 1] != rows[pair]:
            _clear(slots, anchors[first:last])
    return found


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


@compiled
def search(shift: int, anchors: Ints, guide: Ints, wanted: Ints) -> Ints:
    places = np.empty(len(wanted), np.int64)
    for n, anchor in enumerate(wanted):
        low, high = guide[anchor >> shift], guide[(anchor >> shift) + 1]
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if anchors[middle] < anchor else (low, middle)
        places[n] = low
    return places
