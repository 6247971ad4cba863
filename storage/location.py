"""A file or folder on any fsspec filesystem."""

from __future__ import annotations

import glob
import os
import posixpath
import re
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import IO, Any, Concatenate, ParamSpec, TypeVar, cast

import fsspec
from fsspec.implementations.local import LocalFileSystem

from polydrift.storage.errors import InputError, import_extra
from polydrift.storage.failures import Denied, explained

P = ParamSpec("P")
T = TypeVar("T")

_URL_SECRETS = re.compile(r"(?<=://)[^/\s]*@|\?[\w-]+=[^\s'\"]*")


def redact(text: str) -> str:
    """Remove passwords and signed queries from the URLs in a text."""
    return _URL_SECRETS.sub("", text) if "://" in text else text


def _explaining(
    method: Callable[Concatenate[Location, P], T],
) -> Callable[Concatenate[Location, P], T]:
    @wraps(method)
    def call(place: Location, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        with explained(place):
            return method(place, *arguments, **keywords)

    return call


def _check_s3_options(fs: Any) -> None:
    """s3fs itself would stumble over these at its first request."""
    if unknown := sorted(fs.kwargs.keys() - {"profile"}):
        raise ValueError(
            f"S3 has no storage option '{unknown[0]}'. Try endpoint_url, key, secret or profile."
        )
    if fs.endpoint_url and not fs.endpoint_url.startswith(("http://", "https://")):
        raise ValueError("endpoint_url must begin with http:// or https://.")


@dataclass(frozen=True)
class Location:
    """A path with its filesystem. It pickles with its storage options and prints without."""

    fs: Any = field(repr=False, compare=False)
    path: str

    @classmethod
    def of(
        cls, url: str | os.PathLike[str], storage_options: Mapping[str, Any] | None = None
    ) -> Location:
        """Resolve a path or URL. Storage options apply to object stores only."""
        url = os.fspath(url)
        protocol = fsspec.utils.get_protocol(url)
        if protocol in ("s3", "s3a"):
            import_extra("s3fs", "s3", redact(url))
        options: dict[str, Any] = {}
        if protocol not in ("file", "local", "http", "https"):
            # A cached listing never expires, and would hide what other workers have written.
            options = {"use_listings_cache": False, **(storage_options or {})}
        try:
            place = cls(*fsspec.core.url_to_fs(url, **options))
            if place.is_s3:
                _check_s3_options(place.fs)
        except (ImportError, ValueError) as error:
            raise InputError(f"Cannot open {redact(url)}: {error}") from error
        return place

    def __truediv__(self, name: str) -> Location:
        return replace(self, path=posixpath.join(self.path, name))

    def __str__(self) -> str:
        return self.path if self.is_local else redact(self.fs.unstrip_protocol(self.path))

    @property
    def is_local(self) -> bool:
        return isinstance(self.fs, LocalFileSystem)

    @property
    def is_s3(self) -> bool:
        return "s3" in self.fs.protocol

    @property
    def name(self) -> str:
        return posixpath.basename(str(self))

    @property
    def parent(self) -> Location:
        return replace(self, path=posixpath.dirname(self.path))

    @_explaining
    def require_bucket(self) -> None:
        """Call this before writing: some stores would create a mistyped bucket."""
        if self.is_s3:
            bucket, key, _ = self.fs.split_path(self.path)
            try:
                self.fs.call_s3("list_objects_v2", Bucket=bucket, Prefix=key, MaxKeys=1)
            except FileNotFoundError:
                raise InputError(f"The bucket of {self} does not exist. Create it first.") from None

    @_explaining
    def exists(self) -> bool:
        return bool(self.fs.exists(self.path))

    @_explaining
    def is_folder(self) -> bool:
        return bool(self.fs.isdir(self.path))

    @_explaining
    def size(self) -> int:
        return int(self.fs.size(self.path))

    @_explaining
    def children(self) -> list[Location]:
        """What lies directly in this folder, sorted; nothing if the folder is absent."""
        try:
            paths = self.fs.ls(self.path, detail=False)
        except (FileNotFoundError, NotADirectoryError):
            return []
        return [replace(self, path=path) for path in sorted(paths) if path.rstrip("/") != self.path]

    @_explaining
    def files(self) -> list[Location]:
        """Every file at or below this location, sorted."""
        return [replace(self, path=path) for path in sorted(self.fs.find(self.path))]

    @_explaining
    def open(self, /, **options: Any) -> IO[bytes]:
        """Open for reading; `compression="infer"` undoes what the name's ending says."""
        return cast(IO[bytes], self.fs.open(self.path, "rb", **options))

    @_explaining
    def read(self, start: int | None = None, end: int | None = None) -> bytes:
        return bytes(self.fs.cat_file(self.path, start=start, end=end))

    @_explaining
    def write(self, data: bytes | memoryview) -> None:
        """Write the whole file or nothing: a reader never sees a part of it."""
        if not self.is_local:
            self.fs.pipe_file(self.path, bytes(data))
            return
        os.makedirs(self.parent.path, exist_ok=True)
        draft = self.parent / f".{self.name}.{uuid.uuid4().hex}.tmp"
        try:
            with open(draft.path, "wb") as file:
                file.write(data)
            os.replace(draft.path, self.path)
        finally:
            draft.remove()

    @_explaining
    def move(self, target: Location) -> None:
        """Move one file within its filesystem. Not even a power cut shows a part of it there."""
        if self.is_local:
            os.makedirs(target.parent.path, exist_ok=True)
            with open(self.path, "r+b") as file:
                os.fsync(file)
            os.replace(self.path, target.path)
        else:
            self.fs.cp_file(self.path, target.path)
            self.fs.rm_file(self.path)

    @_explaining
    def remove(self) -> None:
        """Remove this file or folder, if it is there."""
        with suppress(FileNotFoundError, NotADirectoryError):
            if self.is_local:
                self.fs.rm(self.path, recursive=True)
                return
            paths = self.fs.find(self.path)
            if len(paths) > 1:
                self.fs.rm([glob.escape(path) for path in paths])
                # s3fs hides the errors of a bulk delete, but not those of a single one.
                paths = sorted(set(paths).intersection(self.fs.find(self.path)))
            for path in paths:
                self.fs.rm_file(path)

    @_explaining
    def require_removal(self) -> None:
        """Refuse a folder of a store in which files could be written, but never removed."""
        if self.is_local:
            return
        probe = self / f".probe-{uuid.uuid4().hex}"
        refusal = Denied(
            f"No permission to delete in {self}, which the job needs for its own work files. "
            "Allow it to these credentials (on S3: s3:DeleteObject)."
        )
        try:
            # S3 judges a request before it looks for the file, so a refusal leaves nothing behind.
            with suppress(FileNotFoundError):
                self.fs.rm_file(probe.path)
        except PermissionError as error:
            raise refusal from error
        probe.write(b"")
        probe.remove()
        if probe.exists():
            raise refusal
