"""Training from the start or from a checkpoint to the last sweep."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from dask.utils import format_bytes
from distributed import Future

from polydrift import sampler
from polydrift.pipeline.execution.costs import least_worker_bytes, nonzero_counts
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.topics.checkpoints import Checkpoint, DamagedCheckpoint, checkpoints
from polydrift.pipeline.topics.rounds import Group, States, form_groups, submit_round
from polydrift.pipeline.topics.shards import Shards
from polydrift.pipeline.topics.shared_model import SharedModel, Synced
from polydrift.pipeline.topics.teams import Teams, count_slices
from polydrift.sampler import Model, Plan, TracePoint

# A checkpoint follows a sixteenth of the sweeps, which is under a tenth of the time even in the
# slow first ones, but no sooner and no later than these seconds.
_CHECKPOINTS = 16
_CHECKPOINT_SECONDS = (1.0, 120.0)


@dataclass
class Fit:
    """A model and its shards' states, all of them on the workers."""

    groups: list[Group]
    model: SharedModel
    states: list["Future[States]"] = field(default_factory=list)
    trace: list[TracePoint] = field(default_factory=list)
    rounds_done: int = 0


def train(job: Job, shards: Shards, plan: Plan, first_model: Callable[[], Model]) -> Fit:
    """Run the plan's rounds. `first_model` is called on a worker."""
    cluster = job.cluster
    _check_memory(job, least_worker_bytes(shards.n_tokens, plan.topics, shards.n_shards))
    groups = form_groups(cluster, shards, [])
    teams = _teams_of(groups, count_slices(nonzero_counts(shards.n_tokens, plan.topics)))
    fit = _resume(job, groups, teams) or Fit(groups, SharedModel.load(cluster, teams, first_model))
    plan = sampler.adapted(plan, fit.trace)
    if fit.trace:  # the release that wrote the checkpoint may have had another schedule
        rounds = sampler.rounds_after(plan, fit.trace[-1].sweep)
    else:  # no sweep is done, or the topics are frozen and leave no trace
        rounds = sampler.rounds(plan)[fit.rounds_done :]
    first_sweep = saved_sweep = rounds[0].sweeps.start
    began = saved_at = time.monotonic()
    job.progress.update("sample", first_sweep, plan.sweeps)
    points: list[tuple[int, Future[Synced]]] = []

    def await_round() -> None:
        sweep, future = points.pop(0)
        fit.trace += [synced.point for synced in cluster.gather([future]) if synced.point]
        rate = (sweep - first_sweep) * shards.n_tokens / (time.monotonic() - began)
        job.progress.update("sample", sweep, plan.sweeps, _detail(rate, fit.trace))

    while rounds:
        round = rounds.pop(0)
        fit.states, fit.model = submit_round(
            cluster, fit.groups, fit.states, fit.model, plan, round
        )
        fit.rounds_done += 1
        sweep = round.sweeps.stop
        points.append((sweep, fit.model.synced))
        soonest, latest = _CHECKPOINT_SECONDS
        due = soonest if (sweep - saved_sweep) * _CHECKPOINTS >= plan.sweeps else latest
        saving = rounds and time.monotonic() - saved_at >= due
        # Staying one round ahead spares the workers a wait for this client.
        is_foreseen = rounds and not saving and not (plan.has_head_start and sweep < plan.burn_in)
        while len(points) > (1 if is_foreseen else 0):
            await_round()
        if (changed := sampler.adapted(plan, fit.trace)) != plan:
            plan, rounds = changed, sampler.rounds_after(changed, sweep)
        if saving:
            fit = _save(job, shards, fit)
            saved_sweep, saved_at = sweep, time.monotonic()
    return fit


def expected_checkpoints(seconds: float) -> float:
    soonest, latest = _CHECKPOINT_SECONDS
    return min(seconds / soonest, max(_CHECKPOINTS, seconds / latest))


def _check_memory(job: Job, needed: int) -> None:
    limit = min(worker["memory_limit"] or needed for worker in job.cluster.workers())
    if limit < needed:
        job.warn(
            f"A worker may use {format_bytes(limit)}, and sampling will need about "
            f"{format_bytes(needed)} that cannot spill to disk. If workers pause or die, give them "
            "more memory, or use more --shards or fewer --topics."
        )


def _detail(tokens_a_second: float, trace: list[TracePoint]) -> str:
    detail = f"{tokens_a_second / 1e6:.1f}M tokens/s"
    for point in trace[-1:]:
        detail += f", log likelihood {point.log_likelihood:.3f}, {point.split_share:.0%} split"
    return detail


def _save(job: Job, shards: Shards, fit: Fit) -> Fit:
    """Write a checkpoint and go on from tasks that read it, so that a lost worker's work is
    replayed from there and no further. Workers that have joined get their share here."""
    began = time.monotonic()
    cluster, checkpoint = job.cluster, Checkpoint(job.work / "checkpoints", fit.rounds_done)
    writes = [
        cluster.submit(checkpoint.write_states, group.indexes, states)
        for group, states in zip(fit.groups, fit.states, strict=True)
    ]
    cluster.gather([*writes, *fit.model.save(cluster, checkpoint)])
    groups = form_groups(cluster, shards, fit.groups)
    teams = _teams_of(groups, fit.model.teams.n_slices)
    restored = _restore(job, groups, teams, checkpoint, fit.trace)
    checkpoint.commit(fit.trace)
    job.progress.add_seconds("checkpoints within sample", time.monotonic() - began)
    return restored


def _resume(job: Job, groups: list[Group], teams: Teams) -> Fit | None:
    for checkpoint in checkpoints(job.work / "checkpoints"):
        if (trace := checkpoint.read_trace()) is not None:
            try:
                fit = _restore(job, groups, teams, checkpoint, trace)
            except DamagedCheckpoint as error:
                log.warning("%s Going back to the one before, if any.", error)
            else:
                log.info("Going on from the checkpoint %s.", checkpoint.folder)
                return fit
        checkpoint.folder.remove()
    return None


def _restore(
    job: Job, groups: list[Group], teams: Teams, checkpoint: Checkpoint, trace: list[TracePoint]
) -> Fit:
    cluster = job.cluster
    model = SharedModel.restore(cluster, teams, checkpoint)
    states = [cluster.submit(checkpoint.read_states, g.indexes, near=g.worker) for g in groups]
    cluster.wait([model.synced, *model.slices(), *states])
    return Fit(groups, model, states, trace, checkpoint.rounds_done)


def _teams_of(groups: list[Group], n_slices: int) -> Teams:
    return Teams.of(list(dict.fromkeys(group.worker for group in groups)), n_slices)
