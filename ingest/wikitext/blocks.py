"""The last pass: lines to plain text, and to its headings, paragraphs, list items and code."""

import html
import re
from functools import lru_cache
from html.entities import html5

from polydrift.ingest.wikitext.marks import (
    ASIDE,
    BLANK,
    ENTITY,
    HOLE,
    JOINT,
    LISTING,
    LISTING_LINE,
    without_asides,
)
from polydrift.ingest.wikitext.punctuation import close_holes
from polydrift.text.blocks import CODE, HEADING, ITEM, LINK, PARAGRAPH, Block, Literal

_RULE = "rule"
_DEEPEST_HEADING = 6
_LINE_MARKUP = frozenset("=*#:;-" + HOLE)
_LIST_MARKS = "*#:;"
_UNSEEN = dict.fromkeys(map(ord, "\xad\u200e\u200f\u2060\ufeff"), "")
_SPACES = re.compile(r"  +")


def lay_out(text: str) -> tuple[str, list[Block]]:
    """Plain text in which a heading is a paragraph and a list is one of lines, and its blocks."""
    parts: list[str] = []
    blocks: list[Block] = []
    # The lines of a paragraph, which become one block once the last is known.
    runs: dict[int, list[Block]] = {}
    previous, end = "", 0
    for line in text.split("\n"):
        asides = None
        if ASIDE in line:
            line, asides = without_asides(line)
        line = line.strip()
        kind, level = PARAGRAPH, 0
        if line[:1] in _LINE_MARKUP:
            kind, level, line = _without_line_markup(line)
        if line := line and _plain(line):
            goes_on = kind == previous and kind in (PARAGRAPH, ITEM)
            gap = "" if not end else "\n" if goes_on else "\n\n"
            parts += (gap, line)
            start = end + len(gap)
            end, previous = start + len(line), kind
            literals = _literals(asides) if asides else ()
            own = PARAGRAPH if kind == _RULE else kind
            block = Block(own, line, start, end, None, None, level, None, literals)
            last = blocks[-1].kind if blocks else ""
            if asides and (LISTING_LINE, "") in asides:
                blocks += _listings(asides, start)
                asides = None
                if blocks and blocks[-1].kind == CODE:
                    code = blocks[-1]
                    blocks[-1] = code._replace(
                        start=code.start if code.end > code.start else start, end=end
                    )
                else:
                    blocks.append(block._replace(kind=CODE))
            elif goes_on and kind == last == PARAGRAPH:
                runs.setdefault(len(blocks) - 1, [blocks[-1]]).append(block)
            else:
                blocks.append(block)
        elif kind != ITEM:
            previous = ""
        if asides:
            blocks += _listings(asides, end)
    text = "".join(parts)
    for index, lines in runs.items():
        start, end = lines[0].start, lines[-1].end
        literals = tuple(literal for line in lines for literal in line.literals)
        blocks[index] = Block(PARAGRAPH, text[start:end], start, end, literals=literals)
    return text, blocks


def _literals(asides: list[tuple[str, str]]) -> tuple[Literal, ...]:
    """An address with a hole in it is not known."""
    texts = (
        (kind, _plain(without_asides(text)[0]))
        for kind, text in asides
        if kind in (CODE, LINK) and HOLE not in text
    )
    return tuple(Literal(kind, text) for kind, text in dict.fromkeys(texts) if text)


def _listings(asides: list[tuple[str, str]], place: int) -> list[Block]:
    listings = (text.partition("\n") for kind, text in asides if kind == LISTING)
    return [Block(CODE, code, place, place, key=language or None) for language, _, code in listings]


def _without_line_markup(line: str) -> tuple[str, int, str]:
    """The line's kind, its level if it is a heading, and its words."""
    bare = line.strip(BLANK)
    if bare.startswith("=") and (bare.endswith("=") or bare.startswith("==")):
        opening, closing = len(bare) - len(bare.lstrip("=")), len(bare) - len(bare.rstrip("="))
        return HEADING, min(opening, closing or opening, _DEEPEST_HEADING), bare.strip("=")
    if line[0] in _LIST_MARKS or bare.startswith(("*", "#")):
        return ITEM, 0, line.lstrip(HOLE).lstrip(_LIST_MARKS + " ")
    if bare.startswith("----"):
        return _RULE, 0, bare.lstrip("-")
    return PARAGRAPH, 0, line


def _plain(line: str) -> str:
    if JOINT in line:
        line = line.replace(f"({JOINT})", HOLE).replace(JOINT, "")
    if HOLE in line:
        line = close_holes(line)
    if "&" in line:
        line = ENTITY.sub(lambda entity: _character(entity[0]), line)
    if "  " in line:
        line = _SPACES.sub(" ", line)
    return line.strip()


@lru_cache(maxsize=4096)
def _character(entity: str) -> str:
    decoded = html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)
    character = decoded.translate(_UNSEEN)
    return " " if character.isspace() else character
