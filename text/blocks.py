"""The structure of a view: its headings, paragraphs, list items, table rows and code, in order."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

HEADING, PARAGRAPH, ITEM, ROW, CODE = "heading", "paragraph", "item", "row", "code"
# A catalogue's message, and one that is marked as in need of review. Each line is a plural form.
ENTRY, FUZZY = "entry", "fuzzy"
LINK = "link"
# The key of a paragraph in a block quotation.
QUOTATION = ">"
# In an entry's key it parts the context from the source string, as it does in gettext.
CONTEXT_END = "\x04"

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_BULLET = re.compile(r"[-*•] ")
# Plain text marks no headings. A short line that is no sentence, item or lead-in passes for one.
_LIKE_A_HEADING = re.compile(r"(?![-*•])(?=.*\w)[^。]{0,59}[^.!?:;,؟।。！？：；、\"”」]")
# WikiExtractor, the source of most Wikipedia text, puts a full stop after a heading. So a few
# words with one pass too, if they stand above a paragraph, and a text has several such lines.
_WITH_A_STOP = re.compile(r"(?=.{,30}$)\w[^\s.,]*(?: [^\s.,]+){,2}\.")
_PARAGRAPH_CHARACTERS, _FEWEST_WITH_A_STOP = 60, 2
# A longer run of such lines is a list.
_STACKED_HEADINGS = 2


class Literal(NamedTuple):
    """What a translation is to keep as it is: inline code (`CODE`) or a link's target (`LINK`)."""

    kind: str
    text: str


class Link(NamedTuple):
    """A link as a page's file has it. Among the literals, its target is without percent escapes."""

    target: str
    # The words that carry it. An image has none.
    words: str = ""


class Block(NamedTuple):
    kind: str
    # What a reader sees, without markup. Of a code block, the code. Tabs part a row's cells.
    text: str
    # Characters of the view's text. Code that the text leaves out has an empty span in its place.
    start: int
    end: int
    # Lines of the file, from 1. For a view with no file, lines of its text; from a dump, None.
    line: int | None = None
    last_line: int | None = None
    # Of a heading, from 1 for the largest, or 0 where the source does not say.
    level: int = 0
    # A heading's id, the language of code, an entry's key, or a paragraph's key in front matter.
    key: str | None = None
    literals: tuple[Literal, ...] = ()
    # Whether a comment in the page asks that differences here be passed over.
    ignored: bool = False
    links: tuple[Link, ...] = ()


def plain_blocks(text: str) -> list[Block]:
    """The blocks of a text with no markup: one for each line."""
    lines = list(_LINE.finditer(text))
    is_short = [_LIKE_A_HEADING.fullmatch(line[0]) is not None for line in lines]
    stopped = _headings_with_a_stop([line[0] for line in lines])
    blocks, number, before = [], 1, 0
    for n, line in enumerate(lines):
        number += text.count("\n", before, line.start())
        before = line.end()
        if n in stopped or (is_short[n] and not all(is_short[n + 1 : n + 1 + _STACKED_HEADINGS])):
            kind = HEADING
        else:
            kind = ITEM if _BULLET.match(line[0]) else PARAGRAPH
        blocks.append(Block(kind, line[0], *line.span(), number, number))
    return blocks


def _headings_with_a_stop(lines: Sequence[str]) -> set[int]:
    found: set[int] = set()
    for n in reversed(range(1, len(lines) - 1)):
        is_above = len(lines[n + 1]) >= _PARAGRAPH_CHARACTERS or (
            n + 1 in found and n + 2 not in found
        )
        if is_above and _WITH_A_STOP.fullmatch(lines[n]):
            found.add(n)
    return found if len(found) >= _FEWEST_WITH_A_STOP else set()


def sections(blocks: Sequence[Block]) -> Iterator[str | None]:
    """For each block, the headings above it, as "Install > Linux". A heading counts itself."""
    above: list[Block] = []
    path = None
    for block in blocks:
        if block.kind == HEADING:
            above = [heading for heading in above if heading.level < block.level] + [block]
            path = " > ".join(heading.text for heading in above)
        yield path


def section_ranges(blocks: Sequence[Block]) -> list[range]:
    """For each heading in order, the blocks of its section: itself, and its subsections too."""
    ends: dict[int, int] = {}
    above: list[int] = []
    for n, block in enumerate(blocks):
        if block.kind == HEADING:
            while above and blocks[above[-1]].level >= block.level:
                ends[above.pop()] = n
            above.append(n)
            ends[n] = len(blocks)
    return [range(first, end) for first, end in ends.items()]


def heading_id(heading: Block) -> str:
    """Return a heading's own id, or else the one that site generators make of its text."""
    return heading.key or re.sub(r"[^\w-]", "", heading.text.lower().replace(" ", "-"))
