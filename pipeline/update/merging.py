"""Joining the new results for the touched documents with the earlier run's for all others."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.runs.parted import Parted
from polydrift.pipeline.scoring.writing import Tally, tally_of, write_coverage
from polydrift.pipeline.topics.shards import left_out_of
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet


@dataclass(frozen=True)
class Merge:
    """Where the rows of one table come from. A side is None if it has none to give."""

    kept: Parted | None
    measured: Parted | None


@dataclass(frozen=True)
class _Counts:
    coverage: Tally
    left_out: dict[str, int]
    # What a fit would have told the manifest.
    facts: dict[str, int]
    n_documents: int
    n_measured: int


def merge_tables(
    job: Job, views: Views, touched: Views | None, tables: dict[str, Merge], has_source: bool
) -> tuple[int, int]:
    """Write these tables and `coverage/`. Return how many documents were measured, and kept."""
    measured = Parted(touched.folder, touched.n_parts) if touched else None
    counts = job.map("merge", _merge_part, range(views.n_parts), views, measured, tables, job.out)
    write_coverage(job, views, [own.coverage for own in counts], has_source)
    facts: Counter[str] = Counter()
    for own in counts:
        job.left_out.update(own.left_out)
        facts.update(own.facts)
    job.facts.update(facts)
    n_measured = sum(own.n_measured for own in counts)
    return n_measured, sum(own.n_documents for own in counts) - n_measured


def _merge_part(
    part: int, views: Views, touched: Parted | None, tables: dict[str, Merge], out: Location
) -> _Counts:
    present = read_parquet(views.part(part), ["doc_id"])
    untouched = doc_ids = present["doc_id"].unique()
    if touched:
        measured = touched.read(part, views.n_parts, ["doc_id"])["doc_id"]
        untouched = doc_ids.filter(pc.invert(pc.is_in(doc_ids, measured.unique())))
    merged = {}
    for name, merge in tables.items():
        sides = [merge.measured.read(part, views.n_parts)] if merge.measured else []
        if merge.kept:
            rows = merge.kept.read(part, views.n_parts)
            sides.append(rows.filter(pc.is_in(rows["doc_id"], untouched)))
        rows = pa.concat_tables(sides, promote_options="permissive")
        # The sort is stable, so a document's rows keep their order.
        rows = rows.take(pc.sort_indices(pc.index_in(rows["doc_id"], doc_ids)))
        write_parquet(part_file(out / name, part), rows)
        if name in ("scores", "view_scores", "differences"):
            merged[name] = rows

    scores, view_scores = merged["scores"], merged["view_scores"]
    scored = scores.filter(pc.field("reason").is_null())
    n_tokens = view_scores.filter(pc.is_in(view_scores["doc_id"], scored["doc_id"]))["n_tokens"]
    left_out = left_out_of(scores["reason"].drop_null(), n_tokens.to_pylist().count(0))
    left_out["document with one view"] = int((np.diff(document_starts(present)) == 1).sum())
    facts = {"scored_documents": len(scored), "tokens": pc.sum(n_tokens, min_count=0).as_py()}
    coverage = tally_of(view_scores, merged["differences"])
    return _Counts(coverage, left_out, facts, len(doc_ids), len(doc_ids) - len(untouched))
