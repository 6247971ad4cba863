"""The model while it lies on the workers: its table in slices, and the rest as one small value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar

from dask.task_spec import TaskRef
from distributed import Future

from polydrift import sampler
from polydrift.pipeline.execution.cluster import Cluster, Graph
from polydrift.pipeline.topics.checkpoints import Checkpoint
from polydrift.pipeline.topics.teams import Teams
from polydrift.sampler import Model, TracePoint
from polydrift.sampler.counts import Counts

T = TypeVar("T")


class Synced(NamedTuple):
    """The model after a round, without its table."""

    model: Model
    point: TracePoint | None = None


@dataclass(frozen=True)
class SharedModel:
    teams: Teams
    synced: "Future[Synced]"
    copies: list["Future[Counts]"]  # as `Teams.spread` lists them

    @classmethod
    def load(cls, cluster: Cluster, teams: Teams, load: Callable[[], Model]) -> Self:
        graph, n_slices, first = Graph(), teams.n_slices, teams.holder(0)
        model = graph.add(load, near=first)
        slices = [graph.add(_slice_of, model, n, n_slices, near=first) for n in range(n_slices)]
        return cls._start(cluster, graph, teams, model, slices)

    @classmethod
    def restore(cls, cluster: Cluster, teams: Teams, checkpoint: Checkpoint) -> Self:
        graph = Graph()
        slices = [
            graph.add(checkpoint.read_slice, index, teams.n_slices, near=teams.holder(index))
            for index in range(teams.n_slices)
        ]
        return cls._start(cluster, graph, teams, graph.add(checkpoint.read_model), slices)

    @classmethod
    def _start(
        cls, cluster: Cluster, graph: Graph, teams: Teams, model: TaskRef, slices: list[TaskRef]
    ) -> Self:
        wanted = [graph.add(_synced_of, model), *teams.spread(graph, slices)]
        synced, *copies = cluster.start(graph, wanted)
        return cls(teams, synced, copies)

    def slices(self, worker: str | None = None) -> list["Future[Counts]"]:
        """Those of a worker's team, or else the first team's."""
        team = self.teams.team_of(worker) if worker else 0
        return self.copies[team * self.teams.n_slices :][: self.teams.n_slices]

    def save(self, cluster: Cluster, checkpoint: Checkpoint) -> list["Future[None]"]:
        teams = self.teams
        writes = [
            cluster.submit(checkpoint.write_slice, n, teams.n_slices, table, near=teams.holder(n))
            for n, table in enumerate(self.slices())
        ]
        return [*writes, cluster.submit(_write_model, checkpoint, self.synced)]

    def submit(
        self, cluster: Cluster, function: Callable[..., T], *arguments: Any, near: str | None = None
    ) -> "Future[T]":
        """Start `function(model, *arguments)`, for which the model has its whole table."""
        parts = self.synced, self.slices(near)
        return cluster.submit(_with_whole, *parts, function, *arguments, near=near)


def whole(synced: Synced, slices: list[Counts]) -> Model:
    return synced.model._replace(word_topics=sampler.joined(slices))


def _with_whole(
    synced: Synced, slices: list[Counts], function: Callable[..., T], *arguments: Any
) -> T:
    return function(whole(synced, slices), *arguments)


def _slice_of(model: Model, index: int, n_slices: int) -> Counts:
    return sampler.slice_of(model.word_topics, index, n_slices)


def _synced_of(model: Model) -> Synced:
    return Synced(sampler.without_table(model))


def _write_model(checkpoint: Checkpoint, synced: Synced) -> None:
    checkpoint.write_model(synced.model)
