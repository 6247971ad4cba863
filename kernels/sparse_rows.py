"""Sparse integer matrices with a row for each view and a column for each possible anchor."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels import sparse, sparse_loops
from polydrift.kernels.arrays import Ints
from polydrift.kernels.compiled import read_only

Rows: TypeAlias = Any  # a scipy.sparse.csr_array whose columns are sorted within each row

N_ANCHORS = 2**31 - 1


def rows_of(starts: Ints, anchors: Ints, weights: Ints) -> Rows:
    return sparse.csr_array(_narrow(weights, anchors, starts), (len(starts) - 1, N_ANCHORS))


def summed(starts: Ints, anchors: Ints, weights: Ints) -> Rows:
    """As `rows_of`, but in any order within a row. Repeated anchors add up."""
    starts, anchors, weights = read_only_ints(starts, anchors, weights)
    entries = sparse_loops.packed(starts, anchors, weights)
    for start, end in pairwise([*starts[:: sparse_loops.SORTED_ROWS].tolist(), len(entries)]):
        entries[start:end].sort()
    return rows_of(*sparse_loops.added(starts, entries))


def spread(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """For each member of some ranges: the number of its range, and the member."""
    owners = np.repeat(np.arange(len(starts)), ends - starts)
    return owners, np.arange(len(owners)) + (ends - np.cumsum(ends - starts))[owners]


def row_numbers(matrix: Rows) -> Ints:
    """The row of each entry."""
    return np.repeat(np.arange(len(matrix.indptr) - 1), np.diff(matrix.indptr))


def where(matrix: Rows, keep: NDArray[np.bool_]) -> Rows:
    """The matrix of the chosen entries."""
    chosen = np.flatnonzero(keep)
    starts = np.searchsorted(chosen, matrix.indptr)
    return rows_of(starts, matrix.indices[chosen], matrix.data[chosen])


def compact(matrix: Rows) -> tuple[Rows, Ints]:
    """The matrix without its empty columns, as a product needs it, and each column's anchor."""
    anchors, columns = np.unique(matrix.indices, return_inverse=True)
    arrays = matrix.data, columns.astype(np.int32), matrix.indptr
    return sparse.csr_array(arrays, shape=(matrix.shape[0], len(anchors))), anchors


def products(left: Rows, left_rows: Ints, right: Rows, right_rows: Ints) -> Ints:
    """The scalar product of each pair of rows. It is quickest where a left row comes many times."""
    slots = 1 << int(16 * np.diff(left.indptr).max(initial=1)).bit_length()
    arrays = left.indptr, left.indices, left.data, left_rows
    others = right.indptr, right.indices, right.data, right_rows
    return sparse_loops.products(slots, *read_only_ints(*arrays, *others))


def ranks(groups: Ints, weights: Ints) -> Ints:
    """Each entry's place in its group, from 0 for the heaviest. Of equals, the earlier wins."""
    order = np.argsort((groups.astype(np.int64) << 31) - weights, kind="stable")
    places = np.arange(len(order))
    first = np.diff(groups[order], prepend=-1) != 0
    result = np.empty_like(order)
    result[order] = places - np.maximum.accumulate(np.where(first, places, 0))
    return result


def heaviest(matrix: Rows, n: int | Ints, group_bits: int = 31) -> Rows:
    """The `n` heaviest entries of each row. Of equals, the earlier wins.

    Or with several `n`, of each group of a row's anchors, whose number is their higher bits.
    """
    arrays = read_only_ints(matrix.indptr, matrix.indices, matrix.data, np.atleast_1d(n))
    return rows_of(*sparse_loops.heaviest(group_bits, *arrays))


def look_up(keys: Ints, values: NDArray[Any], wanted: Ints, default: float) -> NDArray[Any]:
    """The value of each wanted key, where `keys` is sorted."""
    places = np.searchsorted(keys, wanted)
    found = np.append(keys, -1)[places] == wanted
    return np.where(found, np.append(values, default)[places], default)


def read_only_ints(*arrays: Ints) -> tuple[Ints, ...]:
    """In the one type for which the kernels are compiled."""
    return tuple(map(read_only, _narrow(*arrays)))


def _narrow(*arrays: Ints) -> tuple[Ints, ...]:
    return tuple(array.astype(np.int32, copy=False) for array in arrays)
