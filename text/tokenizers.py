"""Text to words, in any script.

No word spans white space or most punctuation, so a text is cut there first, and each distinct
*chunk* is broken, folded, filtered and stemmed once. The usual word then costs one look-up.
"""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from operator import iconcat
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from icu4py.breakers import WordBreaker
from numpy.typing import NDArray

from polydrift.storage.errors import InputError, import_extra
from polydrift.text.languages import base_language
from polydrift.text.lazy_patterns import lazy_pattern
from polydrift.text.scripts import HAN, HANGUL, INVISIBLE, KANA

KINDS = ("icu", "unidic", "mecab-ko")

# Wiki codes whose first subtag is not the language, or not the one that Snowball knows.
_LANGUAGES = {"simple": "en", "nb": "no", "nn": "no"}
_DOTLESS_I = frozenset({"az", "crh", "gag", "kaa", "tr"})
# Here an apostrophe joins two words (l'orme, Ankara'da); elsewhere it is part of one (don't).
_APOSTROPHE_BREAKS = frozenset({"ca", "co", "fr", "fur", "it", "oc", "scn", "tr", "wa"})

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
# MeCab fails on very long input, and no real run without punctuation comes near this length.
_JAPANESE = lazy_pattern(f"([々〆〇{KANA}{HAN}]{{1,2000}})")
_INNER_STOP = re.compile(r"(?<=\w{3})\.(?=\w)")
_KOREAN = lazy_pattern(f"([{HANGUL}]{{1,2000}})")

# The ASCII signs that never lie within a word (Unicode Standard Annex 29). Bytes translate, split
# and hash faster than text that is not ASCII.
_SIGNS = b"!#$%&()*+-/<=>?@[\\]^`{|}~\n"
_SIGNS_TO_SPACES = bytes.maketrans(_SIGNS, b" " * len(_SIGNS))
# And those that may lie within one, but never begin or end it.
_NEVER_OUTERMOST = '".,:;'
# Every script before Thai puts spaces between words.
_THAI = "\u0e00"

Words = tuple[str, ...]
Key = TypeVar("Key", str, bytes)


@dataclass(frozen=True)
class TokenizerSpec:
    """All that decides one language's tokens. A model records it."""

    lang: str
    kind: str = "icu"
    stem: bool = False
    stop_words: tuple[str, ...] = ()


@cache
def tokenizer(spec: TokenizerSpec) -> Callable[[str], list[str]]:
    """A thread-safe function from a text to its case-folded words and numbers, in order."""
    of_chunk = _chunk_reader(spec)

    def tokens(text: str) -> list[str]:
        spaced = text.encode(errors="replace").translate(_SIGNS_TO_SPACES)
        return reduce(iconcat, map(of_chunk, spaced.split()), [])

    return tokens


@cache
def splitter(lang: str) -> Callable[[str], list[str]]:
    """Checks need words as they are written, whatever the topic model stems or drops."""
    return tokenizer(TokenizerSpec(lang))


def token_ids(spec: TokenizerSpec, texts: pa.ChunkedArray) -> tuple[pa.ListArray, pa.Array]:
    """The tokens of many texts, as indexes into their words in order of first use.

    Equal to `tokenizer`, but Python sees only the distinct chunks, and seldom a plain one.
    """
    whole = pa.concat_arrays([pa.array([], pa.string()), *texts.cast(pa.string()).chunks])
    _, offsets, data = whole.buffers()
    spaced = pa.py_buffer(data.to_pybytes().translate(_SIGNS_TO_SPACES))
    chunks = pc.ascii_split_whitespace(pa.StringArray.from_buffers(len(whole), offsets, spaced))
    coded = chunks.flatten().dictionary_encode()
    chunk_words = _words_of_chunks(spec, coded.dictionary)
    words = chunk_words.flatten().dictionary_encode()
    ids = pa.ListArray.from_arrays(chunk_words.offsets, words.indices).take(coded.indices)
    return pa.ListArray.from_arrays(ids.offsets.take(chunks.offsets), ids.values), words.dictionary


class Split(NamedTuple):
    """Many texts as words."""

    # Where each text starts among the tokens, and the end of the last.
    starts: NDArray[np.int32]
    # Indexes into `words`, which are distinct.
    tokens: NDArray[np.int32]
    words: pa.Array


def split_all(lang: str, texts: Sequence[str]) -> Split:
    """What `splitter` gives for each text."""
    ids, words = token_ids(TokenizerSpec(lang), pa.chunked_array([pa.array(texts, pa.string())]))
    return Split(ids.offsets.to_numpy(), ids.values.to_numpy(), words)


def _words_of_chunks(spec: TokenizerSpec, chunks: pa.Array) -> pa.ListArray:
    """A *plain* chunk is one word of ASCII letters and digits, and only needs lowering."""
    trimmed = pc.ascii_trim(chunks, _NEVER_OUTERMOST)
    is_plain = np.asarray(pc.ascii_is_alnum(trimmed), bool) & (
        not (spec.stem or spec.stop_words or _language(spec) in _DOTLESS_I)
    )
    lowered = pc.ascii_lower(trimmed.filter(is_plain))
    plain = pa.ListArray.from_arrays(np.arange(len(lowered) + 1, dtype=np.int32), lowered)
    others = pc.ascii_rtrim(chunks.filter(~is_plain), ".,").view(pa.binary()).to_pylist()
    both = pa.concat_arrays([plain, pa.array(map(_chunk_reader(spec), others), plain.type)])
    return both.take(np.where(is_plain, is_plain.cumsum(), len(plain) + (~is_plain).cumsum()) - 1)


def _language(spec: TokenizerSpec) -> str:
    return _LANGUAGES.get(spec.lang, base_language(spec.lang))


@cache
def _chunk_reader(spec: TokenizerSpec) -> Callable[[bytes], Words]:
    language = _language(spec)
    segment = _segmenter(spec.kind)
    stem = _stemmer(language, spec.lang) if spec.stem else None
    stop_words = {word for entry in spec.stop_words for word in _fold(_tidy(entry), language)}

    def segment_words(segment: str) -> Words:
        words = _fold(segment, language)
        if stop_words:
            words = [word for word in words if word not in stop_words]
        return tuple(filter(None, stem(words)) if stem else words)

    def chunk_words(chunk: bytes) -> Words:
        text = chunk.decode()
        if not text.isascii():
            text = _tidy(text)
        word = text.strip(_NEVER_OUTERMOST)
        if word.isalnum() if word.isascii() else word.isalpha() and max(word) < _THAI:
            return segment_words(word)
        return tuple(reduce(iconcat, map(of_segment, segment(text)), []))

    of_segment = _Memo(segment_words).__getitem__
    return _Memo(chunk_words).__getitem__


class _Memo(dict[Key, Words]):
    """A function's results for short strings. All languages share one bound on memory."""

    # A chunk of Chinese is a sentence. It counts as one entry for each stretch of a word's size.
    LONGEST, WORD = 1000, 16
    CAPACITY = 500_000
    _all: ClassVar[list["_Memo[Any]"]] = []
    _entries = 0

    def __init__(self, function: Callable[[Key], Words]) -> None:
        self._function: Callable[[Key], Words] = function
        self._all.append(self)

    def __missing__(self, key: Key) -> Words:
        words = self._function(key)
        if len(key) <= self.LONGEST:
            if _Memo._entries >= self.CAPACITY:
                _Memo._entries = 0
                for memo in self._all:
                    memo.clear()
            _Memo._entries += 1 + len(key) // self.WORD
            self[key] = words
        return words


def _tidy(text: str) -> str:
    # NFKC must wait until the words are found: it would glue "Acme™" and "10²" together, and it
    # splits a Thai vowel that ICU's dictionary holds whole.
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def _fold(segment: str, language: str) -> list[str]:
    """The words of one segment in their normal form; none if it is punctuation or a symbol."""
    if segment.isalnum() and segment.isascii() and language not in _DOTLESS_I:
        return [segment.lower()]
    if not any(map(str.isalnum, segment)):
        return []
    word = unicodedata.normalize("NFKC", segment).replace("İ", "i").replace("’", "'")
    word = _INNER_STOP.sub(_end_sentence, word)
    if language in _DOTLESS_I:
        word = word.replace("I", "ı")
    word = unicodedata.normalize("NFC", word.casefold())
    word = word.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    if language in _APOSTROPHE_BREAKS:
        word = word.replace("'", " ")
    elif language == "en":
        word = word.removesuffix("'s")
    return word.replace("_", " ").replace(":", " ").split()


def _end_sentence(stop: re.Match[str]) -> str:
    """ICU keeps "ended.Then" whole, as it does "example.org" and "U.S"."""
    before, after = stop.string[stop.start() - 1], stop.string[stop.end()]
    return " " if before.islower() and after.isupper() else "."


def _icu_segments(text: str) -> Iterable[str]:
    # The root locale: ICU picks its dictionaries by script, and wiki codes are not locales.
    return WordBreaker(text, "")


def _segmenter(kind: str) -> Callable[[str], Iterable[str]]:
    """A dictionary sees only its own script, so that numbers and Latin names break as elsewhere."""
    if kind == "icu":
        return _icu_segments
    if kind == "unidic":
        fugashi = import_extra("fugashi", "ja", "The unidic tokenizer")
        folder = import_extra("unidic_lite", "ja", "The unidic tokenizer").DICDIR
        tagger = fugashi.GenericTagger(f'-Owakati -d "{folder}" -r "{folder}/mecabrc"')
        script = _JAPANESE
    elif kind == "mecab-ko":
        tagger = import_extra("mecab_ko", "ko", "The mecab-ko tokenizer").Tagger("-Owakati")
        script = _KOREAN
    else:
        raise InputError(f"There is no tokenizer '{kind}'. Choose one of: {', '.join(KINDS)}.")
    lock = threading.Lock()

    def segments(text: str) -> list[str]:
        found: list[str] = []
        for index, run in enumerate(script.split(text)):
            if index % 2:
                with lock:
                    found += tagger.parse(unicodedata.normalize("NFKC", run)).split()
            elif run:
                found += _icu_segments(run)
        return found

    return segments


def _stemmer(language: str, lang: str) -> Callable[[list[str]], list[str]]:
    snowball = import_extra("Stemmer", "stem", "Stemming")
    try:
        stemmer = snowball.Stemmer(language, 0)
    except (KeyError, UnicodeError) as error:
        raise InputError(
            f"There is no stemmer for '{lang}'. Give --stem only languages that Snowball has: "
            f"{', '.join(snowball.algorithms())}."
        ) from error
    lock = threading.Lock()

    def stem(words: list[str]) -> list[str]:
        with lock:
            return list(stemmer.stemWords(words))

    return stem
