"""A corpus of any size in made-up languages, with no document a copy of another.

Words follow a Zipf-Mandelbrot law with no last rank, so the vocabulary keeps growing. A document's
views share its topic, some of its words in translation, and most of its names and numbers.
A *stub* is one fixed text but for its names and numbers, like a bot's articles on villages.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

LANGS = ("de", "en")
WORDS = 40
_DOCUMENTS_AT_ONCE = 10_000
_TOPICS, _FUNCTION_WORDS = 200, 40
# The chance that a word is a function word; and that any other is its topic's own.
_FUNCTIONAL, _TOPICAL = 0.35, 0.5
# The chance that a view keeps the document's word in a place; and its name or number.
_SAME_WORD, _SAME_FACT = 0.6, 0.9
_SENTENCE_WORDS = 14
# Places in each stretch of `WORDS` words. The first two names are the title.
_NAMES, _YEARS, _COUNTS = [0, 1, 9, 24], [6], [19, 33]
_SYLLABLES = np.array([[c, v] for c in b"bcdfghklmnprstvz" for v in b"aeiou"], np.uint8)
_LONGEST = 12


def write_corpus(
    file: Path,
    documents: int,
    stubs: float = 0,
    words: int = WORDS,
    seed: int = 0,
    langs: Sequence[str] = LANGS,
) -> int:
    """Write a Parquet table whose views have `words` words. Returns the bytes of its text."""
    schema, size = pa.schema(dict.fromkeys(("doc_id", "lang", "title", "text"), pa.string())), 0
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for first in range(0, documents, _DOCUMENTS_AT_ONCE):
            n = min(_DOCUMENTS_AT_ONCE, documents - first)
            views = generate(first, n, stubs, words, seed, langs)
            size += pc.sum(pc.binary_length(views["text"])).as_py()
            writer.write_table(views)
    return size


def generate(
    first: int,
    n: int,
    stubs: float = 0,
    words: int = WORDS,
    seed: int = 0,
    langs: Sequence[str] = LANGS,
) -> pa.Table:
    """The views of `n` documents, numbered from `first`."""
    rng, shape = np.random.default_rng([seed, first]), (n, words)
    topics, is_stub = rng.integers(_TOPICS, size=(n, 1)), rng.random(n) < stubs
    places = np.arange(words) % WORDS
    is_name, is_year, is_count = (np.isin(places, own) for own in (_NAMES, _YEARS, _COUNTS))

    def facts() -> np.ndarray:
        years, counts = 2025 - _zipf(rng, shape, 30) % 900, 10 ** rng.uniform(1, 6, shape)
        return np.select([is_year, is_count], [years, counts.astype(int)], _zipf(rng, shape, 3000))

    common, known = _concepts(rng, topics, words), facts()
    template = _concepts(np.random.default_rng(seed), np.zeros((1, 1), int), words)
    tables = []
    for number, lang in enumerate(langs):
        concepts = np.where(rng.random(shape) < _SAME_WORD, common, _concepts(rng, topics, words))
        concepts[is_stub] = template
        is_kept = (rng.random(shape) < _SAME_FACT) | (np.arange(words) < 2)
        own = np.where(is_kept, known, facts())
        letters = _spelled(concepts, number + 1)
        letters[:, is_name] = _spelled(own[:, is_name] + 100, 0)
        letters[:, is_year | is_count] = _digits(own[:, is_year | is_count])
        is_capital = is_name | (np.arange(words) % _SENTENCE_WORDS == 0)
        letters[:, is_capital & ~is_year & ~is_count, 0] -= ord("a") - ord("A")
        letters[:, _SENTENCE_WORDS - 1 :: _SENTENCE_WORDS, -2] = letters[:, -1, -2] = ord(".")
        letters[:, :-1, -1] = ord(" ")
        columns = {
            "doc_id": [f"G{first + row}" for row in range(n)],
            "lang": pa.repeat(lang, n),
            "title": _strings(letters[:, :2].reshape(n, -1)[:, :-1]),
            "text": _strings(letters.reshape(n, -1)),
        }
        tables.append(pa.table(columns))
    return pa.concat_tables(tables)


def _zipf(rng: np.random.Generator, shape: tuple[int, int], head: int) -> np.ndarray:
    """Ranks with the exponent 1.5, which gives Heaps' law with the exponent 2/3."""
    return (head * (rng.uniform(1e-5, 1, shape) ** -2 - 1)).astype(np.int64)


def _concepts(rng: np.random.Generator, topics: np.ndarray, words: int) -> np.ndarray:
    shape = len(topics), words
    topical = _zipf(rng, shape, 3) * _TOPICS + topics
    content = np.where(rng.random(shape) < _TOPICAL, topical, _zipf(rng, shape, 100))
    functional = (_FUNCTION_WORDS ** rng.random(shape)).astype(np.int64) - 1
    return np.where(rng.random(shape) < _FUNCTIONAL, functional, content + _FUNCTION_WORDS)


def _spelled(ranks: np.ndarray, language: int) -> np.ndarray:
    """Letters, padded with zeros and with room for a full stop and a space. Rare words are long."""
    bits = (ranks * 4 + (language + 1) % 4 + ((language + 1) // 4 << 48)).astype(
        np.uint64
    ) * np.uint64(2**64 // 7)
    for _ in range(2):
        bits = (bits ^ bits >> np.uint64(31)) * np.uint64(0x94D049BB133111EB)
    lengths = np.searchsorted([8, _FUNCTION_WORDS, 1000, 10**5], ranks, "right") + 1
    letters = np.zeros((*ranks.shape, _LONGEST), np.uint8)
    for n in range(lengths.max(initial=0)):
        syllables = _SYLLABLES[(bits >> np.uint64(12 * n + 4)) % np.uint64(len(_SYLLABLES))]
        letters[..., 2 * n : 2 * n + 2] = syllables * (n < lengths)[..., None]
    return letters


def _digits(numbers: np.ndarray) -> np.ndarray:
    written = numbers.astype(f"S{_LONGEST}", order="C")
    return written.view(np.uint8).reshape(*numbers.shape, _LONGEST)


def _strings(letters: np.ndarray) -> pa.Array:
    """Each row without its zeros."""
    offsets = np.cumsum([0, *np.count_nonzero(letters, axis=1)]).astype(np.int32)
    buffers = map(pa.py_buffer, (offsets, letters[letters > 0]))
    return pa.StringArray.from_buffers(len(letters), *buffers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=int)
    parser.add_argument("file", type=Path, help="the Parquet file to write")
    parser.add_argument("--stubs", type=float, default=0, help="their share of the documents")
    parser.add_argument("--words", type=int, default=WORDS, help="of each view")
    parser.add_argument("--seed", type=int, default=0)
    print(f"{write_corpus(**vars(parser.parse_args())):,} bytes of text")


if __name__ == "__main__":
    main()
