"""A round of approximate distributed Gibbs sampling (Newman et al. 2009), as pure functions.

Every shard advances against its own copy of the model and reports an update, which `sync` applies.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.compiled import random_stream, read_only
from polydrift.sampler import divergence
from polydrift.sampler.clusters import empty_document, tabulate_prior
from polydrift.sampler.counts import no_counts, owners
from polydrift.sampler.model import Model
from polydrift.sampler.schedule import Plan, Round, measured_sweeps
from polydrift.sampler.shard import Shard
from polydrift.sampler.statistics import count_change, count_histogram, count_words
from polydrift.sampler.sweep import sweep
from polydrift.sampler.sync import SCORE_UNIT, Update
from polydrift.sampler.topics import Topics, copy_topics

_SETTLING_SWEEPS = 5
_START, _SETTLE, _SWEEP, _MEASURE = range(4)  # what a random stream is for


class ShardState(NamedTuple):
    """All that a shard needs to go on."""

    assignments: NDArray[np.uint16]  # z
    view_clusters: NDArray[np.int16]  # s
    split_sums: NDArray[np.float64]  # the sum in Eq. 11
    divergence_sums: divergence.Sums


def advance(
    shard: Shard, index: int, state: ShardState | None, model: Model, plan: Plan, round: Round
) -> tuple[ShardState, Update]:
    """Run a round's sweeps on shard number `index`. `state` is None in the first round."""
    shard = read_only(shard)
    if state is None:
        after = _start(shard, index, model, plan)
    else:
        topics = copy_topics(shard, model if plan.frozen else _with_beta_for_shards(model, plan))
        after = _sample(shard, index, state, topics, model, plan, round.sweeps)
    n_samples = max(round.sweeps.stop - plan.burn_in, 1)
    scores = (after.split_sums * (SCORE_UNIT / n_samples)).astype(np.int64)
    documents = np.array([len(scores), _is_split(shard, after.view_clusters).sum(), scores.sum()])
    if plan.frozen:
        return after, Update(no_counts(0), no_counts(0), documents)
    if state is None:
        change = count_words(shard, after.assignments, model)
    else:
        change = count_change(shard, topics.rows, model)
    histogram = count_histogram(shard, after.assignments, after.view_clusters, plan.topics)
    return after, Update(change, histogram, documents)


def _start(shard: Shard, index: int, model: Model, plan: Plan) -> ShardState:
    """Topics at random, which then settle into the model's topics if it has any."""
    generator = np.random.default_rng(random_stream(plan.seed, index, _START))
    state = ShardState(
        generator.integers(plan.topics, size=len(shard.tokens), dtype=np.uint16),
        np.zeros(len(shard.view_langs), np.int16),
        np.zeros(len(shard.document_starts) - 1),
        divergence.no_sums(shard),
    )
    if model.totals.any():
        topics, prior = copy_topics(shard, model), tabulate_prior(model.alpha)
        document = empty_document(shard, plan.topics)
        stream = random_stream(plan.seed, index, _SETTLE)
        for _ in range(_SETTLING_SWEEPS):
            sweep(shard, *state[:3], topics, document, prior, False, False, False, stream)
    return state


def _sample(
    shard: Shard,
    index: int,
    state: ShardState,
    topics: Topics,
    model: Model,
    plan: Plan,
    sweeps: range,
) -> ShardState:
    assignments, clusters = state.assignments.copy(), state.view_clusters.copy()
    split_sums, sums, learning = state.split_sums.copy(), state.divergence_sums, not plan.frozen
    room = topics, empty_document(shard, plan.topics), tabulate_prior(model.alpha)
    for number in sweeps:
        is_burn_in = number < plan.burn_in
        # A head start has aligned the topics, so a wrong view may leave before they absorb it.
        splitting = (plan.has_head_start or not is_burn_in) and not plan.single_cluster
        stream = random_stream(plan.seed, index, _SWEEP, number)
        modes = splitting, learning, plan.has_head_start and is_burn_in
        sweep(shard, assignments, clusters, split_sums, *room, *modes, stream)
        if is_burn_in:
            split_sums[:] = 0
        if number in (measured := measured_sweeps(plan)):
            stream = random_stream(plan.seed, index, _MEASURE, number)
            source_lang = -1 if plan.source_lang is None else plan.source_lang
            turn = divergence.Turn(measured.index(number), len(measured), source_lang)
            sums = divergence.add_sample(sums, shard, assignments, plan.topics, stream, turn)
    return ShardState(assignments, clusters, split_sums, sums)


def _with_beta_for_shards(model: Model, plan: Plan) -> Model:
    """Offset the way that stale counts spread a word over too many topics.

    In the exact sampler a small count feeds on its own changes. A shard sees only its own share
    1 / S of them, which leaves the count (1 + 1 / S) / 2 of its variance. That acts as a β larger
    by the inverse of this factor, and Eq. 9 would then learn a larger one still.
    """
    return model._replace(beta=model.beta * ((1 + 1 / plan.n_shards) / 2))


def _is_split(shard: Shard, view_clusters: NDArray[np.int16]) -> NDArray[np.bool_]:
    documents = owners(shard.document_starts)
    apart = view_clusters != view_clusters[shard.document_starts[documents]]
    return np.bincount(documents[apart], minlength=len(shard.document_starts) - 1) > 0
