"""What changed between two runs."""

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.review.changes import Change, changes
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.execution import StorageSettings


@keywords(StorageSettings)
def diff(old: Url, new: Url, settings: StorageSettings) -> list[Change]:
    """Documents that newly drifted, got worse or were mended, and whose text or links changed."""
    return changes(open_dated(settings.locate(old)), open_dated(settings.locate(new)))
