"""The topic model's words: each language's, less the frequent and the rare."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.kernels.arrays import starts_of
from polydrift.pipeline.corpus.tokens import WORDS, Tokens, count_words
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet, write_parquet

VOCABULARY_FILE = "vocabulary.parquet"
FREQUENT_SHARE_OF_VIEWS = 0.1
# In a small or narrow corpus every word is in a tenth of the views, and must not go for that.
_MOST_WORDS_CUT_AS_FREQUENT = 0.2


@dataclass(frozen=True)
class Vocabulary:
    """A stored table of `lang`, `word` and `views`, in which a word's row is its id."""

    file: Location
    # The number of words of each language, in the table's order.
    sizes: dict[str, int]

    @property
    def langs(self) -> list[str]:
        return list(self.sizes)

    @property
    def lang_starts(self) -> NDArray[np.int64]:
        return starts_of(list(self.sizes.values()))

    def read(self) -> pa.Table:
        return read_parquet(self.file, ["lang", "word"])


def word_ids(words: pa.Table, vocabulary: pa.Table) -> NDArray[np.int32]:
    """The vocabulary's row for each `lang` and `word` of a table, or -1."""

    def keys(table: pa.Table) -> pa.ChunkedArray:
        return pc.binary_join_element_wise(table["lang"], table["word"], "\0")

    rows = pc.index_in(keys(words), value_set=keys(vocabulary).combine_chunks())
    return np.asarray(rows.fill_null(-1), np.int32)


def build_vocabulary(job: Job, tokens: Tokens, max_words: int) -> Vocabulary:
    counts = tokens.word_buckets(job)
    spectra: dict[str, Counter[int]] = {lang: Counter() for lang in tokens.langs}
    for counted in job.map("count words", _spectra, counts):
        for lang, spectrum in counted.items():
            spectra[lang].update(spectrum)
    bounds = {lang: cut(spectra[lang], n, max_words) for lang, n in tokens.langs.items()}

    file = job.out / "model" / VOCABULARY_FILE
    folder = job.work / "vocabulary"
    [kept] = buckets(job, job.map("cut words", _cut_words, counts, bounds, folder), 1, folder)
    [sizes] = job.map("vocabulary", _write_vocabulary, [kept], max_words, file)
    if len(sizes) < 2:
        return empty_vocabulary(job, tokens)
    if empty := ", ".join(lang for lang in tokens.langs if lang not in sizes):
        job.warn(f"No word occurs in two aligned views in {empty}, so those views are not scored.")
    return Vocabulary(file, sizes)


def empty_vocabulary(job: Job, tokens: Tokens) -> Vocabulary:
    """Return that of a corpus too small or too bare for topics."""
    file = job.out / "model" / VOCABULARY_FILE
    write_parquet(file, WORDS.empty_table())
    return Vocabulary(file, dict.fromkeys(tokens.langs, 0))


def cut(spectrum: Counter[int], n_views: int, max_words: int) -> tuple[int, int]:
    """The fewest and most views that a kept word is in; `spectrum[n]` words are in n views."""
    counts = np.array(sorted((n for n in spectrum if n >= 2), reverse=True), np.int64)
    if not len(counts):
        return 2, 2
    at_least = np.cumsum([spectrum[n] for n in counts])
    ordinary = counts[
        np.searchsorted(at_least, _MOST_WORDS_CUT_AS_FREQUENT * at_least[-1], "right")
    ]
    most = max(int(FREQUENT_SHARE_OF_VIEWS * n_views), int(ordinary))
    # Words rarer than this would only be cut again for `max_words`, after much carrying.
    frequent = sum(spectrum[n] for n in counts if n > most)
    last_needed = counts[min(int(np.searchsorted(at_least, frequent + max_words)), len(counts) - 1)]
    rare = min(int(np.clip(n_views // 200, 2, 5)), int(ordinary))
    return max(rare, int(last_needed)), most


def _spectra(bucket: Bucket) -> dict[str, dict[int, int]]:
    spectra: dict[str, dict[int, int]] = {}
    groups = count_words(bucket).group_by(["lang", "views"]).aggregate([([], "count_all")])
    for row in groups.to_pylist():
        spectra.setdefault(row["lang"], {})[row["views"]] = row["count_all"]
    return spectra


def _cut_words(bucket: Bucket, bounds: dict[str, tuple[int, int]], folder: Location) -> Spill:
    words = count_words(bucket)
    langs = np.asarray(pc.index_in(words["lang"], pa.array(list(bounds))), np.int64)
    (fewest, most), views = np.array(list(bounds.values()))[langs].T, words["views"].to_numpy()
    kept = words.filter((fewest <= views) & (views <= most))
    return scatter(kept, np.zeros(len(kept), np.int64), 1, folder / str(bucket.index))


def _write_vocabulary(kept: Bucket, max_words: int, file: Location) -> dict[str, int]:
    """It reads `max_words` of each language, and those that tie with the last."""
    order = [("lang", "ascending"), ("views", "descending"), ("word", "ascending")]
    words = kept.read(WORDS).sort_by(order)
    sizes = {row["values"]: row["counts"] for row in words["lang"].value_counts().to_pylist()}
    places = np.arange(len(words)) - np.repeat(starts_of([*sizes.values()])[:-1], [*sizes.values()])
    write_parquet(file, words.filter(places < max_words).combine_chunks())
    return {lang: min(size, max_words) for lang, size in sizes.items()}
