"""How far a run is, or how it ended."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal

from polydrift.jobs.keywords import keywords
from polydrift.jobs.outcome import Outcome
from polydrift.pipeline.execution.progress import Step
from polydrift.pipeline.runs.dated import resolve_date
from polydrift.pipeline.runs.lease import EXPIRY_SECONDS, holders
from polydrift.pipeline.runs.run import (
    FAILURE,
    LEASES,
    WORK,
    Run,
    read_manifest,
    unfinished_requests,
)
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.execution import StorageSettings
from polydrift.storage.location import Location


@dataclass(frozen=True)
class Status:
    # A run that is `stopped` or `failed` goes on when its command is run again.
    state: Literal["running", "done", "failed", "stopped"]
    # The last progress that a running or killed job recorded, with where and when.
    step: Step | None = None
    host: str | None = None
    updated: datetime | None = None
    error: str | None = None
    outcome: Outcome | None = None


@keywords(StorageSettings)
def status(run: Url, settings: StorageSettings) -> Status:
    """The state of a run's directory. It needs no cluster, and changes nothing."""
    root = resolve_date(settings.locate(run), finished=False)
    last = max(holders(root / WORK / LEASES).values(), key=lambda h: h.renewed, default=None)
    running = Status("running", last.step, last.host, last.renewed) if last else Status("running")
    fresh = last and (datetime.now(UTC) - last.renewed).total_seconds() < EXPIRY_SECONDS
    if last and fresh and not last.is_known_dead():
        return running
    error = _failure(root)
    if read_manifest(root) or not (error or last or unfinished_requests(root)):
        manifest = Run.open(root).manifest
        return Status("done", updated=manifest.finished, outcome=Outcome.of(root, manifest))
    return replace(running, state="failed" if error else "stopped", error=error)


def _failure(root: Location) -> str | None:
    with suppress(FileNotFoundError, NotADirectoryError):
        return (root / WORK / FAILURE).read().decode()
    return None
