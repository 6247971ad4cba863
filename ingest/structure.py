"""The blocks of views, whatever their source."""

import pyarrow as pa

from polydrift.text.block_column import BLOCKS, stored_blocks
from polydrift.text.blocks import Block, plain_blocks


def blocks_in(text: str) -> list[Block]:
    """The blocks of a text that came with none, as a table's does."""
    return plain_blocks(text)


def blocks_of(views: pa.Table, row: int) -> list[Block]:
    """A run of format 1 stored none, and a user's column `blocks` may mean something else."""
    text = views["text"][row].as_py()
    if "blocks" in views.column_names and views["blocks"].type == BLOCKS:
        cell = views["blocks"][row]
        if cell.is_valid:
            return stored_blocks(text, cell)
    return blocks_in(text)
