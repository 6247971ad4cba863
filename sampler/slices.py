"""A table in slices, so that no one machine has to sum or send all of it.

Slice i of n holds the rows i, i + n, i + 2n and so on. Words are numbered by how widespread they
are, so slices come out equally large without a look at the table.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.arrays import starts_of
from polydrift.kernels.compiled import compiled, read_only
from polydrift.sampler import lanes
from polydrift.sampler.counts import Counts


def slice_of(table: Counts, index: int, n_slices: int) -> Counts:
    if n_slices == 1:
        return table
    firsts, ends = table.starts[index:-1:n_slices], table.starts[index + 1 :: n_slices]
    part = _room(ends - firsts, [table])
    _copy_rows(read_only(table), read_only(firsts), read_only(ends), part, read_only(part.starts))
    return part


def joined(slices: Sequence[Counts]) -> Counts:
    """The table that these are the slices of."""
    if (n_slices := len(slices)) == 1:
        return slices[0]
    lengths = np.empty(sum(len(part.starts) - 1 for part in slices), np.int64)
    for index, part in enumerate(slices):
        lengths[index::n_slices] = np.diff(part.starts)
    table = _room(lengths, slices)
    for index, part in enumerate(map(read_only, slices)):
        places = read_only(table.starts[index::n_slices])
        _copy_rows(part, part.starts[:-1], part.starts[1:], table, places)
    return table


def starts_in_slice(starts: NDArray[np.int64], index: int, n_slices: int) -> NDArray[np.int64]:
    """Where runs of a table's rows, such as its languages, start among a slice's rows."""
    return -((index - starts) // n_slices)


def _room(lengths: NDArray[np.int64], like: Sequence[Counts]) -> Counts:
    starts = starts_of(lengths)
    columns = np.empty(starts[-1], np.result_type(*(table.columns for table in like)))
    values = np.empty(starts[-1], np.result_type(*(table.values for table in like)))
    return Counts(starts, columns, values)


@compiled
def _copy_rows(
    source: Counts,
    firsts: NDArray[np.int64],
    ends: NDArray[np.int64],
    target: Counts,
    places: NDArray[np.int64],
) -> None:
    for row in range(len(firsts)):
        i, shift = firsts[row], places[row] - firsts[row]
        while i < ends[row]:
            target.columns[np.uint64(i + shift)] = source.columns[np.uint64(i)]
            target.values[np.uint64(i + shift)] = source.values[np.uint64(i)]
            i = lanes.step(i, 1)
