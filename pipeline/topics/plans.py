"""From a job's settings to the sampler's plan."""

from dataclasses import asdict, replace
from typing import Any

from polydrift import sampler
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.settings.model import ModelSettings, SamplingSettings


def plan_of(
    settings: SamplingSettings, topics: int, n_shards: int, n_tokens: int, n_documents: int
) -> sampler.Plan:
    """Return the plan for a corpus of this size.

    Settings that describe no model are for a trained one, whose topics stay frozen.
    """
    fast, seed = isinstance(settings, ModelSettings) and settings.fast, settings.seed
    if settings.sweeps is None:
        plan = sampler.settling_plan(topics, seed, n_shards, n_tokens, n_documents, fast)
    else:
        plan = sampler.Plan(topics, settings.sweeps, settings.burn_in_sweeps, seed, n_shards)
    if not isinstance(settings, ModelSettings):
        return replace(plan, frozen=True)
    return replace(plan, sync_every=settings.sync_every or plan.sync_every)


def as_begun(job: Job, plan: sampler.Plan) -> sampler.Plan:
    """Return the plan with which the job began to sample, which a later default does not change."""
    return replace(plan, **job.once("plan", _fields, plan))


def _fields(plan: sampler.Plan) -> dict[str, Any]:
    return asdict(plan)
