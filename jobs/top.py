"""What is most worth reading, mending or translating."""

from typing import Any

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.review import worklists
from polydrift.pipeline.review.queue import Review, review_queue
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.reading import TopSettings


@keywords(TopSettings)
def top(run: Url, settings: TopSettings) -> list[dict[str, Any]]:
    """Rows of `scores/`, the highest priority first, each with the `fingerprint` of its text.

    With `lang`, rows of `view_scores/`. With `differences` or `gaps`, rows of `differences/`.
    With `outdated`, rows of `facts/`.
    Where verdicts have changed the order, each row has the `refitted` chance that it goes by.
    """
    scored = open_dated(settings.locate(run), needs="scores")
    review = Review.of(scored, settings, reorders=not settings.gaps)
    if settings.gaps:
        return worklists.gaps(review)
    if settings.outdated:
        return worklists.outdated_figures(review)
    if settings.differences:
        return worklists.flagged_differences(review)
    return worklists.flagged_versions(review) if settings.lang else review_queue(review)
