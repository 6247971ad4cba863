"""Documents, versions and differences as the page's script reads them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa
import pydantic_core

from polydrift.jobs.report.places import places_of
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.tone.reading import DocumentTone, ViewTone
from polydrift.scoring.differences import Difference
from polydrift.search.anchor_words import AnchorWords
from polydrift.text.documents import Place, View

Json = dict[str, Any]

_MEASURES = ("priority", "divergence", "mismatch", "score")
OF_SCORES = ["doc_id", "kind", *_MEASURES]
# In characters. A card quotes a place that is no part of the text, or that lies far below it.
_QUOTE, _LITERAL_QUOTE, _BEFORE_A_MARK = 160, 500, 60
_MESSAGE, _LONGEST_NAME, _LONGEST_PATH, _LONGEST_WORD = 500, 300, 1000, 40
_ANCHORS, _TONE_WORDS = 8, 6
# Their places are part of a block, and have no span in the text.
_LITERAL_CHECKS = ("link", "code_line")
_WEB_ADDRESS = re.compile(r"https?://\S{1,2000}", re.IGNORECASE)


def to_json(value: object) -> bytes:
    """Return a value as JSON, with null for what is not a number."""
    return pydantic_core.to_json(value, inf_nan_mode="null")


def json_array(items: Iterable[bytes]) -> bytes:
    """Return the array of items that are JSON already."""
    return b"[%b]" % b",".join(items)


def clipped(text: str, length: int = _LONGEST_NAME) -> str:
    """Return the text, or its start and an ellipsis."""
    return text if len(text) <= length else text[: length - 1] + "…"


def document_record(scores: Row | None, tone: DocumentTone | None) -> Json:
    """Return a document's kind, measures and tone. One with a single version has no scores."""
    record = (
        {"kind": scores["kind"], **{n: _rounded(scores[n]) for n in _MEASURES}} if scores else {}
    )
    if tone:
        record["tone"] = {name: own for name, own in vars(tone).items() if name != "views"}
    return record


def version_record(
    view: View, scores: Row, anchors: AnchorWords | None, tone: DocumentTone | None
) -> Json:
    """Return a version, as yet without differences. `scores` is its row of `view_scores/`."""
    url = view.column("url", pa.string())
    if url and _WEB_ADDRESS.fullmatch(url):
        url = stored.revision_url(url, view.column("revision_id", pa.int64()))
    else:
        url = None
    return _known(
        lang=view.lang,
        title=clipped(view.title),
        url=url,
        file=view.file and clipped(view.file, _LONGEST_PATH),
        kind=scores.get("kind"),
        flagged=scores.get("flagged"),
        priority=scores.get("priority"),
        refitted=scores.get("refitted"),
        suggested_doc_id=scores.get("suggested_doc_id"),
        topics=[(own["topic"], round(own["share"], 3)) for own in scores.get("topics") or ()],
        shared=anchors and _words(anchors.shared[:_ANCHORS]),
        unmatched=anchors and _words(anchors.unmatched[:_ANCHORS]),
        tone=tone and next((_tone(own) for own in tone.views if own.lang == view.lang), None),
        differences=[],
    )


def absent_record(d: Difference, source: Json) -> Json:
    """Return a version that does not exist. It goes by its source's title and file."""
    names = _known(title=source["title"], file=source.get("file"))
    return names | {"lang": d.lang, "is_absent": True, "differences": []}


def difference_record(
    d: Difference, recurrences: Mapping[str, tuple[int, int]], is_new: bool
) -> Json:
    """Return a difference, whose `sides` are the reference's and then the version's."""
    places = places_of(d)
    has_no_prose = all(p.start is not None and p.start == p.end for p in places if p.text)
    is_literal = d.check in _LITERAL_CHECKS or (any(p.text for p in places) and has_no_prose)
    recurs = recurrences.get(d.recurrence_id) if d.flagged else None
    return _known(
        difference_id=d.difference_id,
        reference_lang=d.reference_lang,
        kind="gap" if stored.is_gap(d) else d.kind,
        flagged=stored.is_fault(d),
        confidence=round(d.confidence, 2),
        message=clipped(d.message, _MESSAGE),
        section=d.section and clipped(d.section),
        size=size_of(d) if stored.is_gap(d) or d.kind in stored.PAGE_KINDS else None,
        recurrence_id=recurs and d.recurrence_id,
        recurs=recurs,
        is_literal=is_literal or None,
        is_new=is_new or None,
        sides=[
            _side(file, place, _LITERAL_QUOTE if d.check == "link" else _QUOTE)
            for file, place in zip((d.reference_file, d.file), places, strict=True)
        ],
    )


def size_of(d: Difference) -> int:
    """Return the characters of a gap, an absent page or an orphan."""
    whole = places_of(d)[d.kind == "orphan"]
    return (whole.end or 0) - (whole.start or 0)


def _side(file: str | None, place: Place, length: int) -> Json:
    text, marks = place.text or "", sorted(place.spans)
    start = max(marks[0][0] - _BEFORE_A_MARK, 0) if marks and len(text) > length else 0
    quote = clipped("…" * bool(start) + text[start:], length)
    shift = bool(start) - start
    spans = [(a + shift, min(b + shift, len(quote))) for a, b in marks if a + shift < len(quote)]
    path = file and clipped(file, _LONGEST_PATH)
    return _known(file=path, line=place.line, quote=quote or None, words=spans or None)


def _tone(view: ViewTone) -> Json:
    words = [(clipped(own.word, _LONGEST_WORD), own.weight > 0) for own in view.words[:_TONE_WORDS]]
    return {"standard": view.standard_tone, "reason": view.reason, "words": words}


def _words(words: list[str]) -> list[str]:
    return [clipped(word, _LONGEST_WORD) for word in words]


def _rounded(value: float | None) -> float | None:
    return value and round(value, 4)


def _known(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
