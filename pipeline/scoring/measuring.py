"""The stages in which a signal measures every view, and its norms are learned."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from polydrift.pipeline.anchors.learning import in_sample
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.pipeline.scoring.parts import Parts, clues_in, has_norms
from polydrift.signals.examine import columns_of, with_priority
from polydrift.signals.features import learn_norms
from polydrift.signals.joining import suspects_column
from polydrift.signals.signal import Clue, Signal
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet


def measure(
    job: Job, signal: Signal, earlier: Sequence[Signal], parts: Parts, aligned: Mapping[str, int]
) -> None:
    """`aligned` counts each language's views, if norms are to be learned from a sample of them."""
    n_parts, stage = parts.views.n_parts, f"{signal.name}: measure"
    spills = job.map(stage, _measure_part, range(n_parts), signal, earlier, parts, aligned, job.out)
    if aligned and has_norms(signal):
        sample = buckets(job, list(filter(None, spills)), 1, parts.folder)
        job.map(f"{signal.name}: norms", _learn_norms, sample, signal, parts)


def _measure_part(
    part: int,
    signal: Signal,
    earlier: Sequence[Signal],
    parts: Parts,
    aligned: Mapping[str, int],
    out: Location,
) -> Spill | None:
    """Returns the part's share of the sample for the norms."""
    knowledge, measured = parts.model.knowledge(parts.options), parts.measured(part, earlier)
    known_clues = parts.clues(part, earlier if signal.rereads else ())
    pieces: dict[str, list[Any]] = {measure.name: [np.empty(0)] for measure in signal.measures}
    pieces |= {
        suspects_column(f.name): [np.empty(0, bool)] for f in signal.findings if f.is_of_view
    }
    clues: list[Clue] = []
    tables: defaultdict[str, list[pa.Table]] = defaultdict(list)
    for documents in parts.documents(part, measured, knowledge):
        if signal.rereads:
            own, weights = clues_in(documents, known_clues), parts.model.weights()
            documents = with_priority(documents, earlier, own, weights, parts.options)
        evidence = signal.measure(documents, knowledge)
        for name, column in columns_of(evidence).items():
            pieces[name].append(column)
        for name, table in evidence.tables.items():
            tables[name].append(table)
        clues += evidence.clues

    columns = {name: np.concatenate(column) for name, column in pieces.items()}
    parts.write_columns(part, signal.name, columns)
    parts.write_clues(part, signal, clues)
    for name, schema in signal.tables.items():
        table = pa.concat_tables([schema.empty_table(), *tables[name]])
        write_parquet(part_file(out / name, part), table)
    if aligned and has_norms(signal):
        names = {"doc_id", "lang", "reference_lang"}
        names.update(name for m in signal.measures if m.expectation for name in (m.name, m.along))
        views = pa.table({name: {**measured, **columns}[name] for name in sorted(names)})
        sample = views.filter(in_sample(views, aligned)) if len(views) else views
        file = parts.folder / f"{part}.{signal.name}.sample"
        return scatter(sample, np.zeros(len(sample), np.int64), 1, file)
    return None


def _learn_norms(sample: Bucket, signal: Signal, parts: Parts) -> None:
    table = pa.concat_tables(sample.tables(), promote_options="default")
    views = {name: table[name].to_numpy() for name in table.column_names}
    parts.model.write_norms(signal.name, learn_norms(signal.measures, views))
