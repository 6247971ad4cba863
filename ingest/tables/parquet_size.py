"""How large a Parquet file is once it is read, which may be a million times what it stores."""

from collections.abc import Iterable
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from polydrift.ingest.tables.limits import HARMLESS_BYTES, MAX_ROW, TOO_LONG, check_ratio
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# How a row group is sampled for its decoded size.
_PROBE_ROWS = 64
_PROBE_BYTES = 64 << 20
_SWOLLEN = 1.5
# At most, in UTF-8; and at least, for an item of a list.
_CHARACTER_BYTES, _ITEM_BYTES = 4, 4


def check_footer(file: Location, metadata: pq.FileMetaData) -> None:
    """Refuse what the footer shows to be too large. Arrow unpacks a page, and a list, whole."""
    first_row = 1
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        chunks = list(map(group.column, range(group.num_columns)))
        items = sum(chunk.num_values - group.num_rows for chunk in chunks)
        unpacked = sum(chunk.total_uncompressed_size for chunk in chunks) + _ITEM_BYTES * items
        if unpacked > _CHARACTER_BYTES * MAX_ROW * max(group.num_rows, 1):
            raise InputError(
                f"{file}, row {first_row} or one near it: {TOO_LONG}. Split the document."
            )
        check_ratio(file, sum(chunk.total_compressed_size for chunk in chunks), unpacked)
        first_row += group.num_rows


def streamed(stream: IO[bytes], **options: Any) -> pq.ParquetFile:
    # Without a buffer size Arrow loads a row group whole, however large.
    return pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, **options)


def decoded_sizes(stream: IO[bytes], parquet: pq.ParquetFile) -> list[int]:
    """The bytes of each row group once it is read.

    The footer counts a repeated text once. Groups with such texts store little for each row, so
    groups are sampled in that order, up to the first whose footer proves right.
    """
    groups = list(map(parquet.metadata.row_group, range(parquet.num_row_groups)))
    sizes: list[int] = [group.total_byte_size for group in groups]
    filled = [n for n, group in enumerate(groups) if group.num_rows]
    for index in sorted(filled, key=lambda n: sizes[n] / groups[n].num_rows):
        stored, n_rows, decoded, read = sizes[index], groups[index].num_rows, 0, 0
        probe_rows = min(_PROBE_ROWS, safe_rows(stream, parquet.metadata, [index]))
        for batch in parquet.iter_batches(probe_rows, [index], use_threads=False):
            decoded += sum(map(decoded_bytes, batch.columns))
            read += len(batch)
            if decoded > _PROBE_BYTES or decoded < _SWOLLEN * stored * read / n_rows:
                break
        # Less than this may only mean that the longest texts come first.
        if decoded < _SWOLLEN * stored:
            break
        sizes[index] = decoded * n_rows // read
    return sizes


def decoded_bytes(column: pa.Array) -> int:
    """A column of categories is read as such, and spelled out later."""
    spelled = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    return int(spelled.nbytes)


def safe_rows(stream: IO[bytes], metadata: pq.FileMetaData, groups: Iterable[int]) -> int:
    """How many rows may be read at once, if each repeats the longest value of a dictionary."""
    columns = map(metadata.schema.column, range(metadata.num_columns))
    flat = {
        n: c.path
        for n, c in enumerate(columns)
        if c.physical_type == "BYTE_ARRAY" and c.path == c.name
    }
    parquet = streamed(stream, metadata=metadata, read_dictionary=list(flat.values()))
    longest = 1
    for index in groups:
        group = metadata.row_group(index)
        names = [name for n, name in flat.items() if group.column(n).has_dictionary_page]
        # The first row comes with the whole dictionary.
        for row in islice(parquet.iter_batches(1, [index], names, use_threads=False), bool(names)):
            for column in row.columns:
                if pa.types.is_dictionary(column.type):
                    longest = max(longest, pc.max(pc.binary_length(column.dictionary)).as_py() or 0)
    return max(1, HARMLESS_BYTES // 2 // longest)
