"""A shard's working copy of N_ℓkt: the rows of the words that it holds, laid out for Eq. 7.

A sparse row is a list of `count << 16 | topic`, padded with zeros to whole vectors. A word with
many topics, or with a count that might not fit, has a dense row: a float32 for every topic. Such a
count is rounded beyond 2²⁴, so the row is followed by an int32 for every topic, the exact change.

A topic's *place* is its position in the row, which in a dense row is the topic itself.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.compiled import compiled, inlined, read_only
from polydrift.sampler import lanes
from polydrift.sampler.counts import Counts
from polydrift.sampler.lanes import SPAN, TOPIC_BITS, TOPIC_MASK, WIDTH, Lanes
from polydrift.sampler.shard import Shard

DENSE = -1  # stands for a row's length
_ONE = 1 << TOPIC_BITS
_LARGEST_SPARSE_COUNT = (1 << 32 - TOPIC_BITS) - 1
_ALWAYS_SPARSE = 4 * WIDTH
LINE = 16  # entries in a cache line
_HEAD = np.dtype([("start", np.uint32), ("length", np.int32)], align=True)

Floats = NDArray[np.float32]


class Rows(NamedTuple):
    heads: NDArray[np.void]  # for each word; its start counts cache lines
    entries: NDArray[np.uint32]
    counts: Floats  # the same memory, as dense rows see it
    changes: NDArray[np.int32]  # and from `width` on, so that a dense row's start finds its changes
    width: int  # of a dense row


def padded(n_topics: int) -> int:
    return -(-n_topics // SPAN) * SPAN


def aligned_zeros(size: int) -> Floats:
    """Zeros that begin at a cache line, so that no vector straddles two."""
    memory = np.zeros(size + LINE, np.float32)
    return memory[-memory.ctypes.data // memory.itemsize % LINE :][:size]


def copy_rows(shard: Shard, table: Counts, n_topics: int) -> Rows:
    """Each row has room for all the topics that the shard's own tokens could add to it."""
    shard, table, width = read_only(shard), read_only(table), padded(n_topics)
    heads = np.empty(len(shard.words), _HEAD)
    # Topic for topic, a dense row is read about eight times as fast.
    longest_sparse = max(_ALWAYS_SPARSE, width // 8)
    counts = aligned_zeros(LINE * _lay_out(shard, table, width, longest_sparse, heads))
    rows = Rows(heads, counts.view(np.uint32), counts, counts[width:].view(np.int32), width)
    _fill(shard.words, table, rows)
    return rows


@compiled
def _lay_out(
    shard: Shard, table: Counts, width: int, longest_sparse: int, heads: NDArray[np.void]
) -> int:
    lines = 0
    for row, word in enumerate(shard.words):
        first, end = table.starts[word], table.starts[word + 1]
        length, largest = end - first, 0
        while first < end:
            largest, first = max(largest, table.values[np.uint64(first)]), lanes.step(first, 1)
        room = min(length + shard.occurrences[row], width)
        if length > longest_sparse or largest + shard.occurrences[row] > _LARGEST_SPARSE_COUNT:
            length, room = DENSE, 2 * width
        heads[row]["start"], heads[row]["length"] = lines, length
        lines += (room + LINE - 1) // LINE
    return lines


@compiled
def _fill(words: NDArray[np.int32], table: Counts, rows: Rows) -> None:
    for row, word in enumerate(words):
        (start, length), first = locate(rows, row), table.starts[word]
        for i in range(first, table.starts[word + 1]):
            if length == DENSE:
                rows.counts[start + table.columns[i]] = table.values[i]
            else:
                rows.entries[start + i - first] = table.values[i] * _ONE + table.columns[i]


@inlined
def locate(rows: Rows, word: int) -> tuple[int, int]:
    """The start and length of a word's row."""
    return rows.heads[word]["start"] * LINE, rows.heads[word]["length"]


@inlined
def dense_sums(counts: Floats, start: int, weights: Floats) -> Lanes:
    masses, k = lanes.weigh_dense(counts, start, weights, 0), SPAN
    while k < len(weights):
        masses = lanes.plus(masses, lanes.weigh_dense(counts, start, weights, k))
        k = lanes.step(k, SPAN)
    sums: Lanes = lanes.running_sums(masses)
    return sums


@inlined
def weigh_row(
    rows: Rows, word: int, topic: int, weights: Floats
) -> tuple[np.float32, Lanes, int, np.float32]:
    """The sum of count × weight over all topics but one, its running sums over the lanes of a
    sparse row, and that topic's place and count."""
    start, length = locate(rows, word)
    if length == DENSE:
        sums, count = dense_sums(rows.counts, start, weights), rows.counts[start + topic]
        return lanes.at(sums, WIDTH - 1) - count * weights[topic], sums, topic, count
    masses = lanes.weigh_sparse(rows.entries, start, weights, topic)
    place, block = lanes.find(rows.entries, start, topic, length), WIDTH
    while block < length:
        masses = lanes.plus(masses, lanes.weigh_sparse(rows.entries, start + block, weights, topic))
        place = min(place, block + lanes.find(rows.entries, start + block, topic, length))
        block = lanes.step(block, WIDTH)
    # With frozen topics a row may lack the token's own: this then reads the zero after its end.
    count = np.float32(rows.entries[np.uint64(start + place)] >> TOPIC_BITS)
    sums = lanes.running_sums(masses)
    return lanes.at(sums, WIDTH - 1), sums, place, count


@inlined
def search_dense(counts: Floats, start: int, weights: Floats, target: np.float32) -> int:
    """The topic whose mass holds `target`: its span, then its lane, then down that lane."""
    for first in range(0, len(weights), SPAN):
        sums = lanes.running_sums(lanes.weigh_dense(counts, start, weights, first))
        if target < lanes.at(sums, WIDTH - 1):
            lane = lanes.first_above(sums, target)
            topic, rest = first + lane, lanes.at(sums, lane) - target
            for i in range(SPAN // WIDTH - 1):
                k = first + lane + i * WIDTH
                rest -= counts[np.uint64(start + k)] * weights[np.uint64(k)]
                topic += WIDTH * (rest > 0)
            return int(topic)
        target -= lanes.at(sums, WIDTH - 1)
    return len(weights)


@inlined
def search_sparse(
    rows: Rows, word: int, weights: Floats, sums: Lanes, target: np.float32
) -> tuple[int, int]:
    """The topic whose mass holds `target`, and its place: its lane, then down that lane."""
    start, length = locate(rows, word)
    place = i = lanes.first_above(sums, target)
    rest, block = lanes.at(sums, place) - target, WIDTH
    while block < length:
        entry = rows.entries[np.uint64(start + i)]
        rest -= np.float32(entry >> TOPIC_BITS) * weights[np.uint64(entry & TOPIC_MASK)]
        place, i, block = place + WIDTH * (rest > 0), i + WIDTH, lanes.step(block, WIDTH)
    if place >= length:
        return len(weights), place
    return rows.entries[np.uint64(start + place)] & TOPIC_MASK, place


@inlined
def place_of(rows: Rows, word: int, topic: int) -> int:
    """A topic's place in a row. At least the length, if a sparse row lacks it."""
    start, length = locate(rows, word)
    if length == DENSE:
        return topic
    place, block = length, 0
    while block < length:
        place = min(place, block + lanes.find(rows.entries, start + block, topic, length))
        block = lanes.step(block, WIDTH)
    return place


@inlined
def move_token(rows: Rows, word: int, old_place: int, new_place: int, new_topic: int) -> None:
    start, length = locate(rows, word)
    source, target = np.uint64(start + old_place), np.uint64(start + new_place)
    if length == DENSE:
        rows.counts[source] -= np.float32(1)
        rows.counts[target] += np.float32(1)
        rows.changes[source] -= 1
        rows.changes[target] += 1
        return
    rows.entries[source] -= _ONE
    emptied = rows.entries[source] < _ONE
    if new_place >= length:
        rows.entries[source if emptied else np.uint64(start + length)] = _ONE + new_topic
        rows.heads[word]["length"] = length + 1 - emptied
        return
    rows.entries[target] += _ONE
    if emptied:
        last = np.uint64(start + length - 1)
        rows.entries[source] = rows.entries[last]
        rows.entries[last] = 0
        rows.heads[word]["length"] = length - 1
