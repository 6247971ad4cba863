"""Looking up the words just before or after a place in a text."""

import unicodedata
from collections.abc import Mapping
from typing import Generic, TypeVar

Meaning = TypeVar("Meaning")

# A phrase that ends so is a stem, which any ending may follow.
STEM = "*"
_LONGEST_ENDING = 4


def folded(text: str) -> str:
    """In lower case and with plain spaces. Every character keeps its offset."""
    if not text.isascii():
        text = text.replace("İ", "i").replace("\xa0", " ")
        text = text.replace("\u202f", " ").replace("\u2009", " ")
    return text.lower()


def is_in_word(character: str) -> bool:
    """Whether it is a letter or mark of a script that sets its words apart, suffixes and all."""
    if "\u0e00" <= character < "\u10a0" or "\u1780" <= character < "\u1800":  # Thai to Khmer
        return False
    return "A" <= character < "\u2e80" and unicodedata.category(character)[0] in "LM"


def _are_joined(own: str, other: str) -> bool:
    return other.isdecimal() if own.isdecimal() else is_in_word(other) and is_in_word(own)


class Phrases(Generic[Meaning]):
    """Phrases with their meanings. Texts are `folded`, and the longest whole phrase is found."""

    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self._by_first: dict[str, list[tuple[str, bool, Meaning]]] = {}
        self._by_last: dict[str, list[tuple[str, Meaning]]] = {}
        self._stems: dict[str, Meaning] = {}
        # Of two that fold alike, that in lower case wins: Spanish "m" is no "M", a nautical mile.
        for written in sorted(meanings, key=lambda own: (-len(own), own != folded(own), own)):
            phrase, meaning = folded(written).removesuffix(STEM), meanings[written]
            is_stem = written.endswith(STEM)
            self._by_first.setdefault(phrase[0], []).append((phrase, is_stem, meaning))
            self._by_last.setdefault(phrase[-1], []).append((phrase, meaning))
            if is_stem:
                self._stems[phrase] = meaning

    def after(self, text: str, at: int) -> tuple[Meaning, int] | None:
        """The phrase that starts at `at` or after one space, and its end."""
        if text[at : at + 1] == " ":
            at += 1
        for phrase, is_stem, meaning in self._by_first.get(text[at : at + 1], ()):
            if text.startswith(phrase, at):
                end = at + len(phrase)
                last = end + is_stem * _LONGEST_ENDING
                while end < last and is_in_word(text[end : end + 1]):
                    end += 1
                if not _are_joined(phrase[-1], text[end : end + 1]):
                    return meaning, end
        return None

    def before(self, text: str, at: int) -> tuple[Meaning, int] | None:
        """The phrase that ends at `at` or one space before it, and its start."""
        if text[at - 1 : at] == " ":
            at -= 1
        for phrase, meaning in self._by_last.get(text[at - 1 : at], ()):
            if text.endswith(phrase, 0, at):
                start = at - len(phrase)
                if not _are_joined(phrase[0], text[start - 1 : start]):
                    return meaning, start
        if self._stems:
            start = text.rfind(" ", 0, at) + 1
            for end in range(at - 1, max(start, at - 1 - _LONGEST_ENDING), -1):
                if text[start:end] in self._stems and is_in_word(text[at - 1]):
                    return self._stems[text[start:end]], start
        return None
