"""A gate for CI."""

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.review.changes import Change, changes
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.reading import CheckSettings


@keywords(CheckSettings)
def check(run: Url, settings: CheckSettings) -> list[Change]:
    """The documents that have new flagged differences. The gate passes if there are none."""
    baseline = open_dated(settings.locate(settings.baseline)) if settings.baseline else None
    found = changes(baseline, open_dated(settings.locate(run)), settings.fail_on)
    return [change for change in found if change.change == "drifted"]
