"""How well other documents fit a text.

A poor fit with its own document says little of a text that fits none well, as one on a general
notion, and much of a text that has close neighbours (Artetxe and Schwenk 2019).
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift.align.embeddings.encoder import Vectors

_NEAREST = 3


class Neighbours(NamedTuple):
    """The openings of some views in one language, as unit vectors."""

    rows: Mapping[str, int]  # by doc_id
    gists: Vectors

    @classmethod
    def of(cls, table: pa.Table | None) -> "Neighbours":
        """From `gist_table`."""
        if not table:
            return cls({}, np.empty((0, 0), np.float32))
        rows = {doc_id: row for row, doc_id in enumerate(table["doc_id"].to_pylist())}
        return cls(rows, table["gist"].combine_chunks().flatten().to_numpy().reshape(len(rows), -1))

    def fit(self, gist: Vectors, doc_id: str) -> float:
        """The mean cosine with the nearest views of other documents. NaN if those are too few."""
        if len(self.rows) <= _NEAREST:
            return np.nan
        cosines = self.gists @ gist
        if doc_id in self.rows:
            cosines[self.rows[doc_id]] = -1
        return float(np.sort(np.partition(cosines, -_NEAREST)[-_NEAREST:]).mean())


def gist_table(doc_ids: Sequence[str], gists: Sequence[Vectors]) -> pa.Table:
    columns = pa.array(doc_ids, pa.string()), pa.array(gists, pa.list_(pa.float32()))
    return pa.table([*columns], ["doc_id", "gist"])
