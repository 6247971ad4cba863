"""One page, which loads nothing from outside, in which to review a run."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from polydrift.jobs.keywords import keywords
from polydrift.jobs.report.documents import document_details, queue_entry
from polydrift.jobs.report.html import clipped, render, size_of
from polydrift.jobs.report.overview import overview
from polydrift.jobs.report.topics import aligned_topics
from polydrift.pipeline.review.changes import Change, changes
from polydrift.pipeline.review.hashes import former_hashes
from polydrift.pipeline.review.queue import open_verdicts, review_queue
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.reading import ReportSettings
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# With the page's own code, under 10 MB.
_DATA_BYTES = 9_500_000
_TOPICS_BYTES = 1_500_000
_CHANGES_LISTED = 200
_NEWS = ("drifted", "worse")


@dataclass(frozen=True)
class Report:
    out: str
    # In bytes.
    size: int
    documents: int
    # The documents of which some text or some versions found no room.
    shortened: int


@keywords(ReportSettings)
def report(run: Url, out: Url, settings: ReportSettings) -> Report:
    """Write the worst documents, the topics and an overview of the run to the .html file `out`."""
    scored, file = open_dated(settings.locate(run)), settings.locate(out)
    _require_html(file)
    scored.files("scores")
    tone = open_dated(settings.locate(settings.tone)) if settings.tone else None
    if tone:
        tone.files("tone")
    old = open_dated(settings.locate(settings.since)) if settings.since else None
    changed = changes(old, scored) if old else []
    news = {change.doc_id: change.change for change in changed if change.change in _NEWS}
    verdicts = open_verdicts(scored, settings)
    rows = review_queue(scored, settings, verdicts, first=news)

    former = former_hashes(scored, [row["doc_id"] for row in rows])
    queue = [queue_entry(row, news.get(row["doc_id"]), former[row["doc_id"]]) for row in rows]
    data = {
        "run": overview(scored),
        "filters": settings.model_dump(exclude={"limit", "tone", "since"}, exclude_defaults=True),
        "since": _since(old, changed) if old else None,
        "topics": aligned_topics(scored, _TOPICS_BYTES),
        "queue": queue,
    }
    room = _DATA_BYTES - size_of(data)
    if room < 0:
        raise InputError(f"The names of {len(rows):,} documents alone pass 10 MB. Lower --limit.")
    details = document_details(scored, queue, tone, verdicts, room)
    page = render(data | {"details": details})
    try:
        file.write(page)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Cannot write {file}: {error}. Name another --out.") from error
    shortened = sum(detail is None or detail["shortened"] for detail in details)
    return Report(str(file), len(page), len(rows), shortened)


def _require_html(file: Location) -> None:
    """The ending also keeps a slip from overwriting a run's file, or the verdicts."""
    if not file.name.lower().endswith((".html", ".htm")) or file.is_folder():
        raise InputError(f"--out {file} is no .html file. Try --out report.html.")


def _since(old: Run, changed: list[Change]) -> dict[str, Any]:
    counts: Counter[str] = Counter()
    listed = []
    for change in changed:
        counts[change.change] += 1
        if counts[change.change] <= _CHANGES_LISTED:
            brief = {"title": clipped(change.title), "differences": len(change.differences)}
            listed.append(vars(change) | brief)
    return {"name": old.root.name, "counts": counts, "changes": listed}
