"""Java's .properties files. javaproperties parses them."""

from collections.abc import Iterator

import javaproperties

from polydrift.ingest.catalogues.entries import IGNORE, Entry, whole_characters
from polydrift.ingest.malformed import Malformed


def properties_entries(source: str) -> Iterator[Entry]:
    """Return the entries of a resource bundle."""
    line, ignored = 1, False
    try:
        for element in javaproperties.parse(source):
            if isinstance(element, javaproperties.KeyValue):
                key, text = whole_characters(element.key), whole_characters(element.value)
                last_line = line + element.source.rstrip("\n").count("\n")
                yield Entry(key, [text], line, last_line, ignored=ignored)
            is_comment = isinstance(element, javaproperties.Comment)
            ignored = is_comment and (ignored or IGNORE.search(element.source) is not None)
            line += element.source.count("\n")
    except javaproperties.InvalidUEscapeError as error:
        cause = f"{error.escape.strip()} is no escape. Give it four hex digits, or write \\\\u."
        raise Malformed(cause, line) from None
