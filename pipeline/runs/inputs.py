"""A job's input files: how a manifest knows them, and whether they hold still while it reads."""

import os
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import NamedTuple

from polydrift.pipeline.runs.manifest import InputFile
from polydrift.storage.errors import InputError, ServiceError
from polydrift.storage.failures import Denied, explained
from polydrift.storage.location import Location

# Up to here input is known by its bytes, so that a fresh checkout or copy counts as the same.
_CHECKSUM_BYTES = 256 << 20
# As many as botocore keeps open.
_REQUESTS_AT_ONCE = 10
# In a work folder, until the sources are read.
_STAMPS = "stamps"


class InputChanged(InputError):
    pass


class _Stamp(NamedTuple):
    size: int
    # An ETag or a time of modification.
    version: str
    # A local file's last change of any kind, which no copy can preserve.
    touched: int = 0


class Inputs:
    """Files, each as it was when it was added. Add a file before looking into it."""

    def __init__(self) -> None:
        self._stamps: dict[Location, _Stamp] = {}
        self._done_with: set[Location] = set()
        self._record: Location | None = None

    def __iter__(self) -> Iterator[Location]:
        return iter(self._stamps)

    def add(self, files: Iterable[Location]) -> None:
        for file, stamp in _stamps_of([file for file in files if file not in self._stamps]):
            if stamp is None:
                raise InputError(f"{file} does not exist.")
            self._stamps[file] = stamp

    def describe(self) -> list[InputFile]:
        small = sum(stamp.size for stamp in self._stamps.values()) <= _CHECKSUM_BYTES
        return [
            InputFile(
                url=str(file),
                size=stamp.size,
                version=_checksum(file) if small and file.is_local else stamp.version,
            )
            for file, stamp in sorted(self._stamps.items(), key=lambda item: str(item[0]))
        ]

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Refuse the block's work if a file that it may have been reading is not what it was."""
        try:
            yield
        except Exception:
            with suppress(ServiceError, Denied):  # storage may be the very thing that failed
                self._confirm()  # a file that is being rewritten looks damaged
            raise
        self._confirm()

    def may_resume(self, work: Location) -> bool:
        """Not if a try stopped while reading, and a file has been touched since that try began.

        It may have read another text, even if the first is back by now.
        """
        self._record = work / _STAMPS
        return not self._record.exists() or self._record.read() == self._digest()

    def begin(self, work: Location) -> None:
        self._record = work / _STAMPS
        self._record.write(self._digest())

    def finish(self, files: Iterable[Location]) -> None:
        """These are read, so what becomes of them no longer matters to this run."""
        self._confirm()
        self._done_with.update(files)
        if self._record:
            self._record.remove()

    def _confirm(self) -> None:
        for file, stamp in _stamps_of([file for file in self if file not in self._done_with]):
            if stamp != self._stamps[file]:
                raise InputChanged(
                    f"{file} was {'changed' if stamp else 'removed'} while the job was reading it. "
                    "Run the command again when nothing is writing to the input."
                )

    def _digest(self) -> bytes:
        stamps = sorted((str(file), *stamp) for file, stamp in self._stamps.items())
        return sha256(ascii(stamps).encode()).hexdigest().encode()


def _stamps_of(files: list[Location]) -> list[tuple[Location, _Stamp | None]]:
    if all(file.is_local for file in files):
        return [(file, _stamp(file)) for file in files]
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        return list(zip(files, threads.map(_stamp, files), strict=True))


def _stamp(file: Location) -> _Stamp | None:
    try:
        with explained(file):
            if file.is_local:
                stat = os.stat(file.path)
                return _Stamp(stat.st_size, str(stat.st_mtime or ""), stat.st_ctime_ns)
            info = {key.lower(): value for key, value in file.fs.info(file.path).items()}
    except FileNotFoundError:
        return None
    version = next(filter(None, map(info.get, ("etag", "mtime", "last_modified"))), "")
    return _Stamp(info["size"] or 0, str(version))


def _checksum(file: Location) -> str:
    checksum = 0
    # A file that has gone since it was added is for `watched` to report.
    with suppress(FileNotFoundError), file.open() as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"crc32:{checksum:08x}"
