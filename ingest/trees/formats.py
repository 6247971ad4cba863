"""The source of one page to its title, text and blocks."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from polydrift.ingest.trees.block_annotations import annotated
from polydrift.ingest.trees.dialects import plain_html, plain_markdown, plain_rst
from polydrift.ingest.trees.front_matter import Entry, Fault, FrontMatter, read_front_matter
from polydrift.ingest.trees.includes import include_lines
from polydrift.ingest.trees.marked_html import marked_html, marked_markdown
from polydrift.ingest.trees.marks import without_reserved
from polydrift.ingest.trees.prose import prose
from polydrift.ingest.wrapping import unwrapped_blocks
from polydrift.text.blocks import CODE, HEADING, PARAGRAPH, ROW, Block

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
    # The lines at which text from another file stands.
    include_lines: Sequence[int] = ()
    front_matter_fault: Fault | None = None
    # The whole file as it is written, if it is in UTF-8.
    file_text: str | None = None

    @property
    def code_blocks(self) -> list[str]:
        return [block.text for block in self.blocks if block.kind == CODE]


def read_content(source: str, ending: str, is_mdx: bool = False) -> Content:
    """`source` has Unix line ends, and `ending` is one of `PAGES`."""
    if ending == ".txt":
        front = read_front_matter(source)
        return Content(front.get("title"), *_plain_text(source, front.end), [])
    source = without_reserved(source)
    front = FrontMatter() if ending == ".rst" else read_front_matter(source)
    if ending in (".html", ".htm"):
        plain = plain_html(source, front.end)
        heading, blocks = prose(marked_html(plain.text), whole_page=True)
    elif ending == ".rst":
        # docutils is slow to load, and most trees have no use for it.
        from polydrift.ingest.trees.rst import marked_rst

        plain = plain_rst(source)
        heading, blocks = prose(marked_rst(source), whole_page=False)
    else:
        is_mdx = _is_mdx(source, front, is_mdx or ending == ".mdx")
        plain = plain_markdown(source, front.end, is_mdx)
        heading, blocks = prose(marked_markdown(plain.text), whole_page=False)
    in_front = list(_front_matter_blocks(front.prose))
    lines = [(block.line, block.last_line) for block in in_front]
    lines += [plain.lines(block.line or 0, block.last_line or 0) for block in blocks]
    paragraphs: list[str] = []
    headings, placed, end = [], [], 0
    for block, (first, last) in zip(in_front + blocks, lines, strict=True):
        kind, text, _, _, _, _, level, key, literals, _, links = block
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
            placed.append(
                Block(kind, text, start, end, first, last, level, key, literals, links=links)
            )
    return Content(
        front.get("title") or heading,
        "\n\n".join(paragraphs),
        annotated(placed, plain.annotations),
        headings,
        include_lines=include_lines(source, plain.annotations),
        front_matter_fault=front.fault,
    )


def _front_matter_blocks(entries: Sequence[Entry]) -> Iterator[Block]:
    """Yield a paragraph for each entry, under its key. Themes render such values as Markdown."""
    for key, value, line, last_line in entries:
        _, blocks = prose(marked_markdown(plain_markdown(value, 0, False).text), whole_page=False)
        text = " ".join(" ".join(b.text for b in blocks if b.kind != CODE).split())
        literals = tuple(literal for block in blocks for literal in block.literals)
        links = tuple(link for block in blocks for link in block.links)
        if text:
            name = ".".join(key)
            yield Block(PARAGRAPH, text, 0, 0, line, last_line, 0, name, literals, links=links)


def _is_mdx(source: str, front: FrontMatter, by_default: bool) -> bool:
    """A page of Docusaurus may choose for itself, and its imports give it away."""
    if not (by_default or ("@" in source and _DOCUSAURUS_IMPORT.search(source))):
        return False
    return "md" not in map(front.get, ("mdx.format", "format"))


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
