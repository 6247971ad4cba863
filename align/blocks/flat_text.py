"""Text with no markup, which is aligned sentence by sentence."""

from collections.abc import Iterator, Sequence

from polydrift.align.blocks.skeleton import OPENING, SENTENCE
from polydrift.text.blocks import CODE, HEADING, ROW, Block
from polydrift.text.sentences import sentences


def is_flat(blocks: Sequence[Block]) -> bool:
    return not any(b.level or b.literals or b.kind in (CODE, ROW) for b in blocks)


def by_sentences(text: str, blocks: Sequence[Block]) -> list[Block]:
    """The sentences of some blocks of a view's text, as blocks of their own."""
    return [sentence for block in blocks for sentence in _sentences(text, block)]


def _sentences(text: str, block: Block) -> Iterator[Block]:
    if block.kind == HEADING:
        yield block
        return
    written = text[block.start : block.end]
    # A block's lines can be told apart only if the text has kept their breaks.
    has_lines = block.line and block.last_line == block.line + written.count("\n")
    line, last_line, seen = block.line, block.last_line, 0
    for start, end in sentences(written.replace("\n", " ")):
        if has_lines and line:
            line += written.count("\n", seen, start)
            last_line = line + written.count("\n", start, end)
        span = block.start + start, block.start + end
        kind = SENTENCE if start else OPENING
        yield Block(kind, written[start:end], *span, line, last_line, ignored=block.ignored)
        seen = start
