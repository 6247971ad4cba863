"""What a shard reports after a round."""

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.compiled import compiled, inlined, read_only
from polydrift.sampler import lanes
from polydrift.sampler.clusters import Document, clear_document, count_document, empty_document
from polydrift.sampler.counts import Counts, room_for, tally, trimmed
from polydrift.sampler.lanes import TOPIC_BITS, TOPIC_MASK
from polydrift.sampler.model import Model
from polydrift.sampler.rows import DENSE, Rows, locate
from polydrift.sampler.shard import Shard

Assignments = NDArray[np.uint16]
Sums = NDArray[np.int64]
_BITS = 64


def count_words(shard: Shard, assignments: Assignments, model: Model) -> Counts:
    """The shard's part of N_ℓkt."""
    return tally(shard.words[shard.tokens], assignments, int(model.lang_starts[-1]))


def count_change(shard: Shard, rows: Rows, model: Model) -> Counts:
    """How the shard's rows have changed since they were copied from the model."""
    most = np.minimum(2 * shard.occurrences.astype(np.int64), len(model.alpha)).sum()
    change = room_for(int(model.lang_starts[-1]), int(most), np.uint16, len(shard.tokens))
    net, touched = np.zeros(rows.width, np.int64), np.zeros(-(-rows.width // _BITS), np.int64)
    _subtract(read_only(shard.words), rows, read_only(model.word_topics), net, touched, change)
    np.maximum.accumulate(change.starts, out=change.starts)  # for the words that the shard lacks
    return trimmed(change)


@compiled
def _subtract(
    words: NDArray[np.int32], rows: Rows, table: Counts, net: Sums, touched: Sums, change: Counts
) -> None:
    """`touched` has a bit for each topic, which gives a row's topics in order with no sort."""
    size = 0
    for row, word in enumerate(words):
        start, length = locate(rows, row)
        if length == DENSE:
            for topic in range(rows.width):
                size = _keep(change, size, topic, rows.changes[np.uint64(start + topic)])
        else:
            i, end = table.starts[word], table.starts[word + 1]
            while i < end:
                _note(net, touched, table.columns[np.uint64(i)], -table.values[np.uint64(i)])
                i = lanes.step(i, 1)
            i, end = start, start + length
            while i < end:
                entry = rows.entries[np.uint64(i)]
                _note(net, touched, entry & TOPIC_MASK, entry >> TOPIC_BITS)
                i = lanes.step(i, 1)
            for block in range(len(touched)):
                bits, touched[block] = touched[block], 0
                while bits:
                    topic = block * _BITS + lanes.lowest_bit(bits)
                    size = _keep(change, size, topic, net[np.uint64(topic)])
                    net[np.uint64(topic)], bits = 0, bits & bits - 1
        change.starts[word + 1] = size


@inlined
def _note(net: Sums, touched: Sums, topic: int, count: int) -> None:
    net[np.uint64(topic)] += np.int64(count)
    touched[np.uint64(topic // _BITS)] |= 1 << np.int64(topic % _BITS)


@inlined
def _keep(change: Counts, size: int, topic: int, count: int) -> int:
    """A zero is written too, and then overwritten, which is faster than a branch."""
    change.columns[np.uint64(size)], change.values[np.uint64(size)] = topic, count
    return size + (count != 0)


def count_histogram(
    shard: Shard, assignments: Assignments, view_clusters: NDArray[np.int16], n_topics: int
) -> Counts:
    """Row k counts the clusters by N_dyk, and the last row by N_dy. Zeros are left out."""
    keys = np.empty(len(assignments) + len(view_clusters) + 1, np.int64)
    document = empty_document(shard, n_topics)
    size = _list_counts(read_only(shard), assignments, view_clusters, document, keys)
    keys, times = np.unique(keys[:size], return_counts=True)
    return tally(keys >> 32, keys.astype(np.int32), n_topics + 1, times)


@compiled
def _list_counts(
    shard: Shard,
    assignments: Assignments,
    view_clusters: NDArray[np.int16],
    document: Document,
    keys: NDArray[np.int64],
) -> int:
    size, n_topics = 0, document.view_topics.shape[1]
    for d in range(len(shard.document_starts) - 1):
        first, end = shard.document_starts[d], shard.document_starts[d + 1]
        count_document(document, shard.view_starts[first:], assignments, view_clusters[first:end])
        for view in range(end - first):
            counts = document.cluster_topics[view_clusters[first + view]]
            for topic in document.used[view, : document.n_used[view]]:
                keys[size] = np.int64(topic) << 32 | counts[topic]
                size += counts[topic] > 0
                counts[topic] = 0
        for n_tokens in document.cluster_tokens[: end - first]:
            keys[size] = n_topics << 32 | n_tokens
            size += n_tokens > 0
        clear_document(document, end - first)
    return size
