"""Which keys of a bundle are the plural forms of one message. The source's keys decide."""

import re
from collections.abc import Mapping, Sequence

from polydrift.text.blocks import Block
from polydrift.text.messages.plurals import CATEGORIES, cldr_forms

# The blocks whose keys share a stem, by what follows the stem.
Siblings = Mapping[str, Block]

_COUNT = re.compile(r"[{:]\s*+\.?[Cc]ount\b")
# How each convention writes a form's key after the stem.
BRACKETS, NESTED, SUFFIXED, NUMBERED = "[{}]", ".{}", "_{}", "numbered"
_NUMBERED = ("", "_plural", "_0", "_1", "_2", "_3", "_4", "_5")


def convention(source: Siblings, own: Siblings, source_lang: str) -> str | None:
    """Return the convention by which keys with one stem are plural forms, or None if they are not.

    `relation_one` beside `relation_many` is just a key, and so is `reason.other`.
    """
    if any(suffix.startswith("[") for suffix in (*source, *own)):
        return BRACKETS
    if "" in source and "_plural" in source:
        return NUMBERED
    counts = any(_COUNT.search(block.text) for block in source.values())
    for written in (SUFFIXED, NESTED):
        theirs, ours = _categories(source, written), _categories(own, written)
        if "other" in theirs:
            is_whole = theirs - {"zero"} == cldr_forms(source_lang).keys() - {"zero"} | {"other"}
            if counts or (is_whole and (len(theirs) > 1 or len(ours) > 1)):
                return written
        # A translation may need forms where its source has one text. go-i18n lets either side
        # write a lone text as `other`.
        has_one_text = source.keys() == {""} and (ours > {"other"} or (counts and bool(ours)))
        if has_one_text or (
            written == NESTED and {*source, *own} == {"", ".other"} and len(source) == len(own) == 1
        ):
            return written
    return None


def suffixes(written: str) -> Sequence[str]:
    """Return what may follow the stem in a convention. The form for most numbers comes last."""
    return _NUMBERED if written == NUMBERED else ["", *map(written.format, CATEGORIES)]


def _categories(siblings: Siblings, written: str) -> set[str]:
    return {name for name in CATEGORIES if written.format(name) in siblings}
