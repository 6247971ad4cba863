"""A document's differences as the page lists and marks them."""

from collections.abc import Sequence
from typing import Any

from polydrift.jobs.report.excerpts import Mark
from polydrift.jobs.report.html import clipped
from polydrift.pipeline.review.explanation.passages import sides_in
from polydrift.signals.differences import Difference

# Characters of each side's text, and of a message.
LONGEST_QUOTE, SHORTEST_QUOTE, _MESSAGE = 600, 60, 300


def listed(difference: Difference, characters: int) -> dict[str, Any]:
    d = difference
    sides = [
        (d.reference_lang, d.reference_file, d.reference_line, d.reference_text),
        (d.lang, d.file, d.line, d.text),
    ]
    return {
        "difference_id": d.difference_id,
        "lang": d.lang,
        "kind": d.kind,
        "confidence": round(d.confidence, 2),
        "flagged": d.flagged,
        "message": clipped(d.message, _MESSAGE),
        "section": d.section and clipped(d.section),
        # The reference, then the version: language, file, line and text.
        "sides": [
            [lang, file and clipped(file), line, text and clipped(text, characters)]
            for lang, file, line, text in sides
        ],
    }


def marks_in(lang: str, differences: Sequence[Difference], characters: int) -> list[Mark]:
    """What is likelier than not to differ."""
    return [
        Mark(start, end, "" if start < end else clipped(text, characters))
        for difference, start, end, text, _ in sides_in(lang, differences)
        if difference.confidence >= 0.5
    ]
