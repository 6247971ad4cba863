"""A run's tables as data frames, for notebooks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pyarrow.parquet as pq

from polydrift.jobs.keywords import keywords
from polydrift.jobs.outcome import Outcome
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.execution import StorageSettings
from polydrift.storage.errors import InputError

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd


class OpenRun:
    """A finished run. Nothing is read until a table is asked for."""

    def __init__(self, run: Run) -> None:
        self._run = run
        # `_manifest.json`, and the number of rows in each table.
        self.manifest: dict[str, Any] = run.manifest.model_dump(mode="json")
        self.tables: dict[str, int] = Outcome.of(run.root, run.manifest).rows

    def __repr__(self) -> str:
        tables = ", ".join(f"{name} ({rows:,} rows)" for name, rows in self.tables.items())
        return f"<run in {self._run.root}: {tables}>"

    def pandas(self, table: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """A whole table, in memory."""
        self._require(table, columns)
        return self._run.read(table, columns).to_pandas()

    def dask(self, table: str, columns: Sequence[str] | None = None) -> dd.DataFrame:
        """A table that is read only as far as a computation needs it."""
        import dask.dataframe as dd

        self._require(table, columns)
        frame: dd.DataFrame = dd.read_parquet(
            [file.path for file in self._run.files(table)],
            columns=columns and list(columns),
            filesystem=self._run.root.fs,
            # Under numpy's types, Dask would turn columns of lists into strings.
            dtype_backend="pyarrow",
        )
        return frame

    def _require(self, table: str, columns: Sequence[str] | None) -> None:
        if table not in self.tables:
            raise InputError(f"The run has no table {table!r}, but {', '.join(self.tables)}.")
        with self._run.files(table)[0].open() as stream:
            names = pq.read_schema(stream).names
        if unknown := [column for column in columns or () if column not in names]:
            raise InputError(f"{table}/ has no column {unknown[0]!r}, but {', '.join(names)}.")


@keywords(StorageSettings)
def open_run(url: Url, settings: StorageSettings) -> OpenRun:
    """Open a finished run: `.pandas("scores")`, `.dask("views")`, `.tables` and `.manifest`."""
    return OpenRun(open_dated(settings.locate(url)))
