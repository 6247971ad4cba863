"""The blocks of views, whatever their source."""

import re
from contextlib import suppress

import pyarrow as pa

from polydrift.ingest.malformed import Malformed
from polydrift.ingest.wrapping import unwrapped_blocks
from polydrift.text.block_column import BLOCKS, stored_blocks
from polydrift.text.blocks import Block

# Each starts with a sign that prose seldom has, which makes the search quick.
_MARKDOWN_SIGN = re.compile(
    r"""\#(?<![^\n]\#)(?:\#{1,5}[ ]\S | [ ]\S[^\n]*+(?:\n\n|\Z) | (?<=\A\#)[ ])
      | ```(?<![^\n ]```) | ~~~(?<![^\n ]~~~)
      | \]\([^\s()/\#.]*+[/\#.][^\s()]*+[ )]
      | \|[ :]*+---
      | <!--[ ]*+polydrift""",
    re.VERBOSE,
)
_CODE_OR_BOLD = re.compile(
    r"`(?<![\w`]`)[^`\s'][^`\n]*+(?<!\s)`(?![a-zA-Z])|\*\*(?<![\w*]\*\*)\w[^*\n]*+\*\*"
)
_PARAGRAPH_TO_A_LINE = re.compile(r"\n(?<=[.。]\n)(?![\s*-]|\d+\.)")
_FRONT_MATTER = re.compile(r"(?:---|\+\+\+)\n")
_HTML = re.compile(r"<(?:!doctype|html|body|article|section|div|h[1-6]|p|[ou]l|table)\b", re.I)


def blocks_in(text: str) -> list[Block]:
    """The blocks of a text that came with none, as a table's does. It may be Markdown or HTML."""
    # That it is markup is a guess, so what is past a reader's limits is read as plain text.
    with suppress(Malformed):
        if _is_markdown(text):
            return _read_as(text, ".md")
        if _HTML.match(text):
            return _read_as(text, ".html")
    return unwrapped_blocks(text)


def blocks_of(views: pa.Table, row: int) -> list[Block]:
    """Return a view's stored blocks. A user's column `blocks` may mean something else."""
    text = views["text"][row].as_py()
    if "blocks" in views.column_names and views["blocks"].type == BLOCKS:
        cell = views["blocks"][row]
        if cell.is_valid:
            return stored_blocks(text, cell)
    return blocks_in(text)


def _is_markdown(text: str) -> bool:
    if _FRONT_MATTER.match(text) or _MARKDOWN_SIGN.search(text):
        return True
    if "`" not in text and "**" not in text:
        return False
    # Some prose quotes with backticks, and Markdown would join its lines into one paragraph.
    return not _PARAGRAPH_TO_A_LINE.search(text) and _CODE_OR_BOLD.search(text) is not None


def _read_as(markup: str, ending: str) -> list[Block]:
    """Point each block at its own words in the markup or, if markup parts them, at its lines."""
    # Slow to load, and dumps do not need them.
    from polydrift.ingest.trees.formats import read_content
    from polydrift.ingest.trees.origins import LineNumbers

    blocks, numbers = read_content(markup, ending).blocks, LineNumbers(markup)
    starts: list[int] = []
    ends: list[int] = []
    cursor = 0
    for block in blocks:
        start = max(cursor, numbers.start((block.line or 1) - 1))
        end = max(start, numbers.ends[(block.last_line or 1) - 1])
        shares_line = bool(ends) and ends[-1] > start
        if block.text and (found := markup.find(block.text, start, end)) >= 0:
            start, end = found, found + len(block.text)
        elif shares_line:
            start = max(start, markup.find(block.text.partition(" ")[0], start, end))
        if shares_line:
            ends[-1] = start
        cursor = end if end - start == len(block.text) else min(end, start + len(block.text))
        starts.append(start)
        ends.append(end)
    return [b._replace(start=s, end=e) for b, s, e in zip(blocks, starts, ends, strict=True)]
