"""The stages in which checkers take their first look at every view, and norms are learned."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from polydrift.checks.interface import Checker
from polydrift.pipeline.anchors.samples import in_sample
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.pipeline.scoring.parts import GIVEN, MEASURED, Parts, stacked, write_own_tables
from polydrift.scoring.examination import Examination
from polydrift.scoring.features import learn_norms
from polydrift.scoring.order import passes
from polydrift.storage.location import Location

_NAMES = "doc_id", "lang", "reference_lang"


def measure(
    job: Job,
    checkers: Sequence[Checker],
    without_norms: Sequence[Checker],
    parts: Parts,
    aligned: Mapping[str, int],
) -> None:
    """`aligned` counts each language's views, from a sample of which norms are learned."""
    numbers = range(parts.views.n_parts)
    spills = job.map("measure", _measure_part, numbers, checkers, parts, aligned, job.out)
    [sample] = buckets(job, spills, 1, parts.folder)
    job.map("norms", _learn_norms, without_norms, sample, parts)


def _measure_part(
    part: int, checkers: Sequence[Checker], parts: Parts, aligned: Mapping[str, int], out: Location
) -> Spill:
    """Returns the part's share of the sample for the norms."""
    knowledge, given = parts.model.knowledge(parts.options), parts.columns(part, GIVEN)
    batches, findings, tables = [], [], []
    for documents in parts.documents(part, given, knowledge):
        examination = Examination(checkers, documents, knowledge)
        examination.start()
        batches.append(examination.documents.measured)
        findings += examination.findings
        tables.append(examination.tables)

    columns = {name: column for name, column in stacked(batches).items() if name not in given}
    parts.write_columns(part, MEASURED, columns)
    parts.write_findings(part, findings)
    write_own_tables(passes(checkers)[0], tables, out, part)
    names = {name: pa.array(given[name], pa.string()) for name in _NAMES}
    views = pa.table(names | columns)
    sample = views.filter(in_sample(views, aligned))
    return scatter(sample, np.zeros(len(sample), np.int64), 1, parts.folder / f"{part}.sample")


def _learn_norms(checker: Checker, sample: Bucket, parts: Parts) -> None:
    table = pa.concat_tables(sample.tables())
    views = {name: table[name].to_numpy() for name in table.column_names}
    parts.model.write_norms(checker.name, learn_norms(checker.measures, views))
