"""Why documents rank where they do, from a finished run alone. No cluster is needed."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from polydrift.pipeline.anchors.words import view_anchors
from polydrift.pipeline.review.explanation.folding import Reader
from polydrift.pipeline.review.explanation.values import Explanation, Passage, Suggestion, Version
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.tone.reading import DocumentTone, document_tones

_ANCHORS = 12

Row = dict[str, Any]


class Explainer:
    """Loads a run's model once, for any number of documents."""

    def __init__(self, run: Run, tone: Run | None = None, n_passages: int = 3) -> None:
        self._run, self._tone, self._n_passages = run, tone, n_passages
        self._reader = Reader(run)

    def explain(self, views: pa.Table) -> list[Explanation]:
        """An explanation of each aligned document in `run.documents("views", doc_ids)`."""
        doc_ids = views["doc_id"].unique().to_pylist()
        scores = {row["doc_id"]: row for row in self._run.documents("scores", doc_ids).to_pylist()}
        tones = document_tones(self._tone, doc_ids) if self._tone else {}
        return [
            self._explain(scores[doc_id], list(document), tones.get(doc_id))
            for doc_id, document in groupby(self._annotated(views, doc_ids), itemgetter("doc_id"))
        ]

    def _annotated(self, views: pa.Table, doc_ids: list[str]) -> list[Row]:
        """The rows, each with its `scores`, `reading`, `anchors` and `suggestion`."""
        scores = self._run.documents("view_scores", doc_ids).to_pylist()
        by_view = {(row["doc_id"], row["lang"]): row for row in scores}
        suggested = {row["suggested_doc_id"] for row in scores} - {None}
        titled = self._run.documents("scores", suggested, ["doc_id", "title"]).to_pylist()
        suggestions = {row["doc_id"]: Suggestion(**row) for row in titled}
        rows: list[Row] = views.to_pylist()
        readings, anchors = self._reader.read(rows), view_anchors(self._run, views)
        for row, reading, words in zip(rows, readings, anchors, strict=True):
            own = by_view.get((row["doc_id"], row["lang"]), {})
            suggestion = suggestions.get(own.get("suggested_doc_id"))
            row.update(scores=own, reading=reading, anchors=words, suggestion=suggestion)
        return rows

    def _explain(self, scores: Row, views: list[Row], tone: DocumentTone | None) -> Explanation:
        readings = {view["lang"]: view["reading"] for view in views if view["reading"]}
        source_lang = self._run.manifest.fact("source_lang")
        versions = []
        for view in views:
            langs = _counterparts(view["lang"], [*readings], scores["outlier_lang"], source_lang)
            others = [readings[lang] for lang in langs]
            found = (
                self._reader.passages(view["reading"], others, self._n_passages) if langs else []
            )
            versions.append(_version(view, langs, found))
        named = {passage.topic for version in versions for passage in version.passages}
        topics = self._reader.topic_shares(readings, named)
        sentences = list(_sentences(scores, versions))
        return Explanation(
            scores["doc_id"], scores["title"], scores, sentences, versions, topics, tone
        )


def _counterparts(
    lang: str, langs: list[str], outlier: str | None, source: str | None
) -> list[str]:
    """The versions in which to look for a version's passages.

    A passage that only the outlier lacks would be found in the pool of all, so the others are
    held against the outlier alone.
    """
    if lang not in langs:
        return []
    for against in (source, outlier):
        if against in langs and against != lang:
            return [against]
    return [other for other in langs if other != lang]


def _version(view: Row, compared_with: list[str], passages: list[Passage]) -> Version:
    return Version(
        lang=view["lang"],
        title=view["title"],
        url=_revision_url(view),
        file=_text(view, "file"),
        n_characters=len(view["text"]),
        divergence=view["scores"].get("divergence"),
        mismatch=view["scores"].get("mismatch"),
        suggestion=view["suggestion"],
        compared_with=compared_with,
        passages=passages,
        shared_anchors=view["anchors"].shared[:_ANCHORS],
        unmatched_anchors=view["anchors"].unmatched[:_ANCHORS],
    )


def _revision_url(view: Row) -> str | None:
    url, revision = _text(view, "url"), view.get("revision_id")
    if url and isinstance(revision, int):
        return f"{url}{'&' if '?' in url else '?'}oldid={revision}"
    return url


def _text(view: Row, column: str) -> str | None:
    """A user's table may have a column of this name and any type."""
    value = view.get(column)
    return value if isinstance(value, str) and value else None


def _sentences(scores: Row, versions: list[Version]) -> Iterator[str]:
    if scores["reason"]:
        yield f"The document has no score: {scores['reason'].replace('_', ' ')}."
    if scores["finding"]:
        yield f"Finding: {scores['finding']}"
    for version in versions:
        if better := version.suggestion:
            yield f"The {version.lang} version fits {better.doc_id} ({better.title}) better."
    unmatched = [v for v in versions if v.passages and v.passages[0].is_clear]
    outlier = scores["outlier_lang"]
    for version in sorted(unmatched, key=lambda v: (v.lang != outlier, -v.passages[0].evidence))[
        :2
    ]:
        passage, (*others, last) = version.passages[0], version.compared_with
        under = f" under '{passage.heading}'" if passage.heading else ""
        lack = (
            f"{', '.join(others)} and {last} versions lack" if others else f"{last} version lacks"
        )
        about = ", ".join(passage.words)
        yield f"The {version.lang} version has a passage{under} about {about} that the {lack}."
