"""Documents, versions and differences as the page's script reads them."""

import re

from polydrift.jobs.report.html import Json, clipped
from polydrift.jobs.report.places import places_of
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.explanation.values import Explanation, Version
from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.tone.reading import ViewTone
from polydrift.scoring.differences import Difference
from polydrift.text.documents import Place

# In characters. A quote stands in for text that has no block, or whose block found no room.
_QUOTE, _BEFORE_A_WORD, _MESSAGE, _LONGEST_PATH, _LONGEST_WORD = 160, 60, 500, 1000, 40
# Their places are part of a block, and have no span in the text.
_LITERAL_CHECKS = ("link", "code_line")
_WEB_ADDRESS = re.compile(r"https?://\S{1,2000}", re.IGNORECASE)


def document_record(scores: Row) -> Json:
    measures = ("priority", "divergence", "mismatch", "score")
    return {
        **{name: scores[name] for name in ("doc_id", "kind", "n_views")},
        **{name: scores[name] and round(scores[name], 4) for name in measures},
        "title": clipped(scores["title"]),
    }


def version_record(version: Version, scores: Row) -> Json:
    """`scores` is its row of `view_scores/`, for what has not been judged."""
    better = version.suggestion
    return _known(
        **{name: scores.get(name) for name in ("doc_id", "lang", "kind", "priority", "refitted")},
        flagged=version.flagged,
        title=clipped(version.title),
        url=version.url if _WEB_ADDRESS.fullmatch(version.url or "") else None,
        file=version.file and clipped(version.file, _LONGEST_PATH),
        suggestion=better and {"doc_id": clipped(better.doc_id), "title": clipped(better.title)},
    )


def difference_record(d: Difference) -> Json:
    places = places_of(d)
    has_no_prose = all(p.start is not None and p.start == p.end for p in places if p.text)
    is_literal = d.check in _LITERAL_CHECKS or (any(p.text for p in places) and has_no_prose)
    whole = places[d.kind == "orphan"]
    is_sized = stored.is_gap(d) or d.kind in stored.PAGE_KINDS
    return _known(
        **{name: getattr(d, name) for name in ("doc_id", "lang", "reference_lang", "flagged")},
        difference_id=d.difference_id,
        recurrence_id=d.recurrence_id if d.flagged else None,
        kind="gap" if stored.is_gap(d) else d.kind,
        confidence=round(d.confidence, 2),
        message=clipped(d.message, _MESSAGE),
        section=d.section and clipped(d.section),
        size=(whole.end or 0) - (whole.start or 0) if is_sized else None,
        is_literal=is_literal or None,
        sides=[_side(*side) for side in zip((d.reference_file, d.file), places, strict=True)],
    )


def _side(file: str | None, place: Place) -> Json:
    text, words = place.text or "", place.spans
    start = max(words[0][0] - _BEFORE_A_WORD, 0) if words and len(text) > _QUOTE else 0
    quote = clipped("…" * bool(start) + text[start:], _QUOTE)
    shift = bool(start) - start
    spans = [(a + shift, min(b + shift, len(quote))) for a, b in words if a + shift < len(quote)]
    path = file and clipped(file, _LONGEST_PATH)
    return _known(file=path, line=place.line, quote=quote or None, words=spans or None)


def profile_record(explanation: Explanation, version: Version) -> Json:
    lang, tones = version.lang, explanation.tone.views if explanation.tone else []
    return {
        "doc_id": explanation.doc_id,
        "lang": lang,
        "topics": [
            [topic.topic, round(topic.shares[lang], 3), _words(topic.words[lang][:4])]
            for topic in explanation.topics
            if lang in topic.shares
        ],
        "shared": _words(version.shared_anchors[:8]),
        "unmatched": _words(version.unmatched_anchors[:8]),
        "tone": next((_tone(view) for view in tones if view.lang == lang), None),
    }


def _tone(view: ViewTone) -> Json:
    words = [[clipped(word.word, _LONGEST_WORD), word.weight > 0] for word in view.words[:6]]
    return {"standard": view.standard_tone, "reason": view.reason, "words": words}


def _words(words: list[str]) -> list[str]:
    return [clipped(word, _LONGEST_WORD) for word in words]


def _known(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
