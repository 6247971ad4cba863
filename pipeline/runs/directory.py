"""Writing a run: claiming its directory, working out of sight, and publishing the tables.

    _work/leases/            who is writing
    _work/<digest>/          one request's files, so that two requests never share any
    _work/<digest>/out/      its tables, until all are whole
    _work/failure.txt        the error that ended the last try
    _work/published.json     every table file that may be in place while there is no manifest

An earlier run stays whole until its replacement is, and only what polydrift wrote is removed.
"""

import json
import os
import platform
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from typing import Any, TypeVar

from polydrift.pipeline.execution.connection import connect, worker_memory
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.progress import Progress, log
from polydrift.pipeline.runs.code import code_digest
from polydrift.pipeline.runs.inputs import InputChanged, Inputs
from polydrift.pipeline.runs.lease import Lease, TakenOver
from polydrift.pipeline.runs.manifest import InputFile, Manifest, Request, TableFiles, request_for
from polydrift.pipeline.runs.run import (
    FAILURE,
    LEASES,
    MANIFEST,
    REQUEST,
    WORK,
    read_manifest,
    unfinished_requests,
)
from polydrift.pipeline.runs.upgrade import upgrade_request, upgrade_work
from polydrift.pipeline.settings.execution import ExecutionSettings
from polydrift.storage.errors import InputError
from polydrift.storage.failures import Denied, explained
from polydrift.storage.location import Location, redact
from polydrift.storage.parquet import count_rows

S = TypeVar("S")
T = TypeVar("T")

_REQUESTS_AT_ONCE = 32
_PUBLISHED = "published.json"
_CLUTTER = {WORK, "lost+found", "Thumbs.db"}
_LIBRARIES = ("polydrift", "dask", "distributed", "numba", "numpy", "pyarrow", "icu4py")


def write_run(
    name: str,
    root: Location,
    inputs: Inputs,
    settings: ExecutionSettings,
    stages: Callable[[Job], object],
    beside: Collection[str] = (),
    other_inputs: Sequence[InputFile] = (),
    base: str | None = None,
) -> Manifest:
    """Run or resume a job's stages, and publish what they write below `job.out` in `root`.

    `beside` names what the caller itself keeps in `root`. `other_inputs` are no files.
    `base` is the id of the run that it updates.
    """
    worker_memory(settings)
    root.require_bucket()
    described = [*inputs.describe(), *other_inputs]
    request = request_for(name, settings, inputs=described, base=base, code=code_digest())
    directory = _Directory(root, request, settings.recorded_defaults(), settings.overwrite, beside)
    if (done := directory.admit()) and not directory.work.exists():
        log.info("%s is already done.", root)
        if done.format_version < request.format_version:
            log.warning("An earlier release wrote it. For this one's tables, add --overwrite.")
        return done

    progress = Progress()
    lease = Lease(root / WORK / LEASES, progress)
    try:
        (root if (root / MANIFEST).exists() else root / WORK).require_removal()
        with explained(root), lease.held():
            # Another job may have finished while this one waited for the lease.
            manifest = directory.admit()
            if manifest is None:
                manifest = directory.compute(stages, inputs, settings, progress, lease)
                directory.publish(manifest, lease)
            directory.clear_work()
    finally:
        _prune(root / WORK / LEASES, root / WORK)
    return manifest


def refuse_foreign(root: Location, beside: Collection[str]) -> None:
    """Refuse a directory that is neither new, empty nor a run's."""
    root.require_bucket()
    _refuse_file(root)
    if (
        (root / MANIFEST).exists()
        or (root / WORK / _PUBLISHED).exists()
        or unfinished_requests(root)
    ):
        return
    if name := _stranger(root, beside):
        raise InputError(
            f"--out {root} holds something that is no run: {name}. Name an empty or new directory."
        )


def _stranger(root: Location, beside: Collection[str]) -> str | None:
    names = (child.name for child in root.children())
    return next((n for n in names if n not in {*_CLUTTER, *beside} and n[0] != "."), None)


def _refuse_file(root: Location) -> None:
    if any(place.exists() and not place.is_folder() for place in (root, root.parent)):
        raise InputError(f"--out {root} is a file, or lies below one. Name a directory.")


class _Directory:
    def __init__(
        self,
        root: Location,
        request: Request,
        defaults: Mapping[str, Any],
        overwrite: bool,
        beside: Collection[str],
    ) -> None:
        self.root, self.request, self.defaults = root, request, defaults
        self.overwrite, self.beside = overwrite, beside
        self.work = root / WORK / request.digest()

    def admit(self) -> Manifest | None:
        """Refuse a directory that holds something else. Return the manifest if all is done."""
        root = self.root
        _refuse_file(root)
        manifest = read_manifest(root)
        ours = self._own_files(manifest)
        if {str(root / file) for file in ours} & {file.url for file in self.request.inputs}:
            raise InputError(f"--out {root} holds this job's input. Name another directory.")
        unfinished = unfinished_requests(root)
        # An earlier release gave the same request another digest.
        for folder, begun in unfinished.items():
            # An update goes on only from the run with which it began, unless it needs that no more.
            has_base = begun.base == self.request.base or (folder / MANIFEST).exists()
            if has_base and not self._departures(begun):
                self.work = folder
        if self.overwrite:
            return None

        for earlier in [manifest] if manifest else unfinished.values():
            if changes := self._departures(earlier):
                more = f" (and {len(changes) - 3} more)" if len(changes) > 3 else ""
                raise InputError(
                    f"{root} holds another run: {'; '.join(changes[:3])}{more}. "
                    "Name another --out, or replace it with --overwrite."
                )
        refuse_foreign(root, self.beside)
        return manifest

    def compute(
        self,
        stages: Callable[[Job], object],
        inputs: Inputs,
        settings: ExecutionSettings,
        progress: Progress,
        lease: Lease,
    ) -> Manifest:
        with suppress(FileNotFoundError):  # an earlier try stopped while it was publishing
            return Manifest.model_validate_json((self.work / MANIFEST).read())
        started = datetime.now(UTC)
        resuming = (self.work / REQUEST).exists() and inputs.may_resume(self.work)
        (self.root / WORK / FAILURE).remove()
        if resuming:
            log.info("Resuming the unfinished run in %s.", self.root)
        else:
            _discard(self.work)  # a failed job's last tasks may have left markers without files
        try:
            with connect(settings) as cluster, inputs.watched():
                lease.confirm()
                self.clear_work(keep=self.work.name)
                # What other code has found is not to pass for today's.
                if resuming and self._begun().code != self.request.code:
                    upgrade_work(self.work, self._begun())
                if not resuming:
                    inputs.begin(self.work)
                (self.work / REQUEST).write(self.request.model_dump_json().encode())
                cluster.check([self.work / REQUEST, *{i.parent: i for i in inputs}.values()][:20])
                job = Job(cluster, self.work, self.work / "out", progress)
                stages(job)
            manifest = self._describe(job, started)
            self._refuse_collisions(manifest)
        except Exception as error:
            self._record(error, resuming, lease)
            raise
        lease.confirm()
        (self.work / MANIFEST).write(manifest.model_dump_json(indent=1).encode())
        return manifest

    def _departures(self, stored: Request) -> list[str]:
        return upgrade_request(stored, self.request).departures(self.request, self.defaults)

    def _begun(self) -> Request:
        return Request.model_validate_json((self.work / REQUEST).read())

    def _record(self, error: Exception, resuming: bool, lease: Lease) -> None:
        try:
            lease.confirm()
            if isinstance(error, InputChanged):
                _discard(self.work)
            elif isinstance(error, InputError) and not (resuming or isinstance(error, Denied)):
                self.work.remove()  # so that the corrected command is not "another run"
            is_ours = self.work.exists() or _stranger(self.root, self.beside) is None
            if is_ours and not (self.root / MANIFEST).exists():
                (self.root / WORK / FAILURE).write(redact(str(error)).encode())
        except TakenOver:
            raise  # which explains the error
        except Exception:
            return  # storage may be the very thing that failed

    def publish(self, manifest: Manifest, lease: Lease) -> None:
        """Move the tables into place. Every step can be repeated after a crash."""
        old, new = self._own_files(read_manifest(self.root)), manifest.files()
        (self.root / WORK / _PUBLISHED).write(json.dumps(sorted(old | new)).encode())
        (self.root / MANIFEST).remove()
        _at_once(Location.remove, [self.root / file for file in old - new])
        _prune(*{(self.root / file).parent for file in old - new})
        staged = _files_in(self.work / "out")
        _at_once(lambda file: staged[file].move(self.root / file), sorted(new & staged.keys()))
        (self.work / "done").remove()  # the files that the markers vouch for have just left
        lease.confirm()
        (self.work / MANIFEST).move(self.root / MANIFEST)

    def clear_work(self, keep: str | None = None) -> None:
        """Remove work files: all of them, or all but those that one request still needs."""
        for child in (self.root / WORK).children():
            if child.name not in ((LEASES, _PUBLISHED, keep) if keep else (LEASES,)):
                _discard(child)

    def _own_files(self, manifest: Manifest | None) -> set[str]:
        files = manifest.files() if manifest else set()
        with suppress(FileNotFoundError):
            files.update(json.loads((self.root / WORK / _PUBLISHED).read()))
        return {file for file in files if ".." not in file and not file.startswith("/")}

    def _refuse_collisions(self, manifest: Manifest) -> None:
        """--overwrite admits a directory of other things, but none may pass for our tables."""
        ours = {file.partition("/")[0] for file in self._own_files(read_manifest(self.root))}
        for table in manifest.tables.keys() - ours:
            if (self.root / table).files():
                raise InputError(
                    f"polydrift did not write {self.root / table}, and will not replace it. "
                    "Move it, or name another --out."
                )

    def _describe(self, job: Job, started: datetime) -> Manifest:
        tables: dict[str, TableFiles] = {}
        files = _files_in(job.out)
        counted = [name for name in files if name.endswith(".parquet")]
        rows = dict(zip(counted, _at_once(count_rows, [files[n] for n in counted]), strict=True))
        for name in files:
            table = tables.setdefault(name.partition("/")[0], TableFiles(rows=0, files=[]))
            table.files.append(name)
            table.rows += rows.get(name, 0)
        finished = datetime.now(UTC)
        seconds = {**job.progress.seconds, "total": (finished - started).total_seconds()}
        return Manifest(
            **self.request.model_dump(),
            run_id=self.request.digest(),
            started=started,
            finished=finished,
            versions={"python": platform.python_version()}
            | {name: metadata.version(name) for name in _LIBRARIES},
            timings={stage: round(value, 3) for stage, value in seconds.items()},
            tables=tables,
            left_out=dict(sorted((+job.left_out).items())),
            warnings=job.warnings,
            **job.facts,
        )


def _discard(work: Location) -> None:
    # Without the first two, what a crash leaves of the folder is never resumed from.
    for place in (work / REQUEST, work / MANIFEST, work):
        place.remove()


def _files_in(folder: Location) -> dict[str, Location]:
    """By their paths below it. Hidden ones are drafts."""
    files = (file for file in folder.files() if not file.name.startswith("."))
    return {file.path.removeprefix(folder.path + "/"): file for file in files}


def _at_once(request: Callable[[S], T], items: Sequence[S]) -> list[T]:
    """A large run has thousands of files, and a store is slow to answer but serves many."""
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        return list(threads.map(request, items))


def _prune(*folders: Location) -> None:
    """Remove those of some local folders that are empty. Object stores have no folders."""
    for folder in folders:
        if folder.is_local:
            with suppress(OSError):
                os.rmdir(folder.path)
