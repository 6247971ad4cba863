"""The shares of a stored model's topics in any text."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from polydrift.kernels.arrays import starts_of
from polydrift.pipeline.corpus.tokens import tokenize_views
from polydrift.pipeline.review.explanation.values import TopicShares
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.topics.shards import MIN_TOKENS
from polydrift.pipeline.topics.stored_model import StoredModel
from polydrift.pipeline.topics.vocabulary import word_ids
from polydrift.sampler.model import smoothed_totals

# How many of a text's tokens each topic accounts for.
TopicCounts = NDArray[np.float64]

_FOLDING_STEPS = 25
_TOPICS_SHOWN = 6
_LEAST_SHARE_SHOWN = 0.05
_TOPIC_WORDS = 5


class FixedTopics:
    """A run's model, loaded once."""

    def __init__(self, run: Run) -> None:
        stored = StoredModel.of(run)
        self._n_topics = stored.n_topics
        if not self._n_topics:
            return
        model = stored.read()
        rows = model.word_topics
        shape = len(rows.starts) - 1, stored.n_topics
        self._counts = sparse.csr_array(
            (rows.values.astype(float), rows.columns, rows.starts), shape
        )
        self._alpha = model.alpha
        languages = zip(stored.vocabulary.langs, model.beta, smoothed_totals(model), strict=True)
        self._smoothing = {lang: (beta, totals) for lang, beta, totals in languages}
        self._specs, self._vocabulary = stored.specs, stored.vocabulary.read()
        self._top_words: dict[tuple[int, str], list[str]] = {}
        for row in run.read("topics", where=pc.field("rank") <= _TOPIC_WORDS).to_pylist():
            self._top_words.setdefault((row["topic"], row["lang"]), []).append(row["word"])

    def fold_in(self, texts: Sequence[tuple[str, str]]) -> list[TopicCounts]:
        """For each language and text."""
        if not self._n_topics:
            return [np.zeros(0)] * len(texts)
        schema = pa.schema(dict.fromkeys(("doc_id", "lang", "title", "text"), pa.string()))
        rows = [{"lang": lang, "text": text} for lang, text in texts]
        part = tokenize_views(pa.Table.from_pylist(rows, schema), self._specs)
        words = word_ids(part.words, self._vocabulary)[part.tokens]
        starts, words = starts_of(words >= 0)[part.view_starts], words[words >= 0]
        bounds = zip(texts, pairwise(starts), strict=True)
        return [self._fitted(lang, words[start:end]) for (lang, _), (start, end) in bounds]

    def _fitted(self, lang: str, tokens: NDArray[np.int32]) -> TopicCounts:
        """EM for θ, with φ of Eq. 10 held at (counts + beta) / totals."""
        topic_counts = np.zeros_like(self._alpha)
        if not len(tokens):
            return topic_counts
        words, occurrences = np.unique(tokens, return_counts=True)
        counts, (beta, totals) = self._counts[words], self._smoothing[lang]
        transposed = counts.T
        for _ in range(_FOLDING_STEPS):
            weights = (topic_counts + self._alpha) / totals
            scaled = occurrences / (counts @ weights + beta * weights.sum())
            topic_counts = weights * (transposed @ scaled + beta * scaled.sum())
        return topic_counts

    def shares(self, by_lang: dict[str, TopicCounts], also: set[int]) -> list[TopicShares]:
        """The topics that are largest in any version, and those in `also`."""
        shares = {
            lang: counts / counts.sum()
            for lang, counts in by_lang.items()
            if round(counts.sum()) >= MIN_TOKENS
        }
        if not shares:
            return []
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
