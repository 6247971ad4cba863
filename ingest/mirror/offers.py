"""What a mirror offers of one wiki: dumps, with a `dumpstatus.json`, and content file exports."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

import httpx
from pydantic import BaseModel, ValidationError

from polydrift.ingest.mirror.session import Absent, Forbidden, Session
from polydrift.storage.errors import InputError, ServiceError

EXPORT = "the content file export"
_EXPORTS = "other/mediawiki_content_current"
_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,199}")
_LISTED_DATE = re.compile(rb"""href=["']?(?:[^"'\s>]*/)?(\d{4}-?\d\d-?\d\d)/?["'\s>]""")
_SUM = re.compile(r"([0-9a-fA-F]{64}) [ *](?:\./)?(.+)")
_ADJECTIVES = {"in-progress": "in progress", "failed": "marked as failed"}


class _Entry(BaseModel):
    size: int | None = None
    sha1: str | None = None
    md5: str | None = None


class _Job(BaseModel):
    status: str
    files: dict[str, _Entry] = {}


class _Status(BaseModel):
    jobs: dict[str, _Job]


@dataclass(frozen=True)
class Published:
    """A file on the mirror. Its name is safe to join to a folder. Size 0 stands for unknown."""

    folder: str
    name: str
    size: int
    algorithm: str
    checksum: str


class Offer(NamedTuple):
    """The files of one of the dump's jobs, or of the export. Unless it is done, there are none."""

    job: str
    date: str
    status: str
    files: tuple[Published, ...] = ()

    @property
    def is_under_way(self) -> bool:
        return self.status in ("waiting", "in-progress")

    def __str__(self) -> str:
        return f"{self.job} is {_ADJECTIVES.get(self.status, self.status[:40])}"


class Offers:
    """Dates are YYYYMMDD, also those of exports."""

    def __init__(self, session: Session, wiki: str) -> None:
        self.wiki = wiki
        self._session = session
        self._jobs: dict[str, dict[str, _Job]] = {}
        self._refusal: Forbidden | None = None
        self.dump_dates = self._listed(f"{wiki}/")
        self.export_dates = self._listed(f"{_EXPORTS}/{wiki}/")
        self.dates = self.dump_dates | self.export_dates

    def require_dates(self) -> set[str]:
        if not self.dates:
            raise self._refusal or InputError(
                f"{self._session.url(self.wiki)} lists no dumps. Check the language and --mirror."
            )
        return self.dates

    def job(self, name: str, date: str) -> Offer:
        path = f"{self.wiki}/{date}/dumpstatus.json"
        if date not in self._jobs:
            self._jobs[date] = self._status(path) if self._may_have(date) else {}
        job = self._jobs[date].get(name)
        if job is None or (job.status == "done" and not job.files):
            return Offer(name, date, "missing")
        if job.status != "done":
            return Offer(name, date, job.status)
        files = []
        for file, entry in job.files.items():
            if not (entry.size and (checksum := entry.sha1 or entry.md5)):
                raise ServiceError(
                    f"{self._session.url(path)} gives no size or checksum for {file}."
                )
            algorithm = "sha1" if entry.sha1 else "md5"
            files.append(self._published(path, file, entry.size, algorithm, checksum))
        return Offer(name, date, "done", tuple(files))

    def export(self, date: str) -> Offer:
        """Its list of checksums is written last."""
        path = f"{_EXPORTS}/{self.wiki}/{date[:4]}-{date[4:6]}-{date[6:]}/xml/bzip2/SHA256SUMS"
        if date not in self.export_dates and self.dates:
            return Offer(EXPORT, date, "missing")
        try:
            text = self._session.get(path, httpx.Response.read).decode(errors="replace")
        except Absent:
            text = ""
        except Forbidden:
            if date in self.export_dates:
                raise
            text = ""
        files = []
        for line in filter(None, map(str.strip, text.splitlines())):
            if not (entry := _SUM.fullmatch(line)):
                raise ServiceError(f"{self._session.url(path)} is not a list of checksums.")
            if ".xml" in entry[2]:
                files.append(self._published(path, entry[2], 0, "sha256", entry[1]))
        return Offer(EXPORT, date, "done" if files else "unfinished", tuple(files))

    def sized(self, file: Published) -> Published:
        if file.size:
            return file
        path = f"{file.folder}/{file.name}"
        first_byte = {"Range": "bytes=0-0", "Accept-Encoding": "identity"}
        headers = self._session.get(path, lambda response: response.headers, first_byte.copy)
        size = headers.get("Content-Range", headers.get("Content-Length", "")).rpartition("/")[2]
        if not (size.isdecimal() and int(size)):
            raise ServiceError(f"{self._session.url(path)} has no size. Try another --mirror.")
        return replace(file, size=int(size))

    def _may_have(self, date: str) -> bool:
        """A mirror that lists nothing may still serve a date that the user names."""
        return date in self.dump_dates or not self.dump_dates

    def _listed(self, folder: str) -> set[str]:
        try:
            listing = self._session.get(folder, httpx.Response.read)
        except Absent:
            return set()
        except Forbidden as error:
            self._refusal = self._refusal or error
            return set()
        return set(
            filter(_is_date, (d.decode().replace("-", "") for d in _LISTED_DATE.findall(listing)))
        )

    def _status(self, path: str) -> dict[str, _Job]:
        try:
            return _Status.model_validate_json(self._session.get(path, httpx.Response.read)).jobs
        except Absent:
            return {}
        except ValidationError as error:
            cause = error.errors()[0]["msg"]
            raise ServiceError(
                f"{self._session.url(path)} is not a dump's status: {cause}."
            ) from error

    def _published(
        self, listing: str, name: str, size: int, algorithm: str, checksum: str
    ) -> Published:
        if not _PLAIN_NAME.fullmatch(name):
            raise ServiceError(
                f"{self._session.url(listing)} lists {name!r}, which is no plain file name."
            )
        return Published(listing.rpartition("/")[0], name, size, algorithm, checksum.lower())


def _is_date(digits: str) -> bool:
    try:
        datetime.fromisoformat(digits)
    except ValueError:
        return False
    return True
