"""Parquet, cut by row groups and streamed page by page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from polydrift.ingest.pieces import BATCH_BYTES, PIECE_BYTES
from polydrift.ingest.tables.layout import Wanted, column_name
from polydrift.ingest.tables.limits import check_ratio
from polydrift.ingest.tables.parquet_size import (
    check_footer,
    decoded_bytes,
    decoded_sizes,
    safe_rows,
    streamed,
)
from polydrift.ingest.tables.rows import BATCH_ROWS, Batch
from polydrift.storage.location import Location


def parquet_rows(file: Location, wanted: Wanted) -> list["_RowGroups"]:
    with file.open() as stream:
        parquet = streamed(stream)
        schema, metadata = parquet.schema_arrow, parquet.metadata
        partition = _partition(file, schema.names)
        wanted.layout([*schema.names, *partition], str(file))
        check_footer(file, metadata)
        sizes = decoded_sizes(stream, parquet)
    past_int64 = _past_int64(schema, metadata)
    pieces = []
    first_group = first_row = rows = size = 0
    for index in range(metadata.num_row_groups):
        rows += metadata.row_group(index).num_rows
        size += sizes[index]
        if rows and (size >= PIECE_BYTES or index + 1 == metadata.num_row_groups):
            groups = range(first_group, index + 1)
            numbers = range(first_row + 1, first_row + rows + 1)
            pieces.append(_RowGroups(file, size, groups, numbers, partition, past_int64))
            first_group, first_row, rows, size = index + 1, first_row + rows, 0, 0
    return pieces


def _partition(file: Location, names: list[str]) -> dict[str, str]:
    """The columns that Spark and Hive move into the names of folders, such as `lang=de/`."""
    folders = takewhile(lambda folder: "=" in folder, reversed(file.parent.path.split("/")))
    stored = set(map(column_name, names))
    return {
        key: unquote(value).replace("__HIVE_DEFAULT_PARTITION__", "")
        for key, _, value in (folder.partition("=") for folder in folders)
        if column_name(key) not in stored
    }


def _past_int64(schema: pa.Schema, metadata: pq.FileMetaData) -> set[str]:
    """The unsigned columns, mostly hashes, that only a string can hold in a signed world."""
    unsigned = {field.name for field in schema if field.type == pa.uint64()}
    chunks = (
        metadata.row_group(group).column(index)
        for index in range(metadata.num_columns)
        if metadata.schema.column(index).path in unsigned
        for group in range(metadata.num_row_groups)
    )
    return {c.path_in_schema for c in chunks if c.is_stats_set and (c.statistics.max or 0) >> 63}


@dataclass(frozen=True)
class _RowGroups:
    file: Location
    text_bytes: int
    groups: range
    numbers: range
    partition: dict[str, str]
    past_int64: set[str]

    def batches(self, left_out: Counter[str]) -> Iterator[Batch]:
        fitting = BATCH_BYTES * len(self.numbers) // max(self.text_bytes, 1)
        # Repeats do no harm as long as the parts were cut for about so much text.
        start, unforeseen, size = 0, -2 * self.text_bytes, self.file.size()
        with self.file.open() as stream:
            parquet = streamed(stream)
            safe = safe_rows(stream, parquet.metadata, self.groups)
            for rows in parquet.iter_batches(
                max(1, min(fitting, safe, BATCH_ROWS)), list(self.groups), use_threads=False
            ):
                unforeseen += sum(map(decoded_bytes, rows.columns))
                check_ratio(self.file, size, unforeseen)
                table = pa.Table.from_batches([rows])
                for name in self.past_int64:
                    index = table.column_names.index(name)
                    table = table.set_column(index, name, table[name].cast(pa.string()))
                for key, value in self.partition.items():
                    table = table.append_column(key, pa.repeat(value, len(rows)))
                yield Batch(table, str(self.file), "row", self.numbers[start : start + len(rows)])
                start += len(rows)
