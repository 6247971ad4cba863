"""Cut and join views, so that the result has the blocks that a reader of its source would find."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from polydrift.text.blocks import LINK, Block
from polydrift.text.sentences import sentences
from polydrift.text.wikilinks import Wikilink

# The characters beside a link's label by which it is found again.
_CONTEXT = 24


class Content(NamedTuple):
    text: str
    blocks: list[Block]


def cut(content: Content, target: int, slack: int) -> int:
    """The position nearest `target` that follows the strongest break within `slack` of it."""
    text = content.text
    if target <= slack or target >= len(text) - slack:
        return 0 if target <= slack else len(text)
    at = _break_near(text, target, slack)
    for block in content.blocks:
        # Its span holds markup, and half of that would mean something else.
        if block.start < at < block.end and block.text != text[block.start : block.end]:
            return min(block.start, block.end, key=lambda edge: abs(edge - at))
    return at


def stretch(content: Content, start: int, end: int | None = None) -> Content:
    """From one cut to another, without the white space around it."""
    whole = content.text[start:end]
    text, end = whole.strip(), start + len(whole)
    first = end - len(whole.lstrip())
    blocks = []
    for block in content.blocks:
        low, high = (min(max(at - first, 0), len(text)) for at in (block.start, block.end))
        if block.start == block.end:
            # Code that the text leaves out goes with the words before it.
            if start < block.start <= end or start == block.start == 0:
                blocks.append(block._replace(start=low, end=high))
        elif high - low == block.end - block.start:
            blocks.append(block._replace(start=low, end=high))
        elif low < high:
            blocks.append(_part_of(block, text[low:high], low))
    return Content(text, blocks)


def joined(separator: str, *parts: Content) -> Content:
    """Lines are numbered as if each part followed the last after a blank line."""
    text, blocks = "", list[Block]()
    for part in parts:
        if text and part.text:
            text += separator
        lines = 0
        if blocks and part.blocks:
            lines = (blocks[-1].last_line or 0) + 2 - (part.blocks[0].line or 0)
        blocks += [_moved(block, len(text), lines) for block in part.blocks]
        text += part.text
    return Content(text, blocks)


def renamed(content: Content, old: str, new: str) -> Content:
    """Return the content with one name in place of another, wherever it stands."""
    ends = [found.end() for found in re.finditer(re.escape(old), content.text)]

    def moved(at: int) -> int:
        return at + bisect_right(ends, at) * (len(new) - len(old))

    blocks = [
        block._replace(
            text=block.text.replace(old, new), start=moved(block.start), end=moved(block.end)
        )
        for block in content.blocks
    ]
    return Content(content.text.replace(old, new), blocks)


def _ends_of(pattern: str) -> Callable[[str], Iterator[int]]:
    return lambda text: (match.end() for match in re.finditer(pattern, text))


def _sentence_starts(text: str) -> Iterator[int]:
    return (start for start, _ in sentences(text)[1:])


def _break_near(text: str, target: int, slack: int) -> int:
    for breaks, reach in (
        (_ends_of(r"\n\n+"), slack),
        (_ends_of(r"\n+"), slack),
        (_sentence_starts, slack),
        # A short text may have no break within the slack, and still no word is to be split.
        (_ends_of(r"\s+"), max(slack, min(12, target // 2))),
    ):
        first = target - reach
        if found := [first + at for at in breaks(text[first : target + reach])]:
            return min(found, key=lambda at: abs(at - target))
    return target


def _part_of(block: Block, text: str, start: int) -> Block:
    """Nothing says where in a block a link stands, so its links go with the greater part."""
    is_most = 2 * len(text) > len(block.text)
    kept = (own for own in block.literals if (is_most if own.kind == LINK else own.text in text))
    return block._replace(text=text, start=start, end=start + len(text), literals=tuple(kept))


def _moved(block: Block, characters: int, lines: int) -> Block:
    return block._replace(
        start=block.start + characters,
        end=block.end + characters,
        line=block.line and block.line + lines,
        last_line=block.last_line and block.last_line + lines,
    )


def relocated(links: list[Wikilink], before: str, after: str) -> list[Wikilink]:
    """Return the links whose labels an edited text still has, beside the same words as before."""
    kept, cursor = [], 0
    for link in links:
        for first, last in (link.start, link.end + _CONTEXT), (link.start - _CONTEXT, link.end):
            if (
                first >= 0
                and (found := after.find(before[first:last], max(0, cursor - _CONTEXT))) >= 0
            ):
                cursor = found + link.start - first
                kept.append(link._replace(start=cursor, end=cursor + link.end - link.start))
                break
    return kept
