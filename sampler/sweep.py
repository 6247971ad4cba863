"""One pass of the Gibbs sampler over a shard."""

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.compiled import Stream, compiled, inlined
from polydrift.sampler.clusters import (
    ClusterPrior,
    Document,
    clear_document,
    count_document,
    sample_clusters,
)
from polydrift.sampler.shard import Shard
from polydrift.sampler.topics import Topics, sample_topics


@compiled
def sweep(
    shard: Shard,
    assignments: NDArray[np.uint16],
    view_clusters: NDArray[np.int16],
    split_sums: NDArray[np.float64],
    topics: Topics,
    document: Document,
    prior: ClusterPrior,
    splitting: bool,
    learning: bool,
    balancing: bool,
    stream: Stream,
) -> None:
    """For each document, Eq. 8 if `splitting`, then Eq. 7. `topics` change only if `learning`.

    `balancing` departs from the model, and is for burn-in alone: see `_balance`.
    """
    for d in range(len(shard.document_starts) - 1):
        first, end = shard.document_starts[d], shard.document_starts[d + 1]
        clusters = view_clusters[first:end]
        count_document(document, shard.view_starts[first:], assignments, clusters)
        if splitting:
            split_sums[d] += sample_clusters(document, clusters, prior, stream)
        for view in range(first, end):
            cluster = document.cluster_topics[view_clusters[view]]
            own = document.view_topics[view - first]
            if balancing:
                n_own = shard.view_starts[view + 1] - shard.view_starts[view]
                _balance(cluster, own, n_own, document.cluster_tokens[view_clusters[view]] - n_own)
            sample_topics(shard, view, assignments, cluster, topics, learning, stream)
            for topic in range(len(own) * balancing):
                cluster[topic] -= own[topic]
        clear_document(document, end - first)


@inlined
def _balance(cluster: NDArray[np.int32], own: NDArray[np.int32], n_own: int, n_other: int) -> None:
    """Scale up the other views' counts in `cluster` until they weigh as much as this view's.

    A long view otherwise decides its document's topics alone, and a language of long views gives
    topics meanings that no other language shares. What was added is left in `own`.
    """
    factor = max(n_own / max(n_other, 1) - 1, 0.0)
    for topic in range(len(own)):
        own[topic] = int(factor * (cluster[topic] - own[topic]))
        cluster[topic] += own[topic]
