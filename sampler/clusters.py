"""Eq. 8: a new cluster for each view of a document."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from polydrift.kernels.compiled import Stream, inlined, uniform
from polydrift.sampler.shard import Shard

GAMMA = 0.05
_TABULATED = 64


class Document(NamedTuple):
    """Room for the counts of one document. Clusters are numbered below its number of views."""

    view_topics: NDArray[np.int32]  # N_dℓk
    used: NDArray[np.uint16]  # for each view, the topics with N_dℓk > 0
    n_used: NDArray[np.int64]
    cluster_topics: NDArray[np.int32]  # N_dyk
    cluster_tokens: NDArray[np.int64]  # N_dy
    cluster_views: NDArray[np.int64]  # L_dy
    odds: NDArray[np.float64]


class ClusterPrior(NamedTuple):
    alpha: NDArray[np.float64]
    alpha_sum: float
    log_gammas: NDArray[np.float64]  # ln Γ(n + α_k) for small n
    gamma: float


def empty_document(shard: Shard, n_topics: int) -> Document:
    n_views = int(np.diff(shard.document_starts).max(initial=0))
    return Document(
        np.zeros((n_views, n_topics), np.int32),
        np.zeros((n_views, n_topics + 1), np.uint16),
        np.zeros(n_views, np.int64),
        np.zeros((n_views, n_topics), np.int32),
        np.zeros(n_views, np.int64),
        np.zeros(n_views, np.int64),
        np.zeros(n_views, np.float64),
    )


def tabulate_prior(alpha: NDArray[np.float64]) -> ClusterPrior:
    log_gammas = gammaln(alpha[:, None] + np.arange(_TABULATED))
    return ClusterPrior(alpha.copy(), float(alpha.sum()), log_gammas, GAMMA)


@inlined
def count_document(
    document: Document,
    view_starts: NDArray[np.int64],
    assignments: NDArray[np.uint16],
    clusters: NDArray[np.int16],
) -> None:
    """Fill an empty `document` from the assignments of its views."""
    for view in range(len(clusters)):
        counts, used, n_used = document.view_topics[view], document.used[view], 0
        for topic in assignments[view_starts[view] : view_starts[view + 1]]:
            used[np.uint64(n_used)] = topic
            n_used += counts[topic] == 0
            counts[topic] += 1
        document.n_used[view] = n_used
        _move(document, view, clusters[view], 1)


@inlined
def clear_document(document: Document, n_views: int) -> None:
    for view in range(n_views):
        document.cluster_tokens[view] = document.cluster_views[view] = 0
        for topic in range(document.view_topics.shape[1]):
            document.view_topics[view, topic] = document.cluster_topics[view, topic] = 0


@inlined
def _move(document: Document, view: int, cluster: int, sign: int) -> None:
    n_tokens = 0
    for topic in document.used[view, : document.n_used[view]]:
        document.cluster_topics[cluster, topic] += sign * document.view_topics[view, topic]
        n_tokens += document.view_topics[view, topic]
    document.cluster_tokens[cluster] += sign * n_tokens
    document.cluster_views[cluster] += sign


@inlined
def _log_gamma(prior: ClusterPrior, topic: int, count: int) -> float:
    if count < _TABULATED:
        return float(prior.log_gammas[topic, count])
    return math.lgamma(count + prior.alpha[topic])


@inlined
def _log_fit(document: Document, view: int, cluster: int, prior: ClusterPrior) -> float:
    """The Dirichlet-multinomial factor of Eq. 8, for a view that is in no cluster."""
    total, n_tokens = 0.0, 0
    for topic in document.used[view, : document.n_used[view]]:
        theirs, own = document.cluster_topics[cluster, topic], document.view_topics[view, topic]
        total += _log_gamma(prior, topic, theirs + own) - _log_gamma(prior, topic, theirs)
        n_tokens += own
    size = document.cluster_tokens[cluster] + prior.alpha_sum
    # The paper's last denominator leaves out the tokens of the view that moves.
    return total + math.lgamma(size) - math.lgamma(size + n_tokens)


@inlined
def sample_clusters(
    document: Document, clusters: NDArray[np.int16], prior: ClusterPrior, stream: Stream
) -> float:
    """Eq. 8. The first empty cluster stands for the new one.

    Gives the mean chance that a draw leaves the document split. That is the expectation of the
    indicator in Eq. 11, and unlike it tells an unlikely split from a hopeless one.
    """
    odds, n_views, split = document.odds, len(clusters), 0.0
    for view in range(n_views):
        _move(document, view, clusters[view], -1)
        best, concentration = -math.inf, prior.gamma
        for cluster in range(n_views):
            weight = float(document.cluster_views[cluster])
            if weight == 0:
                weight, concentration = concentration, 0.0
            odds[cluster] = -math.inf
            if weight > 0:
                odds[cluster] = math.log(weight) + _log_fit(document, view, cluster, prior)
                best = max(best, odds[cluster])
        total = apart = 0.0
        for cluster in range(n_views):
            chance = math.exp(odds[cluster] - best) if odds[cluster] > -math.inf else 0.0
            total += chance
            apart += chance * (document.cluster_views[cluster] < n_views - 1)
            odds[cluster] = total
        split += apart / total
        target, chosen = uniform(stream) * total, 0
        while odds[chosen] <= target and chosen < n_views - 1:
            chosen += 1
        clusters[view] = chosen
        _move(document, view, clusters[view], 1)
    return split / max(n_views, 1)
