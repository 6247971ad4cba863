"""What a file's comments and attribute lists say about its blocks."""

import re
from bisect import bisect_left

from polydrift.text.blocks import HEADING, Block

_REQUEST = re.compile(r"\W++polydrift\s*+:\s*+(ignore(?:-start|-end|-page)?)(?![\w-]*\w)", re.I)
_HEADING_ID = re.compile(r"(?:\{:?|\{/\*|<!--)(?:\s*+\.[\w-]++)*+\s*+#([\w:.-]*\w)")


def with_asides(blocks: list[Block], asides: list[tuple[int, str]]) -> list[Block]:
    """Give headings their ids, and mark the blocks that are to be ignored."""
    blocks = list(blocks)
    last_lines = [block.last_line or 0 for block in blocks]
    ignored: set[int] = set()
    opened: int | None = None
    for line, aside in asides:
        following = bisect_left(last_lines, line)
        request = _REQUEST.match(aside)
        match request and request[1].lower():
            case "ignore-page":
                return [block._replace(ignored=True) for block in blocks]
            case "ignore":
                ignored.add(following)
            case "ignore-start" if opened is None:
                opened = following
            case "ignore-end" if opened is not None:
                ends_one = following < len(blocks) and (blocks[following].line or 0) <= line
                ignored.update(range(opened, following + ends_one))
                opened = None
            case None if following < len(blocks) and (found := _HEADING_ID.match(aside)):
                block = blocks[following]
                if block.kind == HEADING and block.line == line:
                    blocks[following] = block._replace(key=found[1])
    ignored.update(range(len(blocks) if opened is None else opened, len(blocks)))
    return [b._replace(ignored=True) if n in ignored else b for n, b in enumerate(blocks)]
