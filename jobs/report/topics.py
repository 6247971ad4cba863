"""The aligned topics, with their words and their typical documents."""

from collections import defaultdict
from collections.abc import Collection
from heapq import nlargest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.jobs.report.coverage import largest_langs
from polydrift.jobs.report.overview import titles_of
from polydrift.jobs.report.records import Json
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.topics.stored_model import StoredModel

_WORDS, _TYPICAL = 12, 5
# A view of this many tokens counts half, since a few words can fall into one topic by chance.
_SHORT_VIEW = 50


def aligned_topics(
    run: Run, most_langs: int | None = None, held: Collection[str] | None = None
) -> Json:
    """Return the topics, the largest first. Typical documents are chosen among those `held`."""
    table = run.read("topics", where=pc.field("rank") <= _WORDS)
    grouped = table.group_by(["topic", "lang"], use_threads=False).aggregate([("word", "list")])
    words = {(row["topic"], row["lang"]): row["word_list"] for row in grouped.to_pylist()}
    if not words:
        return {"langs": [], "other_langs": 0, "topics": []}
    tokens, typical = _topic_use(run, StoredModel.of(run).n_topics, held)
    titles = titles_of(run, {doc_id for own in typical.values() for _, doc_id in own})
    modelled = {lang for _, lang in words}
    langs = [lang for lang in largest_langs(run) if lang in modelled][:most_langs]
    topics = [
        {
            "topic": topic,
            "share": round(float(tokens[topic] / max(tokens.sum(), 1)), 4),
            "words": [words.get((topic, lang), []) for lang in langs],
            "typical": [{"doc_id": own, "titles": titles[own]} for _, own in typical[topic]],
        }
        for topic in sorted({topic for topic, _ in words}, key=lambda n: (-tokens[n], n))
    ]
    return {"langs": langs, "other_langs": len(modelled) - len(langs), "topics": topics}


def _topic_use(
    run: Run, n_topics: int, held: Collection[str] | None
) -> tuple[np.ndarray, dict[int, list[tuple[float, str]]]]:
    """Return each topic's tokens among the views' main topics, and the documents that fit best."""
    tokens, to_beat = np.zeros(n_topics), np.zeros(n_topics)
    typical: dict[int, list[tuple[float, str]]] = defaultdict(list)
    for views in run.parts("view_scores", ["doc_id", "n_tokens", "topics"]):
        rows, entries = pc.list_parent_indices(views["topics"]), pc.list_flatten(views["topics"])
        topics, shares = (pc.struct_field(entries, name).to_numpy() for name in ("topic", "share"))
        lengths, doc_ids = views["n_tokens"].take(rows).to_numpy(), views["doc_id"].take(rows)
        tokens += np.bincount(topics, shares * lengths, n_topics)
        fits = shares * lengths / (lengths + _SHORT_VIEW)
        if held is not None:
            fits *= pc.is_in(doc_ids, pa.array(held, pa.string())).to_numpy(zero_copy_only=False)
        better = np.flatnonzero(fits > to_beat[topics])
        candidates = zip(fits[better].tolist(), doc_ids.take(better).to_pylist(), strict=True)
        for topic, candidate in zip(topics[better].tolist(), candidates, strict=True):
            typical[topic].append(candidate)
        for topic in np.unique(topics[better]).tolist():
            best_views = {doc_id: (fit, doc_id) for fit, doc_id in sorted(typical[topic])}
            typical[topic] = nlargest(_TYPICAL, best_views.values())
            if len(typical[topic]) == _TYPICAL:
                to_beat[topic] = typical[topic][-1][0]
    return tokens, typical
