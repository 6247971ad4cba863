"""How well a translation fits a source string, by what a message keeps in any language."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import log
from typing import Any, NamedTuple

import numpy as np
from anyascii import anyascii
from rapidfuzz.distance import Indel

from polydrift.align.entries.cooccurrence import Cooccurrence
from polydrift.align.entries.pairing import Catalogues
from polydrift.kernels.arrays import Floats
from polydrift.text.words import WORD

_MARK = re.compile(r"%\([\w.]++\)|[%$]?\{++\s?[\w.]++|%[-\d.]*+l*+[sdiu@]|</?\w++|\$\d|--\w++|\d++")
_POSITION = re.compile(r"(?<=%)\d\$")
_SIGNS = re.compile(r"[(\[/=+&*|@#_]")
_ENDING = re.compile(r"\.\.$|[.:?!]$")
_BREAKS = re.compile(r"[.!?]+ ")
_LATIN_WORD = re.compile(r"[a-z]{2,}")
# Vowels go, and consonants that other languages spell for each other become one.
_SOUNDS = str.maketrans("cqzxgvdbj", "kkskkftpk", "aeiouyhw'`")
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
    sounds: frozenset[str]
    terms: Sequence[str]
    # Its words in Latin letters, sorted.
    spelling: str


class Likeness:
    """The finished entries of a catalogue, ready to be held against each other's sources."""

    def __init__(self, catalogues: Catalogues) -> None:
        entries = catalogues.finished
        self._theirs = [_source_profile(e.sources[-1].text, e.source_prose) for e in entries]
        self._ours = [_profile(entry.forms[-1].text, entry.prose) for entry in entries]
        self._lengths = np.array([entry.lengths for entry in entries]) / [1, catalogues.expansion]
        self._lexicon = Cooccurrence(
            *([p.terms for p in own] for own in (self._theirs, self._ours))
        )

    def features(self, step: int) -> dict[str, Floats]:
        """Return how each translation fits the source `step` rows on, round the ends."""
        theirs = self._theirs[step:] + self._theirs[:step]
        rows = np.array(list(map(_compared, theirs, self._ours)), float)
        source, own = np.roll(self._lengths[:, 0], -step), self._lengths[:, 1]
        (matched, unmatched), (own_matched, own_unmatched) = self._lexicon.support(step)
        return dict(zip(_COMPARED, rows.T, strict=True)) | {
            # Gale and Church's length model: the difference's variance grows with the length.
            "length": (np.abs(own - source) / np.sqrt(own + source + 8)).clip(max=6),
            "length_ratio": np.abs(np.log((own + 4) / (source + 4))),
            "matched": np.sqrt(matched + own_matched),
            "unmatched": np.sqrt(unmatched + own_unmatched),
            "matched_share": matched / (matched + unmatched + 1),
            "own_matched_share": own_matched / (own_matched + own_unmatched + 1),
        }


def _profile(text: str, prose: str) -> _Profile:
    prose = prose[:_CHARACTERS].lower()
    latin, end = prose if prose.isascii() else anyascii(prose).lower(), anyascii(text.rstrip()[-2:])
    words = _LATIN_WORD.findall(latin)
    sounds = " ".join(words).replace("ph", "f").translate(_SOUNDS).split()
    return _Profile(
        ending[0] if (ending := _ENDING.search(end.rstrip())) else "",
        len(_BREAKS.findall(latin)),
        frozenset(_MARK.findall(_POSITION.sub("", text[: 4 * _CHARACTERS]))),
        frozenset(_SIGNS.findall(latin)),
        frozenset(words),
        frozenset(sound[:3] for sound in sounds if sound[1:]),
        list(dict.fromkeys(word[:_STEM] for word in WORD.findall(prose)))[:_TERMS],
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
