"""From a job's settings to the sampler's plan."""

from dataclasses import replace

from polydrift import sampler
from polydrift.pipeline.settings.model import ModelSettings, SamplingSettings


def plan_of(settings: SamplingSettings, topics: int, n_shards: int) -> sampler.Plan:
    """Settings that describe no model are for a trained one, whose topics stay frozen."""
    plan = sampler.Plan(topics, settings.sweeps, settings.burn_in_sweeps, settings.seed, n_shards)
    if not isinstance(settings, ModelSettings):
        return replace(plan, frozen=True)
    if settings.fast:
        plan = sampler.fast_plan(topics, settings.seed, n_shards)
    return replace(plan, sync_every=settings.sync_every or plan.sync_every)
