"""Words with their offsets, for a block or a message. `stems` does the same for whole corpora."""

import unicodedata

from polydrift.text.lazy_patterns import lazy_pattern
from polydrift.text.scripts import UNSPACED

# `\w` lacks the combining marks, and so would cut most Indic words at their vowels.
_MARKS = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")

# A run of letters, or one character of a script that has no spaces.
WORD = lazy_pattern(rf"[{UNSPACED}]|(?:[^\W\d_{UNSPACED}]++[{_MARKS}]*+)++")
# A word, a run of digits, or any other sign by itself. Texts are diffed by these.
TOKEN = lazy_pattern(rf"{WORD.pattern}|\d+|\S")
_UNSPACED = lazy_pattern(f"[{UNSPACED}]")


def surplus_words(text: str) -> float:
    """Return by how many `WORD` overcounts a text. Two unspaced characters make about one."""
    return len(_UNSPACED.findall(text)) / 2
