"""Running tasks on Dask, and turning a cluster's failures into plain errors."""

import asyncio
import concurrent.futures
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from typing import Any, TypeVar

from dask.base import annotate
from dask.task_spec import List, Task, TaskRef
from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from polydrift.storage.errors import InputError, ServiceError
from polydrift.storage.location import Location

T = TypeVar("T")

VERSION = metadata.version("polydrift")
RESUME = "Run the same command again to go on from the last checkpoint."
_POLL_SECONDS = 0.5
# It ends the key of every task from this process. A scheduler may have other clients.
_OWN = uuid.uuid4().hex
_DISCONNECTED = (concurrent.futures.CancelledError, CommClosedError, ClosedClientError)


@dataclass(frozen=True)
class _Call:
    """A function with its plain arguments, hidden from Dask, which would take them apart."""

    version: str
    function: Callable[..., Any]
    plain: dict[int, Any]

    def __call__(self, *resolved: Any) -> Any:
        # A worker may join after the check at the start.
        _require_version("A worker", VERSION, self.version)
        rest = iter(resolved)
        count = len(self.plain) + len(resolved)
        return self.function(
            *(self.plain[i] if i in self.plain else next(rest) for i in range(count))
        )


class Graph:
    """Tasks that reach the scheduler in one message, which costs it less than one for each."""

    def __init__(self) -> None:
        self.tasks: dict[str, Task] = {}
        self.preferred: defaultdict[str, list[str]] = defaultdict(list)

    def add(
        self, function: Callable[..., Any], *arguments: Any, near: str | None = None
    ) -> TaskRef:
        """As `Cluster.submit`. What this gives may stand in the place of a future."""
        plain = {i: value for i, value in enumerate(arguments) if not _holds_futures(value)}
        futures = [List(*a) if isinstance(a, list) else a for a in arguments if _holds_futures(a)]
        key = f"{getattr(function, '__name__', 'task').strip('_')}-{uuid.uuid4().hex}{_OWN}"
        self.tasks[key] = Task(key, _Call(VERSION, function, plain), *futures)
        if near:
            self.preferred[key].append(near)
        return TaskRef(key)


def _require_version(holder: str, found: str | None, wanted: str = VERSION) -> None:
    if found != wanted:
        has = f"polydrift {found}" if found else "no polydrift"
        raise ServiceError(
            f"{holder} has {has}, and this client has {wanted}. Install the same version on both."
        )


def _holds_futures(argument: Any) -> bool:
    if isinstance(argument, list):
        return any(isinstance(item, TaskRef) for item in argument)
    return isinstance(argument, TaskRef)  # as every future is


def _discard(_: object) -> None:
    return None


def _first_unseen(files: list[Location]) -> str | None:
    return next((str(file) for file in files if not file.exists()), None)


def _place_stranded(own: str, dask_scheduler: Any) -> None:
    """Once the last worker has gone, Dask offers a task only to the worker that it prefers."""
    stranded = [task.key for task in dask_scheduler.unrunnable if str(task.key).endswith(own)]
    dask_scheduler.transitions(dict.fromkeys(stranded, "processing"), "polydrift-stranded")


class Cluster:
    """A Dask client whose waits end: with results, or with an error within `patience` seconds."""

    def __init__(self, client: Client, patience: float) -> None:
        self.client = client
        self._patience = patience
        self._preferred: set[str] = set()
        self._last_able = time.monotonic()

    def submit(
        self, function: Callable[..., T], *arguments: Any, near: str | None = None
    ) -> "Future[T]":
        """Start a pure task, on the worker `near` while that one lives.

        Arguments that are futures, or lists of them, arrive as values.
        """
        graph = Graph()
        future: Future[T] = self.start(graph, [graph.add(function, *arguments, near=near)])[0]
        return future

    def start(self, graph: Graph, wanted: Sequence[TaskRef]) -> list["Future[Any]"]:
        """Start a graph's tasks, and keep the results of these."""
        self._preferred.update(*graph.preferred.values())
        keys = [task.key for task in wanted]
        try:
            with annotate(workers=graph.preferred.__getitem__, allow_other_workers=True):
                # In the order of submission, or a short task may wait behind a round.
                return list(self.client.get(graph.tasks, keys, sync=False, fifo_timeout="0ms"))
        except _DISCONNECTED as error:
            raise self._scheduler_lost() from error

    def gather(
        self, futures: Sequence["Future[T]"], tick: Callable[[], None] = lambda: None
    ) -> list[T]:
        """Wait for small results, calling `tick` now and then."""
        self._last_able = time.monotonic()
        results: list[T] = self._await(
            lambda: self.client.gather(list(futures), asynchronous=True), tick
        )
        return results

    def wait(self, futures: Sequence["Future[Any]"]) -> None:
        """Wait for results that stay on the workers."""
        self.gather([self.submit(_discard, future) for future in futures])

    def workers(self) -> list[dict[str, Any]]:
        """The scheduler's records of the workers that can work, once there is one."""
        self._last_able = time.monotonic()
        while not (able := self._able_workers()):
            time.sleep(_POLL_SECONDS)
        return able

    def check(self, files: list[Location]) -> None:
        """Make sure that every worker runs this version and sees these files."""
        self.workers()
        # A function of the standard library, since they may be unable to import one of ours.
        question = (metadata.version, "polydrift")
        try:
            version = self._await(lambda: self.client.run_on_scheduler(*question))
        except metadata.PackageNotFoundError:
            version = None
        _require_version("The scheduler", version)
        for worker, version in self._on_workers(*question).items():
            _require_version(f"The worker at {worker}", version if type(version) is str else None)
        for worker, unseen in self._on_workers(_first_unseen, files).items():
            if isinstance(unseen, Exception):
                raise ServiceError(f"The worker at {worker} cannot reach storage: {unseen}")
            if unseen:
                raise InputError(
                    f"The worker at {worker} cannot see {unseen}. Keep the sources and --out on "
                    "storage that every worker shares, such as a bucket."
                )

    def _on_workers(self, function: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        results: dict[str, Any] = self._await(
            lambda: self.client.run(function, *arguments, on_error="return")
        )
        # A worker that has just left is no fault.
        return {
            worker: result
            for worker, result in results.items()
            if type(result) not in (OSError, CommClosedError)
        }

    def _await(self, request: Callable[[], Any], tick: Callable[[], None] = lambda: None) -> Any:
        async def send() -> Any:
            return await request()

        loop: Any = self.client.loop
        pending = asyncio.run_coroutine_threadsafe(send(), loop.asyncio_loop)
        try:
            while not concurrent.futures.wait([pending], _POLL_SECONDS).done:
                self._able_workers(awaiting_tasks=True)
                tick()
            return pending.result()
        except KilledWorker as error:
            raise ServiceError(
                f"Workers died {error.allowed_failures + 1} times on one task, most likely for "
                f"lack of memory. Give them more. {RESUME}"
            ) from error
        except Exception as error:
            if isinstance(error, _DISCONNECTED) or self.client.status != "running":
                raise self._scheduler_lost() from error
            raise
        finally:
            pending.cancel()

    def _able_workers(self, awaiting_tasks: bool = False) -> list[dict[str, Any]]:
        if (scheduler := self.client.scheduler) is None:
            raise self._scheduler_lost()
        try:
            identity = self.client.sync(
                scheduler.identity, n_workers=-1, callback_timeout=self._patience
            )
        except (OSError, RuntimeError) as error:
            raise self._scheduler_lost() from error
        workers = [{**info, "address": address} for address, info in identity["workers"].items()]
        able = [worker for worker in workers if worker["status"] == "running"]
        paused = [worker["address"] for worker in workers if worker["status"] == "paused"]
        # The tasks of a paused worker stay with it, so one is enough to hold up all the others.
        busy = any(worker["metrics"].get("task_counts", {}).get("executing") for worker in workers)
        if awaiting_tasks and able and self._preferred - {worker["address"] for worker in able}:
            with suppress(OSError, *_DISCONNECTED):  # the next look will tell
                self.client.sync(
                    self.client.run_on_scheduler,
                    _place_stranded,
                    _OWN,
                    callback_timeout=self._patience,
                )
        if busy or (able and not (paused and awaiting_tasks)):
            self._last_able = time.monotonic()
        elif time.monotonic() - self._last_able > self._patience:
            who = f"The worker at {paused[0]}" if paused and able else "Every worker"
            trouble = (
                f"{who} has been paused for lack of memory"
                if paused
                else "The cluster has had no workers"
            )
            raise ServiceError(f"{trouble} for {self._patience:g} s (--cluster-timeout). {RESUME}")
        return able

    @staticmethod
    def _scheduler_lost() -> ServiceError:
        return ServiceError(f"The connection to the Dask scheduler was lost. {RESUME}")
