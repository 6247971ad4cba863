"""Some blocks of a version, as a finding places them and as its message names them."""

from collections.abc import Sequence

from polydrift.align.revisions import form
from polydrift.align.revisions.diff import part
from polydrift.text.blocks import HEADING, Block
from polydrift.text.documents import Place, View
from polydrift.text.quoting import quoted


def place_of(view: View, blocks: range) -> Place:
    """Return the place of some blocks or, for an empty range, the place where they belong."""
    if blocks:
        place = view.place_of_blocks(blocks.start, blocks[-1])
        return place._replace(text=form.text(part(view.blocks, blocks)))
    ignored = _all_ignored(view.blocks[max(0, blocks.start - 1) : blocks.start + 1])
    if not blocks.start:
        return Place(None, 0, 0, view.blocks[0].line if view.blocks else 1, ignored=ignored)
    before = view.blocks[blocks.start - 1]
    line = before.last_line and min(before.last_line + 1, view.blocks[-1].last_line or 0)
    return Place(None, before.end, before.end, line, None, view.sections[blocks.start - 1], ignored)


def place_of_title(view: View) -> Place:
    """Return the place of the title in a page's front matter."""
    return Place(view.title or None, line=1, last_line=1, ignored=_all_ignored(view.blocks))


def named(blocks: Sequence[Block]) -> str:
    """Return words for some blocks, such as: the item “Wait.” and the next block."""
    first, more = blocks[0], len(blocks) - 1
    if first.kind == HEADING and more:
        return f"the section {quoted(first.text)} ({more + 1} blocks)"
    name = f"the {first.kind if first.text else 'image'} {quoted(form.text([first]))}"
    return name + (f" and the next {more} blocks" if more > 1 else " and the next block" * more)


def _all_ignored(blocks: Sequence[Block]) -> bool:
    return bool(blocks) and all(block.ignored for block in blocks)
