"""Downloading the dump files that `run` needs."""

import os
import re
import zlib
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from polydrift.ingest.dumps.files import fetch_marker
from polydrift.ingest.dumps.wikis import wiki_code
from polydrift.ingest.mirror.catalogue import find_dumps
from polydrift.ingest.mirror.download import Download
from polydrift.ingest.mirror.session import CONNECTIONS, Session
from polydrift.jobs.keywords import keywords
from polydrift.pipeline.execution.progress import Progress, log
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.fetch import USUAL_AGE_DAYS, FetchSettings
from polydrift.storage.cache import cache_folder
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location, redact
from polydrift.text.languages import language_code


@dataclass(frozen=True)
class Fetched:
    """Verified dump files. `out`, or the list of `files`, is a source for `run`."""

    out: str
    date: str
    files: list[str]
    total_bytes: int
    # What came over the network this time.
    downloaded_bytes: int
    # Each newer date that was passed over, and each file that stands in for a better one.
    warnings: list[str] = field(default_factory=list)


@keywords(FetchSettings)
def fetch(langs: str | Sequence[str], out: Url, settings: FetchSettings) -> Fetched:
    """Download and verify some wikis' dumps of one date, which replaces `{date}` in `out`.

    Files that are already there and sound are kept.
    """
    codes = _codes(langs)

    def folder_of(date: str) -> Location:
        return settings.locate(os.fspath(out).replace("{date}", date))

    def fetched_before(date: str) -> set[str]:
        return {file.name for file in folder_of(date).children()}

    session = Session(settings.mirror, settings.retries, settings.contact)
    with closing(session), ExitStack() as stack:
        date, files, warnings = find_dumps(session, codes, settings.date, fetched_before)
        for warning in warnings:
            log.warning("%s", warning)
        warnings += _check_age(date, settings)
        folder = folder_of(date)
        _check_writable(folder)
        drafts = Path(folder.path) if folder.is_local else _drafts_for(folder, stack)
        downloads = [Download(session, file, folder, drafts) for file in files]
        markers = [fetch_marker(folder, date, code) for code in codes]
        for marker in markers:
            marker.write(b"")
        _run_all(downloads, session)
        for marker in markers:
            marker.remove()
    return Fetched(
        out=str(folder),
        date=date,
        files=sorted(str(download.target) for download in downloads),
        total_bytes=sum(file.size for file in files),
        downloaded_bytes=sum(download.received_bytes for download in downloads),
        warnings=warnings,
    )


def _check_age(date: str, settings: FetchSettings) -> list[str]:
    days = (datetime.now(UTC).date() - datetime.fromisoformat(date).date()).days
    old = f"The dumps of {date} at {redact(settings.mirror)} are {days:,} days old"
    if settings.max_age is not None and days > settings.max_age:
        raise InputError(
            f"{old}, past --max-age {settings.max_age}. Try another --mirror, or raise the limit."
        )
    if days <= USUAL_AGE_DAYS or settings.date or settings.max_age is not None:
        return []
    log.warning("%s", warning := f"{old}. With --max-age, that is an error.")
    return [warning]


def _codes(langs: str | Sequence[str]) -> list[str]:
    words = (langs if isinstance(langs, str) else ",".join(langs)).replace(",", " ").split()
    if not words:
        raise InputError("Name at least one language, such as de.")
    for word in words:
        if not re.fullmatch(r"[a-z][a-z0-9-]*", language_code(word)):
            raise InputError(f"{word!r} is not a wiki's code. Try one like de, simple or zh-yue.")
    codes = {word: wiki_code(language_code(word)) for word in words}
    for word, code in codes.items():
        if code != language_code(word):
            log.info("The wiki of %s has the code %s, which will be its views' lang.", word, code)
    return sorted(set(codes.values()))


def _check_writable(folder: Location) -> None:
    folder.require_bucket()
    folder.require_removal()
    probe = folder / ".polydrift-fetch"
    try:
        probe.write(b"")
        probe.remove()
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError(f"--out {folder} is a file, or lies below one. Name a folder.") from error
    except FileNotFoundError as error:
        raise InputError(f"Cannot write to --out {folder}: {error}.") from error


def _drafts_for(store: Location, stack: ExitStack) -> Path:
    """An object cannot grow, so drafts lie in the user's cache, if there is one to write to."""
    try:
        drafts = cache_folder() / f"drafts-{zlib.crc32(str(store).encode()):08x}"
        _check_writable(Location.of(drafts))
    except (InputError, OSError, RuntimeError):
        return Path(stack.enter_context(TemporaryDirectory(prefix="polydrift-")))
    return drafts


def _run_all(downloads: list[Download], session: Session) -> None:
    progress = Progress()
    total = sum(download.file.size for download in downloads)
    with ThreadPoolExecutor(CONNECTIONS) as threads:
        try:
            largest_first = sorted(downloads, key=lambda download: -download.file.size)
            waiting = {threads.submit(download.run) for download in largest_first}
            while waiting:
                finished, waiting = wait(waiting, timeout=0.5, return_when=FIRST_EXCEPTION)
                for task in finished:
                    task.result()
                done = sum(download.done_bytes for download in downloads)
                progress.update("fetch", min(done, total - bool(waiting)), total, "in bytes")
        finally:
            session.stopped.set()
            threads.shutdown(cancel_futures=True)
