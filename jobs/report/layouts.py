"""A version beside its reference: which blocks face each other, and where the differences lie."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, takewhile

from polydrift.align.blocks.aligned import aligner
from polydrift.align.blocks.pairing import Bead
from polydrift.align.knowledge import Knowledge
from polydrift.align.passages import new_passages
from polydrift.jobs.report.facing import Facing, keyed, translated, whole_blocks
from polydrift.jobs.report.places import (
    Extent,
    Locator,
    first_line,
    is_verbatim,
    overlaps,
    places_of,
)
from polydrift.jobs.report.records import Json, clipped
from polydrift.pipeline.review.stored import PAGE_KINDS
from polydrift.scoring.differences import Difference
from polydrift.text.blocks import CODE, CONTEXT_END, ENTRY, FUZZY, ROW, Block
from polydrift.text.documents import Pair, Place, Spans, View

_MOST_CODES, _MOST_WORDS = 30, 100
# A row is taken to have as many cells as the fullest of so many above it.
_ROWS_SEEN = 50


def laid_out(
    views: Mapping[str, View],
    differences: Sequence[Difference],
    alignments: Mapping[tuple[str, str], list[Bead]],
    knowledge: Knowledge,
) -> Json:
    """Return a document's `texts` by name, and the `layouts` of the pairs that need one.

    Those are the translations, and the independent versions that have a difference. A
    translation that is not among the run's `alignments` is aligned here.
    """
    source_lang = knowledge.options.source_lang
    pairs: dict[tuple[str, str], list[Difference]] = {}
    if source_lang and source_lang in views:
        pairs = {(lang, source_lang): [] for lang in views if lang != source_lang}
    for d in differences:
        if d.kind not in PAGE_KINDS and d.lang != d.reference_lang and d.reference_lang in views:
            pairs.setdefault((d.lang, d.reference_lang), []).append(d)
    texts: dict[str, Sequence[Block]] = {lang: view.blocks for lang, view in views.items()}
    layouts, align = [], aligner(knowledge) if pairs else None
    for (lang, other), own in pairs.items():
        pair = Pair(views[lang], views[other], other == source_lang)
        is_astray = any(d.flagged and d.kind == "different_subject" for d in own)
        if not pair.is_of_pages:
            facing = keyed(pair)
        elif is_astray or not (align and pair.is_translation):
            facing = whole_blocks(pair)
        elif (rows := alignments.get((pair.view.doc_id, lang))) is not None:
            facing = whole_blocks(pair, rows)
        else:
            facing = translated(align(pair))
        layouts.append(Layout(pair, facing, knowledge).record(own))
        texts.update(zip(facing.texts, facing.blocks, strict=True))
    records = {
        name: [block_record(blocks, n) for n in range(len(blocks))]
        for name, blocks in texts.items()
    }
    return {"texts": records, "layouts": layouts}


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
        """Return its rows, and where each difference lies on either side."""
        return {
            "lang": self.pair.view.lang,
            "reference_lang": self.pair.reference.lang,
            "texts": self.facing.texts,
            "is_bilingual": self.facing.is_bilingual,
            "rows": self.facing.rows and list(_runs(self.facing.rows)),
            "places": {d.difference_id: self._places(d) for d in differences},
        }

    def _places(self, d: Difference) -> list[Json | None]:
        places = places_of(d)
        both = [side.extents(place) for side, place in zip(self.sides, places, strict=True)]
        guesses = [[], []] if any(place.spans for place in places) else self._guesses(d, both)
        return list(map(_place_record, self.sides, places, both, guesses))

    def _guesses(self, d: Difference, both: list[list[Extent]]) -> list[list[Extent]]:
        """Return the words of a reworded passage that seem to have no counterpart."""
        blocks = [
            [side.blocks[x.block] for x in own] for side, own in zip(self.sides, both, strict=True)
        ]
        has_text = all(any(x.start < x.end for x in own) for own in both)
        is_prose = self.pair.is_of_pages and any(b.kind != CODE for own in blocks for b in own)
        if not (has_text and is_prose and d.kind in ("changed", "missing", "extra")):
            return [[], []]
        # A version that says less has no word too many, and one that says more lacks none.
        new = self._new_words[1] * (d.kind != "extra"), self._new_words[0] * (d.kind != "missing")
        return [list(_in_view(*side)) for side in zip(new, both, blocks, strict=True)]

    @cached_property
    def _new_words(self) -> tuple[Spans, Spans]:
        return new_passages(self.pair, self.knowledge)


def _place_record(
    side: Locator, place: Place, extents: list[Extent], guesses: list[Extent]
) -> Json | None:
    if not extents:
        return None
    links = list(side.link_words(place, extents))
    return {
        "from": extents[0][:2],
        "to": (extents[-1].block, extents[-1].end),
        "words": [*side.marks(place, extents), *links][:_MOST_WORDS],
        "guesses": guesses[:_MOST_WORDS],
        "link_texts": [clipped(side.blocks[n].text[start:end]) for n, start, end in links],
    }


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
    """Return its kind, text and line; what else there is to say of that kind; and its code."""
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
    record = [kind, text, first_line(block), detail, codes[:_MOST_CODES]]
    return record if codes else record[:-1]
