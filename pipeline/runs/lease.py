"""One job at a time in a directory.

Each job keeps a file of its own fresh, and goes ahead only if it then sees no other live one. That
needs no conditional write, which some stores lack, and no agreement between clocks: a lease is live
if it changes while it is watched.
"""

import os
import socket
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import psutil
from pydantic import BaseModel, ValidationError

from polydrift.pipeline.execution.progress import Progress, Step, log
from polydrift.storage.errors import ServiceError
from polydrift.storage.location import Location

RENEW_SECONDS = 1.0
EXPIRY_SECONDS = 20.0
# One is enough, unless a store is slow to forget a file or never does.
_MOST_REMOVALS = 30


class TakenOver(ServiceError):
    pass


class Holder(BaseModel):
    """The content of a lease, which also tells `status` how far its job is."""

    host: str
    # Equal only for processes that can see each other's ids.
    process_space: str
    pid: int
    acquired: datetime
    renewed: datetime
    step: Step

    def is_known_dead(self) -> bool:
        if self.process_space != _process_space():
            return False
        try:
            return psutil.Process(self.pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True


def _process_space() -> str:
    namespace = "/proc/self/ns/pid"
    if not os.path.exists(namespace):
        return socket.gethostname()
    # Two machines may share a name, and each numbers its namespaces alike.
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    return f"{socket.gethostname()}/{boot}/{os.stat(namespace).st_ino}"


def holders(folder: Location) -> dict[Location, Holder]:
    found = {}
    for file in folder.children():
        if file.name.endswith(".json"):
            with suppress(FileNotFoundError, ValidationError):
                found[file] = Holder.model_validate_json(file.read())
    return found


class Lease:
    def __init__(self, folder: Location, progress: Progress) -> None:
        self._file = folder / f"{uuid.uuid4().hex}.json"
        self._progress = progress
        self._acquired = datetime.now(UTC)

    @contextmanager
    def held(self) -> Iterator[None]:
        stop = threading.Event()
        renewer = threading.Thread(target=self._renew_until, args=(stop,), daemon=True)
        self._write()
        renewer.start()
        try:
            self._outlast_rivals()
            yield
        finally:
            stop.set()
            renewer.join(timeout=5)
            with suppress(Exception):  # if storage is away, the lease expires by itself
                self._file.remove()

    def confirm(self) -> None:
        """A job that stalled past its lease must not publish over its successor."""
        if not self._file.exists():
            raise TakenOver("Another job took over --out while this one was stalled.")

    def _write(self) -> None:
        holder = Holder(
            host=socket.gethostname(),
            process_space=_process_space(),
            pid=os.getpid(),
            acquired=self._acquired,
            renewed=datetime.now(UTC),
            step=self._progress.step,
        )
        self._file.write(holder.model_dump_json().encode())

    def _renew_until(self, stop: threading.Event) -> None:
        while not stop.wait(RENEW_SECONDS):
            with suppress(Exception):  # the job's own writes report a store that is away
                if self._file.exists():
                    self._write()

    def _outlast_rivals(self) -> None:
        """Wait until every other lease is gone or expired, and yield to an older live one."""
        first_seen: dict[Location, tuple[Holder, float]] = {}
        removals: Counter[Location] = Counter()
        while rivals := {f: h for f, h in holders(self._file.parent).items() if f != self._file}:
            for file, rival in rivals.items():
                if file not in first_seen and not rival.is_known_dead():
                    log.info("Waiting to see whether a job on %s still holds --out.", rival.host)
                earlier, since = first_seen.setdefault(file, (rival, time.monotonic()))
                overdue = time.monotonic() - since > EXPIRY_SECONDS
                alive = rival.renewed != earlier.renewed
                if rival.is_known_dead() or (overdue and not alive):
                    removals[file] += 1
                    if removals[file] > _MOST_REMOVALS:
                        raise ServiceError(
                            f"The store keeps the expired lease {file}, although it was told to "
                            "remove it. Remove it by other means."
                        )
                    file.remove()
                elif alive and (overdue or rival.acquired <= self._acquired):
                    raise ServiceError(
                        f"Another job (process {rival.pid} on {rival.host}) is writing to this "
                        "--out. Wait for it, or choose another."
                    )
            time.sleep(0.1)
