"""The last stage: the signals' second look, and joining all evidence into the users' tables."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.runs import tables
from polydrift.pipeline.scoring.given import matching
from polydrift.pipeline.scoring.parts import Parts, clues_in
from polydrift.pipeline.scoring.rows import Row, document_rows, version_rows
from polydrift.pipeline.topics.estimates import EstimatesFile
from polydrift.signals.conclusions import conclude
from polydrift.signals.examine import look
from polydrift.signals.features import Columns
from polydrift.signals.joining import join
from polydrift.signals.signal import Signal
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet

# For each column of `coverage/`, a part's count in each language.
_Tally = dict[str, dict[str, int]]


def write_tables(
    job: Job, signals: Sequence[Signal], parts: Parts, estimates: list[EstimatesFile]
) -> None:
    tallies = job.map("conclude", _write_part, estimates, signals, parts, job.out)
    langs = sorted(parts.views.langs)
    coverage: dict[str, list[Any]] = {"documents": [parts.views.langs[lang] for lang in langs]}
    for column in ("flagged", "absent", "orphans"):
        is_known = column == "flagged" or parts.options.source_lang
        counts = sum((Counter(tally[column]) for tally in tallies), Counter[str]())
        coverage[column] = [counts[lang] if is_known else None for lang in langs]
    table = tables.table_of({"lang": langs, **coverage}, tables.COVERAGE)
    write_parquet(part_file(job.out / "coverage", 0), table)


def _write_part(
    file: EstimatesFile, signals: Sequence[Signal], parts: Parts, out: Location
) -> _Tally:
    part, estimates, options = file.index, file.read(), parts.options
    knowledge, weights = parts.model.knowledge(options), parts.model.weights()
    measured, clues = parts.measured(part, signals), parts.clues(part)
    scores: list[Row] = []
    versions: list[Row] = []
    found = [tables.DIFFERENCES.empty_table()]
    reread = {
        m.name: [np.empty(0)] for signal in signals if signal.rereads for m in signal.measures
    }
    for documents in parts.documents(part, measured, knowledge):
        own = clues_in(documents, clues)
        for n, signal in enumerate(signals):
            if signal.rereads:
                documents, more = look(signal, signals[:n], documents, own, knowledge, weights)
                own += more
        for name, pieces in reread.items():
            pieces.append(documents.measured[name])
        joined = join(signals, documents, own, weights, options)
        conclusions = conclude(documents, joined, knowledge)
        scores += document_rows(documents, conclusions.versions, options.source_lang)
        versions += version_rows(documents, conclusions.versions)
        rows = list(map(vars, conclusions.differences))
        found.append(pa.Table.from_pylist(rows, tables.DIFFERENCES))

    by_document = estimates.documents.drop_columns("outlier_lang"), estimates.unscored
    view_scores = _completed(versions, tables.VIEW_SCORES, [estimates.views], "doc_id", "lang")
    differences = pa.concat_tables(found)
    for name, table in {
        "scores": _completed(scores, tables.SCORES, by_document, "doc_id"),
        "view_scores": view_scores,
        "differences": differences,
        "evidence": _evidence({**measured, **{n: np.concatenate(c) for n, c in reread.items()}}),
    }.items():
        write_parquet(part_file(out / name, part), table)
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
    """Every number that was measured of the views that have a reference."""
    columns = {
        name: pa.array(column, pa.string() if column.dtype == object else None, from_pandas=True)
        for name, column in measured.items()
    }
    return pa.table(columns).filter(np.asarray(columns["reference_lang"].is_valid(), bool))
