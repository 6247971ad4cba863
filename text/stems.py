"""A text as sentences of stems, with the place of each word.

The stems are those of `anchors.spelling`, so one glossary serves both. They are found by a kernel,
since `tokenizers` keeps no offsets and takes many times as long.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from icu4py.breakers import WordBreaker
from numpy.typing import NDArray

from polydrift.kernels.arrays import Ints, starts_of
from polydrift.kernels.compiled import compiled, inlined
from polydrift.kernels.sparse_rows import spread
from polydrift.text.characters import (
    DIGIT,
    FOLDED,
    GROUPING,
    HAN,
    HANGUL,
    INVISIBLE,
    KIND,
    LATIN,
    character_table,
)
from polydrift.text.scripts import SOUTHEAST_ASIAN
from polydrift.text.sentences import sentences
from polydrift.text.speller import CRC
from polydrift.text.spelling import HASH_BITS, Form

LONGEST_SPELLING = 24
_STEM_LETTERS, _STEM_SYLLABLES = 6, 2
_STEM_FORM = int(Form.STEM) << HASH_BITS
_F, _G, _H, _K, _P, _S, _T = (ord(letter) - ord("a") + 1 for letter in "fghkpst")
# Thai, Lao, Burmese and Khmer: only a dictionary finds their words.
_UNSPACED = re.compile(f"[{SOUTHEAST_ASIAN}]+")
_FIRST_UNSPACED, _LAST_UNSPACED = ord(SOUTHEAST_ASIAN[0]), ord(SOUTHEAST_ASIAN[-1])
_DECOMPOSED = re.compile(".[\u0300-\u036f\u1160-\u11ff\u3099\u309a]+")


class Stemmed(NamedTuple):
    """A *term* is a stem's number within one text. Several texts may follow one another, each
    with terms of its own."""

    # For each word: its term, and its start and end in characters.
    terms: Ints
    starts: Ints
    ends: Ints
    # The word at which each sentence starts, and the end of the last. A sentence may have none.
    sentence_starts: Ints
    # For each sentence, its start and end in characters.
    spans: Ints
    # For each term: its stem, its kind of `characters`, and its first word in Latin letters.
    stems: Ints
    kinds: Ints
    spellings: Ints
    # The sentence and the term at which each text starts, and the ends of the last.
    text_starts: Ints
    text_terms: Ints

    @property
    def text_of_terms(self) -> Ints:
        return np.repeat(np.arange(len(self.text_terms) - 1), np.diff(self.text_terms))

    @property
    def text_lengths(self) -> Ints:
        """The number of words of each text."""
        return np.diff(self.sentence_starts[self.text_starts])

    @property
    def n_sentences(self) -> int:
        return len(self.spans)

    @property
    def sentence_of_words(self) -> Ints:
        return np.repeat(np.arange(self.n_sentences), np.diff(self.sentence_starts))

    def within(self, spans: Ints) -> "Stemmed":
        """Return the words of one text that start in some spans, which become its sentences."""
        first, last = self.starts.searchsorted(spans.T)
        words = spread(first, last)[1]
        is_used = np.bincount(self.terms[words], minlength=len(self.stems)) > 0
        numbers = starts_of(is_used).astype(np.int32)
        return Stemmed(
            *(numbers[self.terms[words]], self.starts[words], self.ends[words]),
            *(starts_of(last - first).astype(np.int32), spans),
            *(self.stems[is_used], self.kinds[is_used], self.spellings[is_used]),
            *(np.array([0, len(spans)]), numbers[[0, -1]]),
        )


def stemmed(
    text: str,
    spans: Sequence[tuple[int, int]] | Ints | None = None,
    text_starts: Ints | None = None,
) -> Stemmed:
    """`spans`, in order and apart, stand in for the sentences: the blocks of a page, say."""
    places = np.array(sentences(text) if spans is None else spans, np.int64).reshape(-1, 2)
    if not text.isascii():
        text = "\n".join(map(_composed_line, text.split("\n")))
    codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
    table, cuts = character_table(codes), np.zeros(len(codes), np.bool_)
    if not text.isascii() and ((codes >= _FIRST_UNSPACED) & (codes <= _LAST_UNSPACED)).any():
        for run in _UNSPACED.finditer(text):
            lengths = [len(word) for word in WordBreaker(run[0], "")]
            cuts[np.cumsum([run.start(), *lengths[:-1]])] = True
    starts, ends, sentence_starts = _find_words(codes, table, cuts, places)
    texts = np.array([0, len(places)]) if text_starts is None else text_starts
    terms, stems, kinds, spellings, text_terms = _find_terms(
        codes, table, starts, ends, sentence_starts[texts]
    )
    return Stemmed(
        terms, starts, ends, sentence_starts, places, stems, kinds, spellings, texts, text_terms
    )


def stemmed_texts(texts: Sequence[str]) -> Stemmed:
    """Each text counts as one sentence. Offsets are those of the texts, a line each."""
    ends = accumulate(len(text) + 1 for text in texts)
    spans = [(end - len(text) - 1, end - 1) for text, end in zip(texts, ends, strict=True)]
    return stemmed("\n".join(texts), spans)


def first_bytes(text: str, n: int) -> str:
    """The start of a text. A byte says about as much in any script, unlike a character."""
    return text[:n].encode(errors="replace")[:n].decode(errors="ignore")


def _composed_line(line: str) -> str:
    """One accent apart from its letter makes the test slow for all of a text, so lines go alone."""
    return line if unicodedata.is_normalized("NFC", line) else _DECOMPOSED.sub(_composed, line)


def _composed(letter: re.Match[str]) -> str:
    """Word joiners fill it out, so that no offset moves."""
    length = len(letter[0])
    return unicodedata.normalize("NFC", letter[0]).ljust(length, "\u2060")[:length]


@compiled
def _find_words(
    codes: Ints, table: Ints, cuts: NDArray[np.bool_], spans: Ints
) -> tuple[Ints, Ints, Ints]:
    starts, ends = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    sentence_starts, n = np.zeros(len(spans) + 1, np.int32), 0
    for sentence in range(len(spans)):
        at, last = spans[sentence, 0], min(spans[sentence, 1], len(codes))
        while at < last and n < len(codes):
            start, kind = at, table[codes[at], KIND]
            at += 1
            if kind < DIGIT:
                continue
            while at < last and kind != HAN and not cuts[at]:
                following = table[codes[at], KIND]
                if following == GROUPING and kind == DIGIT:
                    if not _is_group(codes, table, at + 1, last):
                        break
                elif following != kind and following != INVISIBLE:
                    break
                at += 1
            starts[n], ends[n] = start, at
            n += 1
        sentence_starts[sentence + 1] = n
    return starts[:n], ends[:n], sentence_starts


@inlined
def _is_group(codes: Ints, table: Ints, start: int, last: int) -> bool:
    """Whether just three digits follow, as in "10 000"."""
    at = start
    while at < last and table[codes[at], KIND] == DIGIT:
        at += 1
    return at - start == 3


@compiled
def _find_terms(
    codes: Ints, table: Ints, starts: Ints, ends: Ints, text_words: Ints
) -> tuple[Ints, ...]:
    n_words, n_terms, longest = len(starts), 0, 0
    terms, stems = np.empty(n_words, np.int32), np.empty(n_words, np.int32)
    kinds, spellings = np.empty(n_words, np.int32), np.zeros((n_words, LONGEST_SPELLING), np.uint8)
    text_terms = np.zeros(len(text_words), np.int32)
    for text in range(len(text_words) - 1):
        longest = max(longest, text_words[text + 1] - text_words[text])
    # Open addressing: a slot holds a term plus one, and is free if that is an earlier text's.
    slots = np.zeros(2 * longest + 1, np.int32)
    for text in range(len(text_words) - 1):
        for word in range(text_words[text], text_words[text + 1]):
            letters = codes[starts[word] : ends[word]]
            stem = _stem(letters, table)
            slot = (stem & 2**HASH_BITS - 1) * len(slots) >> HASH_BITS
            while slots[slot] > text_terms[text] and stems[slots[slot] - 1] != stem:
                slot = slot - 1 if slot else len(slots) - 1
            if slots[slot] <= text_terms[text]:
                stems[n_terms], kinds[n_terms] = stem, table[letters[0], KIND]
                _spell(letters, table, spellings[n_terms])
                n_terms += 1
                slots[slot] = n_terms
            terms[word] = slots[slot] - 1
        text_terms[text + 1] = n_terms
    return terms, stems[:n_terms], kinds[:n_terms], spellings[:n_terms], text_terms


@inlined
def _stem(word: Ints, table: Ints) -> int:
    """The CRC-32 of a word's first letters, or of a number's digits without leading zeros."""
    kind = table[word[0], KIND]
    wanted = len(word) if kind == DIGIT else _STEM_SYLLABLES if kind == HANGUL else _STEM_LETTERS
    crc, taken = 2**32 - 1, 0
    for at in range(len(word)):
        folded = table[word[at], FOLDED]
        if kind == DIGIT and folded == ord("0") and not taken and at + 1 < len(word):
            continue
        while folded:
            taken += (folded & 0xC0) != 0x80
            if taken > wanted:
                break
            crc = CRC[(crc ^ folded) & 0xFF] ^ (crc >> 8)
            folded >>= 8
    return int(~crc & (2**HASH_BITS - 1) | (0 if kind == DIGIT else _STEM_FORM))


@inlined
def _spell(word: Ints, table: Ints, spelling: Ints) -> None:
    """Without what varies between spellings of one sound: doubled letters, and h in digraphs."""
    n, before = 0, 0
    for code in word:
        latin = table[code, LATIN]
        while latin and n < LONGEST_SPELLING - 1:
            letter = latin & 0xFF
            latin >>= 8
            if letter == _H and before == _P:
                spelling[n - 1] = before = _F
            elif letter != before and not (letter == _H and before in (_G, _K, _S, _T)):
                spelling[n] = before = letter
                n += 1
