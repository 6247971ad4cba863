"""One pass of the Gibbs sampler over a shard."""

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.compiled import Stream, compiled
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
    stream: Stream,
) -> None:
    """For each document, Eq. 8 if `splitting`, then Eq. 7. `topics` change only if `learning`."""
    for d in range(len(shard.document_starts) - 1):
        first, end = shard.document_starts[d], shard.document_starts[d + 1]
        clusters = view_clusters[first:end]
        count_document(document, shard.view_starts[first:], assignments, clusters)
        if splitting:
            split_sums[d] += sample_clusters(document, clusters, prior, stream)
        for view in range(first, end):
            sample_topics(
                shard,
                view,
                assignments,
                document.cluster_topics[view_clusters[view]],
                topics,
                learning,
                stream,
            )
        clear_document(document, end - first)
