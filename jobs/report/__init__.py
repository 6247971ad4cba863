"""The report in which a run is reviewed: one HTML file, or a static site of the whole run."""

from dataclasses import dataclass

from polydrift.jobs.keywords import keywords
from polydrift.jobs.report.documents import DocumentReader
from polydrift.jobs.report.overview import header
from polydrift.jobs.report.single_file import write_file
from polydrift.jobs.report.static_site import INDEX, require_site_folder, write_site
from polydrift.pipeline.review.changes import changes
from polydrift.pipeline.review.queue import Review
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.reading import ReportSettings
from polydrift.storage.errors import InputError


@dataclass(frozen=True)
class Report:
    # The page to open.
    out: str
    # In bytes, of all its files.
    size: int
    documents: int
    # The run's documents that a single file does not hold.
    left_out: int


@keywords(ReportSettings)
def report(run: Url, out: Url, settings: ReportSettings) -> Report:
    """Write the worst documents to the .html file `out`, or all of them to the folder `out`."""
    scored, target = open_dated(settings.locate(run), "scores"), settings.locate(out)
    target.require_bucket()
    is_file = target.name.lower().endswith((".html", ".htm")) and not target.is_folder()
    if not is_file:
        require_site_folder(target)
    tone = open_dated(settings.locate(settings.tone), "tone") if settings.tone else None
    old = open_dated(settings.locate(settings.since)) if settings.since else None
    changed = changes(old, scored) if old else []
    review = Review.of(scored, settings)
    reader, data = DocumentReader(review, tone, changed), header(review, settings, old, changed)
    try:
        if is_file:
            size, held = write_file(target, reader, data)
        else:
            size, held = write_site(target, reader, data, settings.workers)
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Cannot write {target}: {error}. Name another --out.") from error
    page = target if is_file else target / INDEX
    return Report(str(page), size, held, data["n_documents"] - held)
