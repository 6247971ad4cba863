"""What every format of catalogue is read into, and the limits that they share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from polydrift.ingest.malformed import Malformed

# Large programs have a few thousand in a file.
MOST_ENTRIES = 100_000
IGNORE = re.compile(r"polydrift\s*+:\s*+ignore\b", re.I)

T = TypeVar("T")


class Entry(NamedTuple):
    """One message in one language."""

    key: str
    # Its text or, in order, its plural forms. The last is the one for most numbers.
    forms: Sequence[str]
    line: int
    last_line: int
    # Whether it is marked as in need of review.
    is_fuzzy: bool = False
    ignored: bool = False


def limited(entries: Iterable[T]) -> Iterator[T]:
    for count, entry in enumerate(entries):
        require_few(count + 1)
        yield entry


def require_few(count: int) -> None:
    if count > MOST_ENTRIES:
        raise Malformed(f"it has more than {MOST_ENTRIES:,} entries. Split it, or --exclude it.")
