"""What the kernel that finds words must know of each character, as a table."""

import re
import sys
import unicodedata

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from polydrift.kernels.arrays import Ints
from polydrift.kernels.compiled import compiled
from polydrift.text import scripts

# A word is a run of one kind, but a Han character is a word by itself.
BREAK, GROUPING, INVISIBLE, DIGIT, LETTER, HIRAGANA, KATAKANA, HANGUL, HAN = range(9)
# The table's columns: the kind, the case-folded form in UTF-8, and the Latin letters (a is 1).
# The last two are packed, first byte lowest.
KIND, FOLDED, LATIN = range(3)

_KINDS = {
    GROUPING: re.compile("[ .,'’\xa0\u2009\u202f٬]"),
    INVISIBLE: re.compile(f"[{scripts.INVISIBLE}{scripts.OPTIONAL_VOWELS}]"),
    HIRAGANA: re.compile(f"[{scripts.HIRAGANA}]"),
    KATAKANA: re.compile(f"[{scripts.KATAKANA}]"),
    HANGUL: re.compile(f"[{scripts.HANGUL}]"),
    HAN: re.compile(f"[{scripts.HAN}]"),
}
_SAME_LETTERS = str.maketrans({"c": "k", "q": "k", "z": "k", "y": "i", "j": "i", "w": "v"})
# The anusvara of the Indic scripts is "m" to `anyascii`, but stands for the n of most loanwords.
_ANUSVARA = re.compile("SIGN (ANUSVARA|CANDRABINDU)")
_PACKED_BYTES = 7
# Rows are filled when a text first needs them, and the untouched ones take no memory.
_TABLE = np.zeros((sys.maxunicode + 1, 3), np.int64)
_IS_FILLED = np.zeros(len(_TABLE), np.bool_)


def character_table(codes: Ints) -> Ints:
    """The table, by code point, with the rows of `codes` filled in."""
    for code in () if _are_all(_IS_FILLED, codes) else set(codes[~_IS_FILLED[codes]].tolist()):
        character = chr(code)
        kind = _kind(character)
        if kind >= DIGIT:
            _TABLE[code, FOLDED:] = _packed(_folded(character)), _packed(_latin(character))
        _TABLE[code, KIND] = kind
        # Last, so that another thread never takes a half-filled row for whole.
        _IS_FILLED[code] = True
    return _TABLE


@compiled
def _are_all(flags: NDArray[np.bool_], codes: Ints) -> bool:
    for code in codes:  # noqa: SIM110
        if not flags[code]:
            return False
    return True


def _kind(character: str) -> int:
    for kind, pattern in _KINDS.items():
        if pattern.match(character):
            return kind
    if character.isdecimal():
        return DIGIT
    return LETTER if unicodedata.category(character)[0] in "LM" else BREAK


def _folded(character: str) -> bytes:
    if character.isdecimal():
        return b"%d" % int(character)
    return unicodedata.normalize("NFKC", character.replace("İ", "i").casefold()).encode()


def _latin(character: str) -> bytes:
    if _ANUSVARA.search(unicodedata.name(character, "")):
        character = "n"
    # Cyrillic ц is "ts" here, and "c" where a language writes it in Latin letters itself.
    latin = anyascii(character).lower().replace("ts", "c").replace("x", "ks")
    return bytes(ord(c) - ord("a") + 1 for c in latin.translate(_SAME_LETTERS) if c.isalpha())


def _packed(some: bytes) -> int:
    return int.from_bytes(some[:_PACKED_BYTES], "little")
