"""How one language's views use the encoder's pieces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift.align.embeddings.encoder import Vectors
from polydrift.kernels.arrays import Ints

_COUNTS = pa.schema([("piece", pa.int32()), ("views", pa.int32())])


class Usage(NamedTuple):
    # For each of the encoder's pieces, in nats.
    rarities: Vectors
    # The mean of what is written in the language, which says only what language it is.
    centre: Vectors

    @classmethod
    def of(cls, counts: pa.Table | None, table: Vectors) -> "Usage":
        """From `piece_counts`. With none, all pieces are alike."""
        counts = _COUNTS.empty_table() if counts is None else counts
        seen, views = counts["piece"].to_numpy(), np.zeros(len(table))
        views[seen] = counts["views"].to_numpy()
        rarities = np.log((views.max() + 2) / (views + 1))
        shares = views[seen] * rarities[seen]
        centre = (shares / shares.sum()) @ table[seen]
        return cls(rarities.astype(np.float32), centre.astype(np.float32))


def piece_counts(views: Sequence[Ints]) -> pa.Table:
    """In how many of the views each piece occurs."""
    distinct = np.concatenate([np.empty(0, np.int64), *map(np.unique, views)])
    return pa.table(list(np.unique(distinct, return_counts=True)), schema=_COUNTS)
