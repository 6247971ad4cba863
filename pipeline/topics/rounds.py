"""One round of training as Dask tasks, all of them pure.

The topic-word table is cut into *slices* of about 25 MB. Workers form *teams*, in each of which
every slice has one holder, and the teams form a tree with eight branches. A small cluster is one
team, and a small table one slice.

1. One task for each group of shards joins its team's slices, runs the round's sweeps on copies of
   the shards' topic assignments, and returns new states and one sparse update.
2. Each worker adds up its own updates, and cuts the sum into slices.
3. Each holder sums its slice of its teammates' updates and of the teams below.
4. In the team at the top, each holder applies that sum to its slice. The new slices go back down
   the tree, from holder to holder.
5. One task learns α and β from histograms of the slices' counts.

So a worker moves about one table and one update a round, however many workers there are.

There are as few groups as keep each worker thread busy and each task within an eighth of a
worker's memory, so the model reaches each worker once a round, and Dask can spill whole groups of
a corpus that is larger than memory. Tasks change none of their inputs and prefer a worker without
being bound to it, so Dask may rerun any of them. A round goes to the scheduler as one graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from math import ceil
from typing import TypeVar

from dask.task_spec import TaskRef
from distributed import Future

from polydrift import sampler
from polydrift.pipeline.execution.cluster import Cluster, Graph
from polydrift.pipeline.topics.shards import Shards
from polydrift.pipeline.topics.shared_model import SharedModel, Synced, whole
from polydrift.sampler import Plan, Round, Shard, ShardState, Summary, Update
from polydrift.sampler.counts import Counts

T = TypeVar("T")

# A task's shards, their states before and after, and its scratch arrays.
_TASK_BYTES_A_TOKEN = 16
# Dask spills whole groups, so one must be a small part of a worker's memory.
_TASK_SHARE_OF_MEMORY = 1 / 8

States = list[ShardState]  # of a group's shards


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
    shared: SharedModel,
    plan: Plan,
    round: Round,
) -> tuple[list["Future[States]"], SharedModel]:
    """`before` is empty in the first round."""
    graph, after, teams = Graph(), [], shared.teams
    sums: dict[str, TaskRef] = {}
    for group, states in zip_longest(groups, before):
        worker = group.worker
        model = shared.synced, shared.slices(worker)
        both = graph.add(
            _advance, group.indexes, group.shards, states, *model, plan, round, near=worker
        )
        # Dask moves a dependency whole, so the update is parted from the states where they lie.
        # A worker keeps a running sum, and so holds and sends one update for all its groups.
        sums[worker] = graph.add(_add_update, both, sums.get(worker), near=worker)
        after.append(graph.add(_first, both, near=worker))
    if plan.frozen:
        ended = graph.add(_unchanged, shared.synced, list(sums.values()), near=teams.holder(0))
        *started, synced = cluster.start(graph, [*after, ended])
        return started, replace(shared, synced=synced)

    slices, summaries = [], []
    for index, table in enumerate(shared.slices()):
        updates, holder = teams.collect(graph, sums, index), teams.holder(index)
        place = index, teams.n_slices
        both = graph.add(_apply, shared.synced, table, updates, *place, round, near=holder)
        slices.append(graph.add(_first, both, near=holder))
        summaries.append(graph.add(_second, both, near=holder))
    ended = graph.add(_conclude, shared.synced, summaries, round, near=teams.holder(0))
    copies = teams.spread(graph, slices)
    futures = cluster.start(graph, [*after, ended, *copies])
    synced, *copied = futures[len(after) :]
    return futures[: len(after)], SharedModel(teams, synced, copied)


def _advance(
    indexes: range,
    shards: list[Shard],
    before: States | None,
    synced: Synced,
    slices: list[Counts],
    plan: Plan,
    round: Round,
) -> tuple[States, Update]:
    model = whole(synced, slices)
    states: States = []
    updates: list[Update] = []
    for n, (index, shard) in enumerate(zip(indexes, shards, strict=True)):
        state = before[n] if before else None
        state, update = sampler.advance(shard, index, state, model, plan, round)
        states.append(state)
        updates = [sampler.merge([*updates, update])]
    return states, updates[0]


def _first(both: tuple[T, object]) -> T:
    return both[0]


def _second(both: tuple[object, T]) -> T:
    return both[1]


def _add_update(advanced: tuple[States, Update], total: Update | None) -> Update:
    return sampler.merge([total, advanced[1]]) if total else advanced[1]


def _apply(
    synced: Synced, table: Counts, updates: list[Update], index: int, n_slices: int, round: Round
) -> tuple[Counts, Summary]:
    return sampler.apply_slice(synced.model, table, sampler.merge(updates), index, n_slices, round)


def _conclude(synced: Synced, summaries: list[Summary], round: Round) -> Synced:
    return Synced(*sampler.conclude(synced.model, summaries, round))


def _unchanged(synced: Synced, _: list[Update]) -> Synced:
    return synced
