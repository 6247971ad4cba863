"""Reading views in the light of a stored model's topics."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from polydrift.pipeline.corpus.tokens import tokenize_views
from polydrift.pipeline.review.explanation.values import Passage, TopicShares
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.topics.shards import MIN_TOKENS
from polydrift.pipeline.topics.stored_model import StoredModel
from polydrift.pipeline.topics.vocabulary import word_ids
from polydrift.sampler.counts import starts_of
from polydrift.sampler.model import smoothed_totals
from polydrift.signals.counterparts import CLEAR_EVIDENCE, FoldedView, Topics
from polydrift.signals.passages import Span, split_passages

_TOPICS_SHOWN = 6
_LEAST_SHARE_SHOWN = 0.05
_TOPIC_WORDS = 5


class Reading(NamedTuple):
    text: str
    spans: list[Span]
    folded: FoldedView


class Reader:
    """A run's model, loaded once."""

    def __init__(self, run: Run) -> None:
        stored = StoredModel.of(run)
        model = stored.read()
        rows = model.word_topics
        shape = len(rows.starts) - 1, stored.n_topics
        counts = sparse.csr_array((rows.values.astype(float), rows.columns, rows.starts), shape)
        languages = zip(stored.vocabulary.langs, model.beta, smoothed_totals(model), strict=True)
        self._topics = {
            lang: Topics(counts, beta, totals, model.alpha) for lang, beta, totals in languages
        }
        self._specs, self._vocabulary = stored.specs, stored.vocabulary.read()
        self._top_words: dict[tuple[int, str], list[str]] = {}
        for row in run.read("topics", where=pc.field("rank") <= _TOPIC_WORDS).to_pylist():
            self._top_words.setdefault((row["topic"], row["lang"]), []).append(row["word"])

    def read(self, views: list[dict[str, Any]]) -> list[Reading | None]:
        """A reading of each row of `views/`, or None if it has too few words of the vocabulary."""
        spans = [split_passages(view["text"], view.get("headings")) for view in views]
        passages = [
            {"lang": view["lang"], "text": view["text"][span.start : span.end]}
            for view, own in zip(views, spans, strict=True)
            for span in own
        ]
        schema = pa.schema(dict.fromkeys(("doc_id", "lang", "title", "text"), pa.string()))
        part = tokenize_views(pa.Table.from_pylist(passages, schema), self._specs)
        words = word_ids(part.words, self._vocabulary)[part.tokens]
        starts, words = starts_of(words >= 0)[part.view_starts], words[words >= 0]

        readings: list[Reading | None] = []
        for view, own, first in zip(views, spans, starts_of(list(map(len, spans))), strict=False):
            bounds = starts[first : first + len(own) + 1]
            if bounds[-1] - bounds[0] < MIN_TOKENS:
                readings.append(None)
                continue
            owners = np.repeat(np.arange(len(own)), np.diff(bounds))
            folded = FoldedView(words[bounds[0] : bounds[-1]], owners, self._topics[view["lang"]])
            readings.append(Reading(view["text"], own, folded))
        return readings

    def passages(self, reading: Reading, others: list[Reading], limit: int) -> list[Passage]:
        """The view's passages that have no counterpart in the others."""
        pooled = np.sum([other.folded.topic_counts for other in others], axis=0)
        passages = []
        for found in reading.folded.unmatched(pooled, limit):
            start, end, heading = reading.spans[found.passage]
            words = self._vocabulary["word"].take(found.words).to_pylist()
            text, is_clear = reading.text[start:end], found.evidence >= CLEAR_EVIDENCE
            passages.append(
                Passage(start, end, text, heading, words, found.topic, found.evidence, is_clear)
            )
        return passages

    def topic_shares(self, readings: dict[str, Reading], also: set[int]) -> list[TopicShares]:
        """The topics that are largest in any version, and those in `also`."""
        if not readings:
            return []
        shares = {lang: reading.folded.shares for lang, reading in readings.items()}
        largest = np.max(list(shares.values()), axis=0)
        main = np.argsort(-largest, kind="stable")[:_TOPICS_SHOWN]
        topics = [
            TopicShares(
                topic,
                {lang: float(share[topic]) for lang, share in shares.items()},
                {lang: self._top_words.get((topic, lang), []) for lang in shares},
            )
            for topic in sorted(also.union(main[largest[main] >= _LEAST_SHARE_SHOWN].tolist()))
        ]
        return sorted(topics, key=lambda topic: -topic.gap)
