"""What is usual for a measure among the views of one language beside another, by their length.

Faults lie on one side, and may be many. So the spread is read from the other side alone.

A corpus may mix close translations with freely written documents. What is usual among the former
would make faults of the latter, so a norm is kept near its measure's `Expectation`.
"""

from dataclasses import dataclass

import numpy as np

from polydrift.checks.interface import Expectation
from polydrift.kernels.arrays import Floats

_VIEWS_A_BAND, _BANDS = 100, 6
# An expectation counts as this many views, so a corpus of a few is judged mostly by it.
_EXPECTATION_VIEWS = 5
# The median of a measure that faults raise lies at most so many spreads below its expectation.
_STRICTEST = 0.5


@dataclass(frozen=True)
class Norm:
    """The median and spread in each band of lengths."""

    lengths: list[float]
    centres: list[float]
    spreads: list[float]

    def at(self, lengths: Floats) -> tuple[Floats, Floats]:
        return np.interp(lengths, self.lengths, self.centres), np.interp(
            lengths, self.lengths, self.spreads
        )


def expected_norm(expectation: Expectation) -> Norm:
    """Return the norm of a measure of which no corpus has been seen."""
    return Norm([0.0], [expectation.centre], [expectation.spread])


def learn_norm(values: Floats, lengths: Floats, expectation: Expectation, sign: int) -> Norm:
    """Return the norm of some values. `sign` is 1 if faults can only raise them."""
    is_bounded = sign > 0 and expectation.bounds_centre
    lowest = expectation.centre - _STRICTEST * expectation.spread if is_bounded else -np.inf
    norm = Norm([], [], [])
    n_bands = min(max(len(values) // _VIEWS_A_BAND, 1), _BANDS, len(np.unique(lengths)))
    for band in np.array_split(np.argsort(lengths, kind="stable"), n_bands):
        low, median = np.quantile(values[band], [0.16, 0.5]).tolist()
        trust = len(band) / (len(band) + _EXPECTATION_VIEWS)
        spread = trust * (median - low) + (1 - trust) * expectation.spread
        norm.lengths.append(float(np.median(lengths[band])))
        norm.centres.append(max(trust * median + (1 - trust) * expectation.centre, lowest))
        norm.spreads.append(max(spread, expectation.spread))
    return norm
