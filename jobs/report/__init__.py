"""One page, which loads nothing from outside, in which to review a run."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from polydrift.jobs.keywords import keywords
from polydrift.jobs.report.coverage import languages
from polydrift.jobs.report.documents import offer_documents
from polydrift.jobs.report.html import clipped, render, size_of
from polydrift.jobs.report.overview import overview
from polydrift.jobs.report.recurrences import recurrence_counts
from polydrift.jobs.report.room import Room
from polydrift.jobs.report.selection import Selection
from polydrift.jobs.report.topics import aligned_topics
from polydrift.pipeline.review.changes import Change, changes
from polydrift.pipeline.review.queue import Review
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.reading import ReportSettings
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# With the page's own code, under 10 MB.
_DATA_BYTES = 9_500_000
_TOPICS_SHARE = 0.1
_CHANGES_LISTED = 200
_NEWS = ("drifted", "worse")
_TABLES = ("documents", "versions", "differences", "layouts", "blocks", "profiles")
_FILTERS = {"lang", "langs", "outlier_lang", "kind", "min_tokens", "max_tokens"}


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
    """Write what there is to fix, each version beside its reference, to the .html file `out`."""
    scored, file = open_dated(settings.locate(run)), settings.locate(out)
    _require_html(file)
    scored.files("scores")
    tone = open_dated(settings.locate(settings.tone)) if settings.tone else None
    if tone:
        tone.files("tone")
    old = open_dated(settings.locate(settings.since)) if settings.since else None
    changed = changes(old, scored) if old else []
    news = {change.doc_id: change for change in changed if change.change in _NEWS}
    review = Review.of(scored, settings)
    selection = Selection.of(review, settings.limit, first=news)
    data = {
        "run": overview(scored),
        "languages": languages(scored, selection.with_gaps, old, changed),
        "filters": settings.model_dump(include=_FILTERS, exclude_defaults=True),
        "is_reviewed": bool(settings.reviewed),
        "order": review.order.account,
        "repo_url": settings.repo_url,
        "since": _since(old, changed) if old else None,
        "recurrences": recurrence_counts(scored),
        "topics": aligned_topics(scored, int(_TOPICS_SHARE * _DATA_BYTES)),
    }
    room = Room(_DATA_BYTES - size_of(data | dict.fromkeys(_TABLES, ())))
    offer_documents(room, review, selection, tone, news)
    data |= {name: room.table(name) for name in _TABLES}
    page = render(data)
    try:
        file.write(page)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Cannot write {file}: {error}. Name another --out.") from error
    held = selection.ranks.keys() & {document["doc_id"] for document in room.table("documents")}
    return Report(str(file), len(page), len(held), len(held & room.shortened))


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
