"""The last stage: the checkers' second look, and joining all evidence into the users' tables."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.checks.interface import IS_STRAY, PRIORITY, Checker
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.runs import tables
from polydrift.pipeline.scoring.parts import (
    Parts,
    findings_in,
    has_norms,
    stacked,
    write_own_tables,
)
from polydrift.pipeline.scoring.rows import Row, document_rows, version_rows
from polydrift.pipeline.topics.estimates import EstimatesFile, matching
from polydrift.scoring.examination import Examination
from polydrift.scoring.features import Columns
from polydrift.scoring.order import passes
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet

# For each column of `coverage/`, a part's count in each language.
Tally = dict[str, dict[str, int]]


def write_tables(
    job: Job, checkers: Sequence[Checker], parts: Parts, estimates: list[EstimatesFile]
) -> None:
    tallies = job.map("conclude", _write_part, estimates, checkers, parts, job.out)
    write_coverage(job, parts.views, tallies, bool(parts.options.source_lang))


def write_coverage(job: Job, views: Views, tallies: Sequence[Tally], has_source: bool) -> None:
    langs = sorted(views.langs)
    coverage: dict[str, list[Any]] = {"documents": [views.langs[lang] for lang in langs]}
    for column in ("flagged", "absent", "orphans"):
        is_known = column == "flagged" or has_source
        counts = sum((Counter(tally[column]) for tally in tallies), Counter[str]())
        coverage[column] = [counts[lang] if is_known else None for lang in langs]
    table = tables.table_of({"lang": langs, **coverage}, tables.COVERAGE)
    write_parquet(part_file(job.out / "coverage", 0), table)


def _write_part(
    file: EstimatesFile, checkers: Sequence[Checker], parts: Parts, out: Location
) -> Tally:
    part, estimates, options = file.index, file.read(), parts.options
    knowledge, findings = parts.model.knowledge(options), parts.findings(part)
    norms = parts.model.norms(checker.name for checker in checkers if has_norms(checker))
    scores: list[Row] = []
    versions: list[Row] = []
    found, measured, own_tables = [tables.DIFFERENCES.empty_table()], [], []
    for documents in parts.documents(part, parts.measured(part), knowledge):
        examination = Examination(checkers, documents, knowledge, findings_in(documents, findings))
        conclusions = examination.finish(norms)
        measured.append(examination.documents.measured)
        own_tables.append(examination.tables)
        scores += document_rows(documents, conclusions.versions, options.source_lang)
        versions += version_rows(documents, conclusions.versions)
        rows = list(map(vars, conclusions.differences))
        found.append(pa.Table.from_pylist(rows, tables.DIFFERENCES))

    write_own_tables(list(chain(*passes(checkers)[1:])), own_tables, out, part)
    by_document = estimates.documents.drop_columns("outlier_lang"), estimates.unscored
    view_scores = _completed(versions, tables.VIEW_SCORES, [estimates.views], "doc_id", "lang")
    differences = pa.concat_tables(found)
    for name, table in {
        "scores": _completed(scores, tables.SCORES, by_document, "doc_id"),
        "view_scores": view_scores,
        "differences": differences,
        "evidence": _evidence(stacked(measured)),
    }.items():
        write_parquet(part_file(out / name, part), table)
    return tally_of(view_scores, differences)


def tally_of(view_scores: pa.Table, differences: pa.Table) -> Tally:
    """Return a part's share of `coverage/`."""
    counted = {
        "flagged": view_scores.filter(pc.field("flagged")),
        "absent": differences.filter(pc.field("kind") == "absent"),
        "orphans": differences.filter(pc.field("kind") == "orphan"),
    }
    return {name: dict(Counter(rows["lang"].to_pylist())) for name, rows in counted.items()}


def _completed(
    rows: list[Row], schema: pa.Schema, estimates: Sequence[pa.Table], *key: str
) -> pa.Table:
    """The rows, with the topic model's columns."""
    table = pa.Table.from_pylist(rows, schema)
    for estimated in estimates:
        for name, column in matching(estimated, table, *key).items():
            index = schema.get_field_index(name)
            table = table.set_column(index, name, pc.coalesce(column, table[name]))
    return table


def _evidence(measured: Columns) -> pa.Table:
    """Return every number that was measured of the views that have a reference or a candidate."""
    columns = {
        name: pa.array(column, pa.string() if column.dtype == object else None, from_pandas=True)
        for name, column in measured.items()
        if name not in (PRIORITY, IS_STRAY)
    }
    is_compared = pc.field("reference_lang").is_valid() | pc.field("candidate_doc_id").is_valid()
    return pa.table(columns).filter(is_compared)
