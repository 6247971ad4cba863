"""The one sentence splitter: ICU's, which follows Unicode Standard Annex 29."""

import re

from icu4py.breakers import SentenceBreaker

# The annex ends a sentence at any full stop before a capital, and so after an initial, a short
# title or an ordinal: "J. K. Rowling", "Dr. Smith", "am 3. Mai". ICU's own lists of exceptions
# cover seven languages, and take longer to load than a page takes to split.
# The pattern reads backwards from the stop, so that it is tried in one place only.
_ABBREVIATED = re.compile(r"(?:([^\W\d_])|[a-z][A-Z]|srM|forP|\d\d?)(?![^\s(.])")
_BEFORE_THE_STOP = slice(-len(". ") - 1, -len(" Prof. ") - 1, -1)
_LAST_SIGN = re.compile(r"[.!?:…。！？：؟।][\W_]{0,5}$")
_LONGEST_ENDING = 7


def is_finished(text: str) -> bool:
    """Return whether a text ends as a sentence or a lead-in does."""
    return _LAST_SIGN.search(text, max(0, len(text) - _LONGEST_ENDING)) is not None


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence, without the white space around it.

    A line break ends a sentence.
    """
    spans: list[tuple[int, int]] = []
    start = end = 0
    # ICU's own offsets count UTF-16 units, so the pieces are measured here.
    for piece in SentenceBreaker(text, ""):
        end += len(piece)
        if piece.endswith(". ") and end < len(text) and _ends_in_abbreviation(piece):
            continue
        whole = text[start:end]
        if words := whole.strip():
            first = end - len(whole.lstrip())
            spans.append((first, first + len(words)))
        start = end
    return spans


def _ends_in_abbreviation(piece: str) -> bool:
    found = _ABBREVIATED.match(piece[_BEFORE_THE_STOP])
    # A single letter of a script without capitals, such as Korean, is a whole word.
    return found is not None and (not found[1] or found[1].lower() != found[1].upper())
