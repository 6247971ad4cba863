"""Cutting the corpus into shards of equally many tokens.

A shard is a stretch of the corpus in the order of `views/`, so it depends neither on the parts nor
on the cluster. It is never stored: a task builds it from the encoded parts that it overlaps.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift import sampler
from polydrift.kernels.arrays import starts_of
from polydrift.pipeline.corpus.tokens import Tokens, TokensFile, document_starts, pack, unpack
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.topics.vocabulary import Vocabulary, word_ids
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# A view with fewer words of the vocabulary says nothing about its topics.
MIN_TOKENS = 3
# The reason of every document in a run without topics. None is left out for it.
_NO_TOPICS = "no_topics"


@dataclass(frozen=True)
class Shards:
    """Where the encoded parts are, and how they are cut into shards."""

    folder: Location
    langs: list[str]
    part_tokens: list[int]
    n_shards: int
    n_documents: int

    @property
    def n_tokens(self) -> int:
        return sum(self.part_tokens)

    def unscored(self, part: int) -> pa.Table:
        """`doc_id` and `reason` for a part's documents that are in no shard."""
        return read_arrow(self.folder / f"{part}.unscored")

    def views(self, indexes: range) -> Iterator[pa.Table]:
        """For each of some consecutive shards: `doc_id`, `lang`, `part` and `tokens`."""
        starts = starts_of(self.part_tokens)
        # The shards in which each part's tokens begin and end.
        firsts, lasts = self._at(starts[:-1]), self._at(starts[1:] - 1)
        filled = np.diff(starts) > 0

        @lru_cache(maxsize=1)
        def read(part: int) -> tuple[pa.Table, NDArray[np.int64], NDArray[np.int64]]:
            views = read_arrow(self.folder / f"{part}.views")
            rows = document_starts(views)
            offsets = starts[part] + starts_of(pc.list_value_length(views["tokens"]))[rows[:-1]]
            return views, rows, self._at(offsets)

        for index in indexes:
            parts = np.flatnonzero(filled & (firsts <= index) & (index <= lasts)).tolist()
            pieces = [
                views[slice(*rows[np.searchsorted(shard_of, [index, index + 1])])]
                for views, rows, shard_of in map(read, parts)
            ]
            yield pa.concat_tables(pieces or [_ENCODED.empty_table()])

    def load(self, indexes: range) -> list[sampler.Shard]:
        return [self.build(views) for views in self.views(indexes)]

    def build(self, views: pa.Table) -> sampler.Shard:
        view_starts, words = unpack(views["tokens"])
        langs = np.asarray(pc.index_in(views["lang"], pa.array(self.langs)), np.int16)
        return sampler.build_shard(document_starts(views), view_starts, langs, words)

    def _at(self, tokens: NDArray[np.int64]) -> NDArray[np.int64]:
        return tokens * self.n_shards // max(self.n_tokens, 1)


_ENCODED = pa.schema(
    {
        "doc_id": pa.string(),
        "lang": pa.string(),
        "part": pa.int32(),
        "tokens": pa.large_list(pa.int32()),
    }
)


@dataclass(frozen=True)
class _Encoding:
    n_tokens: int
    n_documents: int
    left_out: dict[str, int]


def cut_shards(
    job: Job, tokens: Tokens, vocabulary: Vocabulary, n_shards: int | None, source_lang: str | None
) -> Shards:
    folder = job.work / "encoded"
    encodings = job.map("encode", _encode_part, tokens.parts(), vocabulary, source_lang, folder)
    for encoding in encodings:
        job.left_out.update(encoding.left_out)
    part_tokens = [encoding.n_tokens for encoding in encodings]
    n_shards = n_shards or sampler.default_shards(sum(part_tokens))
    n_documents = sum(encoding.n_documents for encoding in encodings)
    job.facts.update(scored_documents=n_documents, tokens=sum(part_tokens), shards=n_shards)
    return Shards(folder, vocabulary.langs, part_tokens, n_shards, n_documents)


def require_tokens(shards: Shards, source_lang: str | None) -> None:
    if not shards.n_tokens:
        among = f", one of them in {source_lang}" if source_lang else ""
        raise InputError(
            f"No document has two views with {MIN_TOKENS} or more words of the vocabulary{among}. "
            "Topics need more documents, or longer ones."
        )


def _encode_part(
    file: TokensFile, vocabulary: Vocabulary, source_lang: str | None, folder: Location
) -> _Encoding:
    """Turn a part's tokens into the vocabulary's ids, and keep the documents that can be scored."""
    part = file.read()
    words = word_ids(part.words, vocabulary.read())[part.tokens]
    known = words >= 0
    view_starts = starts_of(known)[part.view_starts]
    long_enough = np.diff(view_starts) >= MIN_TOKENS

    rows = document_starts(part.views)

    def count(flags: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.diff(starts_of(flags)[rows])

    reasons = np.where(count(long_enough) >= 2, "", "too_few_tokens")
    if source_lang:
        is_source = np.asarray(pc.equal(part.views["lang"], source_lang), bool)
        reasons = np.where(count(is_source & long_enough), reasons, "too_few_tokens")
    if not any(vocabulary.sizes.values()):
        reasons = np.full(len(reasons), _NO_TOPICS)
    if source_lang:
        reasons = np.where(count(is_source), reasons, "no_source_view")
    scored = np.repeat(reasons == "", np.diff(rows))

    columns = [part.views["doc_id"], part.views["lang"], np.full(len(scored), file.index, np.int32)]
    encoded = pa.table([*columns, pack(view_starts, words[known])], schema=_ENCODED)
    kept = scored & long_enough
    write_arrow(folder / f"{file.index}.views", encoded.filter(kept))
    unscored = pa.table(
        {"doc_id": part.views["doc_id"].take(rows[:-1]), "reason": pa.array(reasons, pa.string())}
    ).filter(reasons != "")
    write_arrow(folder / f"{file.index}.unscored", unscored)
    left_out = left_out_of(unscored["reason"], int((scored & ~long_enough).sum()))
    n_tokens = int(np.diff(view_starts)[kept].sum())
    return _Encoding(n_tokens, int((reasons == "").sum()), left_out)


def left_out_of(reasons: pa.ChunkedArray, n_short_views: int) -> dict[str, int]:
    """Return what the manifest counts of some unscored documents, and of views that are short."""
    names = (f"document with {r.replace('_', ' ')}" for r in reasons.to_pylist() if r != _NO_TOPICS)
    return {**Counter(names), "short view of a scored document": n_short_views}
