"""Pairing a text's braces. Only they, double brackets, pipes and equals signs count.

It serves where `library_braces` cannot: for brackets left open, which mwparserfromhell takes
quadratic time to read, for names that it refuses, and on Python 3.14, for which it has no wheel.
"""

import re
from typing import NamedTuple, TypeAlias

# How many brackets may be open at once. Closing a link reads its marks again, and filling in a
# template's page recurses, so this keeps the time linear and the stack short.
_DEEPEST = 64
_SIGN = re.compile(r"\||=|\[\[[^\[\]{}]*+\]\]|\[\[|\]\]|\{\{++|\}\}++")


class Pair(NamedTuple):
    """Braces, `width` on each side. `marks` are the pairs within, and where "|" and "=" stand."""

    start: int
    end: int
    width: int
    marks: "Marks"


Marks: TypeAlias = list[int | Pair]


def plain_marks(text: str) -> Marks | None:
    marks: Marks = []
    # Each opener's place, its braces that are still open (none for a link), and its first mark.
    opened: list[tuple[int, int, int]] = []
    for match in _SIGN.finditer(text):
        sign, position = match[0], match.start()
        if sign in "|=":
            marks.append(position)
        elif sign == "[[" or sign[0] == "{":
            opened.append((position, sign.count("{"), len(marks)))
            if sum(count // 2 or 1 for _, count, _ in opened) > _DEEPEST:
                return None
        elif sign[0] == "}":
            _close_braces(position, match.end(), opened, marks)
        elif sign == "]]" and opened and not opened[-1][1]:
            first = opened.pop()[2]
            marks[first:] = [mark for mark in marks[first:] if isinstance(mark, Pair)]
    return marks


def _close_braces(
    position: int, end: int, opened: list[tuple[int, int, int]], marks: Marks
) -> None:
    """Three braces are taken before two, from the inside. A link that is still open is text."""
    while opened and end - position >= 2:
        start, count, first = opened.pop()
        if count:
            width = min(count, end - position, 3)
            position, count = position + width, count - width
            marks[first:] = [Pair(start + count, position, width, marks[first:])]
            if count >= 2:
                opened.append((start, count, first))
