"""Templates, their arguments and their parameters, as a tree."""

import sys
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from polydrift.ingest.wikitext.braces import Marks, Pair

if sys.version_info < (3, 14):
    from polydrift.ingest.wikitext.library_braces import library_marks as _marks
else:
    from polydrift.ingest.wikitext.braces import plain_marks as _marks

Nodes: TypeAlias = list["str | Braces"]


class Part(NamedTuple):
    """What lies between two pipes. `key` is what comes before its "=", if it has one."""

    key: Nodes | None
    value: Nodes


class Braces(NamedTuple):
    """`{{name|argument|...}}` or, in a template's page, `{{{parameter|default}}}`."""

    is_parameter: bool
    parts: list[Part]


_Stretch: TypeAlias = tuple[int, int, Marks]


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


def _parts(text: str, pair: Pair) -> Iterator[tuple[_Stretch | None, _Stretch]]:
    """The key, if any, and the value of each part. A name and a parameter's default have none."""
    key, start, may_have_key = None, pair.start + pair.width, False
    within: Marks = []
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
        if isinstance(pair, Pair):
            parts = [
                Part(_nodes(text, key) if key else None, _nodes(text, value))
                for key, value in _parts(text, pair)
            ]
            nodes += (text[start : pair.start], Braces(pair.width == 3, parts))
            start = pair.end
    return [node for node in (*nodes, text[start:end]) if node]
