"""Signing each view, and searching the corpus for its rivals.

Signatures are large, so they travel last, and only those of shortlisted views:

1. Each part posts its views' keys, and asks for the keys that its views seek.
2. A bucket of keys cuts each to its holders, and answers the parts that asked.
3. Each part draws up its shortlists, and asks the parts of the views on them.
4. Those send the signatures, once to each part that asked.

A part asks for a key or a view once, and posts no more than a key's holders. So no key and no view
is a burden to its bucket, however many seek it. A view goes by its *number*: its part and its row.
"""

from dataclasses import dataclass
from functools import cache
from math import ceil
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from polydrift.align.bags import COLUMNS, view_bags
from polydrift.align.knowledge import Options
from polydrift.kernels.arrays import Floats, Ints, starts_of
from polydrift.kernels.sparse_rows import (
    Rows,
    heaviest,
    look_up,
    products,
    row_numbers,
    rows_of,
    spread,
    summed,
    where,
)
from polydrift.pipeline.anchors.model import AnchorModel, columns_of, folds, packed_columns, rows_in
from polydrift.pipeline.corpus.tokens import document_starts, pack, unpack
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, bucket_of, buckets, scatter
from polydrift.search.inverted_index import KEYS, Searches, holders, shortlists
from polydrift.search.opening_topics import anchors_and_topics, opening_topics
from polydrift.search.partners import SOUGHT_LANGUAGES, is_open, likeness
from polydrift.search.signatures import LENGTH, fits, signatures
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet

_RIVALS = pa.schema(
    {"row": pa.int64(), "lang": pa.int64(), "doc_id": pa.string(), "fit": pa.float64()}
    | {"fit_at_home": pa.float64()}  # the rival's, with its own reference
    | {"topic_fit": pa.float64()}  # null unless it is a candidate
)
# A key stands with its language. A question has no weight, and the first number of its part.
_POSTINGS = pa.schema({"key": pa.int64(), "view": pa.int64(), "weight": pa.int16()})
_QUESTION = -1
_HOLDERS = pa.schema(
    {"key": pa.int64(), "views": pa.large_list(pa.int64()), "weights": pa.large_list(pa.int16())}
)
_WANTED = pa.schema({"row": pa.int32(), "by": pa.int32()})
_ROW_BITS = 32
# They post and ask at most `3 * KEYS` rows each, and about 20 as a rule.
_VIEWS_A_BUCKET = 100_000
# Up to this size, every view that is met is on the shortlist. Each part then gets most signatures.
EXHAUSTIVE_VIEWS = 50_000


@dataclass(frozen=True)
class Search:
    views: Views
    model: AnchorModel
    work: Location
    # Whether the model was learned from another corpus, whose views are then rivals too.
    is_trained: bool
    # Whether the model's first language is the one that the others are translated from.
    has_source: bool
    # Whether views that are linked to nothing seek too.
    suggests_links: bool
    n_buckets: int
    is_exhaustive: bool
    # The corpus of which the views are some, if it has taken the place of the model's.
    corpus: Views | None = None

    @property
    def n_parts(self) -> int:
        """The parts of a trained model's views follow those of the corpus."""
        return self.views.n_parts + self.is_trained * self.model.contents.n_parts

    def orphans(self, langs: Ints, references: Ints) -> Ints:
        """Whether each view is a translation whose document has no source."""
        is_sourced = (langs == 0) | ((references >= 0) & (langs[references] == 0))
        return np.asarray(self.has_source & ~is_sourced)

    def signatures(self, part: int) -> Location:
        if part >= self.views.n_parts:
            return self.model.signatures(part - self.views.n_parts)
        if self.is_trained:
            return part_file(self.work.parent / "signatures", part)  # which outlasts the search
        return self.model.signatures(part)

    def with_langs(self, keys: Rows, langs: Ints) -> Ints:
        """Each entry's key, joined with a language for its row."""
        n_langs = len(self.model.contents.langs)
        return np.asarray(keys.indices.astype(np.int64) * n_langs + langs[row_numbers(keys)])


class _Sought(NamedTuple):
    seekers: Ints
    langs: Ints
    # The row of the seeker's own document in that language, or -1.
    partners: Ints


def search_rivals(
    job: Job,
    views: Views,
    model: AnchorModel,
    is_trained: bool,
    options: Options,
    corpus: Views | None = None,
) -> tuple[Search, list[Bucket]]:
    """For each part, the signatures on its shortlists. Read them with `best_rivals`."""
    n_views = sum(views.langs.values()) + is_trained * model.contents.n_views
    sizes = ceil(n_views / _VIEWS_A_BUCKET), n_views <= EXHAUSTIVE_VIEWS
    modes = is_trained, options.source_lang is not None, options.suggest_links
    search = Search(views, model, job.work / "anchors", *modes, *sizes, corpus)

    spills = job.map("sign views", _sign_part, range(views.n_parts), search)
    spills += job.map("post known views", _post_known, range(views.n_parts, search.n_parts), search)
    postings = buckets(job, spills, search.n_buckets, search.work / "postings")
    spills = job.map("list holders", _list_holders, postings, search)
    (search.work / "postings").remove()
    held = buckets(job, spills, views.n_parts, search.work / "holders")
    spills = job.map("shortlist rivals", _shortlist, held, search)
    (search.work / "holders").remove()
    wanted = buckets(job, spills, search.n_parts, search.work / "wanted")
    spills = job.map("send signatures", _send, wanted, search)
    return search, buckets(job, spills, views.n_parts, search.work / "sent")


def best_rivals(sent: Bucket, signed: Rows, topics: Rows, langs: Ints, search: Search) -> pa.Table:
    """Return a few rivals and candidates for each view and sought language, the best fit first.

    The arrays are of the part's views. Of equals, the earliest view comes first.
    """
    lists = read_arrow(search.work / "shortlists" / str(sent.index))
    starts, numbers = unpack(lists["candidates"])
    listed, found, first = rows_of(starts, numbers, numbers), [_RIVALS.empty_table()], 0
    for others in sent.stream():
        own = where(listed, (numbers >= first) & (numbers < first + len(others)))
        searches, rows = row_numbers(own), own.indices - first
        seekers, held = lists["row"].to_numpy()[searches], rows_in(others, "held_")
        their_anchors, their_topics = anchors_and_topics(rows_in(others))
        fit = products(signed, seekers, their_anchors, rows) / LENGTH**2
        places = row_numbers(held) << _ROW_BITS | held.indices
        incumbents = look_up(places, held.data, rows.astype(int) << _ROW_BITS | langs[seekers], 0)
        opened, topic_fit = is_open(fit, incumbents / LENGTH**2), np.full(len(fit), np.nan)
        topic_fit[opened] = products(topics, seekers[opened], their_topics, rows[opened])
        topic_fit /= LENGTH**2
        alike = np.nan_to_num(likeness(fit, topic_fit))
        kept = np.union1d(*(_best_two(own.indptr, values) for values in (fit, alike)))
        columns = [
            *lists.select(["row", "lang"]).take(searches[kept]).columns,
            others["doc_id"].take(rows[kept]),
            fit[kept],
            others["fit"].take(rows[kept]),
            pa.array(topic_fit[kept], from_pandas=True),
        ]
        found.append(pa.table(columns, schema=_RIVALS))
        first += len(others)
    return pa.concat_tables(found).sort_by([("fit", "descending")])


def _best_two(starts: Ints, fits: Floats) -> Ints:
    return np.asarray(heaviest(rows_of(starts, np.arange(len(fits)), fits * LENGTH**2), 2).indices)


def _sought(views: pa.Table, search: Search) -> _Sought:
    """A view and its reference each seek a rival in the other's language, an orphan in the
    source's, and a view that is linked to nothing in the largest languages."""
    references, langs = search.model.references(views), search.model.lang_numbers(views["lang"])
    rows = np.flatnonzero(references >= 0)
    n_langs = min(SOUGHT_LANGUAGES, len(search.model.contents.langs))
    n_sought = n_langs * ((references < 0) & search.suggests_links & (not search.has_source))
    n_sought += search.orphans(langs, references)
    alone, wanted = spread(0 * n_sought, n_sought)
    alone, wanted = alone[wanted != langs[alone]], wanted[wanted != langs[alone]]
    seekers = np.r_[rows, references[rows], alone]
    partners = np.r_[references[rows], rows, np.full(len(alone), -1)]
    sought = np.r_[langs[references[rows]], langs[rows], wanted]
    _, distinct = np.unique(seekers << _ROW_BITS | sought, return_index=True)
    return _Sought(seekers[distinct], sought[distinct], partners[distinct])


def _sign_part(part: int, search: Search) -> Spill:
    model, glossary = search.model, cache(search.model.glossary)
    word_topics = cache(model.word_topics)

    def sign(lang: str, own: pa.Table) -> Rows:
        read = view_bags(lang, own), folds(own["doc_id"].to_pylist())
        topics = opening_topics(*read, word_topics(lang))
        return signatures(*read, glossary(lang)) + topics

    views = read_parquet(search.views.part(part), COLUMNS)
    stored, references = model.rows_by_lang(views, sign), model.references(views)
    signed, _ = anchors_and_topics(stored)
    at_home = fits(signed, np.arange(len(views)), references.clip(0)) * (references >= 0)
    names = {"doc_id": views["doc_id"], "lang": views["lang"]}
    columns = names | {"fit": at_home} | packed_columns(stored)
    write_parquet(search.signatures(part), pa.table(columns))
    keys, sought = heaviest(signed, KEYS), _sought(views, search)
    asked = np.sort(pc.unique(search.with_langs(keys[sought.seekers], sought.langs)))
    return _post(keys, model.lang_numbers(views["lang"]), asked, part, search)


def _post_known(part: int, search: Search) -> Spill:
    """Offer the model's views as rivals, but for documents that are gone or have a new version."""
    known = read_parquet(search.signatures(part))
    is_current = ~_are_in(known["doc_id"], search.views)
    if search.corpus:
        is_current &= _are_in(known["doc_id"], search.corpus)
    keys, langs = _keys(known), search.model.lang_numbers(known["lang"])
    keys = where(keys, is_current[row_numbers(keys)])
    return _post(keys, langs, np.empty(0, np.int64), part, search)


def _are_in(doc_ids: pa.ChunkedArray, views: Views) -> Ints:
    found = np.zeros(len(doc_ids), bool)
    for part in np.unique(bucket_of(doc_ids, views.n_parts)).tolist():
        own = read_parquet(views.part(part), ["doc_id"])["doc_id"]
        found |= np.asarray(pc.is_in(doc_ids, own.combine_chunks()), bool)
    return found


def _keys(stored: pa.Table) -> Rows:
    return heaviest(anchors_and_topics(rows_in(stored))[0], KEYS)


def _post(keys: Rows, langs: Ints, asked: Ints, part: int, search: Search) -> Spill:
    entries = search.with_langs(keys, langs)
    held = holders(entries, keys.data)
    columns = [
        np.r_[entries[held], asked],
        part << _ROW_BITS | np.r_[row_numbers(keys)[held], np.zeros_like(asked)],
        np.r_[keys.data[held], np.full(len(asked), _QUESTION)],
    ]
    table, file = pa.table(columns, schema=_POSTINGS), search.work / "postings" / str(part)
    return scatter(table, bucket_of(table["key"], search.n_buckets), search.n_buckets, file)


def _list_holders(bucket: Bucket, search: Search) -> Spill:
    keys, views, weights = (column.to_numpy() for column in bucket.read(_POSTINGS).columns)
    posted, asked = np.flatnonzero(weights != _QUESTION), np.flatnonzero(weights == _QUESTION)
    held = posted[holders(keys[posted], weights[posted])]
    firsts = np.flatnonzero(np.diff(keys[held], prepend=-1))
    distinct, starts = keys[held[firsts]], np.append(firsts, len(held))
    lists = pa.table(
        [distinct, pack(starts, views[held]), pack(starts, weights[held])], schema=_HOLDERS
    )
    rows = look_up(distinct, np.arange(len(distinct)), keys[asked], -1)
    parts, file = views[asked] >> _ROW_BITS, search.work / "holders" / str(bucket.index)
    return scatter(lists, parts[rows >= 0], search.views.n_parts, file, rows[rows >= 0])


def _shortlist(answers: Bucket, search: Search) -> Spill:
    part, views = answers.index, read_parquet(search.signatures(answers.index))
    keys, sought = _keys(views), _sought(views, search)
    starts = document_starts(views)
    del views
    lists = answers.read(_HOLDERS).sort_by("key")
    numbers, columns = _numbered(pc.list_flatten(lists["views"]))
    list_starts, weights = unpack(lists["weights"])
    held = sparse.csr_array((weights, columns, list_starts), (len(lists), len(numbers)))

    asked = keys[sought.seekers]
    wanted = pa.array(search.with_langs(asked, sought.langs))
    rows = pc.index_in(wanted, lists["key"].combine_chunks()).fill_null(-1).to_numpy()
    asked = where(rows_of(asked.indptr, rows, asked.data), rows >= 0)
    asked.resize(len(sought.seekers), len(lists))
    documents = np.searchsorted(starts, sought.seekers, "right")
    own = (numbers.searchsorted(part << _ROW_BITS | starts[documents + n]) for n in (-1, 0))
    at_home = products(keys, sought.seekers, keys, sought.partners.clip(0)) * (sought.partners >= 0)
    listed = shortlists(Searches(asked, next(own), next(own), at_home), held, search.is_exhaustive)

    # Signatures come back in the order of their numbers, so a candidate is a row of the reply.
    is_wanted = np.bincount(listed.indices, minlength=len(numbers)) > 0
    candidates = starts_of(is_wanted).astype(np.int32)[listed.indices]
    table = {"row": sought.seekers, "lang": sought.langs}
    table["candidates"] = pack(listed.indptr.astype(np.int64), candidates)
    write_arrow(search.work / "shortlists" / str(part), pa.table(table))
    parts, rows = np.divmod(numbers[is_wanted], 1 << _ROW_BITS)
    requests = pa.table([rows, np.full(len(rows), part)], schema=_WANTED)
    return scatter(requests, parts, search.n_parts, search.work / "wanted" / str(part))


def _numbered(values: pa.ChunkedArray) -> tuple[Ints, Ints]:
    """`np.unique` with its inverse, by hashing."""
    coded = values.combine_chunks().dictionary_encode()
    distinct, places = np.unique(coded.dictionary.to_numpy(), return_inverse=True)
    return distinct, places.astype(np.int32)[coded.indices.to_numpy()]


def _send(wanted: Bucket, search: Search) -> Spill:
    """A signature goes with the languages that its document holds, and how well each fits there."""
    views = read_parquet(search.signatures(wanted.index))
    starts, langs = document_starts(views), search.model.lang_numbers(views["lang"])
    held = summed(starts, langs, views["fit"].to_numpy() * LENGTH**2 + 1)
    documents, _ = spread(starts[:-1], starts[1:])
    for name, column in columns_of(held[documents], "held_").items():
        views = views.append_column(name, column)
    rows, parts = (column.to_numpy() for column in wanted.read(_WANTED).columns)
    file = search.work / "sent" / str(wanted.index)
    return scatter(views.drop_columns("lang"), parts, search.views.n_parts, file, rows)
