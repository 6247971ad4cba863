"""One round of training as Dask tasks, all of them pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from math import ceil
from typing import NamedTuple

from dask.task_spec import TaskRef
from distributed import Future

from polydrift import sampler
from polydrift.pipeline.execution.cluster import Cluster, Graph
from polydrift.pipeline.topics.shards import Shards
from polydrift.sampler import Model, Plan, Round, Shard, ShardState, TracePoint, Update

# No task sums more updates than this, so none has traffic that grows with the workers.
_FAN_IN = 8
# A task's shards, their states before and after, and its scratch arrays.
_TASK_BYTES_A_TOKEN = 16
# Dask spills whole groups, so one must be a small part of a worker's memory.
_TASK_SHARE_OF_MEMORY = 1 / 8

States = list[ShardState]  # of a group's shards


class Synced(NamedTuple):
    """The model after a round."""

    model: Model
    point: TracePoint | None = None


@dataclass(frozen=True)
class Group:
    """Consecutive shards that one task samples. Grouping changes no result."""

    indexes: range
    worker: str
    shards: "Future[list[Shard]]"


def form_groups(cluster: Cluster, shards: Shards, current: Sequence[Group]) -> list[Group]:
    """As few groups as keep every thread busy and fit in memory. Unchanged ones stay loaded."""
    workers = sorted(cluster.workers(), key=lambda worker: worker["address"])
    threads = [worker["address"] for worker in workers for _ in range(worker["nthreads"])]
    memory = min((w["memory_limit"] or float("inf")) / w["nthreads"] for w in workers)
    need = shards.n_tokens * _TASK_BYTES_A_TOKEN / len(threads)
    turns = max(1, ceil(need / (memory * _TASK_SHARE_OF_MEMORY)))
    n_groups = min(shards.n_shards, turns * len(threads))
    bounds = [shards.n_shards * n // n_groups for n in range(n_groups + 1)]

    loaded = {(group.indexes, group.worker): group for group in current}
    places = [(range(*ends), threads[n % len(threads)]) for n, ends in enumerate(pairwise(bounds))]
    return [
        loaded.get((indexes, worker))
        or Group(indexes, worker, cluster.submit(shards.load, indexes, near=worker))
        for indexes, worker in places
    ]


def submit_round(
    cluster: Cluster,
    groups: Sequence[Group],
    before: Sequence["Future[States]"],
    synced: "Future[Synced]",
    plan: Plan,
    round: Round,
) -> tuple[list["Future[States]"], "Future[Synced]", "Future[TracePoint | None]"]:
    """`before` is empty in the first round."""
    graph, after = Graph(), []
    sums: dict[str, TaskRef] = {}
    for group, states in zip_longest(groups, before):
        worker = group.worker
        both = graph.add(
            _advance, group.indexes, group.shards, states, synced, plan, round, near=worker
        )
        # Dask moves a dependency whole, so the update is parted from the states where they lie.
        # A worker keeps a running sum, and so holds and sends one update for all its groups.
        sums[worker] = graph.add(_add_update, both, sums.get(worker))
        after.append(graph.add(_states_of, both))
    updates = list(sums.values())
    while len(updates) > _FAN_IN:
        batches = (updates[n : n + _FAN_IN] for n in range(0, len(updates), _FAN_IN))
        updates = [graph.add(sampler.merge, batch) for batch in batches]
    sync = graph.add(_sync, synced, updates, plan, round)
    *started, synced, point = cluster.start(graph, [*after, sync, graph.add(_point_of, sync)])
    return started, synced, point


def _advance(
    indexes: range,
    shards: list[Shard],
    before: States | None,
    synced: Synced,
    plan: Plan,
    round: Round,
) -> tuple[States, Update]:
    states: States = []
    updates: list[Update] = []
    for n, (index, shard) in enumerate(zip(indexes, shards, strict=True)):
        state = before[n] if before else None
        state, update = sampler.advance(shard, index, state, synced.model, plan, round)
        states.append(state)
        updates = [sampler.merge([*updates, update])]
    return states, updates[0]


def _states_of(advanced: tuple[States, Update]) -> States:
    return advanced[0]


def _add_update(advanced: tuple[States, Update], total: Update | None) -> Update:
    return sampler.merge([total, advanced[1]]) if total else advanced[1]


def _sync(synced: Synced, updates: list[Update], plan: Plan, round: Round) -> Synced:
    return Synced(*sampler.apply(synced.model, sampler.merge(updates), plan, round))


def _point_of(synced: Synced) -> TracePoint | None:
    return synced.point
