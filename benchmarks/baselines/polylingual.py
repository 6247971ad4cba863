"""The robust model and PLTM, both on polydrift's sampler with one shard, which is exact."""

from typing import NamedTuple

import numpy as np

from baselines.views import OPTIMISE_EVERY, Corpus, Fit
from polydrift import sampler
from polydrift.kernels.arrays import starts_of
from polydrift.pipeline.settings.model import SamplingSettings
from polydrift.sampler import local
from polydrift.sampler.counts import owners


class Trained(NamedTuple):
    shard: sampler.Shard
    state: sampler.ShardState
    model: sampler.Model
    plan: sampler.Plan

    def estimates(self) -> sampler.Estimates:
        return sampler.estimate(*self)

    def log_likelihood(self, held_out: Corpus) -> float:
        return sampler.held_out_log_likelihood(*self[:3], as_shard(held_out))


def as_shard(corpus: Corpus) -> sampler.Shard:
    first, second = corpus
    pairs = zip(first.words, second.words, strict=True)
    views = [view for a, b in pairs for view in (a, b + len(first.vocabulary))]
    return sampler.build_shard(
        np.arange(0, len(views) + 1, 2),
        starts_of(np.array([len(view) for view in views])),
        np.arange(len(views)) % 2,
        np.concatenate(views).astype(np.int32),
    )


def train(corpus: Corpus, topics: int, sweeps: int, seed: int, pltm: bool = False) -> Trained:
    burn_in = SamplingSettings(sweeps=sweeps).burn_in_sweeps
    plan = sampler.Plan(
        topics, sweeps, burn_in, seed, n_shards=1, sync_every=OPTIMISE_EVERY, single_cluster=pltm
    )
    lang_starts = np.cumsum([0, *(len(views.vocabulary) for views in corpus)])
    shard = as_shard(corpus)
    [state], model, _ = local.fit([shard], sampler.empty_model(lang_starts, topics), plan)
    return Trained(shard, state, model, plan)


def training_perplexity(corpus: Corpus, topics: int, sweeps: int, seed: int) -> np.ndarray:
    """PLTM's anomaly score: each document's perplexity on its own words."""
    shard, state, model, _ = train(corpus, topics, sweeps, seed, pltm=True)
    weights = np.tile(model.alpha, (len(corpus[0].words), 1))
    np.add.at(weights, (owners(shard.view_starts) // 2, state.assignments), 1)
    total = sum(Fit.of(weights, model, i).log_likelihoods(views) for i, views in enumerate(corpus))
    return np.exp(-total / sum(views.lengths() for views in corpus))
