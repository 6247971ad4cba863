"""Markdown and HTML as HTML whose text carries marks of the lines that it came from."""

import re
from html import escape
from typing import Any

from pyromark import Markdown, Options

from polydrift.ingest.trees.marks import NOTHING, line_mark
from polydrift.ingest.trees.origins import LineNumbers

_PARSER = Markdown(options=Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH)
# A tag that may open one of CommonMark's HTML blocks, within which no Markdown would be read.
_OPENING_TAG = re.compile(r"<(?<![^\s>]<)(?<!\]: <)(?=[!?]|/?[a-zA-Z][\w-]*+(?:\s|/?>|$))")
# The elements that part blocks or cells. Emphasis changes nothing that is read.
_ELEMENTS = {
    "Paragraph": "p",
    "BlockQuote": "blockquote",
    "List": "ul",
    "Item": "li",
    "Table": "table",
    "TableHead": "tr",
    "TableRow": "tr",
    "TableCell": "td",
    "Link": "a",
}
_BREAKS = {"SoftBreak": "\n", "HardBreak": "<br>\n", "Rule": "<hr>"}
# A mark goes only where there is text or an image anyway: elsewhere it would end the <head>.
_TAG_OR_TEXT = re.compile(
    r"""(?P<tag><[a-zA-Z/!?](?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+>)|[^\s][^<\n]*+"""
)


def marked_markdown(markdown: str) -> str:
    """Return as much of a page's HTML as `prose` reads."""
    markdown = _OPENING_TAG.sub(NOTHING + "<", markdown)
    lines, html = _Lines(markdown), list[str]()
    events: Any = _PARSER.events_with_range(markdown, merge_text=True)
    for event, span in events:
        if isinstance(event, str):
            html.append(_BREAKS[event])
            continue
        [(kind, content)] = event.items()
        if kind == "Text":
            html += lines.mark(span["start"]), escape(content, quote=False)
        elif kind == "Code":
            html += lines.mark(span["start"]), f"<code>{escape(content, quote=False)}</code>"
        elif kind in ("InlineHtml", "Html"):
            html += lines.mark(span["start"]), content
        else:
            tag: dict[str, Any] = content if isinstance(content, dict) else {content: None}
            [(name, details)] = tag.items()
            if name == "Heading":
                html.append(f"</{details}>" if kind == "End" else f"<{details['level']}>")
            elif name == "CodeBlock":
                html += lines.mark(span["start"]), _opened_code(details, events)
                html += lines.mark(span["end"] - 1), "</pre>"
            elif name == "Image":
                html += lines.mark(span["start"]), f'<img src="{_target(details)}">'
                _pass_over_description(events)
            elif name == "Link" and kind == "Start":
                html += lines.mark(span["start"]), f'<a href="{_target(details)}">'
            elif element := _ELEMENTS.get(name):
                html.append(f"</{element}>" if kind == "End" else f"<{element}>")
    return "".join(html).replace(NOTHING, "")


class _Lines:
    """Follows the parser, whose offsets count bytes, through the lines of a text."""

    def __init__(self, text: str) -> None:
        self._bytes, self._line, self._end = text.encode() + b"\n", -1, 0

    def mark(self, offset: int) -> str:
        """Return the mark of the line that holds a byte, or nothing if that line has had it."""
        if offset < self._end:
            return ""
        self._line += 1 + self._bytes.count(b"\n", self._end, offset)
        self._end = self._bytes.index(b"\n", offset) + 1
        return line_mark(self._line)


def _opened_code(fence: str | dict[str, str], events: Any) -> str:
    """Return a code block without its end tag, and take its events."""
    info = "" if isinstance(fence, str) else fence["Fenced"]
    code = "".join(iter(lambda: next(events)[0].get("Text"), None))
    return f'<pre class="language-{escape(info.partition(" ")[0])}">{escape(code, quote=False)}'


def _target(link: dict[str, str]) -> str:
    return "mailto:" * (link["link_type"] == "Email") + escape(link["dest_url"])


def _pass_over_description(events: Any) -> None:
    """Take the events of an image, whose description may hold other images."""
    depth = 1
    while depth:
        if isinstance(event := next(events)[0], dict):
            depth += ("Start" in event) - ("End" in event)


def marked_html(html: str) -> str:
    numbers = LineNumbers(html)

    def marked(match: re.Match[str]) -> str:
        if match["tag"] and not match[0].lower().startswith("<img"):
            return match[0]
        return line_mark(numbers.at(match.start())) + match[0]

    return _TAG_OR_TEXT.sub(marked, html)
