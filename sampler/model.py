"""What all shards share: the topic-word counts and the priors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.compiled import compiled, read_only
from polydrift.sampler.counts import Counts, Integers, no_counts, owners, tally

MAX_TOPICS = 10_000
INITIAL_PRIOR = 0.05
# `top_words` sorts the counts in blocks, since a sort takes ten times the memory that they do.
_SORTED_AT_ONCE = 1 << 18


class Model(NamedTuple):
    lang_starts: NDArray[np.int64]  # language l owns the words lang_starts[l]:lang_starts[l + 1]
    alpha: NDArray[np.float64]  # for each topic
    beta: NDArray[np.float64]  # for each language
    word_topics: Counts  # N_ℓkt, a row for each word
    totals: NDArray[np.int64]  # N_ℓk


class TopWords(NamedTuple):
    lang: NDArray[np.int64]
    topic: NDArray[np.int64]
    rank: NDArray[np.int64]  # from 0
    word: NDArray[np.int64]
    probability: NDArray[np.float64]


def check_topics(topics: int) -> None:
    if not 1 <= topics <= MAX_TOPICS:
        raise ValueError(f"topics must be from 1 to {MAX_TOPICS}, not {topics}")


def empty_model(lang_starts: Integers, topics: int) -> Model:
    """The model before any token has a topic."""
    check_topics(topics)
    alpha, beta = np.full(topics, INITIAL_PRIOR), np.full(len(lang_starts) - 1, INITIAL_PRIOR)
    starts, totals = np.asarray(lang_starts, np.int64), np.zeros((len(beta), topics), np.int64)
    return Model(starts, alpha, beta, no_counts(int(starts[-1])), totals)


def model_from_counts(
    lang_starts: Integers,
    words: Integers,
    topics: Integers,
    counts: Integers,
    alpha: NDArray[np.float64],
    beta: NDArray[np.float64],
) -> Model:
    """The model that holds `counts[i]` tokens of `words[i]` in `topics[i]`, in any order."""
    check_topics(len(alpha))
    topics, counts = np.asarray(topics, np.uint16), np.asarray(counts, np.int64)
    word_topics = tally(words, topics, int(lang_starts[-1]), counts)
    return assemble(lang_starts, word_topics, alpha, beta)


def assemble(
    lang_starts: Integers,
    word_topics: Counts,
    alpha: NDArray[np.float64],
    beta: NDArray[np.float64],
) -> Model:
    totals = np.zeros((len(beta), len(alpha)), np.int64)
    _sum_by_topic(read_only(word_topics), word_topics.starts[lang_starts], totals)
    return Model(
        np.asarray(lang_starts, np.int64),
        np.asarray(alpha, np.float64),
        np.asarray(beta, np.float64),
        word_topics,
        totals,
    )


@compiled
def _sum_by_topic(table: Counts, edges: NDArray[np.int64], totals: NDArray[np.int64]) -> None:
    for lang, total in enumerate(totals):
        for i in range(np.uint64(edges[lang]), np.uint64(edges[lang + 1])):
            total[table.columns[i]] += table.values[i]


def topic_word_counts(
    model: Model,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """The counts that are not zero, as (words, topics, counts)."""
    starts, topics, counts = model.word_topics
    return owners(starts), topics.astype(np.int32), counts.astype(np.int64)


def smoothed_totals(model: Model) -> NDArray[np.float64]:
    """N_ℓk + V_ℓ β_ℓ: the denominator of φ in Eq. 7 and 10."""
    return model.totals + (np.diff(model.lang_starts) * model.beta)[:, None]


def leaders(
    groups: Integers, counts: Integers, n: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The places of the `n` largest counts of each group, with their ranks. Ties go by place."""
    order = np.lexsort((-counts, groups))
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return order[ranks < n], ranks[ranks < n]


def top_words(model: Model, n: int) -> TopWords:
    """Up to `n` words of each language and topic, with φ of Eq. 10."""
    starts, topics, counts = model.word_topics
    edges, block = starts[model.lang_starts], max(_SORTED_AT_ONCE, n * model.totals.size)
    best = ranks = np.empty(0, np.int64)
    for first in range(0, len(counts), block):
        places = np.append(best, np.arange(first, min(first + block, len(counts))))
        groups = _run_of(places, edges) * len(model.alpha) + topics[places]
        chosen, ranks = leaders(groups, counts[places], n)
        best = places[chosen]
    lang, topic = _run_of(best, edges), topics[best].astype(np.int64)
    phi = (counts[best] + model.beta[lang]) / smoothed_totals(model)[lang, topic]
    return TopWords(lang, topic, ranks, _run_of(best, starts), phi)


def _run_of(places: Integers, starts: Integers) -> NDArray[np.int64]:
    return np.searchsorted(starts, places, side="right") - 1
