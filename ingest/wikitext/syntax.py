"""Templates, their arguments and their parameters, paired as MediaWiki's preprocessor pairs them.

Only braces, double brackets, pipes and equals signs count, so a stray quote or tag loses nothing.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

# How many brackets may be open at once. Closing a link reads its marks again, and filling in a
# template's page recurses, so this keeps the time linear and the stack short.
_DEEPEST = 64
_SIGN = re.compile(r"\||=|\[\[[^\[\]{}]*+\]\]|\[\[|\]\]|\{\{++|\}\}++")

Nodes: TypeAlias = list["str | Braces"]


class Part(NamedTuple):
    """What lies between two pipes. `key` is what comes before its "=", if it has one."""

    key: Nodes | None
    value: Nodes


class Braces(NamedTuple):
    """`{{name|argument|...}}` or, in a template's page, `{{{parameter|default}}}`."""

    is_parameter: bool
    parts: list[Part]


class _Pair(NamedTuple):
    """Braces, `width` on each side. `marks` are the pairs within, and where "|" and "=" stand."""

    start: int
    end: int
    width: int
    marks: "_Marks"


_Marks: TypeAlias = list[int | _Pair]
_Stretch: TypeAlias = tuple[int, int, _Marks]


def parse(text: str) -> Nodes | None:
    """None if its brackets nest too deeply."""
    marks = _marks(text)
    return None if marks is None else _nodes(text, (0, len(text), marks))


def arguments_of(call: str) -> list[tuple[str | None, str]] | None:
    """The key, if any, and the wikitext of each argument of `{{name|...}}`. None as for `parse`."""
    marks = _marks(call)
    if not marks or isinstance(pair := marks[0], int) or (pair.start, pair.width) != (0, 2):
        return None
    return [
        (call[key[0] : key[1]] if key else None, call[value[0] : value[1]])
        for key, value in _parts(call, pair)
    ][1:]


def _marks(text: str) -> _Marks | None:
    marks: _Marks = []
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
            marks[first:] = [mark for mark in marks[first:] if isinstance(mark, _Pair)]
    return marks


def _close_braces(
    position: int, end: int, opened: list[tuple[int, int, int]], marks: _Marks
) -> None:
    """Three braces are taken before two, from the inside. A link that is still open is text."""
    while opened and end - position >= 2:
        start, count, first = opened.pop()
        if count:
            width = min(count, end - position, 3)
            position, count = position + width, count - width
            marks[first:] = [_Pair(start + count, position, width, marks[first:])]
            if count >= 2:
                opened.append((start, count, first))


def _parts(text: str, pair: _Pair) -> Iterator[tuple[_Stretch | None, _Stretch]]:
    """The key, if any, and the value of each part. A name and a parameter's default have none."""
    key, start, may_have_key = None, pair.start + pair.width, False
    within: _Marks = []
    for mark in pair.marks:
        if not isinstance(mark, int):
            within.append(mark)
        elif text[mark] == "|":
            yield key, (start, mark, within)
            key, start, within, may_have_key = None, mark + 1, [], pair.width == 2
        elif may_have_key:
            key, start, within, may_have_key = (start, mark, within), mark + 1, [], False
    yield key, (start, pair.end - pair.width, within)


def _nodes(text: str, stretch: _Stretch) -> Nodes:
    start, end, marks = stretch
    nodes: Nodes = []
    for pair in marks:
        if isinstance(pair, _Pair):
            parts = [
                Part(_nodes(text, key) if key else None, _nodes(text, value))
                for key, value in _parts(text, pair)
            ]
            nodes += (text[start : pair.start], Braces(pair.width == 3, parts))
            start = pair.end
    return [node for node in (*nodes, text[start:end]) if node]
