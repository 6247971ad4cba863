"""HTML to the blocks that a reader sees."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, cast
from urllib.parse import unquote

from lxml import etree

from polydrift.ingest.trees.marks import BLOCK_END, LINE_MARK, link_target, without_targets
from polydrift.ingest.wrapping import one_line
from polydrift.text.blocks import (
    CODE,
    HEADING,
    ITEM,
    LINK,
    PARAGRAPH,
    QUOTATION,
    ROW,
    Block,
    Link,
    Literal,
)

_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "dl", "dt"}
    | {"details", "div", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li"}
    | {"main", "nav", "ol", "ul", "p", "pre", "section", "summary", "table", "title", "tr"}
    | {f"h{level}" for level in range(1, 7)}
)
_UNSEEN = frozenset(
    {"button", "iframe", "math", "nav", "noscript", "rp", "rt", "script", "select", "style", "svg"}
    | {"template"}
)
_UNSEEN_ROLES = frozenset({"banner", "contentinfo", "navigation", "search"})
# The link sign that site generators put beside a heading, and line numbers beside code.
_UNSEEN_CLASSES = frozenset({"hash-link", "header-anchor", "headerlink", "linenos"})
_LANGUAGE = re.compile(r"(?:^|\s)(?:lang(?:uage)?|highlight)-([\w+#][\w+#-]*)")
_KINDS = {"pre": CODE, "title": "title", "li": ITEM, "tr": ROW} | {
    f"h{level}": HEADING for level in range(1, 7)
}
# Quotation marks also set off the page's own remarks.
_REMARK = re.compile(r"\W*(?:note|tip|important|caution)\b|\[!", re.I)
_TARGETS = {"a": "href", "img": "src"}


def prose(html: str, *, whole_page: bool) -> tuple[str, list[Block]]:
    """The title, and blocks that have no offsets yet, and whose lines are those of the marks.

    Of a whole page that marks its main content, only that is kept.
    """
    reader = _Reader(whole_page)
    # The stubs demand methods of a target that lxml leaves optional.
    parser = etree.HTMLParser(target=cast(Any, reader), encoding="utf-8", huge_tree=True)
    parser.feed(f"{html}\n".encode())
    parser.close()
    depth = max((scope for scope, block in reader.blocks if block.text), default=0)
    blocks = [block for scope, block in reader.blocks if scope == depth and block.kind != "title"]
    titles = [block for block in blocks if block.kind == HEADING]
    if whole_page:
        # <title> mostly carries the site's name too.
        named = [block for _, block in reader.blocks if block.kind == "title"]
        titles = [block for block in titles if block.level == 1] + named + titles
    return titles[0].text if titles else "", blocks


# What an element's content is: its kind of block, a heading's level, whether it is unseen, its
# scope (2 within <main>, 1 within <article> alone), and whether it is quoted.
_Context = tuple[str, int, bool, int, bool]


class _Reader:
    """A target for lxml's parser. It builds no tree, so that depth has no limit."""

    def __init__(self, whole_page: bool) -> None:
        self.blocks: list[tuple[int, Block]] = []
        self._whole_page = whole_page
        self._stack: list[_Context] = [(PARAGRAPH, 0, False, 0, False)]
        self._line = 0
        # Of the block that is being read.
        self._text: list[str] = []
        self._lines: list[int] = []
        self._literals: list[Literal] = []
        self._links: list[Link] = []
        # Of the open <a>: its number among the links, and where its words start in the text.
        self._anchor: tuple[int, int] | None = None
        self._cell_ends: list[int] = []
        self._key: str | None = None
        self._code_start: int | None = None
        self._opens_item = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _BLOCKS:
            self._end_block(tag)
        elif tag in ("br", "td", "th"):
            self._add_space()
        kind, level, unseen, scope, is_quoted = self._stack[-1]
        own = _KINDS.get(tag)
        if own in (CODE, HEADING, "title") or (own and kind in (PARAGRAPH, ITEM)):
            kind, level = own, int(tag[1]) if own == HEADING else 0
        self._opens_item |= own == ITEM
        role, classes = None, ""
        if attributes:
            role, classes = attributes.get("role"), attributes.get("class", "")
            unseen |= role in _UNSEEN_ROLES or not _UNSEEN_CLASSES.isdisjoint(classes.split())
        if self._whole_page:
            scope = max(scope, 2 if "main" in (tag, role) else int(tag == "article"))
            unseen |= tag == "footer" and scope == 0
        unseen |= tag in _UNSEEN
        self._stack.append((kind, level, unseen, scope, is_quoted or tag == "blockquote"))
        if unseen:
            return
        if kind == CODE:
            if language := _LANGUAGE.search(classes):
                self._key = language[1].lower()
        elif tag == "code":
            self._code_start = len(self._text)
        elif attributes:
            if kind == HEADING and not self._key:
                self._key = attributes.get("id")
            if tag in _TARGETS and (target := link_target(attributes.get(_TARGETS[tag], ""))):
                if tag == "a":
                    self._anchor = len(self._links), len(self._text)
                self._literals.append(Literal(LINK, unquote(target).strip()))
                self._links.append(Link(target))
                self._lines.append(self._line)

    def end(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._end_block(tag)
        elif tag == "code" and self._code_start is not None:
            if code := " ".join("".join(self._text[self._code_start :]).split()):
                self._literals.append(Literal(CODE, code))
            self._code_start = None
        elif tag == "a" and self._anchor:
            (n, start), self._anchor = self._anchor, None
            words = one_line(without_targets("".join(self._text[start:])))
            self._links[n] = Link(self._links[n].target, words)
        elif tag in ("td", "th"):
            self._cell_ends.append(len(self._text))
            self._add_space()
        elif tag == BLOCK_END and self._lines:
            self._lines.append(self._line)
        self._stack.pop()

    def data(self, text: str) -> None:
        _, _, unseen, _, _ = self._stack[-1]
        is_mark = True
        for piece in LINE_MARK.split(text):
            if is_mark := not is_mark:
                self._line = int(piece)
            elif piece and not unseen:
                self._text.append(piece)
                if not piece.isspace():
                    self._lines.append(self._line)

    def close(self) -> None:
        self._end_block("p")

    def _add_space(self) -> None:
        kind, _, unseen, _, _ = self._stack[-1]
        if not unseen:
            self._text.append("\n" if kind == CODE else " ")

    def _end_block(self, tag: str) -> None:
        kind, level, unseen, scope, is_quoted = self._stack[-1]
        if not unseen and (kind != CODE or tag == "pre"):
            if self._lines:
                self._add(kind, level, scope, is_quoted)
                self._lines, self._literals, self._links = [], [], []
            self._text, self._cell_ends = [], []
            self._key = self._code_start = self._anchor = None

    def _add(self, kind: str, level: int, scope: int, is_quoted: bool) -> None:
        text = without_targets("".join(self._text))
        last = self._lines[-1]
        if kind == CODE:
            text, last = "\n".join(map(str.rstrip, text.split("\n"))).strip("\n"), self._line
        elif kind == ROW:
            cells = (self._text[a:b] for a, b in pairwise([0, *self._cell_ends, None]))
            text = "\t".join(one_line(without_targets("".join(cell))) for cell in cells).rstrip()
        else:
            text = one_line(text)
        if not text or (kind == ITEM and not self._opens_item):
            kind, level = PARAGRAPH, 0
        self._opens_item = False
        if text or self._literals:
            key = self._key if kind in (HEADING, CODE) else None
            if kind == PARAGRAPH and is_quoted and not _REMARK.match(text):
                key = QUOTATION
            first, literals, links = self._lines[0], tuple(self._literals), tuple(self._links)
            block = Block(kind, text, 0, 0, first, last, level, key, literals, False, links)
            self.blocks.append((scope, block))
