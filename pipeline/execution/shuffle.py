"""Regrouping rows by key through storage, for joins and group-bys of any size.

Each task of one stage `scatter`s a table into a file of blocks, one block a bucket. Each task of
the next reads one `Bucket`: its block of every file. Only offsets pass through the client, memory
holds one bucket, and a crash loses no finished task.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.storage.arrays import table_bytes, table_of
from polydrift.storage.location import Location


@dataclass(frozen=True)
class Spill:
    """A scattered table: bucket b is the bytes `offsets[b]:offsets[b + 1]` of the file."""

    name: str
    offsets: list[int]


@dataclass(frozen=True)
class Bucket:
    """The rows of many spills that belong together."""

    index: int
    blocks: list[tuple[Location, int, int]]

    def tables(self) -> list[pa.Table]:
        if not self.blocks:
            return []
        files, starts, ends = zip(*self.blocks, strict=True)
        paths = [file.path for file in files]
        blocks = files[0].fs.cat_ranges(paths, list(starts), list(ends), on_error="return")
        for block in blocks:
            if isinstance(block, Exception):
                raise block
        return [table_of(block) for block in blocks]

    def read(self, schema: pa.Schema) -> pa.Table:
        """All its rows, in the order of the spills and of the rows within each."""
        return pa.concat_tables(self.tables() or [schema.empty_table()])


def key_hashes(keys: pa.Array | pa.ChunkedArray) -> NDArray[np.uint32]:
    """A hash of strings or integers that is the same in every process and release."""
    if pa.types.is_integer(keys.type):
        hashes = np.asarray(keys).astype(np.uint32)
    else:
        hashes = np.fromiter(map(zlib.crc32, keys.cast(pa.binary()).to_pylist()), np.uint32)
    return hashes * np.uint32(2654435761)  # Knuth's multiplier spreads near keys over the range


def bucket_of(keys: pa.Array | pa.ChunkedArray, n_buckets: int) -> NDArray[np.int64]:
    """Buckets are ranges of the hash, so their order is the same whatever their number."""
    return (key_hashes(keys).astype(np.int64) * n_buckets) >> 32


def scatter(table: pa.Table, row_buckets: NDArray[Any], n_buckets: int, file: Location) -> Spill:
    """Write a table so that each bucket's rows can be read alone."""
    order = np.argsort(row_buckets, kind="stable")
    bounds = np.searchsorted(row_buckets[order], np.arange(n_buckets + 1))
    table = table.combine_chunks()
    sink = pa.BufferOutputStream()
    offsets = [0]
    for start, end in pairwise(bounds):
        if end > start:
            sink.write(table_bytes(table.take(order[start:end])))
        offsets.append(sink.tell())
    file.write(sink.getvalue())
    return Spill(file.name, offsets)


def buckets(spills: Sequence[Spill], n_buckets: int, folder: Location) -> list[Bucket]:
    """The buckets of some spills, whose files lie directly in `folder`."""
    files = [folder / spill.name for spill in spills]
    return [
        Bucket(
            index,
            [
                (file, spill.offsets[index], spill.offsets[index + 1])
                for file, spill in zip(files, spills, strict=True)
                if spill.offsets[index + 1] > spill.offsets[index]
            ],
        )
        for index in range(n_buckets)
    ]
