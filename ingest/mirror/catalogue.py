"""Which dates a mirror has finished, and which of their files a run needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import httpx
from pydantic import BaseModel, ValidationError

from polydrift.ingest.mirror.session import Absent, Session
from polydrift.storage.errors import InputError, ServiceError

# For each need, the ways to meet it, best first. A way is the jobs that publish the same content:
# large wikis publish parts, and then join them.
_NEEDS: list[list[tuple[str, ...]]] = [
    [
        ("articlesmultistreamdump", "articlesmultistreamdumprecombine"),
        ("articlesdump", "articlesdumprecombine"),
    ],
    [("pagepropstable",), ("langlinkstable",)],
]
_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,199}")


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
    """A file on the mirror. Its name is safe to join to a folder."""

    folder: str
    name: str
    size: int
    algorithm: str
    checksum: str


def database(lang: str) -> str:
    """`zh-yue` is `zh_yuewiki`. A whole name, such as `dewikivoyage`, stays."""
    name = lang.replace("-", "_")
    return name if re.search(r".wik(i|tionary)", name) else f"{name}wiki"


def find_dumps(
    session: Session, langs: Sequence[str], date: str | None
) -> tuple[str, list[Published]]:
    """The given date, or the newest that every wiki has finished, and its files."""
    wikis = sorted(set(map(database, langs)))
    dates = [date] if date else sorted(set.intersection(*(_dates(session, w) for w in wikis)))
    unfinished = []
    for candidate in reversed(dates):
        files = []
        for wiki in wikis:
            if not (found := _files(session, f"{wiki}/{candidate}")):
                unfinished.append(f"{wiki} has not finished {candidate}")
                break
            files += found
        else:
            return candidate, files
    if date and date not in (known := _dates(session, wiki)):
        raise InputError(
            f"{session.url(wiki)} has no dump of {date}. It has {', '.join(sorted(known)[-8:])}."
        )
    raise ServiceError(
        f"{session.url('')} has no finished dump for {', '.join(wikis)}: "
        f"{unfinished[0] if unfinished else 'they have no date in common'}. Try again later."
    )


def _dates(session: Session, wiki: str) -> set[str]:
    try:
        listing = session.get(f"{wiki}/", httpx.Response.read)
    except Absent:
        listing = b""
    if not (dates := re.findall(rb"""href=["']?(?:[^"'\s>]*/)?(\d{8})/?["'\s>]""", listing)):
        raise InputError(f"{session.url(wiki)} lists no dumps. Check the language and --mirror.")
    return {date.decode() for date in dates}


def _files(session: Session, folder: str) -> list[Published]:
    """Nothing, unless all that a run needs is finished."""
    path = f"{folder}/dumpstatus.json"
    try:
        jobs = _Status.model_validate_json(session.get(path, httpx.Response.read)).jobs
    except Absent:
        return []
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        raise ServiceError(f"{session.url(path)} is not a dump's status: {cause}.") from error
    jobs = {name: job for name, job in jobs.items() if job.status != "skipped"}
    entries: dict[str, _Entry] = {}
    for ways in _NEEDS:
        way = next((way for way in ways if jobs.keys() & way), ())
        offered = [jobs[name] for name in way if name in jobs]
        if not offered or any(job.status != "done" or not job.files for job in offered):
            return []
        entries |= offered[0].files
    files = []
    for name, entry in entries.items():
        checksum = entry.sha1 or entry.md5
        if not _PLAIN_NAME.fullmatch(name):
            raise ServiceError(f"{session.url(path)} lists {name!r}, which is no plain file name.")
        if not (entry.size and checksum):
            raise ServiceError(f"{session.url(path)} gives no size or checksum for {name}.")
        algorithm = "sha1" if entry.sha1 else "md5"
        files.append(Published(folder, name, entry.size, algorithm, checksum.lower()))
    return files
