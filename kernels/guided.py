"""Searching sorted hashes in a step or two, since their high bits nearly place them."""

from typing import NamedTuple

import numpy as np

from polydrift.kernels.arrays import Ints, starts_of
from polydrift.kernels.compiled import compiled, inlined
from polydrift.kernels.sparse_rows import read_only_ints


class Guided(NamedTuple):
    """Sorted keys, and where those with each value of the high bits start."""

    keys: Ints
    guide: Ints
    shift: int


def guided(keys: Ints) -> Guided:
    """Return sorted keys with their guide. Negative ones are never found."""
    bits = int(keys.max(initial=1)).bit_length()
    shift = max(bits - len(keys).bit_length(), 0)
    sizes = np.bincount(keys[keys >= 0] >> shift, minlength=(1 << bits - shift) + 1)
    own, guide = read_only_ints(keys, starts_of(sizes) + (keys < 0).sum())
    return Guided(own, guide, shift)


def ranges_of(index: Guided, wanted: Ints) -> tuple[Ints, Ints]:
    """Return where the keys that equal each wanted one start and end."""
    return _ranges(index, *read_only_ints(wanted))


@compiled
def _ranges(index: Guided, wanted: Ints) -> tuple[Ints, Ints]:
    starts, ends = np.empty(len(wanted), np.int32), np.empty(len(wanted), np.int32)
    for n in range(len(wanted)):
        starts[n], ends[n] = range_of(index, wanted[n])
    return starts, ends


@inlined
def range_of(index: Guided, key: int) -> tuple[int, int]:
    """Return where the keys that equal one start and end."""
    slot = min(key >> index.shift, len(index.guide) - 2)
    start = end = int(index.guide[slot])
    for at in range(start, index.guide[slot + 1]):
        start += index.keys[at] < key
        end += index.keys[at] <= key
    return start, end
