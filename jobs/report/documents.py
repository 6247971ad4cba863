"""The queue's documents, each cut to its share of the page."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from polydrift.jobs.report.excerpts import excerpt
from polydrift.jobs.report.html import clipped, size_of
from polydrift.pipeline.execution.shuffle import key_hashes
from polydrift.pipeline.review.explanation import Explainer
from polydrift.pipeline.review.explanation.values import Explanation, Version
from polydrift.pipeline.runs.run import Run

Json = dict[str, Any]

# About this many views' text is in memory at once.
_BATCH_VIEWS = 200
_PASSAGES = 5
# With less room than this for each, a few versions are worth more than all.
_VERSION_BYTES = 2500
_LEAST_CHARACTERS = 100
_LONGEST_WORD = 40
_WEB_ADDRESS = re.compile(r"https?://\S{1,2000}", re.IGNORECASE)


def queue_entry(row: Json, change: str | None) -> Json:
    """What the list needs of a document. It is there even if the details find no room."""
    finding = row["finding"] and clipped(row["finding"])
    return row | {"title": clipped(row["title"]), "finding": finding, "change": change}


def document_details(
    run: Run, queue: Sequence[Json], tone: Run | None, room: int
) -> list[Json | None]:
    """Each document gets an equal share of `room` bytes, and leaves what it spares to the rest."""
    explainer = Explainer(run, tone, _PASSAGES)
    doc_ids = [entry["doc_id"] for entry in queue]
    batch = _BATCH_VIEWS * len(queue) // (1 + sum(entry["n_views"] for entry in queue)) + 1
    in_parts_order = [doc_ids[i] for i in key_hashes(pa.array(doc_ids, pa.string())).argsort()]
    details: dict[str, Json | None] = {}
    for start in range(0, len(doc_ids), batch):
        views = run.documents("views", in_parts_order[start : start + batch])
        rows = views.select(["doc_id", "lang", "text"]).to_pylist()
        texts = {(row["doc_id"], row["lang"]): row["text"] for row in rows}
        for explanation in explainer.explain(views):
            own = {v.lang: texts[explanation.doc_id, v.lang] for v in explanation.versions}
            share = room // (len(doc_ids) - len(details))
            detail = fitted(explanation, own, share, run.manifest.fact("source_lang"))
            details[explanation.doc_id] = detail
            room -= size_of(detail) + 1
    return [details[doc_id] for doc_id in doc_ids]


def fitted(
    explanation: Explanation, texts: dict[str, str], share: int, source_lang: str | None
) -> Json | None:
    """As much of a document as takes under `share` bytes."""
    drafts = _drafts(explanation, texts, share, source_lang)
    return next((draft for draft in drafts if size_of(draft) < share), None)


def _drafts(
    explanation: Explanation, texts: dict[str, str], share: int, source_lang: str | None
) -> Iterator[Json]:
    """A document in ever less detail."""
    outlier = explanation.scores["outlier_lang"]
    versions = sorted(
        explanation.versions,
        key=lambda v: (v.lang != source_lang, v.lang != outlier, v.title != explanation.title),
    )
    length = max(map(len, texts.values()))
    if sum(map(len, texts.values())) < share:
        yield _detail(explanation, versions, texts, length)
    for n_versions in dict.fromkeys([max(2, share // _VERSION_BYTES), 2]):
        characters = max(min(length, share), _LEAST_CHARACTERS)
        while characters >= _LEAST_CHARACTERS:
            yield _detail(explanation, versions[:n_versions], texts, characters)
            characters = characters * 4 // 5


def _detail(
    explanation: Explanation, versions: list[Version], texts: dict[str, str], characters: int
) -> Json:
    tone = explanation.tone
    is_cut = any(version.n_characters > characters for version in versions)
    return {
        "sentences": [clipped(sentence, 400) for sentence in explanation.sentences[:5]],
        "versions": [_version(explanation, v, texts[v.lang], characters) for v in versions],
        "tone": tone and {name: value for name, value in vars(tone).items() if name != "views"},
        "shortened": is_cut or len(versions) < len(explanation.versions),
    }


def _version(explanation: Explanation, version: Version, text: str, characters: int) -> Json:
    lang, better, scores = version.lang, version.suggestion, explanation.scores
    tones = explanation.tone.views if explanation.tone else []
    clear = [passage for passage in version.passages if passage.is_clear]
    is_suspect = scores["flagged"] and scores["outlier_lang"] in (lang, None)
    passages = clear or (version.passages[:1] if is_suspect else [])
    return {
        "lang": lang,
        "title": clipped(version.title),
        "url": version.url if _WEB_ADDRESS.fullmatch(version.url or "") else None,
        "file": version.file and clipped(version.file),
        "n_characters": version.n_characters,
        "suggestion": better and {"doc_id": clipped(better.doc_id), "title": clipped(better.title)},
        "topics": [
            [topic.topic, round(topic.shares[lang], 3), _words(topic.words[lang][:4])]
            for topic in explanation.topics
            if lang in topic.shares
        ],
        "shared": _words(version.shared_anchors[:8]),
        "unmatched": _words(version.unmatched_anchors[:8]),
        "tone": next(
            (
                {
                    "standard": view.standard_tone,
                    "reason": view.reason,
                    "words": [[word.word, word.weight > 0] for word in view.words[:6]],
                }
                for view in tones
                if view.lang == lang
            ),
            None,
        ),
        "text": excerpt(text, [(p.start, p.end) for p in passages], characters),
        "is_clear": bool(clear),
        "compared_with": version.compared_with if len(version.compared_with) < 4 else None,
    }


def _words(words: list[str]) -> list[str]:
    return [clipped(word, _LONGEST_WORD) for word in words]
