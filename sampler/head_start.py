"""First topics from a clustering of documents, which spares the sampler its slowest sweeps.

From topics at random, Gibbs sampling takes a hundred sweeps to find out which documents belong
together, since it moves one token at a time. Spherical k-means moves whole documents, with all
their views, so its clusters are also aligned across languages.
"""

import math

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.compiled import compiled, inlined, random_stream, read_only
from polydrift.sampler.counts import Counts, Integers, owners, tally
from polydrift.sampler.model import Model, model_from_counts
from polydrift.sampler.rows import Floats
from polydrift.sampler.shard import Shard

# One task clusters the sample, in some seconds.
SAMPLE_TOKENS = 4_000_000
_PASSES = 8
# The sum of α until it is learned, against a document's tokens. It is far above what Eq. 9 will
# find, so that words leave their document's cluster for better topics within a few sweeps.
_LOOSENESS = 1 / 16
# The centroids are dense, so they cover only as many of the most widespread words as fit in 128 MB.
_CENTROID_CELLS = 1 << 25


def head_start(sample: Shard, empty: Model, seed: int) -> Model:
    """A model of a sample, for the whole corpus to be folded into."""
    n_topics, words = len(empty.alpha), sample.words[sample.tokens]
    lengths = np.diff(sample.view_starts[sample.document_starts])
    topics = np.repeat(cluster_documents(sample, n_topics, seed), lengths)
    alpha = np.full(n_topics, _LOOSENESS * lengths.mean() / n_topics)
    ones = np.ones_like(words)
    return model_from_counts(empty.lang_starts, words, topics, ones, alpha, empty.beta)


def cluster_documents(shard: Shard, n_clusters: int, seed: int) -> NDArray[np.int32]:
    """A document is the square roots of its word counts, so that no one word decides."""
    n_documents = len(shard.document_starts) - 1
    documents = owners(shard.view_starts[shard.document_starts])
    widespread = np.argsort(-shard.occurrences, kind="stable")[: _CENTROID_CELLS // n_clusters]
    columns = np.full(len(shard.words), -1, np.int32)
    columns[widespread] = np.arange(len(widespread))
    words = columns[shard.tokens]
    bags = tally(documents[words >= 0], words[words >= 0], n_documents)
    clusters = np.full(n_documents, -1, np.int32)
    order = np.random.default_rng(random_stream(seed)).permutation(n_documents)
    centroids = np.zeros((len(widespread), n_clusters), np.float32)
    squares, products = np.zeros(n_clusters), np.zeros(n_clusters, np.float32)
    for _ in range(_PASSES):
        _reassign(read_only(bags), order, clusters, centroids, squares, products)
    return clusters


@compiled
def _reassign(
    bags: Counts,
    order: NDArray[np.int64],
    clusters: NDArray[np.int32],
    centroids: Floats,
    squares: NDArray[np.float64],
    products: Floats,
) -> None:
    """Move each document to where it adds most to the length of its cluster's sum.

    A document is taken out of its cluster first (Hartigan's method). In so many dimensions it would
    otherwise always be nearest to the centroid that it is part of.
    """
    for d in order:
        words = bags.columns[bags.starts[d] : bags.starts[d + 1]]
        counts = bags.values[bags.starts[d] : bags.starts[d + 1]]
        old, square = clusters[d], _multiply(words, counts, centroids, products)
        if old >= 0:
            products[old] -= square
            squares[old] = max(squares[old] - 2 * products[old] - square, 0.0)
        clusters[d] = new = _most_lengthened(squares, products, square)
        squares[new] += 2 * products[new] + square
        if new != old:
            _add(words, counts, centroids[:, new], 1)
        if new != old and old >= 0:
            _add(words, counts, centroids[:, old], -1)


@inlined
def _multiply(words: Integers, counts: Integers, centroids: Floats, products: Floats) -> float:
    """Fill in a document's product with each centroid. Gives its product with itself."""
    square = 0.0
    for k in range(len(products)):
        products[k] = 0
    for i in range(len(words)):
        row, value = centroids[words[i]], np.float32(math.sqrt(counts[i]))
        square += counts[i]
        for k in range(len(products)):
            products[k] += row[k] * value
    return square


@inlined
def _most_lengthened(squares: NDArray[np.float64], products: Floats, square: float) -> int:
    best, most = 0, -math.inf
    for k in range(len(squares)):
        gain = math.sqrt(max(squares[k] + 2 * products[k] + square, 0.0)) - math.sqrt(squares[k])
        if gain > most:
            best, most = k, gain
    return best


@inlined
def _add(words: Integers, counts: Integers, centroid: Floats, sign: int) -> None:
    for i in range(len(words)):
        centroid[words[i]] += np.float32(sign * math.sqrt(counts[i]))
