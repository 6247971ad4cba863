import dataclasses

import numpy as np
import pytest

from polydrift import sampler
from polydrift.kernels.compiled import read_only
from polydrift.sampler import priors
from polydrift.sampler.local import fit
from polydrift.sampler.statistics import count_histogram
from tests.sampler import naive

TOPICS, WORDS = 6, 60
LANG_STARTS = np.arange(4) * WORDS
PLAN = sampler.Plan(TOPICS, sweeps=120, burn_in=40, seed=0, n_shards=4)
SWAPPED = 12


@pytest.fixture(scope="module")
def documents():
    """The first few have another's last view. Some lack a language, and one has an empty view."""
    documents, _ = naive.generate(240, [0.1] * TOPICS, [0.05] * 3, WORDS, 50)
    foreign = [document[2] for document in documents[100 : 100 + SWAPPED]]
    for document, view in zip(documents, foreign, strict=False):
        document[2] = view
    for document in documents[50::7]:
        del document[1]
    documents[-1][0] = (0, [])
    return documents


@pytest.fixture(scope="module")
def shards(documents):
    parts = documents[:100], documents[100:130], [], documents[130:]
    return [read_only(naive.shard_of(part)) for part in parts]


@pytest.fixture(scope="module")
def fitted(shards):
    return fit(shards, sampler.empty_model(LANG_STARTS, TOPICS), PLAN)


@pytest.mark.parametrize("topics", [1, TOPICS, 150])
def test_counts_equal_a_recount_after_every_sync(shards, topics):
    plan = sampler.Plan(topics, sweeps=14, burn_in=4, seed=3, n_shards=4, sync_every=3)
    model, states = sampler.empty_model(LANG_STARTS, topics), [None] * 4
    for round in sampler.rounds(plan):
        results = [
            sampler.advance(shard, i, read_only(states[i]), read_only(model), plan, round)
            for i, shard in enumerate(shards)
        ]
        states, updates = zip(*results, strict=True)
        model, _ = sampler.apply(read_only(model), sampler.merge(updates), plan, round)
        table = naive.recount(shards, states, model)
        assert np.array_equal(naive.dense(model.word_topics, topics), table)
        assert np.array_equal(model.word_topics.columns, table.nonzero()[1])
        assert np.array_equal(model.totals, table.reshape(3, WORDS, topics).sum(axis=1))


def test_grouping_of_merges_changes_no_bit(shards, fitted):
    states, model, _ = fitted
    round = sampler.rounds(PLAN)[-1]
    a, b, c, d = (
        sampler.advance(shard, i, states[i], model, PLAN, round)[1]
        for i, shard in enumerate(shards)
    )
    flat = sampler.merge([a, b, c, d])
    nested = sampler.merge([d, sampler.merge([sampler.merge([b]), sampler.merge([c, a])])])
    assert len(flat.word_topics.values) > 0
    np.testing.assert_equal(nested, flat)


def test_the_seed_decides_the_result(shards, fitted):
    empty = sampler.empty_model(LANG_STARTS, TOPICS)
    np.testing.assert_equal(fit(shards, empty, PLAN), fitted)
    states, _, _ = fit(shards, empty, dataclasses.replace(PLAN, seed=1))
    assert np.mean(states[0].assignments == fitted[0][0].assignments) < 0.9


def test_foreign_views_are_found(shards, fitted):
    states, model, trace = fitted
    score = sampler.estimate(shards[0], states[0], model, PLAN).score
    assert score[:SWAPPED].mean() > 0.7
    assert score[SWAPPED:].mean() < 0.05
    assert all(point.split_share == 0 for point in trace if point.sweep <= PLAN.burn_in)
    assert 0.02 < trace[-1].split_share < 0.1


def test_pltm_never_splits(shards):
    plan = dataclasses.replace(PLAN, single_cluster=True)
    states, model, _ = fit(shards, sampler.empty_model(LANG_STARTS, TOPICS), plan)
    estimates = sampler.estimate(shards[0], states[0], model, plan)
    assert not estimates.score.any()
    assert len(estimates.cluster_topics.starts) == 101


def test_frozen_topics_score_documents_and_stay_as_given(shards, fitted):
    plan = sampler.Plan(TOPICS, sweeps=30, burn_in=5, seed=5, n_shards=1, frozen=True)
    [state], model, _ = fit(shards[:1], fitted[1], plan)
    np.testing.assert_equal(model, fitted[1])
    score = sampler.estimate(shards[0], state, model, plan).score
    assert score[:SWAPPED].mean() > 0.7 > 0.05 > score[SWAPPED:].mean()


def test_a_start_from_a_model_keeps_its_topics_but_not_its_counts(shards, fitted):
    plan = sampler.Plan(TOPICS, sweeps=1, burn_in=0, seed=5, n_shards=1)
    [state], model, _ = fit(shards[:1], fitted[1], plan)
    assert np.mean(state.assignments == fitted[0][0].assignments) > 0.8
    table = naive.recount(shards[:1], [state], model)
    assert np.array_equal(naive.dense(model.word_topics, TOPICS), table)


@pytest.mark.parametrize("extra", [2**20, 2**32, 10**10])
def test_huge_counts_stay_exact(shards, fitted, extra):
    states, model, _ = fitted
    words, topics, counts = sampler.topic_word_counts(model)
    huge = sampler.model_from_counts(
        LANG_STARTS, words, topics, counts + extra, model.alpha, model.beta
    )
    round = sampler.rounds(PLAN)[-1]
    state, update = sampler.advance(shards[0], 0, states[0], huge, PLAN, round)
    huge, point = sampler.apply(huge, update, PLAN, round)
    table = naive.recount(shards, [state, *states[1:]], model)
    table[words, topics] += extra
    assert np.array_equal(naive.dense(huge.word_topics, TOPICS), table)
    assert huge.totals.sum() == table.sum()
    assert np.isfinite(point.log_likelihood)


def test_the_most_topics_work_and_more_are_refused(shards):
    plan = sampler.Plan(sampler.MAX_TOPICS, sweeps=2, burn_in=1, seed=0, n_shards=1)
    [state], model, _ = fit(shards[1:2], sampler.empty_model(LANG_STARTS, plan.topics), plan)
    assert state.assignments.max() > 0.9 * plan.topics
    assert np.array_equal(
        naive.dense(model.word_topics, plan.topics), naive.recount(shards[1:2], [state], model)
    )
    with pytest.raises(ValueError, match="topics must be from 1 to"):
        dataclasses.replace(plan, topics=plan.topics + 1)
    with pytest.raises(ValueError, match="topics must be from 1 to"):
        sampler.empty_model(LANG_STARTS, plan.topics + 1)


def test_eq_9_recovers_the_priors():
    alpha, beta = np.array([0.6, 0.3, 0.15, 0.1] * 4), np.array([0.02, 0.2])
    documents, assignments = naive.generate(1500, alpha, beta, 400, 40)
    shard = naive.shard_of(documents)
    # One more topic, which no token has.
    model = sampler.empty_model(np.array([0, 400, 800]), 17)
    histogram = count_histogram(shard, assignments, np.zeros(3000, np.int16), 17)
    words = shard.words[shard.tokens]
    model = sampler.model_from_counts(
        model.lang_starts, words, assignments, np.ones_like(words), model.alpha, model.beta
    )
    for _ in range(30):
        learned = priors.next_beta(model, priors.word_histograms(model))
        model = model._replace(alpha=priors.next_alpha(model.alpha, histogram), beta=learned)
    assert model.alpha[:-1] == pytest.approx(alpha, rel=0.15)
    assert 0 < model.alpha[-1] < 1e-5
    assert model.beta == pytest.approx(beta, rel=0.1)


def test_shards_learn_the_beta_of_the_exact_sampler():
    """Without the correction for stale counts, eight shards learn one about 30% larger."""

    def beta(seed, n_shards):
        documents, _ = naive.generate(320, [0.1] * 20, [0.03] * 2, 500, 40, seed)
        shards = [read_only(naive.shard_of(documents[i::n_shards])) for i in range(n_shards)]
        plan = sampler.Plan(20, sweeps=200, burn_in=50, seed=seed, n_shards=n_shards, sync_every=5)
        return fit(shards, sampler.empty_model(np.arange(3) * 500, 20), plan)[1].beta.mean()

    ratios = [beta(seed, 8) / beta(seed, 1) for seed in range(4)]
    assert np.mean(ratios) == pytest.approx(1, abs=0.1)


def test_the_trace_holds_the_joint_likelihood(shards):
    [state], model, trace = fit(shards[:1], sampler.empty_model(LANG_STARTS, TOPICS), PLAN)
    joint = naive.log_joint(shards[0], state.assignments, state.view_clusters, model)
    assert trace[-1].split_share > 0
    assert trace[-1].log_likelihood == pytest.approx(joint / len(state.assignments))


def test_eq_10_and_12(documents, shards, fitted):
    shard, (states, model, _) = shards[0], fitted
    state, phi = states[0], naive.phi(model)
    counts = naive.cluster_counts(shard, state.assignments, state.view_clusters, TOPICS)
    theta = np.array([(n + model.alpha) / (n + model.alpha).sum() for n in counts.values()])
    estimates = sampler.estimate(shard, state, model, PLAN)
    owners = np.repeat(range(100), np.diff(shard.document_starts))
    clusters = [list(counts).index(key) for key in zip(owners, state.view_clusters, strict=True)]
    assert list(estimates.view_clusters) == clusters
    starts, topics, shares = estimates.cluster_topics
    assert shares == pytest.approx(theta[np.repeat(range(len(theta)), np.diff(starts)), topics])
    assert shares[starts[:-1]] == pytest.approx(theta.max(axis=1))
    own = np.bincount(state.assignments[:50])
    assert estimates.view_topics.shares[0] == own.max() / 50

    held = [[(lang, words[::3]) for lang, words in document] for document in documents[:100]]
    views = [words for document in held for _, words in document]
    expected = sum(np.log(phi[w] @ theta[y]).sum() for w, y in zip(views, clusters, strict=True))
    total = sampler.held_out_log_likelihood(shard, state, model, naive.shard_of(held))
    assert total == pytest.approx(expected)

    top = sampler.top_words(model, 3)
    assert top.probability == pytest.approx(phi[top.word, top.topic])
    assert top.probability[top.rank == 0] == pytest.approx(phi.reshape(3, WORDS, -1).max(1).ravel())


@pytest.mark.parametrize("at_once", [1, 50, 10**6])
def test_top_words_are_those_of_one_sort_with_ties_in_order(monkeypatch, at_once):
    monkeypatch.setattr("polydrift.sampler.model._SORTED_AT_ONCE", at_once)
    counts = np.random.default_rng(0).poisson(0.8, (3 * WORDS, TOPICS))
    counts[WORDS : 2 * WORDS] = counts[1:, 0] = 0
    places = np.nonzero(counts)
    model = sampler.model_from_counts(
        LANG_STARTS, *places, counts[places], np.ones(TOPICS), np.ones(3)
    )
    expected = [
        (lang, topic, rank, lang * WORDS + word)
        for lang, table in enumerate(np.split(counts, 3))
        for topic, column in enumerate(table.T)
        for rank, word in enumerate(np.argsort(-column, kind="stable")[:2])
        if column[word]
    ]
    assert list(zip(*sampler.top_words(model, 2)[:4], strict=True)) == expected
