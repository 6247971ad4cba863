"""The parts of a version's text that its document's differences point at."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from polydrift.pipeline.review.stored import PAGE_KINDS
from polydrift.signals.differences import Difference


class Side(NamedTuple):
    """Where a difference lies in one of its two versions. Code has an empty span."""

    difference: Difference
    start: int
    end: int
    text: str
    other_lang: str


def sides_in(lang: str, differences: Sequence[Difference]) -> Iterator[Side]:
    """In the order of the differences."""
    for d in differences:
        if d.kind in PAGE_KINDS:
            continue
        if d.lang == lang and d.text and d.start is not None and d.end is not None:
            yield Side(d, d.start, d.end, d.text, d.reference_lang)
        start, end = d.reference_start, d.reference_end
        if d.reference_lang == lang and d.reference_text and start is not None and end is not None:
            yield Side(d, start, end, d.reference_text, d.lang)


def unmatched_in(lang: str, differences: Sequence[Difference]) -> list[Side]:
    """The version's prose that another lacks or gives otherwise, each span once."""
    found: dict[tuple[int, int], Side] = {}
    for side in sides_in(lang, differences):
        if side.start < side.end and side.difference.kind in ("missing", "extra", "changed"):
            found.setdefault((side.start, side.end), side)
    return list(found.values())
