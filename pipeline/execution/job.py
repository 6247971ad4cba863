"""What every stage is handed: a cluster, a place to write, and the job's accounts."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

from pydantic import TypeAdapter, ValidationError

from polydrift.pipeline.execution.progress import Progress, log
from polydrift.storage.location import Location

# Commands that start no cluster read what stages wrote, and Dask takes a second to import.
if TYPE_CHECKING:
    from polydrift.pipeline.execution.cluster import Cluster

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    """A job under way. Stages write tables below `out`, and all else below `work`."""

    cluster: "Cluster"
    work: Location
    out: Location
    progress: Progress = field(default_factory=Progress)
    left_out: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    # What the manifest tells beyond the above, under these keys.
    facts: dict[str, Any] = field(default_factory=dict)

    def map(
        self, stage: str, function: Callable[..., T], items: Sequence[Any], *shared: Any
    ) -> list[T]:
        """Run `function(item, *shared)` on the workers, except where an earlier try finished it.

        Results are small, and are kept as JSON of the function's return type. A job uses each
        stage name once, always with the same items.
        """
        folder = self._markers(stage)
        results: dict[int, T] = {}
        for marker in folder.children():
            if marker.name.isdigit():
                with suppress(ValidationError):  # a damaged marker only costs its task
                    results[int(marker.name)] = _codec(function).validate_json(marker.read())
        tasks = {
            index: self.cluster.submit(_run_and_mark, folder / str(index), function, item, *shared)
            for index, item in enumerate(items)
            if index not in results
        }

        def report() -> None:
            waiting = sum(not task.done() for task in tasks.values())
            self.progress.update(stage, len(items) - waiting, len(items))

        if tasks:
            report()
            try:
                finished = self.cluster.gather(list(tasks.values()), report)
            except BaseException:
                for task in tasks.values():
                    task.release()
                raise
            results.update(zip(tasks, finished, strict=True))
            report()
        return [results[index] for index in range(len(items))]

    def once(self, stage: str, function: Callable[..., T], *arguments: Any) -> T:
        """Run `function(*arguments)` here, unless an earlier try has left its result."""
        marker = self._markers(stage) / "result"
        with suppress(FileNotFoundError, ValidationError):
            result: T = _codec(function).validate_json(marker.read())
            return result
        return _run_and_mark(marker, function, *arguments)

    def within(self, name: str) -> "Job":
        """A job inside this one, with its own files and accounts, none of them published."""
        folder = self.work / name
        return replace(
            self, work=folder, out=folder / "out", left_out=Counter(), warnings=[], facts={}
        )

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        log.warning("%s", message)

    def _markers(self, stage: str) -> Location:
        return self.work / "done" / stage.replace(" ", "-")


@cache
def _codec(function: Callable[..., Any]) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(function)["return"])


def _run_and_mark(marker: Location, function: Callable[..., T], *arguments: Any) -> T:
    result = function(*arguments)
    marker.write(_codec(function).dump_json(result))
    return result
