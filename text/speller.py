"""The anchors of many words at once: the whole ones, runs of their letters, and their sound."""

import zlib
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.kernels.arrays import Ints, starts_of
from polydrift.kernels.compiled import compiled, inlined
from polydrift.kernels.sparse_rows import read_only_ints
from polydrift.text.spelling import (
    HASH_BITS,
    LONGEST,
    SAME_LETTERS,
    SAME_SOUNDS,
    STEM_LETTERS,
    VOWELS,
    Form,
    in_latin,
    whole_anchors,
)

SOUND_LETTERS = 6
CRC = np.array([zlib.crc32(bytes([byte]), 2**32 - 1) ^ (2**32 - 1) for byte in range(256)])
_NUMBER, _STEM, _LETTERS, _SOUND, *_ = (int(form) << HASH_BITS for form in Form)
_LETTER_OF = np.frombuffer(SAME_LETTERS, np.uint8)
_SOUND_OF = np.array([0 if byte in VOWELS else SAME_SOUNDS[byte] for byte in range(256)], np.uint8)
_A, _C, _F, _G, _H, _K, _P, _S, _T, _X, _Z, _OPEN, _CLOSE, _ZERO, _NINE = b"acfghkpstxz<>09"


class Spellings(NamedTuple):
    """The anchors of word w are `anchors[starts[w] : starts[w + 1]]`."""

    starts: Ints
    anchors: Ints


def spell(words: pa.Array) -> Spellings:
    """Return the anchors of case-folded words: of each, the whole ones first and its sound last."""
    words = pc.utf8_slice_codeunits(words, 0, LONGEST)
    is_other = ~np.asarray(pc.or_(pc.ascii_is_alpha(words), pc.ascii_is_decimal(words)), bool)
    read = list(map(_read, words.filter(is_other).to_pylist()))
    n_whole = np.zeros(len(words), np.int64)
    n_whole[is_other] = [len(whole) for whole, _ in read]
    wholes = np.fromiter(chain.from_iterable(whole for whole, _ in read), np.int32)
    others = pa.array([latin for _, latin in read], pa.binary())
    latin = pc.replace_with_mask(words.cast(pa.binary()), is_other, others)
    letters = np.frombuffer(latin.buffers()[2] or b"", np.uint8)
    arrays = starts_of(n_whole), wholes, starts_of(pc.binary_length(latin)), letters
    return Spellings(*_spell(*read_only_ints(*arrays)))


@lru_cache(maxsize=100_000)
def _read(word: str) -> tuple[tuple[int, ...], bytes]:
    return tuple(whole_anchors(word)), in_latin(word)


@compiled
def _spell(
    whole_starts: Ints, wholes: Ints, letter_starts: Ints, letters: Ints
) -> tuple[Ints, Ints]:
    """A word that comes with no whole anchor is in ASCII letters or digits as it stands."""
    starts, n = np.zeros(len(whole_starts), np.int64), 0
    anchors = np.empty(len(wholes) + 2 * len(letters) + 2 * len(starts), np.int32)
    runs, sound = np.empty(2 * len(letters) + 2, np.int32), np.empty(len(letters), np.int32)
    for word in range(len(starts) - 1):
        latin = letters[letter_starts[word] : letter_starts[word + 1]]
        for at in range(whole_starts[word], whole_starts[word + 1]):
            anchors[n], n = wholes[at], n + 1
        if n == starts[word] and len(latin) and latin[0] <= _NINE:
            zeros = 0
            while zeros + 1 < len(latin) and latin[zeros] == _ZERO:
                zeros += 1
            anchors[n], n = _hash(latin[zeros:]) | _NUMBER, n + 1
        elif n == starts[word]:
            anchors[n], n = _hash(latin[:STEM_LETTERS]) | _STEM, n + 1
        n_runs, n_sound = _simplify(latin, runs, sound)
        for at in range(n_runs - 3):
            anchors[n], n = _hash(runs[at : at + 4]) | _LETTERS, n + 1
        if n_sound > 2:
            anchors[n], n = _hash(sound[: min(n_sound, SOUND_LETTERS)]) | _SOUND, n + 1
        starts[word + 1] = n
    return starts, anchors[:n]


@inlined
def _simplify(latin: Ints, runs: Ints, sound: Ints) -> tuple[int, int]:
    """Write a word's plain letters in angle brackets, and its consonants. Returns their numbers."""
    runs[0], n_runs, n_sound, before, at = _OPEN, 1, 0, 0, 0
    while at < len(latin):
        letter, at = latin[at], at + 1
        if letter == _P and at < len(latin) and latin[at] == _H:
            letter, at = _F, at + 1
        if _A <= letter <= _Z and not (letter == _H and before in (_C, _G, _K, _S, _T)):
            n_runs = _add(runs, n_runs, _K if letter == _X else _LETTER_OF[letter])
            if letter == _X:
                n_runs = _add(runs, n_runs, _S)
            if _SOUND_OF[letter]:
                n_sound = _add(sound, n_sound, _SOUND_OF[letter])
        before = letter
    runs[n_runs] = _CLOSE
    return n_runs + 1, n_sound


@inlined
def _add(letters: Ints, n: int, letter: int) -> int:
    """A doubled letter counts once."""
    letters[n] = letter
    return n + int(not n or letters[n - 1] != letter)


@inlined
def _hash(letters: Ints) -> int:
    crc = 2**32 - 1
    for letter in letters:
        crc = CRC[(crc ^ letter) & 0xFF] ^ (crc >> 8)
    return int(~crc & (2**HASH_BITS - 1))
