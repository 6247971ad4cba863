"""The parts of a version's text that its document's differences point at."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import pyarrow as pa

from polydrift.align.knowledge import Knowledge
from polydrift.align.passages import new_passages, spans_within
from polydrift.ingest.structure import blocks_of
from polydrift.pipeline.review.stored import PAGE_KINDS
from polydrift.scoring.differences import Difference
from polydrift.text.documents import Pair, Spans, views_in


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


class NewWords:
    """The words within a side that the other version has no counterpart for."""

    def __init__(self, views: pa.Table, knowledge: Knowledge, source_lang: str | None) -> None:
        own = views_in(views, blocks_of)
        self._views = {(view.doc_id, view.lang): view for view in own}
        self._knowledge, self._source_lang = knowledge, source_lang
        self._in_pair = cache(self._match)

    def within(self, side: Side) -> Spans:
        d = side.difference
        spans = self._in_pair(d.doc_id, d.lang, d.reference_lang)[side.other_lang == d.lang]
        return spans_within(spans, side.start, side.end)

    def _match(self, doc_id: str, lang: str, reference_lang: str) -> tuple[Spans, Spans]:
        views = self._views[doc_id, lang], self._views[doc_id, reference_lang]
        pair = Pair(*views, reference_lang == self._source_lang)
        return new_passages(pair, self._knowledge) if pair.is_of_pages else ([], [])
