"""Why documents rank where they do, from a finished run alone. No cluster is needed."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter

import pyarrow as pa

from polydrift.align.knowledge import Options
from polydrift.kernels.logistic import logit
from polydrift.pipeline.anchors.words import AnchorReader
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.explanation.folding import FixedTopics, TopicCounts
from polydrift.pipeline.review.explanation.passages import NewWords, Side, unmatched_in
from polydrift.pipeline.review.explanation.values import Explanation, Passage, Suggestion, Version
from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.tone.reading import document_tones
from polydrift.scoring.differences import Difference
from polydrift.text.tokenizers import splitter

_COLUMNS = ("doc_id", "lang", "title", "text", "url", "revision_id", "file")
_ANCHORS, _WORDS = 12, 4
# JSON has no infinity for the log odds of what is certain.
_SUREST = 1 - 1e-9


class Explainer:
    """Loads a run's model once, for any number of documents."""

    def __init__(self, run: Run, tone: Run | None = None, n_passages: int = 3) -> None:
        self._run, self._tone, self._n_passages = run, tone, n_passages
        self._topics, self._anchors = FixedTopics(run), AnchorReader(run)
        self._source_lang = run.manifest.fact("source_lang")
        self.knowledge = run.knowledge(Options(self._source_lang))

    def explain(self, views: pa.Table) -> list[Explanation]:
        """An explanation of each aligned document in `run.documents("views", doc_ids)`."""
        doc_ids = views["doc_id"].unique().to_pylist()
        scores = {row["doc_id"]: row for row in self._run.documents("scores", doc_ids).to_pylist()}
        tones = document_tones(self._tone, doc_ids) if self._tone else {}
        differences, found = stored.differences(self._run, doc_ids), []
        for doc_id, rows in groupby(self._annotated(views, differences), itemgetter("doc_id")):
            own, document = scores[doc_id], list(rows)
            versions = [_version(view) for view in document]
            named = {p.topic for v in versions for p in v.passages if p.topic is not None}
            topics = self._topics.shares({v["lang"]: v["topic_counts"] for v in document}, named)
            sentences = list(dict.fromkeys(_sentences(own, versions)))
            rest = topics, tones.get(doc_id), differences[doc_id]
            found.append(Explanation(doc_id, own["title"], own, sentences, versions, *rest))
        return found

    def _annotated(self, views: pa.Table, differences: dict[str, list[Difference]]) -> list[Row]:
        """The rows, each with all that `_version` needs."""
        scores = stored.versions(self._run, views["doc_id"].unique().to_pylist())
        suggested = {row["suggested_doc_id"] for row in scores.values()} - {None}
        titled = self._run.documents("scores", suggested, ["doc_id", "title"]).to_pylist()
        suggestions = {row["doc_id"]: Suggestion(**row) for row in titled}
        rows: list[Row] = views.select([c for c in _COLUMNS if c in views.column_names]).to_pylist()
        for row, anchors in zip(rows, self._anchors.read(views), strict=True):
            own = scores[row["doc_id"], row["lang"]]
            row.update(
                scores=own, anchors=anchors, suggestion=suggestions.get(own["suggested_doc_id"])
            )
            row["sides"] = unmatched_in(row["lang"], differences[row["doc_id"]])[: self._n_passages]
        texts = [
            (row["lang"], row["text"][start:end])
            for row in rows
            for start, end in [(0, None), *((side.start, side.end) for side in row["sides"])]
        ]
        counts = iter(self._topics.fold_in(texts))
        new_words = NewWords(views, self.knowledge, self._source_lang)
        for row in rows:
            row["topic_counts"] = next(counts)
            row["passages"] = [
                _passage(row, side, next(counts), new_words.within(side)) for side in row["sides"]
            ]
        return rows


def _passage(
    view: Row, side: Side, counts: TopicCounts, new_spans: list[tuple[int, int]]
) -> Passage:
    text, difference, split = view["text"], side.difference, splitter(view["lang"])
    new_words = (word for start, end in new_spans for word in split(text[start:end]))
    return Passage(
        start=side.start,
        end=side.end,
        text=text[side.start : side.end],
        heading=difference.section,
        words=list(islice(dict.fromkeys(new_words), _WORDS)),
        topic=int(counts.argmax()) if counts.any() else None,
        evidence=float(logit(min(difference.confidence, _SUREST))),
        is_clear=difference.confidence >= 0.5,
        difference_id=difference.difference_id,
        new_spans=new_spans,
    )


def _version(view: Row) -> Version:
    scores = view["scores"]
    return Version(
        lang=view["lang"],
        title=view["title"],
        url=stored.revision_url(_text(view, "url"), view.get("revision_id")),
        file=_text(view, "file"),
        n_characters=len(view["text"]),
        suggestion=view["suggestion"],
        compared_with=list(dict.fromkeys(side.other_lang for side in view["sides"])),
        passages=view["passages"],
        shared_anchors=view["anchors"].shared[:_ANCHORS],
        unmatched_anchors=view["anchors"].unmatched[:_ANCHORS],
        flagged=bool(scores["flagged"]),
        **{
            name: scores[name] for name in ("divergence", "mismatch", "priority", "kind", "finding")
        },
    )


def _text(view: Row, column: str) -> str | None:
    """A user's table may have a column of this name and any type."""
    value = view.get(column)
    return value if isinstance(value, str) and value else None


def _sentences(scores: Row, versions: list[Version]) -> Iterator[str]:
    if scores["reason"]:
        yield f"The document has no score: {scores['reason'].replace('_', ' ')}."
    if scores["finding"]:
        yield f"Check: {scores['finding']}"
    for version in sorted(versions, key=lambda version: -(version.priority or 0)):
        if version.flagged and version.finding != scores["finding"]:
            yield f"In {version.lang}: {version.finding}"
    for version in versions:
        if better := version.suggestion:
            yield f"The {version.lang} version fits {better.doc_id} ({better.title}) better."
