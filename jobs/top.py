"""What is most worth reading, mending or translating."""

from typing import Any

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.review import worklists
from polydrift.pipeline.review.queue import open_verdicts, review_queue
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.reading import TopSettings


@keywords(TopSettings)
def top(run: Url, settings: TopSettings) -> list[dict[str, Any]]:
    """Rows of `scores/`, the highest priority first, each with the `fingerprint` of its text.

    With `lang`, rows of `view_scores/`. With `differences` or `gaps`, rows of `differences/`.
    """
    scored = open_dated(settings.locate(run), needs="scores")
    if settings.gaps:
        return worklists.gaps(scored, settings)
    if settings.differences:
        return worklists.flagged_differences(scored, settings)
    if settings.lang:
        return worklists.flagged_versions(scored, settings)
    return review_queue(scored, settings, open_verdicts(scored, settings))
