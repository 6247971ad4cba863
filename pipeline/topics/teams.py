"""The routes by which the slices of the topic-word table, and the changes to them, travel.

Workers form teams, in each of which every slice has a holder. A holder sums its teammates' changes
to the slice and sends them the new one. Teams form a tree: sums go up it from holder to holder, and
new slices come down. So a worker sends and receives about one table and one update a round,
however many workers there are.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil
from typing import TypeVar

from dask.task_spec import TaskRef

from polydrift import sampler
from polydrift.pipeline.execution.cluster import Graph

T = TypeVar("T")

# The teams below each in the tree, and the fewest workers in a team.
BRANCHES = 8
# 25 MB. Smaller slices would make for more tasks: a round has one for each slice and worker.
_COUNTS_A_SLICE = 1 << 22


def count_slices(nonzero_counts: float) -> int:
    return max(1, ceil(nonzero_counts / _COUNTS_A_SLICE))


@dataclass(frozen=True)
class Teams:
    members: list[list[str]]
    n_slices: int

    @classmethod
    def of(cls, workers: Sequence[str], n_slices: int) -> "Teams":
        n_teams = max(1, len(workers) // max(n_slices, BRANCHES))
        return cls([list(workers[team::n_teams]) for team in range(n_teams)], n_slices)

    def team_of(self, worker: str) -> int:
        return next(team for team, members in enumerate(self.members) if worker in members)

    def holder(self, index: int, team: int = 0) -> str:
        return self.members[team][index % len(self.members[team])]

    def collect(
        self, graph: Graph, updates: Mapping[str, TaskRef], index: int, team: int = 0
    ) -> list[TaskRef]:
        """What a holder must sum to have a slice of the updates of its team and all below it."""
        terms = [updates[worker] for worker in self.members[team]]
        if self.n_slices > 1:
            terms = [
                graph.add(sampler.slice_of_update, update, index, self.n_slices, near=worker)
                for update, worker in zip(terms, self.members[team], strict=True)
            ]
        for below in range(len(self.members))[team * BRANCHES + 1 :][:BRANCHES]:
            theirs = self.collect(graph, updates, index, below)
            terms.append(graph.add(sampler.merge, theirs, near=self.holder(index, below)))
        return terms

    def spread(self, graph: Graph, slices: Sequence[TaskRef]) -> list[TaskRef]:
        """The first team's slices, followed by each other team's copies of them."""
        copies = list(slices)
        for team, index in product(range(1, len(self.members)), range(self.n_slices)):
            above = copies[(team - 1) // BRANCHES * self.n_slices + index]
            copies.append(graph.add(_relay, above, near=self.holder(index, team)))
        return copies


def _relay(value: T) -> T:
    return value
