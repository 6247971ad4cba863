"""The array types that kernels take and return."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]


def starts_of(lengths: ArrayLike) -> NDArray[np.int64]:
    """Return the offsets of consecutive runs of these lengths, with the end of the last."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))
