"""Regrouping rows by key through storage, for joins and group-bys of any size.

Each task of one stage `scatter`s a table into a file of blocks. Each task of the next reads one
`Bucket`: its block of every file. Memory holds one bucket, and a crash loses no finished task.

A file has at most `FAN_OUT` blocks, so requests and the client's offsets grow with the files, and
not with files times buckets. Where there are more buckets, a block holds a range of them, and a
stage in between *relays* each range into finer blocks.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from math import ceil
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.pipeline.execution.job import Job
from polydrift.storage.arrays import table_bytes, table_of
from polydrift.storage.location import Location

# One relay then serves 4,096 buckets, which is 260 GB of text.
FAN_OUT = 64
_RELAYED_BYTES, _SPILL_BYTES = 32 << 20, 48 << 20

# A file, and a range of its bytes.
Block = tuple[Location, int, int]


@dataclass(frozen=True)
class Spill:
    """A scattered table: block b is the bytes `offsets[b]:offsets[b + 1]` of the file.

    It holds `width` buckets, from `first + b * width`. If those are several, a last column says
    which each row is for.
    """

    name: str
    offsets: list[int]
    first: int = 0
    width: int = 1


@dataclass(frozen=True)
class Bucket:
    """The rows of many spills that belong together."""

    index: int
    blocks: list[Block]

    def tables(self) -> list[pa.Table]:
        return list(self.stream())

    def stream(self) -> Iterator[pa.Table]:
        """Block by block, holding few at a time."""
        for run in _runs(self.blocks):
            files, starts, ends = zip(*run, strict=True)
            paths = [file.path for file in files]
            for block in files[0].fs.cat_ranges(paths, list(starts), list(ends), on_error="return"):
                if isinstance(block, Exception):
                    raise block
                yield table_of(block)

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


def scatter(
    table: pa.Table,
    row_buckets: NDArray[Any],
    n_buckets: int,
    file: Location,
    rows: NDArray[Any] | None = None,
    first: int = 0,
) -> Spill:
    """Write a table so that each bucket's rows can be read alone.

    With `rows`, only those go, each as often as it is named. Buckets count from `first`.
    """
    width = max(ceil(n_buckets / FAN_OUT), 1)
    row_blocks = ((row_buckets - first) // width).astype(np.int16)
    order = np.argsort(row_blocks, kind="stable")
    bounds = np.searchsorted(row_blocks[order], np.arange(ceil(n_buckets / width) + 1))
    table = table.combine_chunks()
    sink = pa.BufferOutputStream()
    offsets = [0]
    for start, end in pairwise(bounds):
        if len(own := order[start:end]):
            block = table.take(own if rows is None else rows[own])
            if width > 1:
                block = block.append_column("bucket", [row_buckets[own].astype(np.int32)])
            sink.write(table_bytes(block))
        offsets.append(sink.tell())
    file.write(sink.getvalue())
    return Spill(file.name, offsets, first, width)


def buckets(job: Job, spills: Sequence[Spill], n_buckets: int, folder: Location) -> list[Bucket]:
    """The buckets of some spills, whose files lie directly in `folder`."""
    while spills and spills[0].width > 1:
        # A job has many shuffles, and each stage needs a name of its own.
        name = f"{zlib.crc32(repr((folder.name, spills)).encode()):08x}"
        ranges = sorted(_blocks(spills, folder).items())
        tasks = list(enumerate(Bucket(first, run) for first, own in ranges for run in _runs(own)))
        relayed = job.map(f"relay {name}", _relay, tasks, spills[0].width, folder / name)
        spills = list(chain.from_iterable(relayed))
    blocks = _blocks(spills, folder)
    return [Bucket(index, blocks.get(index, [])) for index in range(n_buckets)]


def gathered(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Join small tables that are alike, since every spill costs each bucket a read."""
    waiting: list[pa.Table] = []
    size = 0
    for table in tables:
        if waiting and (table.schema != waiting[0].schema or size + table.nbytes > _SPILL_BYTES):
            yield pa.concat_tables(waiting)
            waiting, size = [], 0
        waiting.append(table)
        size += table.nbytes
    if waiting:
        yield pa.concat_tables(waiting)


def _blocks(spills: Sequence[Spill], folder: Location) -> dict[int, list[Block]]:
    """By the first bucket that they hold."""
    blocks: dict[int, list[Block]] = {}
    for spill in spills:
        file = folder / spill.name
        for n, (start, end) in enumerate(pairwise(spill.offsets)):
            if end > start:
                blocks.setdefault(spill.first + n * spill.width, []).append((file, start, end))
    return blocks


def _runs(blocks: Sequence[Block]) -> list[list[Block]]:
    runs: list[list[Block]] = []
    size = _RELAYED_BYTES
    for block in blocks:
        if size >= _RELAYED_BYTES:
            runs.append([])
            size = 0
        runs[-1].append(block)
        size += block[2] - block[1]
    return runs


def _relay(numbered: tuple[int, Bucket], width: int, prefix: Location) -> list[Spill]:
    number, blocks = numbered
    spills: list[Spill] = []
    for table in gathered(blocks.stream()):
        last, file = table.num_columns - 1, prefix.parent / f"{prefix.name}-{number}-{len(spills)}"
        rows, row_buckets = table.remove_column(last), table[last].to_numpy()
        spills.append(scatter(rows, row_buckets, width, file, first=blocks.index))
    return spills
