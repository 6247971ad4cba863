"""The terms by which the names and values of fields are compared, in any two scripts."""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from math import log2
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

from polydrift.kernels import sparse
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.sparse_rows import Rows, look_up, spread
from polydrift.text.lazy_patterns import lazy_pattern
from polydrift.text.scripts import HAN, UNSPACED
from polydrift.text.spelling import NUMBER, SAME_LETTERS, SAME_SOUNDS, VOWELS, digits
from polydrift.text.values import Value
from polydrift.text.words import WORD

# Only so many characters of a value are read. A longer one is a remark or a table.
LONGEST_VALUE = 400
_RUN = lazy_pattern(rf"[{HAN}]+|(?:(?![{HAN}])(?:{WORD.pattern}))+")
_UNSPACED = lazy_pattern(f"[{UNSPACED}]")
_HAN = lazy_pattern(f"[{HAN}]")
_NO_LETTER, _DOUBLED = re.compile(b"[^a-z]"), re.compile(rb"(.)(?=\1)")
_STEM_LETTERS = 6
# A term that more fields of one box hold says nothing of which is which. Leaving it out keeps the
# work linear in the number of fields.
_MOST_HOLDERS = 16


class Terms(NamedTuple):
    """Hashes, each once."""

    # What a text keeps in another language: numbers, links, and trigrams of letters and of sounds.
    spelling: tuple[int, ...]
    # What a learned dictionary may translate.
    words: tuple[int, ...]


def text_terms(text: str, more: Iterable[str] = ()) -> Terms:
    """Return the terms of a text. `more` are further terms of its spelling."""
    text = text[:LONGEST_VALUE].casefold()
    runs = [_run_terms(run) for run in _RUN.findall(text)]
    numbers = [f"{mark}{digits(number)}" for number in NUMBER.findall(text) for mark in "#№"]
    spelling = {*_hashed([*numbers, *more]), *chain.from_iterable(run.spelling for run in runs)}
    return Terms(tuple(spelling), tuple({word for run in runs for word in run.words}))


name_terms = lru_cache(maxsize=10_000)(text_terms)


def size_terms(value: Value) -> list[str]:
    """Return a date's parts, or ever finer bins of a size, so that close values share more."""
    if value.is_time:
        return [f"y{value.amounts[0]}", *(f"d{day}" for day in value.days)]
    size = log2(value.amounts[0] or 1e-9)
    return [f"{bins}~{round(size * bins)}" for bins in (0.5, 1.3, 3, 8, 50)]


@lru_cache(maxsize=100_000)
def _run_terms(run: str) -> Terms:
    latin = _NO_LETTER.sub(b"", anyascii(run).encode().lower()).replace(b"ph", b"f")
    sounds = _DOUBLED.sub(b"", latin.translate(SAME_SOUNDS, VOWELS)).decode().upper()
    letters = _DOUBLED.sub(b"", latin.translate(SAME_LETTERS)).decode()
    spelling = _grams(f"<{sounds}>", 3) if len(sounds) > 1 else []
    if _HAN.match(run):
        return Terms(_hashed(spelling), _hashed([*run, *_grams(run, 2)]))
    words = _grams(run, 3) if _UNSPACED.match(run) else [run[:_STEM_LETTERS]]
    return Terms(_hashed(spelling + _grams(f"<{letters}>", 3)), _hashed(words))


def _grams(text: str, n: int) -> list[str]:
    return [text[at : at + n] for at in range(len(text) - n + 1)]


def _hashed(terms: Iterable[str]) -> tuple[int, ...]:
    return tuple(map(hash_of, terms))


def hash_of(term: str) -> int:
    """Return 31 bits that are the same in every process."""
    return zlib.crc32(term.encode()) >> 1


class Idf(NamedTuple):
    """The inverse document frequency of common terms, from 0 to 1. Any other term has 1."""

    terms: Ints
    weights: Floats


class Postings(NamedTuple):
    """The terms of many fields, with an entry for each term of each field."""

    fields: Ints
    terms: Ints
    weights: Floats
    # For each field, the number of its box.
    boxes: Ints

    @classmethod
    def of(cls, terms: Sequence[Sequence[int]], boxes: Ints) -> "Postings":
        fields = np.arange(len(terms)).repeat([len(own) for own in terms])
        flat = np.fromiter(chain.from_iterable(terms), np.int64, len(fields))
        return cls(fields, flat, np.ones(len(fields)), boxes)

    def sizes(self) -> Floats:
        """Return the squared length of each field's vector."""
        return np.bincount(self.fields, self.weights**2, len(self.boxes)).astype(float)

    def weighted(self, idf: "Idf") -> "Postings":
        return self._replace(weights=look_up(*idf, self.terms, 1.0))

    def translated(self, sources: Ints, targets: Ints, weights: Floats) -> "Postings":
        """Return each term's translations, from a dictionary that is sorted by `sources`."""
        ranges = sources.searchsorted(self.terms), sources.searchsorted(self.terms, "right")
        entries, rows = spread(*ranges)
        return Postings(self.fields[entries], targets[rows], weights[rows], self.boxes)

    def matrix(self, columns: Ints, n_columns: int) -> Rows:
        """Return a row for each field. The weights of a repeated term add up, to 1 at most."""
        found = sparse.csr_array(
            (self.weights, (self.fields, columns)), (len(self.boxes), n_columns)
        )
        found.data = np.minimum(found.data, 1)
        return found


def shared_terms(own: Postings, other: Postings) -> Rows:
    """Return the scalar product of each field with each field of the box that it faces."""
    keys = [side.boxes[side.fields] << 31 | side.terms for side in (own, other)]
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    ours = own.matrix(columns[: len(own.terms)], len(distinct))
    theirs = other.matrix(columns[len(own.terms) :], len(distinct))
    for side in ours, theirs:
        side.data *= np.bincount(side.indices)[side.indices] <= _MOST_HOLDERS
        side.eliminate_zeros()
    return ours @ theirs.T
