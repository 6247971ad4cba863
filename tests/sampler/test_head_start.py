import numpy as np
import pytest

from polydrift import sampler
from polydrift.kernels.compiled import random_stream, read_only
from polydrift.sampler import head_start, local
from polydrift.sampler.clusters import empty_document, tabulate_prior
from polydrift.sampler.sweep import sweep
from polydrift.sampler.topics import copy_topics
from tests.sampler import naive

TOPICS, WORDS = 20, 300
EMPTY = sampler.empty_model(np.arange(3) * WORDS, TOPICS)


@pytest.fixture(scope="module")
def documents():
    return naive.generate(400, [0.02] * TOPICS, [0.03] * 2, WORDS, 30)[0]


def test_no_document_would_lengthen_another_cluster_more(documents, monkeypatch):
    monkeypatch.setattr(head_start, "_PASSES", 50)
    clusters = head_start.cluster_documents(naive.shard_of(documents), TOPICS, seed=0)
    words = [np.concatenate([view for _, view in document]) for document in documents]
    vectors = np.sqrt([np.bincount(own, minlength=2 * WORDS) for own in words])
    sums = np.array([vectors[clusters == k].sum(axis=0) for k in range(TOPICS)])
    for vector, cluster in zip(vectors, clusters, strict=True):
        others = sums - np.outer(np.arange(TOPICS) == cluster, vector)
        gains = np.linalg.norm(others + vector, axis=1) - np.linalg.norm(others, axis=1)
        assert gains[cluster] == pytest.approx(gains.max(), abs=1e-3)


def test_a_head_start_beats_as_many_sweeps_from_nothing(documents):
    shard, sample = naive.shard_of(documents), naive.shard_of(documents[:200])
    start = head_start.head_start(sample, EMPTY, seed=0)
    fast = local.fit([shard], start, sampler.settling_plan(TOPICS, 0, 1, 60, 1, fast=True))[2][-1]
    plain = local.fit([shard], EMPTY, sampler.Plan(TOPICS, fast.sweep, fast.sweep - 16, 0, 1, 4))
    assert fast.log_likelihood > plain[2][-1].log_likelihood


def test_fewer_documents_than_topics_and_words_than_fit(documents, monkeypatch):
    monkeypatch.setattr(head_start, "_CENTROID_CELLS", 2 * TOPICS)
    shard = naive.shard_of(documents[:5])
    start = head_start.head_start(shard, EMPTY, seed=0)
    assert start.totals.sum() == len(shard.tokens)
    trace = local.fit([shard], start, sampler.settling_plan(TOPICS, 0, 1, 60, 1, fast=True))[2]
    assert np.isfinite(trace[-1].log_likelihood)


@pytest.mark.parametrize(("flat_from", "burn_in"), [(0, 16), (24, 28), (100, 48)])
def test_burn_in_ends_once_the_likelihood_is_flat_under_learned_priors(flat_from, burn_in):
    plan = sampler.settling_plan(TOPICS, 0, 1, 60, 1, fast=True)
    trace = [sampler.TracePoint(n, min(n, flat_from) / 50, 0) for n in range(4, 65, 4)]
    changed = sampler.adapted(plan, trace)
    assert (changed.burn_in, changed.sweeps) == (burn_in, burn_in + 16)
    assert sampler.adapted(changed, trace) == changed
    assert (sampler.unconverged(trace, changed) is None) == (flat_from < 100)


def test_a_balanced_view_draws_as_if_its_partner_were_as_long():
    def drawn(copies, balancing):
        shard = read_only(naive.shard_of([[(0, range(60)), (1, [WORDS] * 5 * copies)]]))
        topics = np.r_[np.zeros(60), np.repeat([1, 1, 1, 2, 3], copies)].astype(np.uint16)
        room = copy_topics(shard, EMPTY), empty_document(shard, TOPICS), tabulate_prior(EMPTY.alpha)
        state = topics, np.zeros(2, np.int16), np.zeros(1)
        sweep(shard, *state, *room, False, False, balancing, random_stream(0))
        return topics[:60].tolist()

    assert drawn(1, balancing=True) == drawn(12, balancing=False) != drawn(1, balancing=False)


@pytest.mark.parametrize(("tokens", "samples"), [(0, 128), (100, 128), (1000, 24), (10**5, 16)])
def test_short_documents_are_sampled_longer(tokens, samples):
    plan = sampler.settling_plan(TOPICS, 0, 1, tokens, 1)
    assert plan.sweeps - plan.burn_in == samples


@pytest.mark.parametrize(
    ("rising_for", "n_documents", "samples"),
    [(0, 1, 24), (20, 1, 36), (500, 1, 96), (500, 10**5, 40), (500, 10**6, 24)],
)
def test_sampling_goes_on_while_scores_rise_and_the_corpus_is_small(
    rising_for, n_documents, samples
):
    plan, trace = sampler.settling_plan(TOPICS, 0, 1, 1000 * n_documents, n_documents), []
    while len(trace) < plan.sweeps:
        sweep = len(trace) + 1
        score = 0.01 + np.clip(sweep - plan.burn_in, 0, rising_for) / 100
        trace.append(sampler.TracePoint(sweep, 0, 0, score))
        plan = sampler.adapted(plan, trace)
    assert plan.sweeps - plan.burn_in == samples
    first = sampler.settling_plan(TOPICS, 0, 1, 1000 * n_documents, n_documents)
    assert sampler.adapted(first, trace) == plan


def test_the_trace_has_the_mean_of_the_scores(documents):
    shard, plan = naive.shard_of(documents), sampler.settling_plan(TOPICS, 0, 1, 2000, 1)
    [state], model, trace = local.fit([shard], head_start.head_start(shard, EMPTY, 0), plan)
    scores = sampler.estimate(shard, state, model, sampler.adapted(plan, trace)).score
    assert 0 < trace[-1].mean_score == pytest.approx(scores.mean(), abs=1e-5)
