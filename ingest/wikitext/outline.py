"""An article's blocks in the making. A dump has thousands in a megabyte, so none is an object."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain

import numpy as np
import pyarrow as pa

from polydrift.ingest.wikitext.unmarking import Unmarked
from polydrift.text import blocks
from polydrift.text.block_column import BLOCKS

_KINDS = (blocks.PARAGRAPH, blocks.ITEM, blocks.HEADING, blocks.CODE)
PARAGRAPH, ITEM, HEADING, CODE = range(len(_KINDS))
WIDTH = 4


@dataclass(slots=True)
class Outline:
    # Kind, level, start and end of each block in turn.
    numbers: list[int] = field(default_factory=list)
    # Each with the index of its block: a literal's kind and text, and code with its language.
    literals: list[tuple[int, str, str]] = field(default_factory=list)
    listings: list[tuple[int, str, str | None]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.numbers) // WIDTH


def blocks_column(outlines: Sequence[Outline], texts: Unmarked) -> pa.Array:
    """Return the column `blocks`, with offsets into the texts without their markers."""
    firsts = list(accumulate(map(len, outlines), initial=0))
    count = firsts[-1]
    numbers = np.fromiter(chain.from_iterable(own.numbers for own in outlines), np.int32)
    kinds, levels, starts, ends = numbers.reshape(count, WIDTH).T
    views = np.arange(len(outlines)).repeat(np.diff(firsts))
    starts, ends = texts.moved(views, starts), texts.moved(views, ends)
    code: list[str | None] = [None] * count
    keys = code.copy()
    owners, literals = [], []
    for first, outline in zip(firsts, outlines, strict=False):
        for index, text, language in outline.listings:
            code[first + index], keys[first + index] = text, language
        for index, kind, text in outline.literals:
            owners.append(first + index)
            literals.append((kind, text))
    block = BLOCKS.value_type
    columns = {
        "kind": pa.array(_KINDS).take(kinds),
        "text": pa.array(code, pa.string()),
        "start": pa.array(starts),
        "end": pa.array(ends),
        "line": pa.nulls(count, pa.int32()),
        "last_line": pa.nulls(count, pa.int32()),
        "level": pa.array(levels),
        "key": pa.array(keys, pa.string()),
        "literals": pa.ListArray.from_arrays(
            np.searchsorted(owners, np.arange(count + 1)).astype(np.int32),
            pa.array(literals, block.field("literals").type.value_type),
        ),
        "ignored": pa.repeat(False, count),
    }
    rows = pa.StructArray.from_arrays([columns[own.name] for own in block], fields=list(block))
    return pa.ListArray.from_arrays(pa.array(firsts, pa.int32()), rows)
