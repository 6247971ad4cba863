"""A view's sections, and which of them are only an appendix."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from polydrift.text.blocks import CODE, HEADING, PARAGRAPH, Block, section_ranges

# Sizes are in bytes of UTF-8, which differ less between scripts than characters do.
# Two sentences or so: a section with less is not worth naming.
SHORTEST = 200
# By definition, an article's tail is where less than this share of its prose is still to come.
_TAIL = 0.1
# A longer paragraph is prose however it is punctuated, as in Thai, which has no full stop.
_LONGEST_ENTRY = 400
_SENTENCE_END = re.compile(r"[.!?:؟।。！？：][\"'”’»」』)）]*$")
# A citation has a mark for every 8 characters or so, and English prose one for every 40.
_MARK, _CHARACTERS_A_MARK = re.compile(r"[.,:;()/]"), 12
_DECORATION = re.compile(r"^[\d.]+[.)]? +|\.$")


class Section(NamedTuple):
    # Its heading's, and all up to the next heading of that level or a higher one.
    blocks: range
    # The heading in a form that is the same from one article to the next.
    name: str
    size: int
    # Whether it lies in the tail and has next to no prose, as references and link lists do.
    is_appendix: bool

    def is_in(self, other: "Section") -> bool:
        return self.blocks.start in other.blocks


def sections_of(blocks: Sequence[Block]) -> list[Section]:
    ranges = section_ranges(blocks)
    if not ranges:
        return []
    sizes = [0 if b.kind in (HEADING, CODE) else len(b.text.encode()) for b in blocks]
    text = [0, *accumulate(sizes)]
    prose = [0, *accumulate(n * _is_prose(b, n) for b, n in zip(blocks, sizes, strict=True))]
    sections = []
    for own in ranges:
        # A first heading above all the rest is the page's title.
        if len(own) < len(blocks):
            size, own_prose = (sums[own.stop] - sums[own.start] for sums in (text, prose))
            is_list = own_prose < SHORTEST and own_prose <= size / 2
            is_in_tail = prose[-1] - prose[own.stop] <= _TAIL * prose[-1]
            name = _DECORATION.sub("", blocks[own.start].text).casefold()
            sections.append(Section(own, name, size, is_list and is_in_tail))
    return sections


def _is_prose(block: Block, size: int) -> bool:
    if block.kind != PARAGRAPH or size > _LONGEST_ENTRY:
        return block.kind == PARAGRAPH
    is_citation = len(_MARK.findall(block.text)) * _CHARACTERS_A_MARK > size
    return not is_citation and _SENTENCE_END.search(block.text[-6:]) is not None
