"""What a page shows of a text that is too long for it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Plain text; a marked `passage` of it; a marked `quote` of what it leaves out, such as code; or the
# number of characters that were cut at this place.
Piece = str | dict[str, str] | int

_MARKS_SHARE = 0.7
_LEAST_MARK = 20
_WORD = 30


class Mark(NamedTuple):
    start: int
    end: int
    # For an empty span, what belongs there.
    quote: str = ""


def excerpt(text: str, marks: Sequence[Mark], length: int) -> list[Piece]:
    """About `length` characters: the opening, and at least the start of every mark."""
    if len(text) > length:
        longest = _longest([mark.end - mark.start for mark in marks], int(length * _MARKS_SHARE))
        marks = [mark._replace(end=_word_end(text, *mark[:2], longest)) for mark in marks]
    marks = list(_apart(marks))
    spare = length - sum(mark.end - mark.start for mark in marks)
    pieces: list[Piece] = []
    done = 0
    for start, end, quote in [*marks, Mark(len(text), len(text))]:
        is_gap = start - done < 3 and text[done:start].isspace()
        stop = start if is_gap else _word_end(text, done, start, max(spare, 0))
        pieces += [text[done:stop], start - stop]
        spare = spare - (stop - done) if stop == start else 0
        if start < end or quote:
            pieces.append({"passage": text[start:end]} if start < end else {"quote": quote})
        done = end
    return [piece for piece in pieces if piece]


def _longest(sizes: Sequence[int], room: int) -> int:
    """The length to which the longest marks must be cut for all to fit."""
    for shorter, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - shorter)
        if size > share:
            return max(share, _LEAST_MARK)
        room -= size
    return max(sizes, default=0)


def _apart(marks: Sequence[Mark]) -> Iterator[Mark]:
    """In order, each less what an earlier one covers."""
    done = 0
    for start, end, quote in sorted(set(marks)):
        yield Mark(max(start, done), max(end, done), quote)
        done = max(end, done)


def _word_end(text: str, start: int, end: int, length: int) -> int:
    """Where to end a span after about `length`: at a space, in a script that has spaces."""
    limit = start + length
    if end <= limit:
        return end
    space = text.rfind(" ", max(start, limit - _WORD), limit + 1)
    return space if space > start else limit
