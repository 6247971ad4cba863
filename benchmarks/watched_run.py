"""One `polydrift run` in a process of its own, with its CPU time and memory during training."""

import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from polydrift import jobs
from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.settings.execution import ExecutionSettings
from polydrift.pipeline.topics import estimates
from polydrift.pipeline.topics.shards import Shards
from polydrift.sampler import training

KERNELS = ("sweep",)


@dataclass
class Watched:
    tokens: int = 0
    shards: int = 0
    training_seconds: float = 0
    checkpoint_seconds: float = 0
    # Of the client, which holds the scheduler, and the workers together.
    cpu_seconds: float = 0
    kernel_seconds: float = 0
    client_bytes: int = 0
    workers_bytes: int = 0


class _Trained(Exception):
    """Ends a run whose later stages are of no interest."""


def watch(source: Path, workers: int, **settings: Any) -> Watched:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_watch, source, workers, settings).result()


def _time_kernels(dask_worker: Any) -> int:
    dask_worker.kernel_seconds = 0.0

    def timed(kernel: Any) -> Any:
        def call(*arguments: Any) -> Any:
            began = time.thread_time()
            result = kernel(*arguments)
            dask_worker.kernel_seconds += time.thread_time() - began
            return result

        return call

    for name in KERNELS:
        setattr(training, name, timed(getattr(training, name)))
    return psutil.Process().pid


def _kernel_seconds(dask_worker: Any) -> float:
    return dask_worker.kernel_seconds


def _watch(source: Path, n_workers: int, settings: dict[str, Any]) -> Watched:
    watched, train, trained = Watched(), estimates.train, threading.Event()

    def cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in (client, *workers))

    def follow_memory() -> None:
        while not trained.wait(0.1):
            held = sum(worker.memory_info().rss for worker in workers)
            watched.workers_bytes = max(watched.workers_bytes, held)
            watched.client_bytes = max(watched.client_bytes, client.memory_info().rss)

    def watched_train(job: Job, shards: Shards, *arguments: Any) -> Any:
        threading.Thread(target=follow_memory, daemon=True).start()
        began, spent = time.perf_counter(), cpu_seconds()
        train(job, shards, *arguments)
        trained.set()
        watched.training_seconds = time.perf_counter() - began
        watched.cpu_seconds = cpu_seconds() - spent
        watched.checkpoint_seconds = job.progress.seconds.get("checkpoints within sample", 0)
        watched.tokens, watched.shards = shards.n_tokens, shards.n_shards
        watched.kernel_seconds = sum(cluster.client.run(_kernel_seconds).values())
        raise _Trained

    estimates.train = watched_train
    with connect(ExecutionSettings(workers=n_workers)) as cluster, TemporaryDirectory() as out:
        client = psutil.Process()
        workers = list(map(psutil.Process, cluster.client.run(_time_kernels).values()))
        with suppress(_Trained):
            jobs.run(source, out, client=cluster.client, **settings)
    return watched
