"""Slow, obvious versions of what the sampler computes, and corpora drawn from the model."""

import itertools
import math

import numpy as np

from polydrift import sampler


def shard_of(documents):
    """A shard from documents, each a list of (lang, word ids)."""
    views = [view for document in documents for view in document]
    return sampler.build_shard(
        np.cumsum([0, *map(len, documents)]),
        np.cumsum([0, *(len(words) for _, words in views)]),
        np.array([lang for lang, _ in views], np.int16),
        np.array([word for _, words in views for word in words], np.int32),
    )


def generate(n_documents, alpha, beta, n_words, length, seed=0):
    """Documents of PLTM with a view for each β, and the topics of their tokens."""
    generator = np.random.default_rng(seed)
    phi = [
        generator.dirichlet(np.full(n_words, prior), len(alpha)).cumsum(axis=1) for prior in beta
    ]
    documents, assignments = [], []
    for theta in generator.dirichlet(alpha, n_documents):
        documents.append([])
        for lang, cumulative in enumerate(phi):
            topics = generator.choice(len(alpha), length, p=theta)
            words = (cumulative[topics, :-1] < generator.random((length, 1))).sum(axis=1)
            order = np.argsort(words)
            documents[-1].append((lang, words[order] + lang * n_words))
            assignments.extend(topics[order])
    return documents, np.array(assignments, np.uint16)


def dense(counts, n_columns):
    table = np.zeros((len(counts.starts) - 1, n_columns), np.int64)
    for row, (start, end) in enumerate(itertools.pairwise(counts.starts)):
        table[row, counts.columns[start:end]] = counts.values[start:end]
    return table


def recount(shards, states, model):
    table = np.zeros((model.lang_starts[-1], len(model.alpha)), np.int64)
    for shard, state in zip(shards, states, strict=True):
        np.add.at(table, (shard.words[shard.tokens], state.assignments), 1)
    return table


def cluster_counts(shard, assignments, view_clusters, n_topics):
    """N_dyk by (document, cluster)."""
    counts = {}
    for d, views in enumerate(itertools.pairwise(shard.document_starts)):
        for view in range(*views):
            row = counts.setdefault((d, view_clusters[view]), np.zeros(n_topics, np.int64))
            np.add.at(
                row, list(assignments[shard.view_starts[view] : shard.view_starts[view + 1]]), 1
            )
    return counts


def eq_7(w, n_dyk, n_lkt, alpha, beta):
    """P(z = k) for each k, for a token of word `w`. The counts leave that token out.

    `n_dyk[k]` counts the topics of its cluster, and `n_lkt[k, t]` the words of its language.
    """
    n_topics, n_words = n_lkt.shape
    p = [
        (n_dyk[k] + alpha[k]) * (n_lkt[k, w] + beta) / (n_lkt[k].sum() + beta * n_words)
        for k in range(n_topics)
    ]
    return np.array(p) / sum(p)


def log_polya(counts, prior):
    """ln P of a sequence with these counts, under a Dirichlet prior on its proportions."""
    terms = sum(
        math.lgamma(n + a) - math.lgamma(a) for n, a in zip(counts, prior, strict=True) if n
    )
    return terms + math.lgamma(sum(prior)) - math.lgamma(sum(prior) + sum(counts))


def log_joint(shard, assignments, view_clusters, model):
    """ln P(W, Z | S), for a corpus that is this one shard."""
    clusters = cluster_counts(shard, assignments, view_clusters, len(model.alpha))
    table = np.zeros((model.lang_starts[-1], len(model.alpha)))
    np.add.at(table, (shard.words[shard.tokens], assignments), 1)
    return sum(log_polya(counts, model.alpha) for counts in clusters.values()) + sum(
        log_polya(column, [beta] * len(column))
        for beta, words in zip(model.beta, np.split(table, model.lang_starts[1:-1]), strict=True)
        for column in words.T
    )


def phi(model):
    """Eq. 10, as words by topics."""
    table = dense(model.word_topics, len(model.alpha))
    parts = zip(np.split(table, model.lang_starts[1:-1]), model.beta, strict=True)
    return np.vstack([(part + beta) / (part + beta).sum(axis=0) for part, beta in parts])
