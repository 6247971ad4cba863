"""Writing and reading the Parquet files of a run.

Reading stays on the caller's thread. One of Arrow's own that still holds a Python file when the
interpreter ends aborts the process (apache/arrow#34314).
"""

from collections.abc import Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from polydrift.storage.location import Location

# Small enough that looking up one document reads little else.
_ROW_GROUP_BYTES = 1 << 20


def part_file(folder: Location, index: int) -> Location:
    return folder / f"part-{index:05d}.parquet"


def write_parquet(file: Location, table: pa.Table) -> None:
    unique = {"text", "text_hash", "anchors", "weights"}
    plain = [name for name in table.column_names if name not in unique]
    sink = pa.BufferOutputStream()
    pq.write_table(
        table.replace_schema_metadata(),
        sink,
        compression="zstd",
        row_group_size=max(1, len(table) * _ROW_GROUP_BYTES // max(table.nbytes, 1)),
        use_dictionary=[name for name in plain if not pa.types.is_floating(table[name].type)],
        write_statistics=plain,
    )
    file.write(sink.getvalue())


def read_parquet(
    file: Location, columns: Sequence[str] | None = None, where: pc.Expression | None = None
) -> pa.Table:
    """Read one file. With `where`, every column passes through memory."""
    if where is not None:
        table = read_parquet(file).filter(where)
        return table.select(columns or table.column_names)
    with file.open() as stream:
        return pq.ParquetFile(stream, pre_buffer=False).read(columns, use_threads=False)


def read_documents(file: Location, columns: Sequence[str] | None, doc_ids: pa.Array) -> pa.Table:
    """Some documents' rows, from only those row groups that hold any."""
    with file.open() as stream:
        reader = pq.ParquetFile(stream, pre_buffer=False)
        read = partial(reader.read_row_group, use_threads=False)
        found = [reader.schema_arrow.empty_table().select(columns or reader.schema_arrow.names)]
        for group in range(reader.num_row_groups):
            wanted = pc.is_in(read(group, ["doc_id"])["doc_id"], doc_ids)
            if pc.any(wanted).as_py():
                found.append(read(group, columns).filter(wanted))
    return pa.concat_tables(found)


def matching_rows(table: pa.Table, wanted: pa.Table, *key: str) -> pa.Array:
    """Return the row of `table` with the key of each of the wanted rows, or null if it has none."""

    def keys(rows: pa.Table) -> pa.Array:
        return pc.binary_join_element_wise(*rows.select(key).columns, "\0").combine_chunks()

    return pc.index_in(keys(wanted), keys(table))


def count_rows(file: Location) -> int:
    with file.open(cache_type="none") as stream:
        return int(pq.read_metadata(stream).num_rows)
