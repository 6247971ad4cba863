"""Why one document ranks where it does."""

from polydrift.jobs.keywords import keywords
from polydrift.kernels.compiled import interpreted_if_small
from polydrift.pipeline.review.explanation import Explainer
from polydrift.pipeline.review.explanation.lookup import find_document
from polydrift.pipeline.review.explanation.values import Explanation
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.evaluation import ExplainSettings


@keywords(ExplainSettings)
@interpreted_if_small()
def explain(run: Url, doc: str, settings: ExplainSettings) -> Explanation:
    """The differences, topics and anchors of the versions of `doc`, an id or title."""
    scored = open_dated(settings.locate(run), needs="scores")
    tone = open_dated(settings.locate(settings.tone), needs="tone") if settings.tone else None
    views = scored.documents("views", [find_document(scored, doc)])
    [explanation] = Explainer(scored, tone, settings.passages).explain(views)
    return explanation
