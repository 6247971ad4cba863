"""Checkpoints of training: each shard's state and the model after a round, then a marker."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from polydrift.sampler import Model, ShardState, TracePoint
from polydrift.sampler.counts import Counts
from polydrift.storage.arrays import read_arrays, write_arrays
from polydrift.storage.errors import ServiceError
from polydrift.storage.location import Location

T = TypeVar("T", Model, Counts, ShardState)

# The newest, and one to fall back on.
_KEPT = 2
_TRACE = TypeAdapter(list[TracePoint])


class DamagedCheckpoint(ServiceError):
    pass


@dataclass(frozen=True)
class Checkpoint:
    """Its files are by shard and by slice of the table, so that any cluster can go on from it."""

    parent: Location
    rounds_done: int

    @property
    def folder(self) -> Location:
        return self.parent / f"{self.rounds_done:07d}"

    def write_states(self, indexes: range, states: list[ShardState]) -> None:
        for index, state in zip(indexes, states, strict=True):
            write_arrays(self.folder / f"shard-{index}.npz", state)

    def write_model(self, model: Model) -> None:
        write_arrays(self.folder / "model.npz", model)

    def write_slice(self, index: int, n_slices: int, table: Counts) -> None:
        write_arrays(self.folder / f"slice-{index}-of-{n_slices}.npz", table)

    def commit(self, trace: list[TracePoint]) -> None:
        """Mark it whole, and remove older ones."""
        (self.folder / "trace.json").write(_TRACE.dump_json(trace))
        older = [c for c in checkpoints(self.parent) if c.rounds_done <= self.rounds_done]
        for checkpoint in older[_KEPT:]:
            checkpoint.folder.remove()

    def read_states(self, indexes: range) -> list[ShardState]:
        return [self._read(f"shard-{index}.npz", ShardState) for index in indexes]

    def read_model(self) -> Model:
        return self._read("model.npz", Model)

    def read_slice(self, index: int, n_slices: int) -> Counts:
        return self._read(f"slice-{index}-of-{n_slices}.npz", Counts)

    def read_trace(self) -> list[TracePoint] | None:
        """None unless it was marked whole."""
        with suppress(FileNotFoundError, ValidationError):
            return _TRACE.validate_json((self.folder / "trace.json").read())
        return None

    def _read(self, name: str, kind: type[T]) -> T:
        try:
            return read_arrays(self.folder / name, kind)
        except (FileNotFoundError, ValueError) as error:
            raise DamagedCheckpoint(f"The checkpoint {self.folder / name} is damaged.") from error


def checkpoints(parent: Location) -> list[Checkpoint]:
    """Whole or not, the newest first."""
    names = [child.name for child in parent.children()]
    return [Checkpoint(parent, int(name)) for name in reversed(names) if name.isdigit()]
