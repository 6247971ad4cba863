"""How well a translation fits a source string, by what a message keeps in any language."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, cycle
from math import log
from typing import Any, NamedTuple

import numpy as np
from anyascii import anyascii
from rapidfuzz.distance import Indel

from polydrift.align.entries.cooccurrence import STEPS, support
from polydrift.align.entries.pairing import Catalogues
from polydrift.kernels.arrays import Floats
from polydrift.text.words import WORD

_MARK = re.compile(r"%\([\w.]++\)|[%$]?\{++\s?[\w.]++|%[-\d.]*+l*+[sdiu@]|</?\w++|\$\d|--\w++|\d++")
_POSITION = re.compile(r"(?<=%)\d\$")
_SIGNS = frozenset("([/=+&*|@#_")
_ENDING = re.compile(r"\.\.$|[.:?!]$")
_BREAKS = re.compile(r"[.!?] ")
_LATIN_WORD = re.compile(r"[a-z]{2,}")
# Vowels go, and consonants that other languages spell for each other become one.
_SOUNDS = bytes.maketrans(b"cqzxgvdbj", b"kkskkftpk"), b"aeiouyhw"
_FIRST_SOUNDS = re.compile(rb"(\w{2,3})\w*")
# More of a text tells no more.
_CHARACTERS, _TERMS = 200, 16
# So many letters of a word are mostly its stem.
_STEM = 4
# Unrelated words have about this share of their letters in common.
_CHANCE = 0.3


class _Profile(NamedTuple):
    # Its last sign, if that is a full stop, a colon or the like.
    ending: str
    n_sentences: int
    # Its placeholders, tags, options and numbers.
    marks: frozenset[str]
    signs: frozenset[str]
    words: frozenset[str]
    # The first consonants of each word, which names and loanwords keep in any script.
    sounds: frozenset[bytes]
    terms: Sequence[str]
    # Its words in Latin letters, sorted.
    spelling: str


class _Letters(dict[int, str]):
    """A table for `str.translate`, which is many times as quick as `anyascii`'s own loop."""

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, anyascii(chr(code)).lower())


_IN_LATIN = _Letters()


def likeness(catalogues: Catalogues) -> dict[str, Floats]:
    """Return how each finished translation fits the sources around it, round the file's ends.

    Each feature has a row for each of `STEPS`.
    """
    entries = catalogues.finished
    theirs = [_source_profile(e.sources[-1].text, e.source_prose) for e in entries]
    ours = [_profile(entry.forms[-1].text, entry.prose) for entry in entries]
    faced = (np.arange(len(entries)) + STEPS[:, None]) % len(entries)
    rows = map(_compared, map(theirs.__getitem__, faced.ravel().tolist()), cycle(ours))
    compared = np.fromiter(chain.from_iterable(rows), float).reshape(*faced.shape, -1)
    lengths = np.array([entry.lengths for entry in entries])
    source, own = lengths[faced, 0], lengths[:, 1] / catalogues.expansion
    (matched, unmatched), (own_matched, own_unmatched) = support(
        *([profile.terms for profile in side] for side in (theirs, ours))
    )
    return dict(zip(_COMPARED, compared.transpose(2, 0, 1), strict=True)) | {
        # Gale and Church's length model: the difference's variance grows with the length.
        "length": np.minimum(np.abs(own - source) / np.sqrt(own + source + 8), 6),
        "length_ratio": np.abs(np.log((own + 4) / (source + 4))),
        "matched": np.sqrt(matched + own_matched),
        "unmatched": np.sqrt(unmatched + own_unmatched),
        "matched_share": matched / (matched + unmatched + 1),
        "own_matched_share": own_matched / (own_matched + own_unmatched + 1),
    }


def _profile(text: str, prose: str) -> _Profile:
    prose = prose[:_CHARACTERS].lower()
    latin = prose if prose.isascii() else prose.translate(_IN_LATIN)
    ending = _ENDING.search(text.rstrip()[-2:].translate(_IN_LATIN).rstrip())
    words = _LATIN_WORD.findall(latin)
    sounds = " ".join(words).replace("ph", "f").encode().translate(*_SOUNDS)
    text = text[: 4 * _CHARACTERS]
    return _Profile(
        ending[0] if ending else "",
        len(_BREAKS.findall(latin)),
        frozenset(_MARK.findall(_POSITION.sub("", text) if "$" in text else text)),
        _SIGNS.intersection(latin),
        frozenset(words),
        frozenset(_FIRST_SOUNDS.findall(sounds)),
        list({word[:_STEM]: None for word in WORD.findall(prose)})[:_TERMS],
        " ".join(sorted(words[:_TERMS])),
    )


# Each translation of a catalogue has the same sources.
_source_profile = lru_cache(maxsize=20_000)(_profile)
_COMPARED = (
    *("other_ending", "same_ending", "other_sentences", "other_marks", "same_marks"),
    *("other_signs", "same_signs", "shared_words", "shared_sounds", "spelling", "word_ratio"),
)


def _compared(source: _Profile, own: _Profile) -> tuple[Any, ...]:
    return (
        source.ending != own.ending,
        source.ending == own.ending != "",
        source.n_sentences != own.n_sentences,
        source.marks != own.marks,
        bool(source.marks) and source.marks == own.marks,
        source.signs != own.signs,
        bool(source.signs) and source.signs == own.signs,
        len(source.words & own.words) / (len(source.words) or 1) ** 0.5,
        len(source.sounds & own.sounds) / (max(len(source.sounds), len(own.sounds)) or 1),
        max(Indel.normalized_similarity(source.spelling, own.spelling) - _CHANCE, 0),
        abs(log((len(own.words) + 1) / (len(source.words) + 1))),
    )
