"""A version beside its reference: which blocks face each other, and where the differences lie."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile

from polydrift.align.blocks.pairing import Bead
from polydrift.align.knowledge import Knowledge
from polydrift.align.passages import new_passages
from polydrift.jobs.report.facing import Facing
from polydrift.jobs.report.html import Json, clipped
from polydrift.jobs.report.places import (
    Extent,
    Locator,
    first_line,
    is_verbatim,
    overlaps,
    places_of,
)
from polydrift.pipeline.review import stored
from polydrift.scoring.differences import Difference
from polydrift.text.blocks import CODE, CONTEXT_END, ENTRY, FUZZY, ROW, Block
from polydrift.text.documents import Pair, Spans

# In characters. A difference that lies beyond is quoted instead.
_LONGEST_BLOCK = 20_000
# So many say what an article is about. BLOCKS_AT_FIRST in comparison.js shows them.
_OPENING_BLOCKS = 3
_MOST_CODES, _MOST_WORDS = 30, 100
# A row is taken to have as many cells as the fullest of so many above it.
_ROWS_SEEN = 50


@dataclass
class Layout:
    """Whatever comes in twos is the reference's, and then the version's."""

    pair: Pair
    facing: Facing
    knowledge: Knowledge

    @cached_property
    def sides(self) -> list[Locator]:
        return [Locator(blocks) for blocks in self.facing.blocks]

    def record(self, differences: Sequence[Difference]) -> Json:
        return {
            "doc_id": self.pair.view.doc_id,
            "lang": self.pair.view.lang,
            "reference_lang": self.pair.reference.lang,
            "texts": self.facing.texts,
            "is_bilingual": self.facing.is_bilingual,
            "sizes": [len(side.blocks) for side in self.sides],
            "rows": self.facing.rows and list(_runs(self.facing.rows)),
            "places": {d.difference_id: self._places(d) for d in differences},
        }

    def around(self, d: Difference) -> Iterator[tuple[int, int]]:
        """The sides and numbers of the blocks that show a difference, from the top."""
        own = [(side, x.block) for side, found in enumerate(self.extents(d)) for x in found]
        if not (rows := self.facing.rows):
            yield from sorted(own, key=lambda block: block[1] - self.extents(d)[block[0]][0].block)
            if not (stored.is_gap(d) or d.kind == "conflict"):
                yield from self._openings()
            return
        near = {self._row_of[block] + step for block in own for step in (-1, 0, 1)}
        for row in sorted(near):
            if 0 <= row < len(rows):
                yield from ((side, n) for side, blocks in enumerate(rows[row]) for n in blocks)

    def everything(self) -> list[tuple[int, int]]:
        """The same for all blocks."""
        both = ((side, n) for side, own in enumerate(self.sides) for n in range(len(own.blocks)))
        return list(self._row_of) or sorted(both, key=lambda block: block[1])

    def _openings(self) -> Iterator[tuple[int, int]]:
        for side, own in enumerate(self.sides):
            yield from ((side, n) for n in range(len(own.blocks))[:_OPENING_BLOCKS])

    @cached_property
    def _row_of(self) -> dict[tuple[int, int], int]:
        return {
            (side, n): row
            for row, bead in enumerate(self.facing.rows or ())
            for side, blocks in enumerate(bead)
            for n in blocks
        }

    def extents(self, d: Difference) -> list[list[Extent]]:
        return [side.extents(place) for side, place in zip(self.sides, places_of(d), strict=True)]

    def _places(self, d: Difference) -> list[Json | None]:
        both = self.extents(d)
        return [
            {"from": own[0][:2], "to": (own[-1].block, own[-1].end), "words": words[:_MOST_WORDS]}
            if own
            else None
            for own, words in zip(both, self._words(d, both), strict=True)
        ]

    def _words(self, d: Difference, both: list[list[Extent]]) -> list[list[Extent]]:
        blocks = [
            [side.blocks[x.block] for x in own] for side, own in zip(self.sides, both, strict=True)
        ]
        places = places_of(d)
        if any(place.spans for place in places):
            return [
                list(side.marks(place, own))
                for side, place, own in zip(self.sides, places, both, strict=True)
            ]
        is_prose = all(any(x.start < x.end for x in own) for own in both) and any(
            block.kind != CODE for own in blocks for block in own
        )
        if not (is_prose and d.kind in ("changed", "missing", "extra") and self.pair.is_of_pages):
            return [[], []]
        # A version that says less has no word too many, and one that says more lacks none.
        new = self._new_words[1] * (d.kind != "extra"), self._new_words[0] * (d.kind != "missing")
        return [list(_in_view(*side)) for side in zip(new, both, blocks, strict=True)]

    @cached_property
    def _new_words(self) -> tuple[Spans, Spans]:
        return new_passages(self.pair, self.knowledge)


def _runs(rows: Sequence[Bead]) -> Iterator[list[int]]:
    """For each side its first block and their number, and how many such rows follow each other."""

    def course(numbered: tuple[int, Bead]) -> list[tuple[int, int]]:
        row, bead = numbered
        return [(blocks.start - row * len(blocks), len(blocks)) for blocks in bead]

    for _, run in groupby(enumerate(rows), course):
        (_, first), *rest = run
        yield [*(n for blocks in first for n in (blocks.start, len(blocks))), 1 + len(rest)]


def _in_view(spans: Spans, extents: Sequence[Extent], blocks: Sequence[Block]) -> Iterator[Extent]:
    for extent, block in zip(extents, blocks, strict=True):
        if is_verbatim(block):
            yield from overlaps(spans, extent, -block.start)


def block_record(blocks: Sequence[Block], n: int) -> Sequence[object]:
    """Its kind, text and line; what else there is to say of that kind; and any inline code."""
    block = blocks[n]
    kind, text = block.kind, block.text
    detail: int | str = block.level
    if kind in (ENTRY, FUZZY):
        key = (block.key or "").partition(CONTEXT_END)[0]
        kind, detail = (
            ENTRY,
            clipped(key) if CONTEXT_END in (block.key or "") or " " not in key else "",
        )
    elif not text:
        kind, text = "image", " ".join(literal.text for literal in block.literals)
    elif kind == ROW:
        above = list(takewhile(lambda b: b.kind == ROW, blocks[max(n - _ROWS_SEEN, 0) : n][::-1]))
        # Empty cells at the end of a row leave no trace in its text.
        text += "\t" * (max(b.text.count("\t") for b in (*above, block)) - text.count("\t"))
        detail = "" if above else "head"
    codes = [clipped(literal.text) for literal in block.literals if literal.kind == CODE]
    record = [kind, clipped(text, _LONGEST_BLOCK), first_line(block), detail, codes[:_MOST_CODES]]
    return record if codes else record[:-1]
