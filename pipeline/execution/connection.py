"""Starting local workers, or joining a scheduler."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import TemporaryDirectory

import dask
import psutil
from dask.system import CPU_COUNT
from dask.utils import format_bytes, parse_bytes
from distributed import Client, LocalCluster, Security

from polydrift.pipeline.execution.cluster import Cluster
from polydrift.pipeline.execution.interrupts import deaf_to_ctrl_c
from polydrift.pipeline.settings.execution import WORKER_ENVIRONMENT, ExecutionSettings
from polydrift.storage.errors import InputError, ServiceError
from polydrift.storage.location import redact

# Python and the libraries take 400 MB, and Dask restarts a worker at 95% of its limit.
MIN_WORKER_BYTES = 500_000_000
_CONNECT_SECONDS = 10

_LOCAL_TUNING: dict[str, object] = {
    # Dask's watchers cost more than a short round's own bookkeeping.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "2s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.active-memory-manager.start": False,
    # A nanny sees its worker die, and a laptop's sleep is no reason to restart one.
    "distributed.scheduler.worker-ttl": None,
    # A worker with one thread has nothing to wait for, so its pause would never end.
    "distributed.worker.memory.pause": False,
    # Stealing a round's task would move its shards' tokens.
    "distributed.scheduler.work-stealing": False,
    # So no worker is given a second task before it is free, which might wait behind a long one.
    "distributed.scheduler.worker-saturation": 1.0,
    **{f"distributed.nanny.pre-spawn-environ.{k}": v for k, v in WORKER_ENVIRONMENT.items()},
    # No web pages, which also spares importing bokeh.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


def worker_memory(settings: ExecutionSettings) -> int | None:
    """The memory limit that the user set for a local worker."""
    if settings.memory_limit is None:
        return None
    try:
        limit = int(parse_bytes(settings.memory_limit))
    except ValueError:
        raise InputError(f"--memory-limit {settings.memory_limit} is no size. Try 2GB.") from None
    if limit < MIN_WORKER_BYTES:
        raise InputError(
            f"--memory-limit {format_bytes(limit)} is too low: a worker needs at least "
            f"{MIN_WORKER_BYTES // 10**6}MB."
        )
    return limit


@contextmanager
def connect(settings: ExecutionSettings) -> Iterator[Cluster]:
    """The caller's client, a scheduler's, or local processes that end with the block."""
    with ExitStack() as stack:
        if settings.client is not None:
            client = settings.client
        elif settings.scheduler:
            client = _join(settings.scheduler, settings)
            stack.callback(_close, client)
        else:
            client = Client(_start_local(settings, stack), set_as_default=False)
            stack.callback(_close, client)
        yield Cluster(client, settings.cluster_timeout)


def _join(address: str, settings: ExecutionSettings) -> Client:
    try:
        security = None
        if settings.tls_ca_file or settings.tls_cert:
            security = Security(
                tls_ca_file=settings.tls_ca_file,
                tls_client_cert=settings.tls_cert,
                tls_client_key=settings.tls_key,
                require_encryption=True,
            )
        timeout = min(settings.cluster_timeout, _CONNECT_SECONDS)
        return Client(address, timeout=timeout, security=security, set_as_default=False)
    except (ValueError, TypeError, RuntimeError, FileNotFoundError) as error:
        raise InputError(f"Cannot use --scheduler {redact(address)}: {error}") from error
    except OSError as error:
        raise ServiceError(
            f"Cannot reach the Dask scheduler at {redact(address)}: {error.__cause__ or error}"
        ) from error


def _start_local(settings: ExecutionSettings, stack: ExitStack) -> LocalCluster:
    stack.enter_context(dask.config.set(_LOCAL_TUNING))
    spill = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
    with deaf_to_ctrl_c():
        cluster = LocalCluster(
            n_workers=settings.workers or CPU_COUNT,
            threads_per_worker=1,
            memory_limit=worker_memory(settings) or "auto",
            # Whoever reaches a scheduler can run code on it.
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            local_directory=spill,
            silence_logs=logging.CRITICAL,
        )
        stack.callback(_kill, cluster)
    return cluster


def _kill(cluster: LocalCluster) -> None:
    """Tasks are pure and files are written whole, so nothing is gained by a slow goodbye."""
    for nanny in cluster.workers.values():
        nanny.close_gracefully()  # so that it starts no new worker
        with suppress(psutil.NoSuchProcess):
            if nanny.pid:
                psutil.Process(nanny.pid).kill()
    _close(cluster)


def _close(resource: Client | LocalCluster) -> None:
    """An error in closing must not hide the job's own outcome."""
    with suppress(OSError):
        resource.close(timeout=5)
