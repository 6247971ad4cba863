"""Tokenizing each part once, with no word cut, and counting the views that hold each word."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.ingest.stop_words import read_stop_words
from polydrift.kernels.arrays import starts_of
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, bucket_of, buckets, scatter
from polydrift.pipeline.settings.corpus import CorpusSettings
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet
from polydrift.text.tokenizers import TokenizerSpec, token_ids, tokenizer

WORDS = pa.schema({"lang": pa.string(), "word": pa.string(), "views": pa.int64()})
_PARTS_A_WORD_BUCKET = 16

Specs = Mapping[str, TokenizerSpec]


class PartTokens(NamedTuple):
    """Some views as integers."""

    views: pa.Table  # doc_id, lang, title; in the order of `views/`
    view_starts: NDArray[np.int64]  # into `tokens`
    tokens: NDArray[np.int32]  # rows of `words`, in text order
    words: pa.Table  # WORDS, for these views alone


@dataclass(frozen=True)
class Tokens:
    """A tokenized corpus."""

    folder: Location
    n_parts: int
    specs: dict[str, TokenizerSpec]
    # The number of tokenized views in each language that has any.
    langs: dict[str, int]
    word_spills: list[Spill]

    def part(self, index: int) -> "TokensFile":
        return TokensFile(self.folder, index)

    def parts(self) -> list["TokensFile"]:
        return [self.part(index) for index in range(self.n_parts)]

    def word_buckets(self, job: Job) -> list[Bucket]:
        """The corpus's words, cut by a hash of the word. Read each with `count_words`."""
        n_buckets = _n_word_buckets(self.n_parts)
        return buckets(job, self.word_spills, n_buckets, _counts_beside(self.folder))


@dataclass(frozen=True)
class TokensFile:
    """What a task is handed to read one part's tokens."""

    folder: Location
    index: int

    def read(self) -> PartTokens:
        views = read_arrow(self.folder / f"{self.index}.views")
        starts, tokens = unpack(views["tokens"])
        words = read_arrow(self.folder / f"{self.index}.words")
        return PartTokens(views.drop_columns("tokens"), starts, tokens, words)

    def write(self, part: PartTokens) -> None:
        views = part.views.append_column("tokens", pack(part.view_starts, part.tokens))
        write_arrow(self.folder / f"{self.index}.views", views)
        write_arrow(self.folder / f"{self.index}.words", part.words)


@dataclass(frozen=True)
class _Tally:
    words: Spill
    langs: dict[str, int]
    passed_over: int


def tokenizer_specs(settings: CorpusSettings, langs: Iterable[str]) -> dict[str, TokenizerSpec]:
    """Each language's tokenizer, tried once here so that a missing extra shows early."""
    specs = {
        lang: TokenizerSpec(
            lang,
            settings.tokenizer.get(lang, "icu"),
            stem=lang in settings.stem or "all" in settings.stem,
            stop_words=read_stop_words(settings.locate(settings.stop_words[lang]))
            if lang in settings.stop_words
            else (),
        )
        for lang in langs
    }
    for spec in specs.values():
        tokenizer(spec)
    return specs


def tuned_langs(settings: CorpusSettings) -> list[str]:
    """The languages that token settings name."""
    return sorted({*settings.tokenizer, *settings.stem, *settings.stop_words} - {"all"})


def corpus_specs(settings: CorpusSettings, views: Views) -> dict[str, TokenizerSpec]:
    if unknown := [lang for lang in tuned_langs(settings) if lang not in views.langs]:
        raise InputError(
            f"--tokenizer, --stem or --stop-words names {', '.join(unknown)}, but the sources "
            f"hold {', '.join(views.langs)}."
        )
    return tokenizer_specs(settings, views.langs)


def tokenize(
    job: Job, views: Views, specs: Specs, min_views: int, reads_text: bool = True
) -> Tokens:
    """Tokenize the documents that have at least `min_views` views, or only count their views."""
    folder = job.work / "token_ids"
    parts = [(views.part(index), TokensFile(folder, index)) for index in range(views.n_parts)]
    n_buckets = _n_word_buckets(views.n_parts)
    shared = dict(specs), min_views, n_buckets, reads_text
    tallies = job.map("tokenize", _tokenize_part, parts, *shared)
    langs = sum((Counter(tally.langs) for tally in tallies), Counter[str]())
    job.left_out["document with one view"] += sum(tally.passed_over for tally in tallies)
    spills = [tally.words for tally in tallies]
    return Tokens(folder, views.n_parts, dict(specs), dict(sorted(langs.items())), spills)


def count_words(bucket: Bucket) -> pa.Table:
    """WORDS of one bucket, with the number of views in the whole corpus that hold each."""
    sums = bucket.read(WORDS).group_by(["lang", "word"], use_threads=False)
    return sums.aggregate([("views", "sum")]).rename_columns(WORDS.names)


def tokenize_views(views: pa.Table, specs: Specs) -> PartTokens:
    """Tokenize a table of `doc_id`, `lang`, `title` and `text`."""
    pieces, order = [pack(np.zeros(1, np.int64), np.empty(0, np.int32))], [np.empty(0, np.int64)]
    words = [WORDS.empty_table()]
    first_word = 0
    for lang in sorted(views["lang"].unique().to_pylist()):
        rows = np.flatnonzero(np.asarray(pc.equal(views["lang"], lang)))
        ids, spellings = token_ids(specs[lang], views["text"].take(rows))
        starts, flat = unpack(ids)
        held = np.sort(np.repeat(np.arange(len(rows)), np.diff(starts)) << 32 | flat)
        held = held[np.diff(held, prepend=-1) != 0]
        holders = np.bincount(held & 0xFFFFFFFF, minlength=len(spellings))
        words.append(pa.table([pa.repeat(lang, len(holders)), spellings, holders], schema=WORDS))
        pieces.append(pack(starts, flat + first_word))
        order.append(rows)
        first_word += len(holders)
    tokens = unpack(pa.concat_arrays(pieces).take(np.argsort(np.concatenate(order))))
    return PartTokens(views.select(["doc_id", "lang", "title"]), *tokens, pa.concat_tables(words))


def document_starts(views: pa.Table) -> NDArray[np.int64]:
    """The row at which each document of a table of views starts, and the end of the last."""
    doc_ids = views["doc_id"]
    changes = np.flatnonzero(np.asarray(pc.not_equal(doc_ids[1:], doc_ids[:-1]), bool)) + 1
    return np.r_[0, changes, len(views)] if len(views) else np.zeros(1, np.int64)


def pack(starts: NDArray[np.int64], values: NDArray[np.int32]) -> pa.Array:
    return pa.LargeListArray.from_arrays(starts, values)


def unpack(lists: pa.ChunkedArray) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    lengths = np.asarray(pc.list_value_length(lists), np.int64)
    return starts_of(lengths), np.asarray(pc.list_flatten(lists), np.int32)


def _counts_beside(folder: Location) -> Location:
    """The words' counts outlast the tokens, since a resumed job may shuffle them again."""
    return folder.parent / "tokens"


def _n_word_buckets(n_parts: int) -> int:
    return ceil(n_parts / _PARTS_A_WORD_BUCKET)


def _tokenize_part(
    files: tuple[Location, TokensFile],
    specs: Specs,
    min_views: int,
    n_buckets: int,
    reads_text: bool,
) -> _Tally:
    source, target = files
    views = read_parquet(source, ["doc_id", "lang", "title", "text"])
    if not reads_text:
        views = views.drop_columns("text").append_column("text", pa.repeat("", len(views)))
    sizes = np.diff(document_starts(views))
    part = tokenize_views(views.filter(np.repeat(sizes >= min_views, sizes)), specs)
    target.write(part)
    counts = _counts_beside(target.folder) / f"{target.index}.counts"
    return _Tally(
        scatter(part.words, bucket_of(part.words["word"], n_buckets), n_buckets, counts),
        dict(Counter(part.views["lang"].to_pylist())),
        passed_over=int((sizes < min_views).sum()),
    )
