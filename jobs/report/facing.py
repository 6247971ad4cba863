"""Which blocks of a version face which of its reference."""

from collections.abc import Sequence
from typing import NamedTuple

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.pairing import Bead
from polydrift.align.blocks.side_by_side import facing_rows
from polydrift.text.blocks import Block
from polydrift.text.documents import Pair


class Facing(NamedTuple):
    """Whatever comes in twos is the reference's, and then the version's."""

    # The names under which the page holds the blocks, once for all pairs.
    texts: tuple[str, str]
    blocks: tuple[Sequence[Block], Sequence[Block]]
    # None for versions that do not follow each other block by block.
    rows: list[Bead] | None
    # Whether both sides lie in the version's own file.
    is_bilingual: bool = False


def whole_blocks(pair: Pair, rows: list[Bead] | None = None) -> Facing:
    """Return the views' own blocks. Independent versions have no rows."""
    view, reference, _ = pair
    return Facing((reference.lang, view.lang), (reference.blocks, view.blocks), rows)


def translated(aligned: Aligned) -> Facing:
    cut = " in sentences" if aligned.source.is_in_sentences else ""
    blocks = aligned.source.blocks, aligned.translation.blocks
    return Facing((aligned.source_lang + cut, aligned.lang + cut), blocks, facing_rows(aligned))


def keyed(pair: Pair) -> Facing:
    """Catalogues, in the order of the source. One with no template has its own source strings."""
    view, reference, _ = pair
    strings = view.other_blocks("source_blocks")
    is_alone = strings is not None and reference.other_blocks("source_blocks") is None
    sources = strings if strings and is_alone else reference.blocks
    left = {block.key: range(n, n + 1) for n, block in enumerate(view.blocks)}
    rows = [Bead(range(n, n + 1), left.pop(b.key, range(0))) for n, b in enumerate(sources)]
    faced = {n for row in rows for n in row.translation}
    rows += [Bead(range(0), range(n, n + 1)) for n in range(len(view.blocks)) if n not in faced]
    name = f"source of {view.lang}" if is_alone else reference.lang
    return Facing((name, view.lang), (sources, view.blocks), rows, is_alone)
