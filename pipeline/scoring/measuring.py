"""The stages in which signals take their first look at every view, and norms are learned."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from polydrift.pipeline.anchors.samples import in_sample
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.pipeline.scoring.parts import GIVEN, MEASURED, Parts
from polydrift.signals.examine import columns_of, knowing
from polydrift.signals.features import learn_norms
from polydrift.signals.joining import suspects_column
from polydrift.signals.signal import Clue, Signal
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet

_NAMES = "doc_id", "lang", "reference_lang"


def measure(
    job: Job,
    signals: Sequence[Signal],
    without_norms: Sequence[Signal],
    parts: Parts,
    aligned: Mapping[str, int],
) -> None:
    """`aligned` counts each language's views, from a sample of which norms are learned."""
    numbers = range(parts.views.n_parts)
    spills = job.map("measure", _measure_part, numbers, signals, parts, aligned, job.out)
    [sample] = buckets(job, spills, 1, parts.folder)
    job.map("norms", _learn_norms, without_norms, sample, parts)


def _measure_part(
    part: int, signals: Sequence[Signal], parts: Parts, aligned: Mapping[str, int], out: Location
) -> Spill:
    """Returns the part's share of the sample for the norms."""
    knowledge, given = parts.model.knowledge(parts.options), parts.columns(part, GIVEN)
    pieces: dict[str, list[Any]] = {}
    for signal in signals:
        pieces |= {measure.name: [np.empty(0)] for measure in signal.measures}
        of_views = (finding for finding in signal.findings if finding.is_of_view)
        pieces |= {suspects_column(finding.name): [np.empty(0, bool)] for finding in of_views}
    clues: list[Clue] = []
    tables: defaultdict[str, list[pa.Table]] = defaultdict(list)
    for documents in parts.documents(part, given, knowledge):
        for signal in signals:
            evidence = signal.measure(documents, knowledge)
            documents = knowing(documents, found := columns_of(evidence))
            for name, column in found.items():
                pieces[name].append(column)
            for name, table in evidence.tables.items():
                tables[name].append(table)
            clues += evidence.clues

    columns = {name: np.concatenate(column) for name, column in pieces.items()}
    parts.write_columns(part, MEASURED, columns)
    parts.write_clues(part, clues)
    for name, schema in (table for signal in signals for table in signal.tables.items()):
        table = pa.concat_tables([schema.empty_table(), *tables[name]])
        write_parquet(part_file(out / name, part), table)
    names = {name: pa.array(given[name], pa.string()) for name in _NAMES}
    views = pa.table(names | columns)
    sample = views.filter(in_sample(views, aligned))
    return scatter(sample, np.zeros(len(sample), np.int64), 1, parts.folder / f"{part}.sample")


def _learn_norms(signal: Signal, sample: Bucket, parts: Parts) -> None:
    table = pa.concat_tables(sample.tables())
    views = {name: table[name].to_numpy() for name in table.column_names}
    parts.model.write_norms(signal.name, learn_norms(signal.measures, views))
