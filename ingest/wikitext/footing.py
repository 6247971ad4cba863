"""Where a template stands, which says much of what it is in any language."""

import re
from enum import Enum, auto

from polydrift.ingest.wikitext.marks import HOLE, JOINT

# Scripts that put no space between words: Thai, Lao, Tibetan, Myanmar, Khmer, and CJK.
_UNSPACED = re.compile(
    r"[\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef\U00020000-\U0003ffff]"
)
_STOPS = ".!?。！？।؟"
_TRANSPARENT = re.compile(rf"[{HOLE}{JOINT}]|''++|</?(?!br)[a-z]++[^<>]*+>")
_OPEN = re.compile(
    r"""(?:[\s(«„“‘（「『《/~=|:–—−+*†$€£¥±≈>-]  # a space, an opening bracket or a sign
         | &\#?\w+;
         | [\s(]["']                               # an opening quote
         | \b\w{1,2}['’]                           # an elided article
         | \b[\u05d0-\u064a]{1,2}ـ?                # a prefix in Hebrew or Arabic
        )\Z""",
    re.VERBOSE,
)
_ABBREVIATION = re.compile(r"(?:\b[^\W\d]{1,3}|\(\w+)\.\Z")
_NEXT = re.compile(
    rf"(?:[ \t{HOLE}{JOINT}]++|</\w++>|\{{\{{[^{{}}]*+\}}\}}){{0,12}}+('*+)(.?)", re.S
)
# The characters before a template that tell its place.
_CONTEXT = 48

# The arguments of `footing_of`.
Surroundings = tuple[list[str], str, int]


class Footing(Enum):
    # On a line that has no text: a box or a banner.
    ALONE = auto()
    # Beside a sentence, or joined to the end of a word: a note, a hatnote or a request to editors.
    BESIDE = auto()
    # Where a note might stand as well as words. Only a date or a measure is sure to be meant.
    DOUBTFUL = auto()
    WITHIN = auto()


def starts_line(parts: list[str]) -> bool:
    """Whether only other templates, a tag or the start of a cell come before it on its line."""
    return _before(parts).rstrip(f" |{HOLE}{JOINT}").endswith(("\n", ">"))


def _before(parts: list[str]) -> str:
    before = ""
    for part in parts[:-_CONTEXT:-1]:
        before = part[-_CONTEXT:] + before
        if len(before) >= _CONTEXT:
            break
    return before


def footing_of(parts: list[str], text: str, end: int) -> Footing:
    """`parts` are the text so far, and the template ends at `end` of `text`.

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
        return Footing.WITHIN
    _, newline, line = bare.rpartition("\n")
    ends_line = after in ("", "\n", "{")
    opens_sentence = after.isupper() or after == "[" or (quotes != "" and "''" not in before[-5:])
    if not bare or (newline and not line.strip("*#:; ")):
        if not is_page:
            return Footing.WITHIN
        if line:  # an item that opens with a template is mostly a flag, or a link with its id
            return Footing.DOUBTFUL
        if after == "\n" and text[found.end() : found.end() + 1].islower():
            return Footing.DOUBTFUL  # in a sentence that is wrapped over lines
        return Footing.ALONE if ends_line else Footing.BESIDE if opens_sentence else Footing.WITHIN
    if bare[-1] in _STOPS and _UNSPACED.match(bare[-1]):
        return Footing.BESIDE if ends_line else Footing.DOUBTFUL
    if bare[-1] in _STOPS and lead != bare:
        if _ABBREVIATION.search(bare):
            return Footing.DOUBTFUL if ends_line else Footing.WITHIN
        return Footing.BESIDE if ends_line or opens_sentence else Footing.WITHIN
    if bare[-1] == "]" and not bare.endswith("]]") and ends_line:  # a remark on a link
        return Footing.BESIDE
    if _OPEN.search(lead[-10:]):
        return Footing.WITHIN
    if _UNSPACED.match(lead[-1]):
        return Footing.DOUBTFUL if ends_line or after in _STOPS + "、，" else Footing.WITHIN
    goes_on = after != "" and after in ",;)–—"
    return Footing.DOUBTFUL if goes_on and _ABBREVIATION.search(bare) else Footing.BESIDE
