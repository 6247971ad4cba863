"""Tables, which the prose leaves out."""

import re
from itertools import repeat

from polydrift.ingest.wikitext.brackets import Span, outermost, splice
from polydrift.ingest.wikitext.markers import BLANK

_TABLE_EDGE = re.compile(rf"\n(?:[:{BLANK}]*+(?:<[^<>\n]*+>[ ]*+)*+(\{{\|)|[{BLANK}]*+(\|\}})|==)")
_ROWS = re.compile(rf"\n[:{BLANK}]*+(?:[|!]|\{{\|).*+(?:\n[{BLANK}]*+[|!].*+)*+")
_HTML_TABLE = re.compile(r"<(/?)(?i:table)\b[^<>]*+>")


def drop_tables(text: str) -> str:
    """Remove tables, and the rows of those that a template opens or closes."""
    text = splice(text, _tables(text), repeat("\n\n"))
    text = _ROWS.sub(lambda rows: "\n" if "|" in rows[0] or "!!" in rows[0] else rows[0], text)
    if "<" not in text:
        return text
    text, count = _HTML_TABLE.subn(r"<\1table>", text)
    return splice(text, outermost(text, "<table>", "</table>"), repeat("\n\n")) if count else text


def _tables(text: str) -> list[Span]:
    spans: list[Span] = []
    starts: list[int] = []
    for edge in _TABLE_EDGE.finditer(text):
        if edge[1]:
            starts.append(edge.start())
        elif not edge[2]:
            # A table that reaches a heading was closed by a template, or only lays out prose.
            starts.clear()
        elif starts:
            start = starts.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, edge.end()))
    return spans
