"""One part's documents as the signals read them, and the evidence that passes between stages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
from pydantic import ConfigDict, TypeAdapter

from polydrift.ingest.structure import blocks_of
from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.scoring.learned import Learned
from polydrift.signals.documents import Documents
from polydrift.signals.features import Columns, held_against
from polydrift.signals.signal import Clue, Knowledge, Options, Signal
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet

# What the topic model and the anchors say of each view, before any signal; and what the
# signals have measured at their first look.
GIVEN, MEASURED = "given", "measured"
# Decoded, a view takes several times the memory that it does in Arrow.
_VIEWS_AT_ONCE = 500
_CLUES = TypeAdapter(list[Clue], config=ConfigDict(ser_json_inf_nan="constants"))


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

    def write_clues(self, part: int, clues: list[Clue]) -> None:
        """As JSON in a table, which compresses it."""
        cells = pa.array([_CLUES.dump_json(clues)], pa.large_binary())
        write_arrow(self.folder / f"{part}.clues", pa.table({"json": cells}))

    def clues(self, part: int) -> dict[str, list[Clue]]:
        """By document."""
        found: dict[str, list[Clue]] = {}
        stored = read_arrow(self.folder / f"{part}.clues")
        for clue in _CLUES.validate_json(stored["json"][0].as_py()):
            found.setdefault(clue.doc_id, []).append(clue)
        return found

    def measured(self, part: int, signals: Sequence[Signal]) -> Columns:
        """What is given and measured, with the features that the signals' norms give."""
        measured = {**self.columns(part, GIVEN), **self.columns(part, MEASURED)}
        for signal in filter(has_norms, signals):
            measured |= held_against(self.model.norms(signal.name), signal.measures, measured)
        return measured

    def documents(self, part: int, measured: Columns, knowledge: Knowledge) -> Iterator[Documents]:
        """A few hundred views at a time."""
        views = read_parquet(self.views.part(part))
        starts = document_starts(views)
        cuts = starts[np.searchsorted(starts, np.arange(0, len(views), _VIEWS_AT_ONCE))]
        for start, end in pairwise(np.unique([*cuts, len(views)]).tolist()):
            own = {name: column[start:end] for name, column in measured.items()}
            langs, source_lang = knowledge.langs, self.options.source_lang
            yield Documents.of(views[start:end], blocks_of, langs, source_lang, own)


def has_norms(signal: Signal) -> bool:
    return any(measure.expectation for measure in signal.measures)


def clues_in(documents: Documents, clues: dict[str, list[Clue]]) -> list[Clue]:
    doc_ids = (documents.views[rows[0]].doc_id for rows in documents.rows())
    return [clue for doc_id in doc_ids for clue in clues.get(doc_id, ())]
