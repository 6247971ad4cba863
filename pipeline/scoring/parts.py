"""One part's documents as the checkers read them, and the evidence that passes between stages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import ConfigDict, TypeAdapter

from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import Checker, Finding
from polydrift.ingest.structure import blocks_of
from polydrift.kernels.arrays import starts_of
from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.scoring.learned import Learned
from polydrift.scoring.features import Columns
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet
from polydrift.text.documents import Documents

# What the topic model and the anchors say of each view, before any checker; and what the
# checkers have measured at their first look.
GIVEN, MEASURED = "given", "measured"
# The columns of `views/` that checkers are given. An update measures a document again only if one
# of these has changed.
CHECKED_COLUMNS = (
    *("doc_id", "lang", "title", "text", "blocks", "links", "fields", "url"),
    *("file", "file_text", "include_lines", "front_matter_fault", "lock_lines"),
    *("source_blocks", "base_blocks", "base_title", "earlier_blocks", "earlier_title"),
)
# Decoded, a view takes several times the memory that it does in Arrow.
_BYTES_AT_ONCE, _BYTES_A_VIEW = 4_000_000, 1000
_FINDINGS = TypeAdapter(list[Finding], config=ConfigDict(ser_json_inf_nan="constants"))


@dataclass(frozen=True)
class Parts:
    views: Views
    model: Learned
    options: Options
    folder: Location

    def write_columns(self, part: int, source: str, columns: Columns | pa.Table) -> None:
        """`source` is GIVEN or MEASURED. Columns have a row for each of the views."""
        write_arrow(self.folder / f"{part}.{source}", pa.table(columns))

    def columns(self, part: int, source: str) -> Columns:
        table = read_arrow(self.folder / f"{part}.{source}")
        return {name: table[name].to_numpy() for name in table.column_names}

    def write_findings(self, part: int, findings: list[Finding]) -> None:
        """As JSON in a table, which compresses it."""
        cells = pa.array([_FINDINGS.dump_json(findings)], pa.large_binary())
        write_arrow(self.folder / f"{part}.findings", pa.table({"json": cells}))

    def findings(self, part: int) -> dict[str, list[Finding]]:
        """By document."""
        found: dict[str, list[Finding]] = {}
        stored = read_arrow(self.folder / f"{part}.findings")
        for finding in _FINDINGS.validate_json(stored["json"][0].as_py()):
            found.setdefault(finding.doc_id, []).append(finding)
        return found

    def measured(self, part: int) -> Columns:
        """Return what is given, and what was measured in the first pass."""
        return {**self.columns(part, GIVEN), **self.columns(part, MEASURED)}

    def documents(self, part: int, measured: Columns, knowledge: Knowledge) -> Iterator[Documents]:
        """Yield a part in batches: thousands of short views, or some dozens of long ones."""
        views = read_parquet(self.views.part(part), CHECKED_COLUMNS)
        starts = document_starts(views)
        sizes = starts_of(np.asarray(pc.binary_length(views["text"])) + _BYTES_A_VIEW)[starts]
        cuts = starts[np.searchsorted(sizes, np.arange(0, sizes[-1], _BYTES_AT_ONCE))]
        # An empty part gives one empty batch, from which its tables get their columns.
        for start, end in pairwise([0, *np.unique([*cuts[1:], len(views)]).tolist()]):
            own = {name: column[start:end] for name, column in measured.items()}
            langs, source_lang = knowledge.langs, self.options.source_lang
            yield Documents.of(views[start:end], blocks_of, langs, source_lang, own)


def has_norms(checker: Checker) -> bool:
    return any(measure.expectation for measure in checker.measures)


def findings_in(documents: Documents, findings: dict[str, list[Finding]]) -> list[Finding]:
    doc_ids = (documents.views[rows[0]].doc_id for rows in documents.rows())
    return [finding for doc_id in doc_ids for finding in findings.get(doc_id, ())]


def stacked(batches: Sequence[Columns]) -> Columns:
    """Return the columns of several batches of documents as one."""
    return {name: np.concatenate([own[name] for own in batches]) for name in batches[0]}


def write_own_tables(
    checkers: Sequence[Checker],
    batches: Sequence[Mapping[str, list[pa.Table]]],
    out: Location,
    part: int,
) -> None:
    """Write one part of each table that these checkers add to a run."""
    for name, schema in (table for checker in checkers for table in checker.tables.items()):
        tables = [table for batch in batches for table in batch.get(name, ())]
        write_parquet(
            part_file(out / name, part), pa.concat_tables([schema.empty_table(), *tables])
        )
