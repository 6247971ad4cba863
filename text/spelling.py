"""The forms that anchors take, and the whole ones of a word: its numbers, or its stem."""

import re
import zlib
from collections.abc import Iterable
from enum import IntEnum

from anyascii import anyascii

from polydrift.kernels.arrays import Ints
from polydrift.text.lazy_patterns import lazy_pattern


class Form(IntEnum):
    NUMBER = 0
    STEM = 1
    LETTERS = 2
    SOUND = 3
    TRANSLATION = 4  # a stem of the language into which a glossary translates
    LINK = 5  # the document that a wikilink leads to


# An anchor is a hash in the low bits, its form above them, and above that whether it comes from
# the words that name the view's subject. Form and name together are its channel.
HASH_BITS = 27
NAME = 8
N_CHANNELS = 2 * NAME
WITHOUT_NAME = (NAME << HASH_BITS) - 1

NUMBER = re.compile(r"\d+(?:[.,'٫٬]\d+)*")
_DOTTED_DATE = re.compile(r"(\d(?<![\d.]\d)\d?)\.(\d\d?)\.(\d{4})\b")
_SPACED_NUMBER = re.compile(r"\d(?<![\d.,]\d)\d{0,2}(?:[ \xa0\u2009\u202f]\d{3})+(?!\d)")
_FIRST_HAN = "\u3400"
_HAN = lazy_pattern(f"[{_FIRST_HAN}-\u9fff\U00020000-\U0003ffff]")
# Letters that spell one sound in different languages, and consonants that turn into each other.
SAME_LETTERS = bytes.maketrans(b"cqzyjw", b"kkkiiv")
SAME_SOUNDS, VOWELS = bytes.maketrans(b"bfvdgqcxjzr", b"ppptkkkkksl"), b"aeiouyhw"
_HASH_MASK = (1 << HASH_BITS) - 1
# Longer words are addresses, hashes or encoded data.
LONGEST = 40
STEM_LETTERS, _STEM_CHANNEL = 6, Form.STEM << HASH_BITS


def whole_anchors(word: str) -> list[int]:
    """The numbers in a case-folded word, or else its stem, and its Han characters."""
    word = word[:LONGEST]
    if word.isalpha() and max(word) < _FIRST_HAN:  # as most are, so they skip the patterns
        return [zlib.crc32(word[:STEM_LETTERS].encode()) & _HASH_MASK | _STEM_CHANNEL]
    if numbers := NUMBER.findall(word):
        return _anchors(Form.NUMBER, [digits(number).encode() for number in numbers])
    if characters := _HAN.findall(word):
        return _anchors(Form.STEM, map(str.encode, dict.fromkeys([word, *characters])))
    # A Hangul syllable is about three letters, and particles follow the first two.
    return _anchors(Form.STEM, [word[: 2 if "가" <= word[0] <= "힣" else STEM_LETTERS].encode()])


def in_latin(word: str) -> bytes:
    """Nothing for a number or a word with Han characters, which have only whole anchors."""
    return b"" if NUMBER.search(word) or _HAN.search(word) else anyascii(word).encode().lower()


def regroup_digits(text: str) -> str:
    """Make one word of each number: join `10 000`, and part `24.12.1990`."""
    text = _SPACED_NUMBER.sub(lambda number: "".join(number[0].split()), text)
    return _DOTTED_DATE.sub(r"\1 \2 \3", text)


def digits(number: str) -> str:
    """A NUMBER in ASCII digits, whatever its script, grouping and decimal sign."""
    if not (number.isascii() and number.isdigit()):
        number = "".join([str(int(c)) for c in number if c.isdecimal()])
    return number.lstrip("0") or "0"


def channels(anchors: Ints) -> Ints:
    return anchors >> HASH_BITS


def forms(anchors: Ints) -> Ints:
    return channels(anchors) & (NAME - 1)


def without_name(anchors: Ints) -> Ints:
    return anchors & WITHOUT_NAME


def in_channel(anchors: Ints, channel: Ints | int) -> Ints:
    return (anchors & _HASH_MASK) + (channel << HASH_BITS)


def _anchors(form: Form, keys: Iterable[bytes]) -> list[int]:
    channel = form << HASH_BITS
    return [zlib.crc32(key) & _HASH_MASK | channel for key in keys]
