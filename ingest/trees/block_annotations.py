"""What a file's comments, attribute lists and embedding tags say about its blocks."""

import re
from bisect import bisect_left
from urllib.parse import unquote

from polydrift.text.blocks import CODE, HEADING, LINK, PARAGRAPH, Block, Literal

_REQUEST = re.compile(
    r"[<{%.]\W*+polydrift\s*+:\s*+(ignore(?:-start|-end|-page)?)(?![\w-]*\w)", re.I
)
_HEADING_ID = re.compile(r"(?:\{:?|\{/\*|<!--)(?:\s*+\.[\w-]++)*+\s*+#([\w:.-]*\w)")
_EMBEDDED = re.compile(
    r"""(?:(?:\{\{[<%]|\{%|<iframe|<[A-Z])[^>]*?\ssrc=["'] | <<<[ ]++
        | [`~:]{3,}+[ ]*+\{(?:figure|image|literalinclude)\}[ ]++
    )((?<=["'])[^"']++ | [^\s{]++)""",
    re.VERBOSE,
)


def annotated(blocks: list[Block], annotations: list[tuple[int, str]]) -> list[Block]:
    """Return the blocks with what is embedded, with headings' ids, and marked if ignored."""
    blocks = _with_embedded(blocks, annotations)
    last_lines = [block.last_line or 0 for block in blocks]
    ignored: set[int] = set()
    opened: int | None = None
    for line, annotation in annotations:
        following = bisect_left(last_lines, line)
        request = _REQUEST.match(annotation)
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
            case None if following < len(blocks) and (found := _HEADING_ID.match(annotation)):
                block = blocks[following]
                if block.kind == HEADING and block.line == line:
                    blocks[following] = block._replace(key=found[1])
    ignored.update(range(len(blocks) if opened is None else opened, len(blocks)))
    return [b._replace(ignored=True) if n in ignored else b for n, b in enumerate(blocks)]


def _with_embedded(blocks: list[Block], annotations: list[tuple[int, str]]) -> list[Block]:
    """What a figure's shortcode or a frame shows is a link, as an image is."""
    found: list[Block] = []
    waiting = blocks[::-1]
    for line, annotation in annotations:
        if not (source := _EMBEDDED.match(annotation)):
            continue
        while waiting and (waiting[-1].line or 0) <= line:
            found.append(waiting.pop())
        first, link = line - annotation.count("\n"), Literal(LINK, unquote(source[1]))
        if not found or (found[-1].last_line or 0) < first:
            end = found[-1].end if found else 0
            found.append(Block(PARAGRAPH, "", end, end, first, line, literals=(link,)))
        elif found[-1].kind != CODE:
            found[-1] = found[-1]._replace(literals=(*found[-1].literals, link))
    return found + waiting[::-1]
