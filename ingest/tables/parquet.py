"""Parquet, cut by row groups and streamed page by page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import IO
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from polydrift.ingest.pieces import BATCH_BYTES, PIECE_BYTES
from polydrift.ingest.tables.layout import Wanted, column_name
from polydrift.ingest.tables.rows import BATCH_ROWS, Batch
from polydrift.storage.location import Location

# How a row group is sampled for its decoded size.
_PROBE_ROWS = 64
_PROBE_BYTES = 64 << 20
_SWOLLEN = 1.5


def parquet_rows(file: Location, wanted: Wanted) -> list["_RowGroups"]:
    with file.open() as stream:
        parquet = _streamed(stream)
        schema, metadata = parquet.schema_arrow, parquet.metadata
        partition = _partition(file, schema.names)
        wanted.layout([*schema.names, *partition], str(file))
        sizes = _decoded_sizes(parquet)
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


def _streamed(stream: IO[bytes]) -> pq.ParquetFile:
    # Without a buffer size Arrow loads a row group whole, however large.
    return pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)


def _decoded_sizes(parquet: pq.ParquetFile) -> list[int]:
    """The bytes of each row group once it is read.

    The footer counts a repeated text once. Groups with such texts store little for each row, so
    groups are sampled in that order, up to the first whose footer proves right.
    """
    groups = list(map(parquet.metadata.row_group, range(parquet.num_row_groups)))
    sizes: list[int] = [group.total_byte_size for group in groups]
    filled = [n for n, group in enumerate(groups) if group.num_rows]
    for index in sorted(filled, key=lambda n: sizes[n] / groups[n].num_rows):
        stored, n_rows, decoded, read = sizes[index], groups[index].num_rows, 0, 0
        for batch in parquet.iter_batches(_PROBE_ROWS, [index], use_threads=False):
            decoded += sum(map(_decoded_bytes, batch.columns))
            read += len(batch)
            if decoded > _PROBE_BYTES or decoded < _SWOLLEN * stored * read / n_rows:
                break
        # Less than this may only mean that the longest texts come first.
        if decoded < _SWOLLEN * stored:
            break
        sizes[index] = decoded * n_rows // read
    return sizes


def _decoded_bytes(column: pa.Array) -> int:
    """A column of categories is read as such, and spelled out later."""
    spelled = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    return int(spelled.nbytes)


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
        start = 0
        with self.file.open() as stream:
            for rows in _streamed(stream).iter_batches(
                max(1, min(fitting, BATCH_ROWS)), list(self.groups), use_threads=False
            ):
                table = pa.Table.from_batches([rows])
                for name in self.past_int64:
                    index = table.column_names.index(name)
                    table = table.set_column(index, name, table[name].cast(pa.string()))
                for key, value in self.partition.items():
                    table = table.append_column(key, pa.repeat(value, len(rows)))
                yield Batch(table, str(self.file), "row", self.numbers[start : start + len(rows)])
                start += len(rows)
