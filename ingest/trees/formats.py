"""The source of one page to its title, text and blocks."""

import re
from typing import NamedTuple

from polydrift.ingest.malformed import Malformed
from polydrift.ingest.trees.asides import with_asides
from polydrift.ingest.trees.dialects import Plain, plain_html, plain_markdown, plain_rst
from polydrift.ingest.trees.front_matter import body_start, front_matter_entry
from polydrift.ingest.trees.marked_html import DEEPEST_LIST, TooDeep, marked_html, marked_markdown
from polydrift.ingest.trees.marks import without_reserved
from polydrift.ingest.trees.prose import prose
from polydrift.ingest.wrapping import unwrapped_blocks
from polydrift.text.blocks import CODE, HEADING, ROW, Block

PAGES = (".md", ".markdown", ".mdx", ".rst", ".html", ".htm", ".txt")
# How Hugging Face's doc-builder gives a heading its id, and shows a part on a condition.
_CONDITION = re.compile(r"\{(?:#if [^{}]*+|:else[^{}]*+|/if)\} ?")
_BRACKETED_ID = re.compile(r"(.*\S) ?\[\[([^\[\]]++)\]\]")
_DOCUSAURUS_IMPORT = re.compile(r"""^import .{,200}['"]@(?:theme|site|docusaurus)/""", re.M)


class Content(NamedTuple):
    title: str
    # The prose, with a blank line between blocks. Code is left out.
    text: str
    # One that is only an image has no text and an empty span, and the image as its literal.
    blocks: list[Block]
    # Which of the text's paragraphs the markup calls headings.
    headings: list[int]
    # Of a bilingual catalogue, the source string of each block.
    source_blocks: list[Block] | None = None

    @property
    def code_blocks(self) -> list[str]:
        return [block.text for block in self.blocks if block.kind == CODE]


def read_content(source: str, ending: str, is_mdx: bool = False) -> Content:
    """`source` has Unix line ends, and `ending` is one of `PAGES`."""
    title, start = "", 0
    if ending != ".rst":
        title, start = front_matter_entry(source, "title"), body_start(source)
    if ending == ".txt":
        return Content(title, *_plain_text(source, start), [])
    source = without_reserved(source)
    if ending in (".html", ".htm"):
        plain = plain_html(source, start)
        heading, blocks = prose(marked_html(plain.text), whole_page=True)
    elif ending == ".rst":
        # docutils is slow to load, and most trees have no use for it.
        from polydrift.ingest.trees.rst import marked_rst

        plain = plain_rst(source)
        heading, blocks = prose(marked_rst(source), whole_page=False)
    else:
        is_mdx = _is_mdx(source, is_mdx or ending == ".mdx")
        plain = plain_markdown(source, start, is_mdx)
        heading, blocks = prose(_rendered(plain, is_mdx), whole_page=False)
    paragraphs: list[str] = []
    headings, placed, end = [], [], 0
    for kind, text, _, _, first, last, level, key, literals, _ in blocks:
        start = end
        if text and kind != CODE:
            start += 2 * bool(paragraphs)
            paragraphs.append(" ".join(text.split()) if kind == ROW else text)
            end = start + len(paragraphs[-1])
        if kind == HEADING:
            headings.append(len(paragraphs) - 1)
            if bracketed := _BRACKETED_ID.fullmatch(text):
                text, key = bracketed.groups()
        text = text if kind == CODE else _CONDITION.sub("", text).rstrip()
        if text or literals:
            lines = plain.lines(first or 0, last or 0)
            placed.append(Block(kind, text, start, end, *lines, level, key, literals))
    blocks = with_asides(placed, plain.asides)
    return Content(title or heading, "\n\n".join(paragraphs), blocks, headings)


def _is_mdx(source: str, by_default: bool) -> bool:
    """A page of Docusaurus may choose for itself, and its imports give it away."""
    if not (by_default or ("@" in source and _DOCUSAURUS_IMPORT.search(source))):
        return False
    return "md" not in (front_matter_entry(source, key) for key in ("mdx.format", "format"))


def _rendered(plain: Plain, is_mdx: bool) -> str:
    try:
        return marked_markdown(plain.text, is_mdx)
    except TooDeep as error:
        cause = f"lists or quotes are nested more than {DEEPEST_LIST} levels deep. Flatten them."
        raise Malformed(cause, plain.lines(error.args[0], error.args[0])[0]) from None


def _plain_text(source: str, start: int) -> tuple[str, list[Block]]:
    lines = [line.strip() for line in source[start:].split("\n")]
    kept = [n for n, line in enumerate(lines) if line or (n and lines[n - 1])]
    text = "\n".join(lines[n] for n in kept).rstrip()
    first = source.count("\n", 0, start) + 1
    numbers = [first + n for n in kept]
    return text, [
        block._replace(
            line=numbers[(block.line or 1) - 1], last_line=numbers[(block.last_line or 1) - 1]
        )
        for block in unwrapped_blocks(text)
    ]
