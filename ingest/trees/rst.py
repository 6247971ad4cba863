"""reStructuredText as HTML whose text carries marks of its lines. docutils parses it."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives, states

from polydrift.ingest.malformed import Malformed
from polydrift.ingest.trees.marks import BLOCK_END, line_mark
from polydrift.ingest.trees.sphinx import Shows, directive_shows, role

_TAGS = {
    "paragraph": "p",
    "term": "p",
    "line": "p",
    "rubric": "p",
    "attribution": "p",
    "field_name": "p",
    "option_group": "p",
    "literal_block": "pre",
    "doctest_block": "pre",
    "list_item": "li",
    "literal": "code",
    "row": "tr",
    "entry": "td",
}
_UNSEEN = (nodes.Invisible, nodes.label, nodes.footnote_reference, nodes.citation_reference)
_OPTION = re.compile(r":[\w-]++:(?:\s|$)")
# The parser's line for a node may be off by a title's underline, or a table's rule.
_NEARBY = (0, -1, 1, -2, 2, -3, 3)
# Its search for inline markup grows with the square of a paragraph's length.
_LONGEST_PARAGRAPH = 20_000
# A substitution stands for a name or a phrase. A long one, used often, would fill the memory.
_LONGEST_SUBSTITUTION = 500
_ERROR = 3
_DEEPEST = 100
_TOO_DEEP = "its lists or directives are nested too deeply. Flatten them."
# docutils keeps its directives and its nested parsers in globals.
_LOCK = threading.Lock()


def marked_rst(source: str) -> str:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.line_length_limit, settings.file_insertion_enabled = len(source) * 8, False
    document = utils.new_document("", settings)
    # docutils would end a line at each of these, and an editor does not.
    source = re.sub("[\x1c-\x1e\x85\u2028\u2029]", " ", source)
    if _depth(source) > _DEEPEST:
        raise Malformed(_TOO_DEEP)
    try:
        with _any_directive():
            Parser(inliner=_inliner()).parse(source, document)
        return _Writer(document, source.split("\n")).html(document, 0)
    except RecursionError:
        raise Malformed(_TOO_DEEP) from None


def _depth(source: str) -> int:
    """Of indentation. The parser would copy the rest of the page at each level."""
    indents, deepest = [0], 0
    for margin in re.finditer(r"(?m)^[ \t]*+(?=\S)", source):
        while len(margin[0]) < indents[-1]:
            indents.pop()
        indents += [len(margin[0])] * (len(margin[0]) > indents[-1])
        deepest = max(deepest, len(indents) - 1)
    return deepest


@contextmanager
def _any_directive() -> Iterator[None]:
    """A site's extensions are not installed here, and none of docutils' own may read a file."""
    with _LOCK:
        look_up = directives.directive
        setattr(directives, "directive", lambda *_: (_Directive, []))  # noqa: B010
        try:
            yield
        finally:
            directives.directive = look_up


class _Directive(Directive):
    has_content = True

    def run(self) -> list[nodes.Node]:
        shows, body = directive_shows(self.name) or Shows.CONTENT, self.content
        has_argument = bool(body) and body.offset(0) == self.lineno - 1
        argument = body[0] if has_argument else ""
        if isinstance(self.state, states.SubstitutionDef):
            return [nodes.inline("", " ".join(body) if shows == Shows.TEXT else "")]
        # The argument and the options end at the first blank line.
        has_head = bool(body) and body.offset(0) <= self.lineno
        head = next((n for n, line in enumerate(body) if not line), len(body)) * has_head
        options = next((n for n in range(head) if _OPTION.match(body[n])), head)
        content, found = body[head:], nodes.container(classes=[self.name])
        found.line = self.lineno
        if shows == Shows.NOTHING:
            return []
        if shows == Shows.CODE:
            code = "\n".join(content if has_argument or options < head else body).strip("\n")
            found += nodes.literal_block(code, code, classes=[f"language-{argument}"])
            found[0].line = self.lineno + len(self.block_text.rstrip().split("\n")) - 1
            found[0].line -= code.count("\n")
            return [found]
        if shows == Shows.FILE:
            found += nodes.image(argument, uri=argument)
        elif shows in (Shows.TEXT, Shows.TITLE) or not has_argument:
            self.state.nested_parse(body[:options], self.content_offset, found)
        if content:
            self.state.nested_parse(content, content.offset(0), found)
        return [found]


def _inliner() -> states.Inliner:
    """Its patterns come from its own class's attributes, so a subclass would have none."""
    inliner: Any = states.Inliner()
    parse = inliner.parse

    def interpreted(written: str, body: str, name: str, line: int) -> tuple[list[Any], list[Any]]:
        text, link, is_code = role(name or "title", nodes.unescape(body))
        kind = nodes.literal if is_code else nodes.reference
        return [kind(written, text, refuri=link)], []

    inliner.interpreted = interpreted
    inliner.parse = lambda text, *rest: (
        parse(text, *rest) if len(text) <= _LONGEST_PARAGRAPH else ([nodes.Text(text)], [])
    )
    return inliner  # type: ignore[no-any-return]


class _Writer:
    def __init__(self, document: nodes.document, lines: list[str]) -> None:
        self._document, self._lines, self._line = document, lines, 0
        targets = list(document.findall(nodes.target))
        self._links = {name: t.get("refuri") for t in targets for name in t["names"]}
        self._anonymous = (t.get("refuri") for t in targets if t.get("anonymous"))

    def html(self, node: nodes.Node, level: int) -> str:
        if not isinstance(node, nodes.Element):
            return escape(node.astext())
        if isinstance(node, nodes.system_message):
            # It holds what could not be parsed, which a reader is still meant to see.
            lost = node.findall(nodes.literal_block) if node["level"] >= _ERROR else ()
            return "".join(
                self._block("p", own, escape(own.astext()), node.get("line")) for own in lost
            )
        if isinstance(node, nodes.target):
            return escape(node.astext())
        if isinstance(node, _UNSEEN) or self._is_metadata(node):
            return ""
        if isinstance(node, nodes.substitution_reference):
            text = self._document.substitution_defs.get(node["refname"], node).astext()
            return escape(text[:_LONGEST_SUBSTITUTION])
        if isinstance(node, nodes.image):
            return self._block("p", node, f'<img src="{escape(node["uri"])}">', node.parent.line)
        level += isinstance(node, nodes.section)
        tag = f"h{min(max(level, 1), 6)}" if isinstance(node, nodes.title) else self._tag(node)
        inner = "".join(self.html(child, level) for child in node.children)
        if isinstance(node, nodes.reference):
            link = node.get("refuri") or self._links.get(node.get("refname"))
            link = link or (next(self._anonymous, None) if node.get("anonymous") else None)
            return f'<a href="{escape(link)}">{inner}</a>' if link else inner
        if tag and tag != "code" and isinstance(node, nodes.TextElement | nodes.option_group):
            return self._block(tag, node, inner, node.line or node.parent.line)
        return f"<{tag}>{inner}</{tag}>" if tag else inner

    def _tag(self, node: nodes.Element) -> str | None:
        """In a list-table the outer items are rows, and the inner ones cells."""
        if isinstance(node, nodes.list_item):
            above: Any = node
            for tag in ("tr", "td"):
                above = above.parent.parent if above.parent is not None else None
                if above is None or "list-table" in above["classes"]:
                    return "li" if above is None else tag
        return _TAGS.get(node.tagname)

    def _is_metadata(self, node: nodes.Element) -> bool:
        """Fields such as :orphan: above the title."""
        if not (isinstance(node, nodes.field_list) and node.parent is self._document):
            return False
        seen = (
            own for own in self._document.children if not isinstance(own, nodes.PreBibliographic)
        )
        return next(seen) is node

    def _block(self, tag: str, node: nodes.Element, inner: str, near: int | None) -> str:
        written = (node.rawsource or node.astext()).strip("\n").split("\n")
        start = near - 1 if near else self._line
        nearby = (start + n for n in _NEARBY if self._line <= start + n < len(self._lines))
        first = next((n for n in nearby if written[0].strip() in self._lines[n]), start)
        first, last = (min(max(first, 0) + n, len(self._lines) - 1) for n in (0, len(written) - 1))
        if isinstance(node.parent, nodes.entry) or self._tag(node.parent) == "td":
            # The cells of a row are one block, and the next may start on the same line.
            self._line = max(self._line, first)
            return f"{line_mark(self._line)}{inner} "
        first = max(first, self._line)
        self._line = last = max(first, last)
        language = escape(" ".join(node["classes"])) if tag == "pre" else ""
        marked = f"{line_mark(first)}{inner}{line_mark(last)}<{BLOCK_END}></{BLOCK_END}>"
        return f'<{tag} class="{language}">{marked}</{tag}>'
