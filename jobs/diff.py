"""What changed between two runs."""

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.review.changes import Change, changes
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.execution import StorageSettings


@keywords(StorageSettings)
def diff(old: Url, new: Url, settings: StorageSettings) -> list[Change]:
    """Edited documents that newly drifted, got worse, improved or were mended."""
    return changes(open_dated(settings.locate(old)), open_dated(settings.locate(new)))
