"""Which blocks a difference lies in."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from polydrift.scoring.differences import Difference
from polydrift.text.blocks import CODE, ENTRY, FUZZY, Block
from polydrift.text.documents import Place
from polydrift.text.literals import code_spans, find_whole


class Extent(NamedTuple):
    """Characters of one block's own text. It is empty for what the text does not show: a link."""

    block: int
    start: int
    end: int


def places_of(d: Difference) -> tuple[Place, Place]:
    """In the reference, and then in the version, as everywhere on the page."""
    lines = d.reference_line, d.reference_last_line
    there = Place(d.reference_text, d.reference_start, d.reference_end, *lines)
    here = Place(d.text, d.start, d.end, d.line, d.last_line)
    lost, gained = (tuple((s["start"], s["end"]) for s in own or ()) for own in (d.lost, d.gained))
    return there._replace(spans=lost), here._replace(spans=gained)


class Locator:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        bounds = [(b.start, b.end, b.line or 0, b.last_line or 0) for b in blocks]
        self._starts, self._ends, self._lines, self._last_lines = np.reshape(bounds, (-1, 4)).T

    def extents(self, place: Place) -> list[Extent]:
        if not place.text:
            return []
        is_on_line = (self._lines <= (place.last_line or place.line or -1)) & (
            self._last_lines >= (place.line or 0)
        )
        if self.blocks and self.blocks[0].kind in (ENTRY, FUZZY):
            # A source string may come from another file than these entries, on a line of its own.
            is_there = is_on_line | (self._starts == place.start)
            same = [
                n for n in np.flatnonzero(is_there).tolist() if self.blocks[n].text == place.text
            ]
            return [Extent(n, 0, len(place.text)) for n in same[:1]]
        if place.start is None or place.end is None:
            return [self._within(n, place) for n in np.flatnonzero(is_on_line).tolist()]
        is_touched = (self._starts < place.end) & (self._ends > place.start)
        # Code and images have an empty span, which they may share with their neighbours.
        is_beside = (self._starts >= place.start) & (self._ends <= place.end)
        is_empty = self._starts == self._ends
        touched = np.where(is_empty, is_beside & (is_on_line | (not place.line)), is_touched)
        return [self._spanned(n, place.start, place.end) for n in np.flatnonzero(touched).tolist()]

    def marks(self, place: Place, extents: Sequence[Extent]) -> Iterator[Extent]:
        """Yield where the spans of a place's text lie in its blocks."""
        text, cursor = place.text or "", 0
        for extent in extents:
            part = self.blocks[extent.block].text[extent.start : extent.end]
            if (offset := text.find(part, cursor)) >= 0:
                cursor = offset + len(part)
                yield from overlaps(place.spans, extent, extent.start - offset)
            else:
                # The view's text has markup here, which the block's has not.
                yield from overlaps(code_spans(part, place.marked), extent, extent.start)

    def link_words(self, place: Place, extents: Sequence[Extent]) -> Iterator[Extent]:
        """Yield the words that carry the links whose targets the spans of a place hold."""
        targets = set(place.marked)
        for extent in extents:
            block, cursor = self.blocks[extent.block], 0
            for target, words in block.links:
                start = block.text.find(words, cursor)
                if words and start >= 0:
                    start, cursor = find_whole(block.text, words, cursor) or (
                        start,
                        start + len(words),
                    )
                    if target in targets:
                        yield Extent(extent.block, start, cursor)

    def _spanned(self, n: int, start: int, end: int) -> Extent:
        block = self.blocks[n]
        if not is_verbatim(block):
            return Extent(n, 0, len(block.text))
        return Extent(n, max(start - block.start, 0), min(end, block.end) - block.start)

    def _within(self, n: int, place: Place) -> Extent:
        """Lines of code are sought from their own line on, since a block may repeat them."""
        block, text = self.blocks[n], place.text or ""
        if block.kind != CODE:
            return Extent(n, 0, 0)
        above = block.text.split("\n")[: max((place.line or 0) - (first_line(block) or 0), 0)]
        start = block.text.find(text, sum(map(len, above)) + len(above))
        start = block.text.find(text) if start < 0 else start
        return Extent(n, 0, 0) if start < 0 else Extent(n, start, start + len(text))


def overlaps(spans: Iterable[tuple[int, int]], extent: Extent, shift: int) -> Iterator[Extent]:
    """Yield what lies within an extent of some spans, once they are moved by `shift`."""
    for start, end in spans:
        start, end = max(start + shift, extent.start), min(end + shift, extent.end)
        if start < end:
            yield Extent(extent.block, start, end)


def is_verbatim(block: Block) -> bool:
    """Whether offsets into the view's text hold for the block's own."""
    return len(block.text) == block.end - block.start


def first_line(block: Block) -> int | None:
    """Of its text. A fence takes a line before the code."""
    if block.kind != CODE or not block.line or not block.last_line:
        return block.line
    return block.line + (block.last_line - block.line > block.text.count("\n"))
