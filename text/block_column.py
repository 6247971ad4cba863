"""Blocks as the column `blocks` of `views/`."""

from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from polydrift.text.blocks import Block, Literal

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


def block_column(texts: Iterable[str], blocks: Iterable[Sequence[Block]]) -> pa.Array:
    """For some views, each with its text."""

    def stored(text: str, block: Block) -> tuple[Any, ...]:
        own = None if block.text == text[block.start : block.end] else block.text
        return (block.kind, own, *block[2:])

    rows = zip(texts, blocks, strict=True)
    return pa.array(([stored(text, block) for block in own] for text, own in rows), BLOCKS)


def stored_blocks(text: str, cell: pa.ListScalar) -> list[Block]:
    """One view's blocks, from its cell of the column."""
    columns = (column.to_pylist() for column in cell.values.flatten())
    return [
        Block(
            kind,
            text[start:end] if own is None else own,
            start,
            end,
            line,
            last_line,
            level,
            key,
            tuple(Literal(**literal) for literal in literals),
            ignored,
        )
        for kind, own, start, end, line, last_line, level, key, literals, ignored in zip(
            *columns, strict=True
        )
    ]
