"""Markdown and HTML as HTML whose text carries marks of the lines that it came from."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from polydrift.ingest.trees.marks import line_mark
from polydrift.ingest.trees.origins import LineNumbers


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """A target stays as it was written, since a translator is to find it in the file."""
        return url.strip()


class TooDeep(Exception):
    """Its argument is the line, from 0."""


# A level of a list counts twice. Past its own limit the parser drops the rest of the page.
DEEPEST_LIST = 100
_NESTING = 2 * DEEPEST_LIST + 2
# The parser would read such a line anew at every level.
_ENDLESS_MARKERS = re.compile(r"^[ \t>]*+(?:[-*][ \t]++){1000}", re.M)


@cache
def _parser(mdx: bool) -> MarkdownIt:
    """Without HTML blocks, so that the Markdown within a <div> or <details> is read as such."""
    parser = _Markdown("commonmark", {"maxNesting": _NESTING})
    # In MDX indentation makes no code.
    return parser.enable(["table", "strikethrough"]).disable(["html_block", *["code"] * mdx])


# A mark goes only where there is text or an image anyway: elsewhere it would end the <head>.
_TAG_OR_TEXT = re.compile(
    r"""(?P<tag><[a-zA-Z/!?](?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+>)|[^\s][^<\n]*+"""
)


def marked_markdown(markdown: str, mdx: bool) -> str:
    if markers := _ENDLESS_MARKERS.search(markdown):
        raise TooDeep(markdown.count("\n", 0, markers.start()))
    parser = _parser(mdx)
    tokens = parser.parse(markdown)
    for token in tokens:
        if token.map is None:
            continue
        first, last = token.map[0], token.map[1] - 1
        if token.nesting > 0 and token.level >= _NESTING - 1:
            raise TooDeep(first)
        if token.children:
            token.children = _marked_inline(token.children, first, last)
        elif token.type in ("fence", "code_block"):
            token.content = f"{line_mark(first)}{token.content}{line_mark(last)}"
    return str(parser.renderer.render(tokens, parser.options, {}))


def _marked_inline(children: list[Token], line: int, last: int) -> list[Token]:
    breaks = [
        child.content.count("\n") if child.type == "html_inline" else child.tag == "br"
        for child in children
    ]
    # The parser keeps no count of the breaks within inline code or a link's brackets.
    uncounted = last - line - sum(breaks)
    marked = [Token("html_inline", "", 0, content=line_mark(line))]
    for child, count in zip(children, breaks, strict=True):
        marked.append(child)
        if uncounted and child.type in ("code_inline", "image", "link_close"):
            count, uncounted = uncounted, 0
        if count:
            line += count
            marked.append(Token("html_inline", "", 0, content=line_mark(line)))
    return marked


def marked_html(html: str) -> str:
    numbers = LineNumbers(html)

    def marked(match: re.Match[str]) -> str:
        if match["tag"] and not match[0].lower().startswith("<img"):
            return match[0]
        return line_mark(numbers.at(match.start())) + match[0]

    return _TAG_OR_TEXT.sub(marked, html)
