"""Tone standardised within each language, and the gap between a document's views."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.lexicon.sums import Floats
from polydrift.pipeline.corpus.tokens import document_starts
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.tone.tables import TONE_GAPS
from polydrift.storage.arrays import read_arrow
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet

_UNIT = 2**40


@dataclass(frozen=True)
class Moments:
    """Sums over tones, as integers in steps of 2⁻⁴⁰ so that they add exactly."""

    n: int = 0
    total: int = 0
    squares: int = 0

    @classmethod
    def of(cls, tones: Floats) -> "Moments":
        steps = [round(tone * _UNIT) for tone in tones.tolist()]
        return cls(len(steps), sum(steps), sum(step * step for step in steps))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.n + other.n, self.total + other.total, self.squares + other.squares)

    def standardise(self, tones: Floats) -> Floats:
        """NaN where the language's tones do not vary."""
        spread = math.sqrt(self.n * self.squares - self.total**2) or math.nan
        return (tones * float(self.n * _UNIT) - float(self.total)) / spread


def write_gaps(job: Job, drafts: list[Location], moments: dict[str, Moments]) -> None:
    """Finish the drafts of `tone/`, and write `tone_gaps/`."""
    job.map("compare tones", _finish_part, list(enumerate(drafts)), moments, job.out)


def _finish_part(
    numbered: tuple[int, Location], moments: dict[str, Moments], out: Location
) -> None:
    index, draft = numbered
    views = read_arrow(draft)
    tones = views["tone"].to_numpy()
    standard = np.full(len(views), math.nan)
    for lang, own in moments.items():
        rows = np.asarray(pc.equal(views["lang"], lang), bool)
        standard[rows] = own.standardise(tones[rows])
    position = views.schema.get_field_index("standard_tone")
    views = views.set_column(position, "standard_tone", pa.array(standard, mask=np.isnan(standard)))
    write_parquet(part_file(out / "tone", index), views)
    write_parquet(part_file(out / "tone_gaps", index), _gaps(views))


def _gaps(views: pa.Table) -> pa.Table:
    doc_ids, langs, tones = (views[c].to_pylist() for c in ("doc_id", "lang", "standard_tone"))
    rows = []
    for start, end in pairwise(document_starts(views).tolist()):
        if end - start < 2:
            continue
        row = {"doc_id": doc_ids[start], "n_views": end - start}
        scored = sorted((tones[v], langs[v]) for v in range(start, end) if tones[v] is not None)
        if len(scored) < 2:
            row["reason"] = "too_few_scored_views"
        else:
            low, row["most_negative_lang"] = scored[0]
            high, row["most_positive_lang"] = scored[-1]
            row["gap"] = high - low
        rows.append(row)
    return pa.Table.from_pylist(rows, TONE_GAPS)
