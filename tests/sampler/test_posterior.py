"""The kernel's long-run frequencies against the enumerated posterior."""

import itertools
import math

import numba
import numpy as np
import pytest

from polydrift import sampler
from polydrift.kernels.compiled import random_stream, read_only
from polydrift.sampler import clusters, rows
from polydrift.sampler.sweep import sweep
from polydrift.sampler.topics import copy_topics
from tests.sampler import naive

LANG_STARTS = np.array([0, 2, 4, 6])
BETA = np.array([0.3, 0.6, 0.2])
GAMMA = 0.7
PARTITIONS = [(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1), (0, 1, 2)]
THREE_VIEWS = [[(0, [0, 0]), (1, [2, 3]), (2, [4])], [(0, [0])]]
ONE_TOKEN_A_VIEW = [[(0, [0]), (1, [2]), (2, [4])]]
SWEEPS = 200_000


@numba.njit
def chain(shard, assignments, view_clusters, topics, document, prior, flags, stream):
    drawn = np.empty((SWEEPS, len(assignments)), np.int64)
    partitions = np.empty(SWEEPS, np.int64)
    split_sums = np.zeros(len(shard.document_starts) - 1)
    for i in range(SWEEPS):
        state = assignments, view_clusters, split_sums
        sweep(shard, *state, topics, document, prior, *flags, False, stream)
        for n in range(len(assignments)):
            drawn[i, n] = assignments[n]
        a, b, c = view_clusters[0], view_clusters[1], view_clusters[2]
        partitions[i] = (0 if c == a else 1) if a == b else 2 if c == a else 3 if c == b else 4
    return drawn, partitions, split_sums / SWEEPS


class Case:
    """A shard, with `elsewhere` as the counts of all other shards (words by topics)."""

    def __init__(self, documents, alpha, elsewhere=0, splitting=True, learning=True):
        self.shard, self.alpha = read_only(naive.shard_of(documents)), np.asarray(alpha, float)
        self.elsewhere = np.zeros((6, len(alpha)), np.int64) + elsewhere
        self.splitting, self.learning = splitting, learning
        self.words = self.shard.words[self.shard.tokens]

    def posterior(self):
        """P(partition, topic of token 0, topic of token 1, ...), as a product of predictions."""
        n_topics, views = len(self.alpha), np.diff(self.shard.view_starts)
        topics = np.indices([n_topics] * len(self.words), sparse=True)
        totals = self.elsewhere.reshape(3, 2, -1).sum(axis=1)
        joint = np.zeros((len(PARTITIONS), *[n_topics] * len(self.words)))
        for p, partition in enumerate(PARTITIONS if self.splitting else PARTITIONS[:1]):
            cluster = np.repeat([*partition, 3][: len(views)], views)
            chance = math.prod(GAMMA * math.factorial(n - 1) for n in np.bincount(partition))
            for n, (word, k) in enumerate(zip(self.words, topics, strict=True)):
                lang, same = word // 2, [topics[m] == k for m in range(n)]
                mates = cluster[:n] == cluster[n]
                chance = chance * (sum(itertools.compress(same, mates)) + self.alpha[k])
                chance = chance / (mates.sum() + self.alpha.sum())
                of_word = self.learning * sum(itertools.compress(same, self.words == word))
                of_lang = self.learning * sum(itertools.compress(same, self.words // 2 == lang))
                chance = chance * (self.elsewhere[word, k] + of_word + BETA[lang])
                chance = chance / (totals[lang, k] + of_lang + 2 * BETA[lang])
            joint[p] = chance
        return joint / joint.sum()

    def eq_7(self, n, topics, partition):
        """For token `n`, given the topics of the others."""
        views = np.diff(self.shard.view_starts)
        cluster = np.repeat([*partition, 3][: len(views)], views)
        n_dyk, n_tk = np.zeros(len(self.alpha)), self.elsewhere.copy()
        for m, (word, k) in enumerate(zip(self.words, topics, strict=True)):
            if m != n:
                n_dyk[k] += cluster[m] == cluster[n]
                n_tk[word, k] += self.learning
        lang, w = divmod(self.words[n], 2)
        return naive.eq_7(w, n_dyk, n_tk[2 * lang : 2 * lang + 2].T, self.alpha, BETA[lang])

    def draws(self, run=chain):
        """The topics and the partition after each sweep."""
        assignments, table = np.zeros(len(self.words), np.uint16), self.elsewhere.copy()
        np.add.at(table, (self.words, assignments), int(self.learning))
        model = sampler.model_from_counts(
            LANG_STARTS, *table.nonzero(), table[table > 0], self.alpha, BETA
        )
        self.topics = copy_topics(self.shard, model)
        drawn, partitions, self.scores = run(
            self.shard,
            assignments,
            np.zeros(len(self.shard.view_langs), np.int16),
            self.topics,
            clusters.empty_document(self.shard, len(self.alpha)),
            clusters.tabulate_prior(self.alpha)._replace(gamma=GAMMA),
            (self.splitting, self.learning),
            random_stream(0),
        )
        return drawn, partitions

    def frequencies(self, run=chain):
        drawn, partitions = self.draws(run)
        counts = np.zeros((len(PARTITIONS), *[len(self.alpha)] * len(self.words)))
        np.add.at(counts, (partitions, *drawn.T), 1)
        return counts / SWEEPS


def misfit(observed, expected):
    """χ² for each degree of freedom: 1 for independent draws, a little more for a Markov chain."""
    common = expected * SWEEPS >= 5
    observed, expected = (np.append(p[common], p[~common].sum()) for p in (observed, expected))
    return SWEEPS * np.mean((observed - expected) ** 2 / np.maximum(expected, 1 / SWEEPS))


def marginal_misfit(observed, expected):
    """The worst misfit of any one token's topic together with the partition."""
    axes = range(1, expected.ndim)
    others = [tuple(axis for axis in axes if axis != kept) for kept in axes]
    return max(misfit(observed.sum(axis=rest), expected.sum(axis=rest)) for rest in others)


def scattered(n_topics, lengths, scale=1):
    """Counts with this many topics in the rows of words 0, 2 and 4, and a few in the others."""
    generator, table = np.random.default_rng(1), np.zeros((6, n_topics), np.int64)
    table[1::2] = generator.integers(0, 6, (3, n_topics)) * scale
    for row, length in zip(table[::2], lengths, strict=True):
        row[generator.permutation(n_topics)[:length]] = generator.integers(1, 5, length) * scale
    return table


@pytest.mark.parametrize("splitting", [True, False], ids=["clusters", "pltm"])
@pytest.mark.parametrize("learning", [True, False], ids=["learning", "frozen"])
def test_three_views_match_the_posterior(splitting, learning):
    elsewhere = 0 if learning else scattered(3, [2, 1, 0])
    case = Case(THREE_VIEWS, [0.9, 0.4, 0.25], elsewhere, splitting, learning)
    assert misfit(case.frequencies(), case.posterior()) < 1.5
    assert case.scores == pytest.approx([case.posterior()[1:].sum(), 0], abs=0.004)


@pytest.mark.parametrize("learning", [True, False], ids=["learning", "frozen"])
@pytest.mark.parametrize(
    ("documents", "n_topics", "lengths", "dense"),
    [
        (ONE_TOKEN_A_VIEW, 70, [7, 15, 30], 0),
        (ONE_TOKEN_A_VIEW, 70, [40, 70, 0], 2),
        ([[(0, [0, 0]), (1, [2]), (2, [4])]], 19, [7, 16, 19], 0),
    ],
    ids=["sparse rows of several vectors", "dense rows of several spans", "rows that grow"],
)
def test_long_rows_match_the_posterior(documents, n_topics, lengths, dense, learning):
    alpha = np.linspace(0.02, 0.2, n_topics)
    case = Case(documents, alpha, scattered(n_topics, lengths), learning=learning)
    assert marginal_misfit(case.frequencies(), case.posterior()) < 1.6
    assert np.sum(case.topics.rows.heads["length"] == rows.DENSE) == dense


@pytest.mark.parametrize("learning", [True, False], ids=["learning", "frozen"])
def test_every_draw_of_a_topic_follows_eq_7(learning):
    """Not just in the long run: each token, from each state that the chain was in at its turn."""
    case = Case(THREE_VIEWS, [0.9, 0.4, 0.25], scattered(3, [2, 1, 0]), learning=learning)
    drawn, partitions = case.draws()
    shape = (len(PARTITIONS), *[3] * len(case.words))
    for n in range(len(case.words)):
        states = np.column_stack([partitions[1:], drawn[1:, : n + 1], drawn[:-1, n + 1 :]])
        counts = np.zeros(shape)
        np.add.at(counts, tuple(states.T), 1)
        observed = np.moveaxis(counts, n + 1, -1)
        expected = np.zeros_like(observed)
        for p, *others in np.ndindex(observed.shape[:-1]):
            chances = case.eq_7(n, np.insert(others, n, 0), PARTITIONS[p])
            expected[p, *others] = observed[p, *others].sum() * chances
        # With each state's total given, two of its three counts are free: 2/3 is to be expected.
        assert misfit(observed / SWEEPS, expected / SWEEPS) < 0.85


@pytest.mark.parametrize("scale", [16_383, 2**16, 2**20, 2**32, 10**10])
def test_huge_counts_match_the_posterior(scale):
    case = Case(THREE_VIEWS, [0.9, 0.4, 0.25], scattered(3, [3, 2, 3], scale))
    assert misfit(case.frequencies(), case.posterior()) < 1.5


def test_counts_past_the_table_of_log_gammas():
    """Views of 80 tokens whose topics their words fix, so that only the partition is free."""
    topics = [[0] * 70 + [1] * 10, [0] * 62 + [1] * 18, [0] * 66 + [1] * 14]
    documents = [[(lang, 2 * lang + np.array(z)) for lang, z in enumerate(topics)]]
    shard, alpha = read_only(naive.shard_of(documents)), np.array([2.0, 1.0])
    model = sampler.model_from_counts(
        LANG_STARTS, np.arange(6), np.arange(6) % 2, np.full(6, 10**9), alpha, BETA
    )
    assignments = np.ravel(topics).astype(np.uint16)
    expected = np.array(
        [
            math.prod(GAMMA * math.factorial(n - 1) for n in np.bincount(partition))
            * math.exp(
                sum(
                    naive.log_polya(n, alpha)
                    for n in naive.cluster_counts(shard, assignments, partition, 2).values()
                )
            )
            for partition in PARTITIONS
        ]
    )
    room = copy_topics(shard, model), clusters.empty_document(shard, 2)
    prior = clusters.tabulate_prior(alpha)._replace(gamma=GAMMA)
    _, partitions, _ = chain(
        shard, assignments, np.zeros(3, np.int16), *room, prior, (True, False), random_stream(0)
    )
    assert np.bincount(partitions) / SWEEPS == pytest.approx(expected / expected.sum(), abs=0.005)


def test_the_slip_in_the_papers_eq_8_is_caught():
    """The production kernel, compiled again with Γ(N_dy + ᾱ) as the last denominator."""
    correct = clusters._log_fit

    @numba.extending.register_jitable
    def as_printed(document, view, cluster, prior):
        fit = correct(document, view, cluster, prior)
        if document.cluster_views[cluster] == 0:
            return fit
        n_tokens = 0
        for count in document.view_topics[view]:
            n_tokens += count
        size = document.cluster_tokens[cluster] + prior.alpha_sum
        return fit + math.lgamma(size + n_tokens) - math.lgamma(size)

    def rebound(function, **names):
        return type(function)(function.__code__, function.__globals__ | names)

    eq_8 = numba.njit(rebound(clusters.sample_clusters, _log_fit=as_printed))
    slipped = numba.njit(rebound(sweep.py_func, sample_clusters=eq_8))
    case = Case(THREE_VIEWS, [0.9, 0.4, 0.25])
    frequencies = case.frequencies(numba.njit(rebound(chain.py_func, sweep=slipped)))
    assert misfit(frequencies, case.posterior()) > 50
