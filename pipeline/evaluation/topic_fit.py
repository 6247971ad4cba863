"""How well K topics fit a corpus: held-out perplexity (Eq. 12), and coherence."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from polydrift import sampler
from polydrift.kernels.arrays import starts_of
from polydrift.pipeline.corpus.tokens import pack, unpack
from polydrift.pipeline.evaluation.metrics import coherence
from polydrift.pipeline.evaluation.sample import draws
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.topics.first_model import first_model
from polydrift.pipeline.topics.rounds import States
from polydrift.pipeline.topics.shards import Shards
from polydrift.pipeline.topics.training import train

_HELD_OUT_DOCUMENTS = 0.2
_TOP_WORDS = 10


@dataclass(frozen=True)
class TopicFit:
    topics: int
    # None if no token was held out.
    perplexity: float | None
    held_out_tokens: int
    # The mean NPMI of the top words, over topics and languages.
    coherence: float
    coherence_se: float


@dataclass(frozen=True)
class TrainingShards(Shards):
    """Shards without a random half of each view of a fifth of the documents (section 4.2)."""

    seed: int

    def build(self, views: pa.Table) -> sampler.Shard:
        return self.split(views)[0]

    def split(self, views: pa.Table) -> tuple[sampler.Shard, sampler.Shard]:
        """The tokens to train on, and those held out."""
        starts, words = unpack(views["tokens"])
        held = np.zeros(len(words), bool)
        numbers = draws(views["doc_id"], self.seed, "hold out")
        for view in np.flatnonzero(numbers < _HELD_OUT_DOCUMENTS):
            length = starts[view + 1] - starts[view]
            rng = np.random.default_rng([int(numbers[view] * 2**53), length])
            held[starts[view] + rng.permutation(length)[: length // 2]] = True

        def shard(kept: NDArray[np.bool_]) -> sampler.Shard:
            tokens = pack(starts_of(kept)[starts], words[kept])
            return Shards.build(self, views.drop_columns("tokens").append_column("tokens", tokens))

        return shard(~held), shard(held)


class _Tally(NamedTuple):
    log_likelihoods: list[float]  # of each shard, so that their sum ignores how they are grouped
    held_out_tokens: int
    views: NDArray[np.int64]  # in each language
    together: NDArray[np.int64]  # by language, topic, and two of its top words


def fit_topics(
    job: Job, shards: TrainingShards, lang_starts: NDArray[np.int64], plan: sampler.Plan
) -> TopicFit:
    fit = train(job, shards, plan, partial(first_model, shards, lang_starts, plan))
    tallies = [
        fit.model.submit(job.cluster, _tally, shards, group.indexes, states, near=group.worker)
        for group, states in zip(fit.groups, fit.states, strict=True)
    ]
    result: TopicFit = job.cluster.gather([job.cluster.submit(_summarize, tallies)])[0]
    return result


def _tally(model: sampler.Model, shards: TrainingShards, indexes: range, states: States) -> _Tally:
    n_words, top = model.lang_starts[-1], sampler.top_words(model, _TOP_WORDS)
    # A topic with too few words is filled up with a word that no view holds.
    top_words = np.full((*model.totals.shape, _TOP_WORDS), n_words)
    top_words[top.lang, top.topic, top.rank] = top.word

    likelihoods, n_held, views = [], 0, np.zeros(len(shards.langs), np.int64)
    together = np.zeros((*top_words.shape, _TOP_WORDS), np.int64)
    for table, state in zip(shards.views(indexes), states, strict=True):
        shard, held_out = shards.split(table)
        likelihoods.append(sampler.held_out_log_likelihood(shard, state, model, held_out))
        n_held += len(held_out.tokens)
        views += np.bincount(shard.view_langs, minlength=len(views))
        starts, words = unpack(table["tokens"])
        bags = sparse.csr_array((np.ones(len(words)), words, starts), (len(table), n_words + 1))
        holds = (bags.tocsc() > 0).astype(np.int64)
        for topic in np.ndindex(model.totals.shape):
            holders = holds[:, top_words[topic]]
            together[topic] += (holders.T @ holders).toarray()
    return _Tally(likelihoods, n_held, views, together)


def _summarize(tallies: list[_Tally]) -> TopicFit:
    likelihood = math.fsum(value for tally in tallies for value in tally.log_likelihoods)
    n_held = sum(tally.held_out_tokens for tally in tallies)
    views = np.sum([tally.views for tally in tallies], axis=0)
    together = np.sum([tally.together for tally in tallies], axis=0)
    by_lang = np.ma.masked_invalid(list(map(coherence, together, views)))
    by_topic = by_lang.mean(axis=0).compressed()
    return TopicFit(
        topics=together.shape[1],
        perplexity=math.exp(-likelihood / n_held) if n_held else None,
        held_out_tokens=n_held,
        coherence=float(by_topic.mean()),
        coherence_se=float(by_topic.std() / np.sqrt(max(len(by_topic) - 1, 1))),
    )
