"""The aligned topics with their typical documents, in as much detail as there is room for."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from polydrift.jobs.report.html import clipped, size_of
from polydrift.jobs.report.overview import largest_langs
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.topics.stored_model import StoredModel

_WORDS, _FEWEST_WORDS = 12, 4
_TYPICAL = 5
# A view of this many tokens counts half, since a few words can fall into one topic by chance.
_SHORT_VIEW = 50


class _Typical(NamedTuple):
    fit: float
    doc_id: str
    title: str


def aligned_topics(run: Run, room: int) -> dict[str, Any]:
    """The largest topic first. Words are given up first, then languages, then small topics."""
    table = run.read("topics", where=pc.field("rank") <= _WORDS)
    grouped = table.group_by(["topic", "lang"], use_threads=False).aggregate([("word", "list")])
    words = {(row["topic"], row["lang"]): row["word_list"] for row in grouped.to_pylist()}
    tokens, typical = _topic_use(run, StoredModel.of(run).n_topics)
    topics = sorted({topic for topic, _ in words}, key=lambda topic: (-tokens[topic], topic))
    modelled = {lang for _, lang in words}
    langs = [lang for lang in largest_langs(run) if lang in modelled]
    shares = tokens / max(tokens.sum(), 1)

    def draft(n_topics: int, n_langs: int, n_words: int) -> dict[str, Any]:
        return {
            "total": len(topics),
            "langs": langs[:n_langs],
            "other_langs": len(langs) - n_langs,
            "topics": [
                {
                    "topic": topic,
                    "share": round(float(shares[topic]), 4),
                    "words": [words.get((topic, lang), [])[:n_words] for lang in langs[:n_langs]],
                    "typical": [(clipped(t.doc_id), clipped(t.title)) for t in typical[topic]],
                }
                for topic in topics[:n_topics]
            ],
        }

    drafts = (draft(*detail) for detail in _less_and_less(len(topics), len(langs)))
    return next(draft for draft in drafts if size_of(draft) <= room)


def _less_and_less(n_topics: int, n_langs: int) -> Iterator[tuple[int, int, int]]:
    for n_words in range(_WORDS, _FEWEST_WORDS - 1, -4):
        yield n_topics, n_langs, n_words
    while n_topics:
        if n_langs > 3:
            n_langs = n_langs * 3 // 4
        else:
            n_topics = n_topics * 3 // 4
        yield n_topics, n_langs, _FEWEST_WORDS


def _topic_use(run: Run, n_topics: int) -> tuple[np.ndarray, dict[int, list[_Typical]]]:
    """Each topic's tokens among the views' main topics, and the documents with most of it."""
    tokens, to_beat = np.zeros(n_topics), np.zeros(n_topics)
    typical: dict[int, list[_Typical]] = defaultdict(list)
    for views in run.parts("view_scores", ["doc_id", "title", "n_tokens", "topics"]):
        rows, entries = pc.list_parent_indices(views["topics"]), pc.list_flatten(views["topics"])
        topics, shares = (pc.struct_field(entries, name).to_numpy() for name in ("topic", "share"))
        lengths = views["n_tokens"].take(rows).to_numpy()
        tokens += np.bincount(topics, shares * lengths, n_topics)
        fits = shares * lengths / (lengths + _SHORT_VIEW)
        better = np.flatnonzero(fits > to_beat[topics])
        names = views.select(["doc_id", "title"]).take(rows.take(better))
        candidates = zip(fits[better].tolist(), *names.to_pydict().values(), strict=True)
        for topic, candidate in zip(topics[better].tolist(), candidates, strict=True):
            typical[topic].append(_Typical(*candidate))
        for topic in np.unique(topics[better]).tolist():
            best_views = {view.doc_id: view for view in sorted(typical[topic])}
            typical[topic] = nlargest(_TYPICAL, best_views.values())
            if len(typical[topic]) == _TYPICAL:
                to_beat[topic] = typical[topic][-1].fit
    return tokens, typical
