"""What a finished fit says of a shard's documents: Eq. 10, 11 and 12."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.arrays import starts_of
from polydrift.kernels.compiled import compiled, read_only
from polydrift.sampler.counts import Counts, owners, tally
from polydrift.sampler.divergence import Divergences, summarize
from polydrift.sampler.model import Model, leaders, smoothed_totals
from polydrift.sampler.schedule import Plan
from polydrift.sampler.shard import Shard
from polydrift.sampler.training import ShardState

MAIN_TOPICS = 5
# A view's further topics are kept from this share up.
LEAST_SHARE = 0.001


class MainTopics(NamedTuple):
    """Row i holds topics[starts[i]:starts[i + 1]], those with most tokens first."""

    starts: NDArray[np.int64]
    topics: NDArray[np.int32]
    shares: NDArray[np.float64]


class Estimates(NamedTuple):
    score: NDArray[np.float64]  # Eq. 11, for each document
    view_clusters: NDArray[np.int64]  # for each view, its row of `cluster_topics`
    view_topics: MainTopics  # shares of the view's own tokens, down to LEAST_SHARE
    cluster_topics: MainTopics  # θ of Eq. 10; clusters are in the order of their first views
    divergence: Divergences


def estimate(shard: Shard, state: ShardState, model: Model, plan: Plan) -> Estimates:
    """The results for a shard after the last round."""
    views = tally(owners(shard.view_starts), state.assignments, len(shard.view_langs))
    return Estimates(
        state.split_sums / (plan.sweeps - plan.burn_in),
        _number_clusters(shard, state.view_clusters)[0],
        _main_topics(views, np.zeros_like(model.alpha), LEAST_SHARE),
        _main_topics(_cluster_topic_counts(shard, state), model.alpha, np.inf),
        summarize(state.divergence_sums, shard, plan.source_lang),
    )


def _number_clusters(
    shard: Shard, view_clusters: NDArray[np.int16]
) -> tuple[NDArray[np.int64], int]:
    """Number the shard's clusters by their first views. Gives each view's, and how many exist."""
    slots = shard.document_starts[owners(shard.document_starts)] + view_clusters
    _, firsts, inverse = np.unique(slots, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[inverse], len(firsts)


def _cluster_topic_counts(shard: Shard, state: ShardState) -> Counts:
    """N_dyk, with a row for each cluster of `_number_clusters`."""
    clusters, n_clusters = _number_clusters(shard, state.view_clusters)
    return tally(np.repeat(clusters, np.diff(shard.view_starts)), state.assignments, n_clusters)


def _main_topics(counts: Counts, alpha: NDArray[np.float64], least: float) -> MainTopics:
    """Return each row's largest few topics, and all others with a share of `least` or more."""
    rows = owners(counts.starts)
    best, ranks = leaders(rows, counts.values, len(alpha))
    topics = counts.columns[best].astype(np.int32)
    sizes = np.bincount(rows, counts.values)[rows[best]]
    theta = (counts.values[best] + alpha[topics]) / (sizes + alpha.sum())
    kept = (ranks < MAIN_TOPICS) | (theta >= least)
    lengths = np.bincount(rows[best][kept], minlength=len(counts.starts) - 1)
    return MainTopics(starts_of(lengths), topics[kept], theta[kept])


def held_out_log_likelihood(
    shard: Shard, state: ShardState, model: Model, held_out: Shard
) -> float:
    """The sum in Eq. 12. `held_out` has the documents and views of `shard`, with other tokens."""
    return _held_out(
        read_only(held_out),
        _number_clusters(shard, state.view_clusters)[0],
        _cluster_topic_counts(shard, state),
        read_only(model),
        smoothed_totals(model),
        np.empty(len(model.alpha)),
    )


@compiled
def _held_out(
    held_out: Shard,
    view_clusters: NDArray[np.int64],
    clusters: Counts,
    model: Model,
    totals: NDArray[np.float64],
    weights: NDArray[np.float64],
) -> float:
    total, rows = 0.0, model.word_topics
    for view in range(len(view_clusters)):
        lang, cluster = held_out.view_langs[view], view_clusters[view]
        size = smoothing = 0.0
        for k in range(len(weights)):
            weights[k] = model.alpha[k]
        for i in range(clusters.starts[cluster], clusters.starts[cluster + 1]):
            weights[clusters.columns[i]] += clusters.values[i]
        for k in range(len(weights)):
            size += weights[k]
            weights[k] /= totals[lang, k]
            smoothing += weights[k] * model.beta[lang]
        for n in range(held_out.view_starts[view], held_out.view_starts[view + 1]):
            word, mass = held_out.words[held_out.tokens[n]], smoothing
            for i in range(rows.starts[word], rows.starts[word + 1]):
                mass += weights[rows.columns[i]] * rows.values[i]
            total += math.log(mass / size)
    return total
