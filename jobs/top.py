"""The documents most worth reading."""

from typing import Any

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.review.queue import review_queue
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.reading import TopSettings


@keywords(TopSettings)
def top(run: Url, settings: TopSettings) -> list[dict[str, Any]]:
    """Rows of `scores/`, the highest priority first, each with the `fingerprint` of its text."""
    return review_queue(open_dated(settings.locate(run)), settings)
