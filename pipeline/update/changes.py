"""Which documents an update measures again.

A document has *changed* if it is new, or if anything that checkers read differs in one of its
views. It is *touched* if it has changed, or if what was said of it depends on another that has.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.corpus.views import Views, regroup
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, bucket_of, buckets, scatter
from polydrift.pipeline.runs.parted import Parted
from polydrift.pipeline.scoring.parts import CHECKED_COLUMNS
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location
from polydrift.storage.parquet import matching_rows, read_documents, read_parquet

# The hash stands for the text, which is most of a part.
_COMPARED = ["text_hash", *(name for name in CHECKED_COLUMNS if name != "text")]
_SUGGESTIONS = pa.schema({"doc_id": pa.string(), "suggested_doc_id": pa.string()})
# An orphan may be the translation of any page that has changed.
_ANY = ""


@dataclass(frozen=True)
class Changes:
    """What has changed in one part."""

    # The views of aligned documents in each language: before, and those edited, added or removed.
    aligned: dict[str, int]
    edits: dict[str, int]
    n_changed: int
    n_removed: int
    n_bytes: int
    suggestions: Spill


@dataclass(frozen=True)
class _Touched:
    """The touched documents of one part, as a piece to read."""

    changed: Location
    text_bytes: int
    part: Location
    dependents: Bucket

    def read(self, left_out: Counter[str]) -> Iterator[pa.Table]:
        tables = [read_arrow(self.changed)]
        if self.dependents.blocks:
            doc_ids = self.dependents.read(_SUGGESTIONS)["doc_id"].unique()
            tables.append(read_documents(self.part, tables[0].column_names, doc_ids))
        return (views.append_column("origin", views["doc_id"]) for views in tables if len(views))


def find_touched(
    job: Job, views: Views, earlier: Parted, touches_all: bool
) -> tuple[Views | None, list[Changes]]:
    """Write the views of the touched documents, if any. Also return each part's changes."""
    folder, parts = job.work / "changes", range(views.n_parts)
    changes = job.map("find changes", _compare, parts, views, earlier, touches_all, folder)
    if not any(own.n_changed or own.n_removed for own in changes):
        return None, changes
    named = buckets(job, [own.suggestions for own in changes], views.n_parts, folder)
    asked = [bucket for bucket in named if bucket.blocks]
    spills = job.map("follow suggestions", _outdated, asked, views.n_parts, folder)
    pieces = [
        _Touched(folder / f"{part}.views", own.n_bytes, views.part(part), dependents)
        for part, own, dependents in zip(
            parts, changes, buckets(job, spills, views.n_parts, folder), strict=True
        )
        if own.n_changed or dependents.blocks
    ]
    return regroup(job, list(pieces), []) if pieces else None, changes


def _compare(
    part: int, views: Views, earlier: Parted, touches_all: bool, folder: Location
) -> Changes:
    new = read_parquet(views.part(part), _COMPARED)
    old = earlier.read(part, views.n_parts, _COMPARED)
    lost = old["doc_id"].filter(matching_rows(new, old, "doc_id", "lang").is_null())
    unequal = new["doc_id"]
    if not touches_all and new.schema == old.schema:
        # A view that is new is held against a row of nulls.
        before = old.take(matching_rows(old, new, "doc_id", "lang"))
        unequal = unequal.take(_unequal_rows(new, before))
    doc_ids = pa.chunked_array([*unequal.chunks, *lost.chunks], pa.string()).unique()

    columns = [name for name in ("text", *new.column_names) if name != "text_hash"]
    changed = read_documents(views.part(part), columns, doc_ids)
    write_arrow(folder / f"{part}.views", changed)
    write_arrow(folder / f"{part}.ids", pa.table({"doc_id": doc_ids}))
    named = _suggestions(earlier, part, views.n_parts).filter(~pc.field("doc_id").isin(doc_ids))
    targets = bucket_of(named["suggested_doc_id"], views.n_parts)
    n_changed, (before, now) = len(changed["doc_id"].unique()), map(_aligned, (old, new))
    edited = {(doc_id, lang) for doc_id, lang, _ in before ^ now}
    return Changes(
        dict(Counter(lang for _, lang, _ in before)),
        dict(Counter(lang for _, lang in sorted(edited))),
        n_changed,
        len(doc_ids) - n_changed,
        changed["text"].nbytes,
        scatter(named, targets, views.n_parts, folder / f"{part}.suggestions"),
    )


def _unequal_rows(a: pa.Table, b: pa.Table) -> NDArray[np.int64]:
    """Arrow compares nested values only as whole tables, so the rows are found by bisection."""
    found, spans = [], [(0, len(a))]
    while spans:
        start, end = spans.pop()
        if not a[start:end].equals(b[start:end]):
            if end - start == 1:
                found.append(start)
            else:
                spans += [(start, (start + end) // 2), ((start + end) // 2, end)]
    return np.array(found, np.int64)


def _aligned(views: pa.Table) -> set[tuple[str, str, str]]:
    """Return the `doc_id`, `lang` and `text_hash` of the views that a fit would learn from."""
    sizes = np.diff(document_starts(views))
    own = views.select(["doc_id", "lang", "text_hash"]).filter(np.repeat(sizes > 1, sizes))
    return set(zip(*own.to_pydict().values(), strict=True))


def _suggestions(earlier: Parted, part: int, n_parts: int) -> pa.Table:
    """Return the documents of which the earlier run says that another fits them, with that one."""

    def read(table: str, *columns: str) -> pa.Table:
        return Parted(earlier.folder.parent / table, earlier.n_parts).read(part, n_parts, columns)

    named = [read(table, *_SUGGESTIONS.names).drop_null() for table in ("view_scores", "evidence")]
    orphans = read("differences", "doc_id", "kind").filter(pc.field("kind") == "orphan")
    named.append(pa.table([orphans["doc_id"], pa.repeat(_ANY, len(orphans))], schema=_SUGGESTIONS))
    return pa.concat_tables(named)


def _outdated(named: Bucket, n_parts: int, folder: Location) -> Spill:
    """Send the suggestions that name a changed or removed document back to their own parts."""
    rows = named.read(_SUGGESTIONS)
    changed = [_ANY, *read_arrow(folder / f"{named.index}.ids")["doc_id"].to_pylist()]
    rows = rows.filter(pc.field("suggested_doc_id").isin(changed))
    file = folder / f"{named.index}.outdated"
    return scatter(rows, bucket_of(rows["doc_id"], n_parts), n_parts, file)
