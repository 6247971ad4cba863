"""An article's blocks and links. A dump has thousands in a megabyte, so none is an object."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain

import numpy as np
import pyarrow as pa

from polydrift.ingest.wikitext.links import title_of
from polydrift.text import blocks
from polydrift.text.block_column import BLOCKS
from polydrift.text.wikilinks import WIKILINKS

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
    # The target of each link as it was marked, and the start and end of each label in turn.
    targets: list[str] = field(default_factory=list)
    edges: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.numbers) // WIDTH


def links_column(outlines: Sequence[Outline], capitalizes: bool) -> pa.Array:
    """Return the column `links`, in which no target's document is known yet."""
    firsts = list(accumulate((len(own.targets) for own in outlines), initial=0))
    targets = pa.array([target for own in outlines for target in own.targets], pa.string())
    targets = targets.dictionary_encode()
    titles = [title_of(target, capitalizes) for target in targets.dictionary.to_pylist()]
    edges = np.fromiter(chain.from_iterable(own.edges for own in outlines), np.int32)
    members = [pa.array(titles, pa.string()).take(targets.indices), edges[::2], edges[1::2]]
    links = pa.StructArray.from_arrays(
        [*members, pa.nulls(len(targets), pa.string())], fields=list(WIKILINKS.value_type)
    )
    return pa.ListArray.from_arrays(pa.array(firsts, pa.int32()), links)


def blocks_column(outlines: Sequence[Outline]) -> pa.Array:
    """Return the column `blocks`."""
    firsts = list(accumulate(map(len, outlines), initial=0))
    count = firsts[-1]
    numbers = np.fromiter(chain.from_iterable(own.numbers for own in outlines), np.int32)
    kinds, levels, starts, ends = numbers.reshape(count, WIDTH).T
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
