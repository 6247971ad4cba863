"""Blocks as the column `blocks` of `views/`, and the other columns of a page's structure."""

from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.text.blocks import ENTRY, FUZZY, Block, Link, Literal

BLOCKS = pa.list_(
    pa.struct(
        {
            "kind": pa.string(),
            "text": pa.string(),  # null where it is just `start:end` of the view's text
            "start": pa.int32(),
            "end": pa.int32(),
            "line": pa.int32(),
            "last_line": pa.int32(),
            "level": pa.int32(),
            "key": pa.string(),
            "literals": pa.list_(pa.struct({"kind": pa.string(), "text": pa.string()})),
            "ignored": pa.bool_(),
        }
    )
)
# A block's `links` are stored among its literals: the target, a tab, and the words.
_WRITTEN_LINK = "written_link"
INCLUDE_LINES = pa.list_(pa.int32())
FRONT_MATTER_FAULT = pa.struct({"cause": pa.string(), "line": pa.int32(), "text": pa.string()})


def block_column(texts: Iterable[str], blocks: Iterable[Sequence[Block]]) -> pa.Array:
    """For some views, each with its text."""

    def stored(text: str, block: Block) -> tuple[Any, ...]:
        own = None if block.text == text[block.start : block.end] else block.text
        literals: tuple[tuple[str, str], ...] = block.literals
        if block.links:
            literals += tuple((_WRITTEN_LINK, "\t".join(link)) for link in block.links)
        return (block.kind, own, *block[2:-3], literals, block.ignored)

    rows = zip(texts, blocks, strict=True)
    return pa.array(([stored(text, block) for block in own] for text, own in rows), BLOCKS)


def stored_blocks(text: str, cell: pa.ListScalar) -> list[Block]:
    """One view's blocks, from its cell of the column."""
    return blocks_from(text, _fields(cell.values))


def stored_cells(column: pa.ChunkedArray) -> list[list[tuple[Any, ...]] | None]:
    """Every cell, for `blocks_from`. Decoding them together is far quicker than one by one."""
    fields = iter(_fields(pc.list_flatten(column).combine_chunks()))
    sizes = pc.list_value_length(column).to_pylist()
    return [None if size is None else list(islice(fields, size)) for size in sizes]


def blocks_from(text: str, cell: Iterable[tuple[Any, ...]]) -> list[Block]:
    """Return the blocks of one of `stored_cells`, whose view has this text."""
    return [
        Block._make((row[0], text[row[2] : row[3]], *row[2:]) if row[1] is None else row)
        for row in cell
    ]


def _fields(blocks: pa.StructArray) -> Iterable[tuple[Any, ...]]:
    *plain, stored, ignored = blocks.flatten()
    literals: list[tuple[Literal, ...]] = [()] * len(blocks)
    links: list[tuple[Link, ...]] = [()] * len(blocks)
    owners = pc.list_parent_indices(stored).to_pylist()
    entries = zip(owners, *(own.to_pylist() for own in stored.flatten().flatten()), strict=True)
    for owner, own in groupby(entries, itemgetter(0)):
        found, written = [], []
        for _, kind, text in own:
            if kind == _WRITTEN_LINK:
                written.append(Link(*text.rpartition("\t")[::2]))
            else:
                found.append(Literal(kind, text))
        literals[owner], links[owner] = tuple(found), tuple(written)
    columns = (column.to_pylist() for column in plain)
    return zip(*columns, literals, ignored.to_pylist(), links, strict=True)


def are_catalogues(views: pa.Table) -> NDArray[np.bool_]:
    """Which views' blocks are entries. Only a table with `source_blocks` has any."""
    names = {"blocks", "source_blocks"}
    if not (names <= set(views.column_names) and views["blocks"].type == BLOCKS):
        return np.zeros(len(views), bool)
    cells = (cell.values for cell in views["blocks"])
    return np.array([bool(c) and c.field("kind")[0].as_py() in (ENTRY, FUZZY) for c in cells], bool)
