"""Resolving wikilinks to documents, by a hash join that is partitioned by title.

While views are read, each sends its title to a bucket, and each part of `views/` sends a request
for every title that its links name. A task holds one bucket's titles, and streams the requests
past them. It answers the part that asked, or sends the request on along a redirect. So time is
linear in the links, and memory does not depend on their number.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.ingest.dumps.titles import MOST_REDIRECTS, canonical_title
from polydrift.ingest.dumps.wikis import wiki_code
from polydrift.ingest.pieces import Piece
from polydrift.ingest.tables import read_links
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import (
    Bucket,
    Spill,
    bucket_of,
    buckets,
    gathered,
    scatter,
)
from polydrift.storage.location import Location
from polydrift.text.fields import FIELDS
from polydrift.text.wikilinks import OF_ANOTHER_WIKI, WIKILINKS, with_members

# A key is a title after its wiki's code, as in "de:Berlin". Where two rows have one key, a view
# comes before a redirect or an SQL table's page, and those come before a row of --links.
_TITLES = pa.schema(
    {"key": pa.string(), "rank": pa.int8(), "doc_id": pa.string(), "redirect": pa.string()}
)
_ANSWERS = pa.schema({"asked": pa.string(), "doc_id": pa.string()})


@dataclass
class _Resolved:
    answers: list[Spill] = field(default_factory=list)
    redirected: list[Spill] = field(default_factory=list)


@dataclass(frozen=True)
class LinkJoin:
    """The join of one job. `listed` are the pieces of --links."""

    folder: Location
    n_buckets: int
    case_sensitive: frozenset[str]
    listed: list[Piece]

    def send_titles(self, table: pa.Table, sender: str) -> Spill:
        """Scatter the titles of a table of views, of `TITLES` or of --links."""
        return self.scatter(_titles(table, self.case_sensitive), f"titles-{sender}")

    def send_links(self, views: pa.Table, parts: NDArray[Any], sender: str) -> list[Spill]:
        """Ask once for each title that a part's unresolved links name. `parts` is by view."""
        keys, askers = [], []
        for _, links, rows in _link_lists(views):
            is_open = np.asarray(links.flatten().field("doc_id").is_null())
            keys.append(_link_keys(views, links, rows).filter(is_open))
            askers.append(parts[rows[np.asarray(pc.list_parent_indices(links))]][is_open])
        if not sum(map(len, keys)):
            return []
        coded = pa.concat_arrays(keys).dictionary_encode()
        pairs = np.unique(np.asarray(coded.indices).astype(np.int64) << 32 | np.concatenate(askers))
        codes, askers_of_codes = pairs >> 32, pairs.astype(np.int32)
        requests = pa.table({"key": coded.dictionary.take(codes), "part": askers_of_codes})
        targets = bucket_of(coded.dictionary, self.n_buckets)[codes]
        return [scatter(requests, targets, self.n_buckets, self.folder / f"requests-{sender}")]

    def resolve(
        self, job: Job, titles: list[Spill], requests: list[Spill], n_parts: int
    ) -> list[Bucket]:
        """Return the answers for each part, those that followed the most redirects first."""
        for spills in job.map("read links", _send_listed, list(enumerate(self.listed)), self):
            titles = titles + spills
        known = buckets(job, titles, self.n_buckets, self.folder)
        answers: list[Spill] = []
        for hop in range(MOST_REDIRECTS + 1):
            tasks = zip(known, buckets(job, requests, self.n_buckets, self.folder), strict=True)
            asked = [task for task in tasks if task[1].blocks]
            results = job.map(f"resolve links {hop + 1}", _resolve, asked, self, hop, n_parts)
            answers = [spill for result in results for spill in result.answers] + answers
            requests = [spill for result in results for spill in result.redirected]
        return buckets(job, answers, n_parts, self.folder)

    def scatter(self, table: pa.Table, name: str) -> Spill:
        """Write a table so that each row lies in the bucket of its `key`."""
        targets = bucket_of(table["key"], self.n_buckets)
        return scatter(table, targets, self.n_buckets, self.folder / name)


def with_targets(views: pa.Table, answers: Bucket) -> pa.Table:
    """Return one part's views, with the `doc_id` of every link for which there is an answer."""
    if not answers.blocks:
        return views
    known = _ANSWERS.empty_table()
    for table in gathered(answers.stream()):  # many spills ask for one title
        known = _first_of_each(pa.concat_tables([known, table]), "asked")
    return _with_answers(views, known)


def with_listed_targets(views: pa.Table, file: Location) -> pa.Table:
    """Return a few views, with the `doc_id` of every link whose title a table of --links has."""
    wanted = pa.concat_arrays([_link_keys(views, *own[1:]) for own in _link_lists(views)])
    listed = (_titles(table, frozenset()) for table in read_links(file))
    found = [titles.filter(pc.is_in(titles["key"], wanted)) for titles in listed]
    known = _meanings(pa.concat_tables([_TITLES.empty_table(), *found]))
    return _with_answers(views, pa.table({"asked": known["key"], "doc_id": known["doc_id"]}))


def without_targets(views: pa.Table) -> pa.Table:
    """Return views whose links name no document, as they were before the join."""
    for name, links, _ in _link_lists(views):
        views = _with_doc_ids(views, name, links, pa.nulls(len(links.flatten()), pa.string()))
    return views


def _titles(table: pa.Table, case_sensitive: frozenset[str]) -> pa.Table:
    langs, names = table["lang"].to_pylist(), table.column_names

    def keys(column: str) -> pa.Array:
        written = (
            f"{wiki_code(lang)}:{canonical_title(title, lang not in case_sensitive)}"
            if title
            else None
            for lang, title in zip(langs, table[column].to_pylist(), strict=True)
        )
        return pa.array(written, pa.string())

    rank = 0 if "text" in names else 1 if "redirect" in names else 2
    redirects = keys("redirect") if rank == 1 else pa.nulls(len(table), pa.string())
    columns = [keys("title"), np.full(len(table), rank, np.int8), table["doc_id"], redirects]
    return pa.table(columns, schema=_TITLES).filter(pc.field("key").is_valid())


def _with_answers(views: pa.Table, known: pa.Table) -> pa.Table:
    for name, links, rows in _link_lists(views):
        found = known["doc_id"].take(pc.index_in(_link_keys(views, links, rows), known["asked"]))
        doc_ids = pc.coalesce(links.flatten().field("doc_id"), found.combine_chunks())
        views = _with_doc_ids(views, name, links, doc_ids)
    return views


def _with_doc_ids(views: pa.Table, name: str, links: pa.Array, doc_ids: pa.Array) -> pa.Table:
    column = _with_member(links, "doc_id", doc_ids)
    if name == "fields":
        column = _with_member(views[name].combine_chunks(), "links", column)
    return views.set_column(views.column_names.index(name), name, column)


def _link_lists(views: pa.Table) -> Iterator[tuple[str, pa.Array, NDArray[Any]]]:
    """Each column that has links: its name, its lists of links, and the view of each list."""
    types = dict(zip(views.column_names, views.schema.types, strict=True))
    if types.get("links") == WIKILINKS:
        yield "links", views["links"].combine_chunks(), np.arange(len(views))
    if types.get("fields") == FIELDS:
        fields = views["fields"].combine_chunks()
        yield "fields", fields.flatten().field("links"), np.asarray(pc.list_parent_indices(fields))


def _link_keys(views: pa.Table, links: pa.Array, rows: NDArray[Any]) -> pa.Array:
    titles = links.flatten().field("title").fill_null("")
    codes = pa.array(map(wiki_code, views["lang"].to_pylist()), pa.string())
    keys = pc.binary_join_element_wise(codes.take(rows[pc.list_parent_indices(links)]), titles, ":")
    return pc.if_else(pc.match_substring_regex(titles, OF_ANOTHER_WIKI), titles, keys)


def _with_member(lists: pa.Array, name: str, member: pa.Array) -> pa.Array:
    members = dict(zip(lists.type.value_type.names, lists.flatten().flatten(), strict=True))
    return with_members(lists, members | {name: member}, lists.type)


def _send_listed(numbered: tuple[int, Piece], join: LinkJoin) -> list[Spill]:
    index, piece = numbered
    tables = enumerate(gathered(piece.read(Counter())))
    return [join.send_titles(table, f"listed-{index}-{n}") for n, table in tables]


def _resolve(task: tuple[Bucket, Bucket], join: LinkJoin, hop: int, n_parts: int) -> _Resolved:
    titles, resolved = _meanings(task[0].read(_TITLES)), _Resolved()
    for number, requests in enumerate(gathered(task[1].stream())):
        rows = pc.index_in(requests["key"], titles["key"])
        found = pa.table(
            {
                "key": titles["redirect"].take(rows),
                "part": requests["part"],
                "asked": requests["asked" if hop else "key"],
                "doc_id": titles["doc_id"].take(rows),
            }
        )
        name = f"{hop}-{task[0].index}-{number}"
        if len(answers := found.filter(found["doc_id"].is_valid())):
            parts, file = np.asarray(answers["part"]), join.folder / f"answers-{name}"
            resolved.answers.append(scatter(answers.select(_ANSWERS.names), parts, n_parts, file))
        if hop < MOST_REDIRECTS and len(onward := found.filter(found["key"].is_valid())):
            resolved.redirected.append(join.scatter(onward.drop_columns("doc_id"), f"on-{name}"))
    return resolved


def _meanings(titles: pa.Table) -> pa.Table:
    """One row for each key, with its document, the key to which it redirects, or both.

    A title that two documents of one rank share stands for neither.
    """
    ranked = titles.group_by(["key", "rank"], use_threads=False).aggregate(
        [("doc_id", "min"), ("doc_id", "max"), ("redirect", "min")]
    )
    ranked = ranked.sort_by("rank")
    first = _first_of_each(ranked, "key")
    named = ranked.filter(ranked["doc_id_min"].is_valid())
    named = named.take(pc.index_in(first["key"], named["key"]))
    is_sure = pc.equal(named["doc_id_min"], named["doc_id_max"])
    doc_ids = pc.if_else(is_sure, named["doc_id_min"], None)
    return pa.table({"key": first["key"], "doc_id": doc_ids, "redirect": first["redirect_min"]})


def _first_of_each(table: pa.Table, key: str) -> pa.Table:
    return table.take(pc.index_in(table[key].unique(), table[key]))
