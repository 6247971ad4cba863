"""An edit of one column of a table, which is one difference however many rows it has."""

from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from polydrift.align.revisions import form
from polydrift.text.blocks import ROW, Block
from polydrift.text.quoting import quoted

# Edits of fewer rows are told one by one.
FEWEST_ROWS = 3


class ColumnEdit(NamedTuple):
    # The table's first row, among the blocks of today's source.
    table: int
    # From 0.
    column: int
    # 1 if the column is new, -1 if it is gone, and 0 if its cells were edited.
    growth: int

    def told(self, source: Sequence[Block], n_rows: int) -> str:
        """Return what a table has undergone, to follow "The en table"."""
        header = source[self.table].text.split("\t")[self.column : self.column + 1]
        name = f"column {self.column + 1}"
        name += f", {quoted(header[0])}," if any(header) and self.growth >= 0 else ""
        verb = {1: "has gained", -1: "has lost", 0: "has changed in"}[self.growth]
        return f"{verb} {name} in {n_rows:,} rows"


def table_starts(blocks: Sequence[Block]) -> list[int]:
    """Return for each row of a table the place of that table's first."""
    starts: list[int] = []
    for n, block in enumerate(blocks):
        starts.append(starts[-1] if n and block.kind == blocks[n - 1].kind == ROW else n)
    return starts


def column_edit(old: Sequence[Block], new: Sequence[Block], table: int) -> ColumnEdit | None:
    """Return the edit if these are two revisions of a row that differ in just one cell."""
    if [block.kind for block in (*old, *new)] != [ROW, ROW]:
        return None
    before, after = form.cells(old[0]), form.cells(new[0])
    growth, column = len(after) - len(before), Prefix.similarity(before, after)
    is_one = before[column + (growth <= 0) :] == after[column + (growth >= 0) :]
    return ColumnEdit(table, column, growth) if is_one and before != after else None
