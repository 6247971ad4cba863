"""The last pass: lines to plain text, and to its headings, paragraphs, list items and code."""

import html
import re
from functools import lru_cache
from html.entities import html5

from polydrift.ingest.wikitext.links import without_targets
from polydrift.ingest.wikitext.markers import (
    ANNOTATION,
    BLANK,
    ENTITY,
    HOLE,
    JOINT,
    LISTING,
    LISTING_LINE,
    split_annotations,
)
from polydrift.ingest.wikitext.outline import CODE, HEADING, ITEM, PARAGRAPH, WIDTH, Outline
from polydrift.ingest.wikitext.punctuation import close_holes
from polydrift.text import blocks

_BREAK = -1
_DEEPEST_HEADING = 6
_LINE_MARKUP = frozenset("=*#:;-" + HOLE)
_LIST_MARKS = "*#:;"
_UNSEEN = dict.fromkeys(map(ord, "\xad\u200e\u200f\u2060\ufeff"), "")
_SPACES = re.compile(r"  +")


def lay_out(text: str, paragraph_gap: str = "\n\n") -> tuple[str, Outline]:
    """Return plain text, with a heading as a paragraph and an item as a line, and its outline."""
    parts: list[str] = []
    outline = Outline()
    numbers = outline.numbers
    previous, end = _BREAK, 0
    for line in text.split("\n"):
        if not line or line == HOLE:
            previous = _BREAK
            continue
        annotations = None
        if ANNOTATION in line:
            line, annotations = split_annotations(line)
        line = line.strip()
        kind, level = PARAGRAPH, 0
        if line[:1] in _LINE_MARKUP:
            kind, level, line = _without_line_markup(line)
        if line := line and plain(line):
            goes_on = kind == previous and kind in (PARAGRAPH, ITEM)
            gap = "" if not end else "\n" if goes_on else paragraph_gap
            parts += (gap, line)
            start = end + len(gap)
            end, previous = start + len(line), kind
            if annotations and (LISTING_LINE, "") in annotations:
                _add_preformatted(outline, annotations, start, end)
                continue
            if goes_on and kind == numbers[-WIDTH] == PARAGRAPH:
                numbers[-1] = end
            else:
                numbers += (PARAGRAPH if kind == _BREAK else kind, level, start, end)
            if annotations:
                _add_literals(outline, annotations)
        elif kind != ITEM:
            previous = _BREAK
        if annotations:
            _add_listings(outline, annotations, end)
    return "".join(parts), outline


def _add_literals(outline: Outline, annotations: list[tuple[str, str]]) -> None:
    for kind, written in annotations:
        # An address with a hole in it is not known.
        if kind in (blocks.CODE, blocks.LINK) and HOLE not in written:
            text = split_annotations(written)[0] if ANNOTATION in written else written
            text = plain(without_targets(text))
            entry = len(outline) - 1, kind, text
            # Inline code in two sets of tags is told twice.
            if text and outline.literals[-1:] != [entry]:
                outline.literals.append(entry)


def _add_listings(outline: Outline, annotations: list[tuple[str, str]], place: int) -> None:
    for kind, text in annotations:
        if kind == LISTING:
            language, _, code = text.partition("\n")
            outline.listings.append((len(outline), code, language or None))
            outline.numbers += (CODE, 0, place, place)


def _add_preformatted(
    outline: Outline, annotations: list[tuple[str, str]], start: int, end: int
) -> None:
    """Stretch the block of a <pre> over one more of its lines."""
    _add_listings(outline, annotations, start)
    numbers = outline.numbers
    if not numbers or numbers[-WIDTH] != CODE:
        numbers += (CODE, 0, start, start)
    numbers[-2:] = (start if numbers[-2] == numbers[-1] else numbers[-2]), end


def _without_line_markup(line: str) -> tuple[int, int, str]:
    """The line's kind, its level if it is a heading, and its words."""
    if line[0] in _LIST_MARKS:
        return ITEM, 0, line.lstrip(_LIST_MARKS + " ")
    bare = line.strip(BLANK)
    if bare.startswith("=") and (bare.endswith("=") or bare.startswith("==")):
        opening, closing = len(bare) - len(bare.lstrip("=")), len(bare) - len(bare.rstrip("="))
        return HEADING, min(opening, closing or opening, _DEEPEST_HEADING), bare.strip("=")
    if bare.startswith(("*", "#")):
        return ITEM, 0, line.lstrip(HOLE).lstrip(_LIST_MARKS + " ")
    if bare.startswith("----"):
        return _BREAK, 0, bare.lstrip("-")
    return PARAGRAPH, 0, line


def plain(line: str) -> str:
    """Return a line without entities, and with no markers but those of links."""
    if JOINT in line:
        line = (line.replace(f"({JOINT})", HOLE) if "(" in line else line).replace(JOINT, "")
    if HOLE in line:
        line = close_holes(line)
    if "&" in line:
        line = ENTITY.sub(lambda entity: _character(entity[0]), line)
    return (_SPACES.sub(" ", line) if "  " in line else line).strip()


@lru_cache(maxsize=4096)
def _character(entity: str) -> str:
    decoded = html.unescape(entity) if entity[1] == "#" else html5.get(entity[1:], entity)
    character = decoded.translate(_UNSEEN)
    return " " if character.isspace() else character
