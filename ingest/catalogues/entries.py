"""What every format of catalogue is read into, and the limits that they share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from polydrift.ingest.malformed import Malformed
from polydrift.text.blocks import Literal
from polydrift.text.entries import SYNTAX

# Large programs have a few thousand in a file.
MOST_ENTRIES = 100_000
IGNORE = re.compile(r"polydrift\s*+:\s*+ignore\b", re.I)

T = TypeVar("T")
# The only keys that are needed, or None for all. A reader may save itself the work of the others.
Wanted = frozenset[str] | None


class Entry(NamedTuple):
    """One message in one language."""

    key: str
    # Its text or gettext's plural forms. In other formats each form is an entry of its own.
    forms: Sequence[str]
    line: int
    last_line: int
    # Whether it is marked as in need of review.
    is_fuzzy: bool = False
    ignored: bool = False
    # How a program reads it. `text.entries` has their kinds.
    traits: tuple[Literal, ...] = ()


def in_syntax(*names: str) -> tuple[Literal, ...]:
    """Return the traits of an entry whose flags or format give its syntaxes."""
    return (Literal(SYNTAX, " ".join(names)),)


def whole_characters(text: str) -> str:
    """Return a text without lone surrogates, which an escape may spell and no table can store."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Lines:
    """The line of each place in a text, for places that are asked for in order."""

    def __init__(self, text: str) -> None:
        self._text, self._line, self._before = text, 1, 0

    def at(self, place: int) -> int:
        self._line += self._text.count("\n", self._before, place)
        self._before = place
        return self._line


def limited(entries: Iterable[T]) -> Iterator[T]:
    """Return the same entries, and refuse a file that has too many."""
    rest = iter(entries)
    yield from islice(rest, MOST_ENTRIES)
    for _ in rest:
        require_few(MOST_ENTRIES + 1)


def require_few(count: int) -> None:
    if count > MOST_ENTRIES:
        raise Malformed(f"it has more than {MOST_ENTRIES:,} entries. Split it, or --exclude it.")
