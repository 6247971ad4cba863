"""Plain text whose paragraphs may be broken into lines of a fixed width."""

import re
from itertools import pairwise

from polydrift.text.blocks import ITEM, PARAGRAPH, Block, plain_blocks
from polydrift.text.lazy_patterns import lazy_pattern
from polydrift.text.scripts import HAN, KANA, WIDE_SIGNS

# A line break between two of these is no space, as in CSS.
_UNSPACED = f"[{HAN}{KANA}{WIDE_SIGNS}]"
_UNSPACED_BREAK = lazy_pattern(f"\n(?<={_UNSPACED}\n)(?={_UNSPACED})")
_HAS_UNSPACED = lazy_pattern(_UNSPACED)
_AROUND_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n[ \t]*+")
# Editors wrap at 60 to 120 columns, and a Chinese or Japanese character fills two.
_WIDTHS = range(30, 121)
# A wrapped line falls short of the width by a long word at most.
_FULL = 0.7
# Most lines of a wrapped text break in mid-sentence.
_BROKEN = 0.7
_SENTENCE_END = re.compile(r"[.!?:;؟।。！？：；][\"'”’」』)）]*$")
_NEW_ITEM = re.compile(r"(?:[-*•]|\d+[.)]) ")


def one_line(text: str) -> str:
    if "\n" in text and not text.isascii() and _HAS_UNSPACED.search(text):
        text = _UNSPACED_BREAK.sub("", _AROUND_BREAK.sub("\n", text))
    return " ".join(text.split())


def unwrapped_blocks(text: str) -> list[Block]:
    """A block for each line or, in a text that is wrapped, for each run of full lines."""
    lines = plain_blocks(text)
    # Lines with no space may be long addresses, which no editor breaks.
    width = max((len(b.text) for b in lines if " " in b.text or not b.text.isascii()), default=0)
    if width not in _WIDTHS:
        return lines
    runs_on = [
        len(line.text) >= _FULL * width
        and following.line == (line.line or 0) + 1
        and not _NEW_ITEM.match(following.text)
        for line, following in pairwise(lines)
    ]
    full = [line.text for line, is_full in zip(lines, runs_on, strict=False) if is_full]
    # A sentence to a line is no wrapping, and nor is a list of names.
    broken = sum(_SENTENCE_END.search(line) is None for line in full)
    if broken < max(2, _BROKEN * len(full)) or not any(
        _SENTENCE_END.search(line.text) for line in lines
    ):
        return lines
    blocks, first = [], 0
    for last, goes_on in enumerate([*runs_on, False]):
        if not goes_on:
            blocks.append(
                lines[last] if first == last else _joined(text, lines[first], lines[last])
            )
            first = last + 1
    return blocks


def _joined(text: str, first: Block, last: Block) -> Block:
    kind = ITEM if first.kind == ITEM else PARAGRAPH
    words = one_line(text[first.start : last.end])
    return Block(kind, words, first.start, last.end, first.line, last.last_line)
