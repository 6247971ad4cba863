"""The groups of `--group-by`, among which the hierarchical mixture shares its components."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from polydrift.ingest.tables.layout import column_name
from polydrift.pipeline.corpus.views import Views
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.settings.tone import ToneSettings
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet

MAX_GROUPS = 10_000


@dataclass(frozen=True)
class Groups:
    """A column of `views/` and its values. Without a column, all views are one group."""

    column: str | None = None
    names: tuple[str, ...] = ("",)

    def of(self, part: Location, n_views: int) -> NDArray[np.int32]:
        if self.column is None:
            return np.zeros(n_views, np.int32)
        return np.asarray(pc.index_in(_values(part, self.column), pa.array(self.names)), np.int32)


def find_groups(job: Job, views: Views, settings: ToneSettings) -> Groups:
    if settings.group_by is None:
        if settings.method == "hdp":
            job.warn("Without --group-by, --method hdp takes all views for one group.")
        return Groups()

    column = column_name(settings.group_by)
    with views.part(0).open() as stream:
        usable = [field.name for field in pq.read_schema(stream) if not field.type.num_fields]
    if column not in usable:
        raise InputError(
            f"--group-by {settings.group_by}: the sources have no such column of plain values. "
            f"They have {', '.join(usable)}."
        )
    if settings.method != "hdp":
        job.warn(f"--group-by has no effect on --method {settings.method}, only on hdp.")
        return Groups()

    parts = [views.part(index) for index in range(views.n_parts)]
    names = {name for found in job.map("find groups", _distinct, parts, column) for name in found}
    _check_count(len(names), column)
    return Groups(column, tuple(sorted(names)))


def _values(part: Location, column: str) -> pa.ChunkedArray:
    """As text, so that the views without a value are one group."""
    return read_parquet(part, [column])[column].cast(pa.string()).fill_null("")


def _distinct(part: Location, column: str) -> list[str]:
    names = _values(part, column).unique()
    _check_count(len(names), column)
    return list(names.to_pylist())


def _check_count(n_groups: int, column: str) -> None:
    if n_groups > MAX_GROUPS:
        raise InputError(
            f"--group-by {column} makes more than {MAX_GROUPS:,} groups. Name a coarser column."
        )
