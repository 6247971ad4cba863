"""Lines that differ between two paired code blocks."""

import math
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from polydrift.align.blocks.pairing import Bead
from polydrift.align.blocks.skeleton import Skeleton
from polydrift.checks.translation.pages.hints import Aligned, Hint
from polydrift.checks.translation.pages.literals import changed
from polydrift.text.code_comments import without_comments
from polydrift.text.documents import Place
from polydrift.text.quoting import quoted

# White space, quotation marks and the commas and semicolons that formatters add are no change.
_TOKEN = re.compile(r"""\w+|[^\w\s"'`,;\\]""")
_STRING = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_PROSE_FENCES = frozenset({"text", "txt", "plain", "plaintext", "markdown", "md", "mermaid"})


def code_lines(aligned: Aligned) -> Iterator[Hint]:
    for bead in aligned.code_pairs:
        source, translation = (skeleton.text(blocks) for skeleton, blocks in aligned.sides(bead))
        if source == translation:
            continue
        (rows, ours), (columns, theirs) = _lines(source), _lines(translation)
        matcher = SequenceMatcher(None, list(map(_tokens, ours)), list(map(_tokens, theirs)))
        for _, a, b, c, d in matcher.get_opcodes():
            if _tokens(*ours[a:b]) != _tokens(*theirs[c:d]):
                hint = _hint(aligned, bead, ours[a:b], theirs[c:d])
                hint.source_place = _place(aligned.source, bead.source, rows, a, b)
                hint.place = _place(aligned.translation, bead.translation, columns, c, d)
                yield hint


def _lines(code: str) -> tuple[list[int], list[str]]:
    """Those that hold more than a comment, after their numbers from 0."""
    lines = [line.strip() for line in without_comments(code).split("\n")]
    numbers = [number for number, line in enumerate(lines) if _TOKEN.search(line)]
    return numbers, [lines[number] for number in numbers]


def _tokens(*lines: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(" ".join(lines)))


def _hint(aligned: Aligned, bead: Bead, lost: Sequence[str], gained: Sequence[str]) -> Hint:
    ours, theirs = _tokens(*lost), _tokens(*gained)
    new = " ".join(sorted(set(theirs) - set(ours)))
    bare = (_tokens(*(_STRING.sub("", line) for line in own)) for own in (lost, gained))
    words = [token for token in set(ours) ^ set(theirs) if token[0].isalnum()]
    features = {
        "size": math.log1p(len(words)),
        "has_no_word": float(not words),
        "is_replaced": float(bool(lost and gained)),
        "is_only_gained": float(not lost),
        "is_translated": float(bool(lost) and aligned.has_own_words(new)),
        "is_in_string": float(next(bare) == next(bare)),
        "is_prose": float(aligned.source.blocks[bead.source.start].key in _PROSE_FENCES),
    }
    shown = ([f"the code {quoted(' '.join(own))}"] if own else [] for own in (lost, gained))
    return Hint("code_line", bead, changed(aligned, *shown), features, repr((ours, theirs)))


def _place(
    skeleton: Skeleton, blocks: range, numbers: Sequence[int], start: int, end: int
) -> Place:
    """Of the lines `numbers[start:end]` of a code block or, with none, of where they belong."""
    block = skeleton.blocks[blocks.start]
    lines = block.text.split("\n")
    if start < end:
        first, last = numbers[start], numbers[end - 1]
    else:
        first = last = numbers[start - 1] + 1 if start else 0
    place = skeleton.place(blocks, "\n".join(lines[first : last + 1]))
    if block.line and block.last_line:
        # A fence takes a line before the code, and another after it.
        top = block.line + (block.last_line - block.line + 1 > len(lines))
        place = place._replace(line=top + first, last_line=min(top + last, block.last_line))
    return place if start < end else place._replace(text=None, last_line=None)
