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

from polydrift.align.bags import bags
from polydrift.kernels.arrays import Ints, starts_of
from polydrift.kernels.sparse_rows import (
    Rows,
    heaviest,
    look_up,
    products,
    row_numbers,
    rows_of,
    where,
)
from polydrift.pipeline.anchors.model import AnchorModel, folds, packed_columns, rows_in
from polydrift.pipeline.corpus.tokens import document_starts, pack, unpack
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, bucket_of, buckets, scatter
from polydrift.search.inverted_index import KEYS, Searches, holders, shortlists
from polydrift.search.signatures import LENGTH, fits, signatures
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet

_RIVALS = pa.schema(
    {"row": pa.int64(), "lang": pa.int64(), "doc_id": pa.string(), "fit": pa.float64()}
    | {"fit_at_home": pa.float64()}  # the rival's, with its own reference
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
    n_buckets: int
    is_exhaustive: bool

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
            return part_file(self.work / "signatures", part)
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
    job: Job, views: Views, model: AnchorModel, is_trained: bool, has_source: bool
) -> tuple[Search, list[Bucket]]:
    """For each part, the signatures on its shortlists. Read them with `best_rivals`."""
    n_views = sum(views.langs.values()) + is_trained * model.contents.n_views
    sizes = ceil(n_views / _VIEWS_A_BUCKET), n_views <= EXHAUSTIVE_VIEWS
    search = Search(views, model, job.work / "anchors", is_trained, has_source, *sizes)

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


def best_rivals(sent: Bucket, signed: Rows, search: Search) -> pa.Table:
    """A few for each view and sought language, the best first. Of equals, the earliest view."""
    lists = read_arrow(search.work / "shortlists" / str(sent.index))
    starts, candidates = unpack(lists["candidates"])
    listed, seekers = rows_of(starts, candidates, candidates), lists["row"].to_numpy()
    found, first = [_RIVALS.empty_table()], 0
    for others in sent.stream():
        own = where(listed, (candidates >= first) & (candidates < first + len(others)))
        rows = own.indices - first
        fit = products(signed, seekers[row_numbers(own)], rows_in(others), rows)
        best = heaviest(rows_of(own.indptr, rows, fit), 1)
        searches, rivals = lists.select(["row", "lang"]).take(row_numbers(best)), best.indices
        columns = others["doc_id"].take(rivals), best.data / LENGTH**2, others["fit"].take(rivals)
        found.append(pa.table([*searches.columns, *columns], schema=_RIVALS))
        first += len(others)
    return pa.concat_tables(found).sort_by([("fit", "descending")])


def _sought(views: pa.Table, search: Search) -> _Sought:
    """A view and its reference each seek a rival in the other's language, and an orphan in the
    source's."""
    references, langs = search.model.references(views), search.model.lang_numbers(views["lang"])
    rows = np.flatnonzero(references >= 0)
    orphans = np.flatnonzero(search.orphans(langs, references))
    seekers = np.r_[rows, references[rows], orphans]
    partners = np.r_[references[rows], rows, np.full(len(orphans), -1)]
    sought = langs[partners] * (partners >= 0)
    _, distinct = np.unique(seekers << _ROW_BITS | sought, return_index=True)
    return _Sought(seekers[distinct], sought[distinct], partners[distinct])


def _sign_part(part: int, search: Search) -> Spill:
    model, glossary = search.model, cache(search.model.glossary)

    def sign(lang: str, own: pa.Table) -> Rows:
        found = bags(lang, own["title"], own["text"])
        return signatures(found, folds(own["doc_id"].to_pylist()), glossary(lang))

    views = read_parquet(search.views.part(part), ["doc_id", "lang", "title", "text"])
    signed, references = model.rows_by_lang(views, sign), model.references(views)
    at_home = fits(signed, np.arange(len(views)), references.clip(0)) * (references >= 0)
    names = {"doc_id": views["doc_id"], "lang": views["lang"]}
    columns = names | {"fit": at_home} | packed_columns(signed)
    write_parquet(search.signatures(part), pa.table(columns))
    keys, sought = heaviest(signed, KEYS), _sought(views, search)
    asked = np.sort(pc.unique(search.with_langs(keys[sought.seekers], sought.langs)))
    return _post(keys, model.lang_numbers(views["lang"]), asked, part, search)


def _post_known(part: int, search: Search) -> Spill:
    """Offer the model's views as rivals, but for documents of which there is a new version."""
    known = read_parquet(search.signatures(part))
    is_new = np.zeros(len(known), bool)
    for new_part in np.unique(bucket_of(known["doc_id"], search.views.n_parts)).tolist():
        new = read_parquet(search.views.part(new_part), ["doc_id"])["doc_id"]
        is_new |= np.asarray(pc.is_in(known["doc_id"], new.combine_chunks()), bool)
    keys, langs = heaviest(rows_in(known), KEYS), search.model.lang_numbers(known["lang"])
    keys = where(keys, ~is_new[row_numbers(keys)])
    return _post(keys, langs, np.empty(0, np.int64), part, search)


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
    keys, sought = heaviest(rows_in(views), KEYS), _sought(views, search)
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
    views = read_parquet(search.signatures(wanted.index), ["doc_id", "fit", "anchors", "weights"])
    rows, parts = (column.to_numpy() for column in wanted.read(_WANTED).columns)
    file = search.work / "sent" / str(wanted.index)
    return scatter(views, parts, search.views.n_parts, file, rows)
