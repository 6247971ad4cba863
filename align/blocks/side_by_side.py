"""A translation's blocks in rows beside its source's, and the table that holds those rows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.pairing import Bead
from polydrift.kernels.arrays import starts_of

_ROW = pa.struct(dict.fromkeys(("reference_start", "reference_end", "start", "end"), pa.int32()))
ALIGNMENTS = pa.schema({"doc_id": pa.string(), "lang": pa.string(), "rows": pa.list_(_ROW)})


def facing_rows(aligned: Aligned) -> list[Bead]:
    """Return every block in order, but one that has moved faces its partner in the translation."""
    if not aligned.moves:
        return aligned.path
    moves = {bead.translation.start: bead for bead in aligned.moves}
    moved = {(side, n) for bead in aligned.moves for side in (0, 1) for n in bead[side]}
    return [
        bead if bead.source else moves.get(bead.translation.start, bead)
        for bead in aligned.path
        if (bead.translation and bead.translation.start in moves)
        or moved.isdisjoint((side, n) for side in (0, 1) for n in bead[side])
    ]


def alignment_table(pages: Sequence[Aligned]) -> pa.Table:
    """Return the rows of `alignments/` for some translations."""
    rows, views = list(map(facing_rows, pages)), [page.pair.view for page in pages]
    bounds = [n for own in rows for a, b in own for n in (a.start, a.stop, b.start, b.stop)]
    fields = np.array(bounds, np.int32).reshape(-1, 4).T
    starts = starts_of(np.array([len(own) for own in rows], np.int64))
    column = pa.ListArray.from_arrays(starts, pa.StructArray.from_arrays(fields, fields=_ROW))
    names = [view.doc_id for view in views], [view.lang for view in views]
    return pa.table([*names, column], schema=ALIGNMENTS)


def stored_rows(table: pa.Table) -> dict[tuple[str, str], list[Bead]]:
    """Return the rows that `alignment_table` was given, by id and language."""
    column = table["rows"].combine_chunks()
    a, b, c, d = (field.to_pylist() for field in column.flatten().flatten())
    beads = list(map(Bead, map(range, a, b), map(range, c, d)))
    edges = pairwise(starts_of(column.value_lengths()).tolist())
    names = zip(table["doc_id"].to_pylist(), table["lang"].to_pylist(), strict=True)
    return {name: beads[start:end] for name, (start, end) in zip(names, edges, strict=True)}
