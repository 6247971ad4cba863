"""Classify a template as inline, a note or a box by its surroundings, in any language."""

import re
from enum import Enum, auto

from polydrift.ingest.wikitext.markers import HOLE, JOINT
from polydrift.text.scripts import ARABIC, HEBREW, TIBETAN, UNSPACED, WIDE_SIGNS

_UNSPACED = re.compile(f"[{UNSPACED}{TIBETAN}{WIDE_SIGNS}]")
_STOPS = ".!?。！？।؟"
_TRANSPARENT = re.compile(rf"[{HOLE}{JOINT}]|''++|</?(?!br)[a-z]++[^<>]*+>")
_OPEN = re.compile(
    rf"""(?:[\s(«„“‘（「『《/~=|:–—−+*†$€£¥±≈>-]  # a space, an opening bracket or a sign
         | &\#?\w+;
         | [\s(]["']                               # an opening quote
         | \b\w{{1,2}}['’]                           # an elided article
         | \b[{HEBREW}{ARABIC}]{{1,2}}ـ?                # a prefix in Hebrew or Arabic
        )\Z""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"(?:\b[^\W\d]{1,3}|\(\w+)\.\Z")
_NEXT = re.compile(
    rf"(?:[ \t{HOLE}{JOINT}]++|</\w++>|\{{\{{[^{{}}]*+\}}\}}){{0,12}}+('*+)(.?)", re.S
)
# The characters before a template that tell its place.
_CONTEXT = 48

# The arguments of `position_of`.
Surroundings = tuple[list[str], str, int]


class Position(Enum):
    # On a line that has no text: a box or a banner.
    ALONE = auto()
    # Beside a sentence, or joined to the end of a word: a note, a hatnote or a request to editors.
    BESIDE = auto()
    # Where a note might stand as well as words. Only a date or a measure is sure to be meant.
    DOUBTFUL = auto()
    WITHIN = auto()


def starts_line(parts: list[str]) -> bool:
    """Return whether only templates, a tag or the start of a cell precede it on its line."""
    return _before(parts).rstrip(f" |{HOLE}{JOINT}").endswith(("\n", ">"))


def _before(parts: list[str]) -> str:
    before = ""
    for part in parts[:-_CONTEXT:-1]:
        before = part[-_CONTEXT:] + before
        if len(before) >= _CONTEXT:
            break
    return before


def position_of(parts: list[str], text: str, end: int) -> Position:
    """Return the position of the template that follows `parts`, and ends at `end` of `text`.

    Unless `text` is a page, which begins with a line break, it is a value: all of it is to be read.
    """
    found = _NEXT.match(text, end)
    assert found
    quotes, after = found.groups()
    before = _before(parts)
    lead = _TRANSPARENT.sub("", before)
    bare = lead.rstrip(" \t")
    is_page = text[0] == "\n"
    if not bare and not is_page:
        return Position.WITHIN
    _, newline, line = bare.rpartition("\n")
    ends_line = after in ("", "\n", "{")
    opens_sentence = after.isupper() or after == "[" or (quotes != "" and "''" not in before[-5:])
    if not bare or (newline and not line.strip("*#:; ")):
        if not is_page:
            return Position.WITHIN
        if line:  # an item that opens with a template is mostly a flag, or a link with its id
            return Position.DOUBTFUL
        if after == "\n" and text[found.end() : found.end() + 1].islower():
            return Position.DOUBTFUL  # in a sentence that is wrapped over lines
        return (
            Position.ALONE if ends_line else Position.BESIDE if opens_sentence else Position.WITHIN
        )
    if bare[-1] in _STOPS and _UNSPACED.match(bare[-1]):
        return Position.BESIDE if ends_line else Position.DOUBTFUL
    if bare[-1] in _STOPS and lead != bare:
        if _ABBREVIATION.search(bare):
            return Position.DOUBTFUL if ends_line else Position.WITHIN
        return Position.BESIDE if ends_line or opens_sentence else Position.WITHIN
    if bare[-1] == "]" and not bare.endswith("]]") and ends_line:  # a remark on a link
        return Position.BESIDE
    if _OPEN.search(lead[-10:]):
        return Position.WITHIN
    if _UNSPACED.match(lead[-1]):
        return Position.DOUBTFUL if ends_line or after in _STOPS + "、，" else Position.WITHIN
    goes_on = after != "" and after in ",;)–—"
    return Position.DOUBTFUL if goes_on and _ABBREVIATION.search(bare) else Position.BESIDE
