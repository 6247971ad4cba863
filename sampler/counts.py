"""Sparse tables of exact counts, which add up to the same bits in any order."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array

from polydrift.kernels.compiled import compiled, inlined, read_only
from polydrift.sampler import lanes

Integers = NDArray[np.integer[Any]]

_INT32 = np.iinfo(np.int32).max


class Counts(NamedTuple):
    """Compressed sparse rows: no stored zero, and the columns of a row ascend.

    Tables are most of a round's memory and traffic, so topics have 16 bits, and values have 32
    unless one might need 64.
    """

    starts: NDArray[np.int64]
    columns: Integers
    values: Integers


def no_counts(n_rows: int) -> Counts:
    return Counts(np.zeros(n_rows + 1, np.int64), np.empty(0, np.uint16), np.empty(0, np.int32))


def owners(starts: Integers) -> NDArray[np.int32]:
    """For each item, the run that holds it."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def tally(rows: Integers, columns: Integers, n_rows: int, values: Integers | None = None) -> Counts:
    """Sum the values, by default ones, of each (row, column). Columns keep their type."""
    if values is None:
        values = np.ones(len(rows), _holding(len(rows)))
    matrix = csr_array((values, (rows, columns)), shape=(n_rows, _INT32))
    matrix.eliminate_zeros()
    return Counts(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(columns.dtype),
        matrix.data.astype(_holding(_largest(matrix.data))),
    )


def room_for(n_rows: int, n_entries: int, column: DTypeLike, largest: int) -> Counts:
    """A table for a kernel to fill, with an entry to spare. Untouched room takes no memory."""
    entries = (np.empty(n_entries + 1, kind) for kind in (column, _holding(largest)))
    return Counts(np.zeros(n_rows + 1, np.int64), *entries)


def trimmed(table: Counts) -> Counts:
    """A filled table of `room_for`, shrunk in place."""
    for entries in table.columns, table.values:
        entries.resize(table.starts[-1], refcheck=False)
    return table


def add(left: Counts, right: Counts) -> Counts:
    """The sum of two tables with equally many rows."""
    total = room_for(
        len(left.starts) - 1,
        len(left.values) + len(right.values),
        np.result_type(left.columns, right.columns),
        _largest(left.values) + _largest(right.values),
    )
    _add(read_only(left), read_only(right), total)
    return trimmed(total)


def _largest(values: Integers) -> int:
    return max(int(values.max(initial=0)), -int(values.min(initial=0)))


def _holding(largest: int) -> DTypeLike:
    return np.int32 if largest <= _INT32 else np.int64


@compiled
def _add(left: Counts, right: Counts, total: Counts) -> None:
    i = j = size = np.uint64(0)
    for row in range(1, len(total.starts)):
        left_end, right_end = np.uint64(left.starts[row]), np.uint64(right.starts[row])
        # Which side comes next is a toss-up, so it is multiplied in and never branched on.
        while i < left_end and j < right_end:
            a, b = left.columns[i], right.columns[j]
            value = left.values[i] * (a <= b) + right.values[j] * (b <= a)
            total.columns[size], total.values[size] = min(a, b), value
            i, j, size = i + np.uint64(a <= b), j + np.uint64(b <= a), size + np.uint64(value != 0)
        size = _append(total, _append(total, size, left, i, left_end), right, j, right_end)
        i, j, total.starts[row] = left_end, right_end, size


@inlined
def _append(
    total: Counts, size: np.uint64, table: Counts, i: np.uint64, end: np.uint64
) -> np.uint64:
    while i < end:
        total.columns[size], total.values[size] = table.columns[i], table.values[i]
        i, size = np.uint64(lanes.step(i, 1)), size + np.uint64(1)
    return size
