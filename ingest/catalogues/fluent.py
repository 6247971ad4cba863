"""Fluent's .ftl files. Mozilla's own parser reads them."""

import re
from collections.abc import Iterator
from typing import Any

from fluent.syntax import FluentParser, ast

from polydrift.ingest.catalogues.entries import IGNORE, Entry, Lines, Wanted, in_syntax
from polydrift.ingest.malformed import Malformed
from polydrift.text.blocks import Literal
from polydrift.text.entries import INVALID

_START = re.compile(r"(-?[a-zA-Z][\w-]*+) *+=\s*+", re.ASCII)
# An entry goes on until a line starts with a letter, a hyphen or a comment.
_WHOLE = re.compile(r"^(-?[a-zA-Z][\w-]*+) *+=.*+(?:\n(?![a-zA-Z#-]).*+)*+", re.M)
_OF_MESSAGE = in_syntax("fluent")
# A term's variables and attributes, such as a case or a gender, are each language's own.
_OF_TERM = in_syntax()


def fluent_entries(source: str, wanted: Wanted = None) -> Iterator[Entry]:
    """Return the messages and terms, and each attribute of a message as `message.attribute`."""
    if wanted is not None:
        # The parser is slow, so the other entries make way for blank lines.
        names = {key.partition(".")[0] for key in wanted}
        source = _WHOLE.sub(lambda m: m[0] if m[1] in names else "\n" * m[0].count("\n"), source)
    try:
        body = FluentParser().parse(source).body
    except RecursionError:
        raise Malformed("its braces are nested too deeply. Flatten them.") from None
    lines = Lines(source)
    for entry in body:
        if isinstance(entry, ast.Junk):
            yield _junk(entry, lines)
        elif isinstance(entry, ast.Message | ast.Term):
            is_term = isinstance(entry, ast.Term)
            name = "-" * is_term + entry.id.name
            ignored = IGNORE.search(getattr(entry.comment, "content", "")) is not None
            parts: list[tuple[str, Any]] = [(name, entry)] * bool(entry.value)
            parts += [(f"{name}.{own.id.name}", own) for own in entry.attributes if not is_term]
            for key, part in parts:
                text = source[part.value.span.start : part.value.span.end].rstrip()
                first = lines.at(part.id.span.start)
                last = lines.at(part.value.span.start + len(text))
                traits = _OF_TERM if is_term else _OF_MESSAGE
                yield Entry(key, [text.lstrip()], first, last, False, ignored, traits)


def _junk(junk: Any, lines: Lines) -> Entry:
    """Return what the parser gave up on as an entry, since programs skip it and read the rest."""
    cause, first = junk.annotations[0].message.rstrip("."), lines.at(junk.span.start)
    if not (start := _START.match(junk.content)):
        raise Malformed(f"not valid Fluent ({cause}). Mend it there.", first)
    text = junk.content[start.end() :].rstrip()
    traits = (*_OF_MESSAGE, Literal(INVALID, cause[:1].lower() + cause[1:]))
    return Entry(start[1], [text], first, first + junk.content.rstrip().count("\n"), traits=traits)
