"""Signing each view, and searching the corpus for its rivals.

A view's signature goes to the bucket of each of its keys. There it meets the other holders of those
keys, and the best of them goes back to the view's part.
"""

from dataclasses import dataclass
from itertools import chain
from math import ceil

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from polydrift.pipeline.anchors.learning import bags_file
from polydrift.pipeline.anchors.model import ROWS, AnchorModel, columns_of, folds, rows_in
from polydrift.pipeline.corpus.tokens import pack, unpack
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, bucket_of, buckets, scatter
from polydrift.sampler.counts import starts_of
from polydrift.signals.anchors.rivals import KEYS, find_rivals
from polydrift.signals.anchors.rows import Ints, heaviest, row_numbers, rows_of, where
from polydrift.signals.anchors.signatures import fits, signatures
from polydrift.storage.arrays import read_arrow
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet

RIVALS = pa.schema(
    {"row": pa.int64(), "lang": pa.int64(), "doc_id": pa.string(), "fit": pa.float64()}
    | {"fit_at_home": pa.float64()}  # the rival's, with its own reference
)
_POSTINGS = pa.schema(
    {"doc_id": pa.string(), "lang": pa.int64(), "part": pa.int64(), "row": pa.int64()}
    | {"fit": pa.float64(), "sought": pa.large_list(pa.int32())}
    | ROWS
    | {f"key_{name}": kind for name, kind in ROWS.items()}
)
# A bucket or spill holds at most `KEYS` times this many signatures, of about 2 kB each.
_VIEWS_A_BUCKET = 2500
_SIGNED_AT_ONCE = 500


@dataclass(frozen=True)
class Search:
    views: Views
    model: AnchorModel
    work: Location
    n_buckets: int
    # Whether the model was learned from another corpus, whose views are then rivals too.
    is_trained: bool
    # Whether the model's first language is the one that the others are translated from.
    has_source: bool

    def orphans(self, langs: Ints, references: Ints) -> Ints:
        """Whether each view is a translation whose document has no source."""
        is_sourced = (langs == 0) | ((references >= 0) & (langs[references] == 0))
        return np.asarray(self.has_source & ~is_sourced)

    def signatures(self, part: int) -> Location:
        if self.is_trained:
            return part_file(self.work / "anchors" / "signatures", part)
        return self.model.signatures(part)


def search_rivals(
    job: Job, views: Views, model: AnchorModel, is_trained: bool, has_source: bool
) -> tuple[Search, list[Bucket]]:
    """For each part, RIVALS: a few for each view and sought language, among them the best."""
    n_views = sum(views.langs.values()) + is_trained * model.contents.n_views
    n_buckets = ceil(n_views / _VIEWS_A_BUCKET)
    search = Search(views, model, job.work, n_buckets, is_trained, has_source)
    folder = job.work / "anchors"
    spills = job.map("sign views", _sign_part, range(views.n_parts), search)
    if is_trained:
        spills += job.map("post known views", _post_known, range(model.contents.n_parts), search)
    postings = buckets(job, list(chain.from_iterable(spills)), n_buckets, folder)
    found = job.map("find rivals", _search_bucket, postings, search)
    return search, buckets(job, found, views.n_parts, folder)


def _sign_part(part: int, search: Search) -> list[Spill]:
    model, views = search.model, read_arrow(bags_file(search.work, part))
    bags, view_folds = rows_in(views), folds(views["doc_id"].to_pylist())
    blocks, order = [rows_of(np.zeros(1), np.empty(0), np.empty(0))], [np.empty(0, np.int64)]
    for lang, rows in model.by_lang(views):
        glossary = model.glossary(lang)
        batches = np.array_split(rows, ceil(len(rows) / _SIGNED_AT_ONCE))
        blocks += [signatures(bags[batch], view_folds[batch], glossary) for batch in batches]
        order.append(rows)
    signed = sparse.vstack(blocks, format="csr")[np.argsort(np.concatenate(order))]
    references, langs = model.references(views), model.lang_numbers(views["lang"])
    at_home = fits(signed, np.arange(len(views)), references) * (references >= 0)
    names = {"doc_id": views["doc_id"], "lang": views["lang"]}
    views = pa.table(names | {"fit": at_home} | columns_of(signed))
    write_parquet(search.signatures(part), views)

    # A view and its reference each seek a rival in the other's language, and an orphan in the
    # source's.
    rows = np.flatnonzero(references >= 0)
    searches = np.c_[np.r_[rows, references[rows]], langs[np.r_[references[rows], rows]]]
    orphans = np.flatnonzero(search.orphans(langs, references))
    seekers, sought = np.unique(np.r_[searches, np.c_[orphans, 0 * orphans]], axis=0).T
    starts = starts_of(np.bincount(seekers, minlength=len(views)))
    return _post(views, part, pack(starts, sought.astype(np.int32)), search, f"{part}.postings")


def _post_known(part: int, search: Search) -> list[Spill]:
    """Offer the model's views as rivals, but for documents of which there is a new version."""
    known = read_parquet(search.model.signatures(part))
    for new_part in np.unique(bucket_of(known["doc_id"], search.views.n_parts)).tolist():
        new = read_parquet(search.views.part(new_part), ["doc_id"])["doc_id"]
        known = known.filter(pc.invert(pc.is_in(known["doc_id"], new.combine_chunks())))
    nothing = pack(np.zeros(len(known) + 1, np.int64), np.empty(0, np.int32))
    return _post(known, -1, nothing, search, f"{part}.known")


def _post(views: pa.Table, part: int, sought: pa.Array, search: Search, name: str) -> list[Spill]:
    keys, n = heaviest(rows_in(views), KEYS), search.n_buckets
    columns = {
        "lang": search.model.lang_numbers(views["lang"]),
        "part": np.full(len(views), part),
        "row": np.arange(len(views)),
        "sought": sought,
        **{column: views[column] for column in ("doc_id", "fit", *ROWS)},
        **columns_of(keys, "key_"),
    }
    postings, spills = pa.table(columns, _POSTINGS), []
    for start in range(0, len(views), _VIEWS_A_BUCKET):
        batch = keys[start : start + _VIEWS_A_BUCKET]
        rows, targets = np.divmod(np.unique(row_numbers(batch) * n + batch.indices % n), n)
        file = search.work / "anchors" / f"{name}-{start}"
        spills.append(scatter(postings.take(start + rows), targets, n, file))
    return spills


def _search_bucket(bucket: Bucket, search: Search) -> Spill:
    views = bucket.read(_POSTINGS).sort_by([("doc_id", "ascending"), ("lang", "ascending")])
    signed, keys = rows_in(views), rows_in(views, "key_")
    keys = where(keys, keys.indices % search.n_buckets == bucket.index)
    starts, sought = unpack(views["sought"])
    seekers = np.repeat(np.arange(len(views)), np.diff(starts))
    documents: Ints = np.asarray(views["doc_id"].combine_chunks().dictionary_encode().indices)
    rivals = find_rivals(signed, keys, documents, views["lang"].to_numpy(), seekers, sought)
    found = seekers[rivals.search]
    columns = [views["row"].take(found), sought[rivals.search], views["doc_id"].take(rivals.view)]
    table = pa.table([*columns, rivals.fit, views["fit"].take(rivals.view)], RIVALS.names).cast(
        RIVALS
    )
    file = search.work / "anchors" / f"{bucket.index}.rivals"
    return scatter(table, views["part"].to_numpy()[found], search.views.n_parts, file)
