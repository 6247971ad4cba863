"""What site generators add to Markdown and HTML, rewritten as plain CommonMark or HTML."""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from polydrift.ingest.malformed import Malformed
from polydrift.ingest.trees.macros import CodeTabs, macro, term
from polydrift.ingest.trees.marks import target_mark
from polydrift.ingest.trees.origins import Origins, Stretch
from polydrift.ingest.trees.sphinx import Role, Shows, directive_shows, role
from polydrift.ingest.trees.syntax import HTML_SYNTAX, MARKDOWN_SYNTAX, MDX_SYNTAX

# Stands where a container opens or closes, until `_outdent` has seen it.
_EDGE = "\0"

_DIRECTIVE = re.compile(r"\s*+\{([\w:-]++)\}[ \t]*+(.*)")
_OPTIONS = re.compile(
    r"\n[ \t]*+---\n.*?\n[ \t]*+---(?![^\n])|(?:\n[ \t]*+:[\w-]++:[^\n]*+)*+", re.S
)
_DEEPEST_FENCE = 100
_PROSE_ARGUMENT = re.compile(
    r"""(?<![\w-])(?:caption|content|description|header|label|summary|text|title)\s*=\s*"""
    r"""(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)')"""
    r"""|^\W++(?:collapse|details|expand|tab)\s++"([^"]*+)" """.rstrip()
)
_LABEL = re.compile(r'[^"\[|]*+(?:"(.*)"|\[(.*)\]|\|(.*))')
_BEFORE_TARGET = re.compile(r"""(?:\]\([^\s()]*|\]:[ ]|(?:href|src)=["'])\Z""")
_LISTED_LANGUAGE = re.compile(r"""\W++[\w-]++\s++(?:lang(?:uage)?=)?["']?([\w+#]++)(?!=)""")
_LANGUAGE_SETTING = re.compile(r"""\blanguage=["']([\w+#]++)""")
_EXPRESSION = re.compile(r"""\s*+\{\s*+(?:([`"'])(?P<string>.*)\1|[^\s"'`{}]++)\s*+\}\s*+""", re.S)
_LANGUAGE_CLASS = re.compile(r"\blanguage-([\w+#]++)")
# A link's definition needs a target, and a variable may have been all of it.
_EMPTY_DEFINITION = re.compile(
    r"(\[(?<![^\n]\[)[^\]\n]++\]:)[ \t]*+$(?!\n[ \t]+\S|\n[^\s\[]\S*+$)", re.M
)
_ITEM_MARKERS = re.compile(r"(?:(?:[-*+]|\d++[.)])[ ]++)++")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")


@dataclass(frozen=True)
class Plain:
    """A file in plain CommonMark or HTML, and the way back to its own lines."""

    text: str
    # The comments, attribute lists and tags that were taken out, each with its last line.
    annotations: list[tuple[int, str]]
    _origins: Origins
    # For each line of the text, its line before containers were set off by blank lines.
    _earlier_lines: Sequence[int]

    def lines(self, first: int, last: int) -> tuple[int, int]:
        """The file's lines, from 1, for some of the text's, from 0."""
        return self._origins.lines(self._earlier_lines[first], self._earlier_lines[last])


def plain_markdown(source: str, start: int, mdx: bool) -> Plain:
    """Of what follows the front matter, which ends at `start`."""
    origins, annotations = _rewritten(MDX_SYNTAX if mdx else MARKDOWN_SYNTAX, source, start)
    lines = origins.rewritten.split("\n")
    lines = _outdent(_without_indents(lines) if mdx else lines)
    earlier = [n for n, line in enumerate(lines) for _ in line.split("\n")]
    text = "\n".join(lines).replace(_EDGE, "")
    return Plain(_EMPTY_DEFINITION.sub(r"\1 #", text), annotations, origins, earlier)


def plain_html(source: str, start: int) -> Plain:
    origins, annotations = _rewritten(HTML_SYNTAX, source, start)
    text = origins.rewritten.replace(_EDGE, "")
    return Plain(text, annotations, origins, range(text.count("\n") + 1))


def plain_rst(source: str) -> Plain:
    """Nothing is rewritten."""
    origins = Origins(source, [Stretch(source, 0, len(source), True)])
    comments = re.finditer(r"(?m)^[ \t]*+(\.\.[ ]++(?:polydrift|include::).*)", source)
    annotations = [(origins.line_at(comment.start()), comment[1]) for comment in comments]
    return Plain(source, annotations, origins, range(source.count("\n") + 1))


def _rewritten(
    syntax: re.Pattern[str], source: str, start: int
) -> tuple[Origins, list[tuple[int, str]]]:
    stretches = list(_stretches(syntax, source[start:], start))
    origins = Origins(source, stretches)
    annotations = [
        (1, comment) for comment in re.findall(r"(?s)\A\s*+(<!--.*?-->)", source[:start])
    ]
    annotations += [
        (origins.line_at(end - 1), source[first:end].strip())
        for _, first, end, is_copy in stretches
        if not is_copy
    ]
    return origins, annotations


def _stretches(
    syntax: re.Pattern[str], source: str, offset: int, depth: int = 0
) -> Iterator[Stretch]:
    if depth > _DEEPEST_FENCE:
        raise Malformed(f"its directives are nested more than {_DEEPEST_FENCE} deep. Close them.")
    copied, scanned, tabs = 0, 0, CodeTabs()
    while match := syntax.search(source, max(copied, scanned)):
        scanned = match.end()
        if match.lastgroup == "literal":
            continue
        shows = _shown_by(match) if match.lastgroup == "fence" else Shows.NOTHING
        if shows is None:
            continue
        start, end = offset + match.start(), offset + match.end()
        yield Stretch(source[copied : match.start()], offset + copied, start, True)
        copied = match.end()
        if match.lastgroup == "fence":
            yield from _directive(syntax, match, shows, offset, depth)
            continue
        yield Stretch(_replacement(syntax, match), start, end, False)
        if match.lastgroup == "shortcode" and (tab := tabs.opened_by(match)):
            copied += len(tab.code)
            code = f"\n\n{_margin(match)}{_code_block(tab.code, tab.language)}\n\n"
            first = end + len(tab.code) - len(tab.code.lstrip())
            yield Stretch(code, first, max(first + 1, end + len(tab.code.rstrip())), False)
    yield Stretch(source[copied:], offset + copied, offset + len(source), True)


def _shown_by(fence: re.Match[str]) -> Shows | None:
    """None for plain code. R Markdown and Quarto put a language in braces too."""
    if fence["info"].strip().startswith("mdx-code-block"):
        return Shows.CONTENT
    directive = _DIRECTIVE.match(fence["info"])
    shows = directive and directive_shows(directive[1])
    return shows or (Shows.CONTENT if fence["ticks"][0] == ":" else None)


def _directive(
    syntax: re.Pattern[str], fence: re.Match[str], shows: Shows, offset: int, depth: int
) -> Iterator[Stretch]:
    start, end, body = offset + fence.start(), offset + fence.end(), fence["fenced"]
    directive, options = _DIRECTIVE.match(fence["info"]), _OPTIONS.match(body)
    argument = directive[2] if directive else ""
    skipped = options.end() if directive and options else 0
    margin = fence.string[fence.start() : fence.start("ticks")]
    if shows == Shows.CODE:
        yield Stretch(f"\n{margin}{_code_block(body[skipped:], argument)}\n", start, end, False)
        return
    shown = ""
    if shows in (Shows.TITLE, Shows.TEXT):
        shown = "".join(own.text for own in _stretches(syntax, argument, 0, depth + 1))
    opening = f"\n{margin}{shown}" + "\n" * (shows != Shows.TEXT or bool(skipped))
    yield Stretch(opening, start, offset + fence.end("info"), False)
    if shows != Shows.NOTHING:
        first = offset + fence.start("fenced") + skipped
        yield from _stretches(syntax, body[skipped:], first, depth + 1)
    yield Stretch("\n", end - 1, end, False)


def _margin(match: re.Match[str]) -> str:
    before = match.string[max(0, match.start() - 80) : match.start()].rpartition("\n")[2]
    return before[: len(before) - len(before.lstrip())]


def _replacement(syntax: re.Pattern[str], match: re.Match[str]) -> str:
    match match.lastgroup:
        case "pre":
            code = html.unescape(re.sub(r"</?[a-z][^<>]*+>", "", match[0]))
            return _code_block(code, _first(_LANGUAGE_CLASS.search(match[0])))
        case "listing":
            return _code_block(match["listed"], _first(_LISTED_LANGUAGE.match(match[0])))
        case "code_component":
            children, language = match["children"], _first(_LANGUAGE_SETTING.search(match[0]))
            if expression := _EXPRESSION.fullmatch(children):
                # Anything but a string is code from another file.
                children = re.sub(r"\\([`$\\])", r"\1", expression["string"] or "")
            return f"\n\n{_margin(match)}{_code_block(children, language)}\n\n"
        case "role":
            return _inline(role(match["role_name"], match["role_body"]))
        case "variable":
            return _inline(macro(match[0]))
        case "definition":
            # As a list's item, it holds the indented paragraphs that follow.
            return "-   "
        case "admonition":
            quoted = _LABEL.match(match["label"])
            label = quoted[quoted.lastindex or 0] if quoted else match["label"]
            if not quoted and match[0].lstrip()[0] in "!?":
                label = ""  # Further classes, such as "inline end".
            label = "".join(stretch.text for stretch in _stretches(syntax, label.strip(), 0))
            return f"{match['margin']}{_EDGE}{label}"
        case "shortcode" | "component":
            words = " ".join(filter(None, map("".join, _PROSE_ARGUMENT.findall(match[0]))))
            words = " ".join(words.replace('\\"', '"').split())
            words = words or term(match[0])
            if re.search(r"\btext=(?!true|false)|glossary_tooltip", match[0]):
                return words  # A term within a sentence, even on a line of its own.
            if words and not _stands_alone(match) and _opens_with_a_title(match):
                return f"{words}\n\n"
            return _EDGE * _stands_alone(match) + (f"{words} " if words else _target(match))
    return ""


def _target(match: re.Match[str]) -> str:
    """Where a shortcode makes a link's target, as `ref` does, its last argument stands for it."""
    is_target = _BEFORE_TARGET.search(match.string, max(0, match.start() - 200), match.start())
    arguments = re.findall(r"""[^\s"'{}<>%=]++""", match[0]) if is_target else []
    return target_mark(arguments[-1]) if arguments and match.lastgroup == "shortcode" else ""


def _opens_with_a_title(match: re.Match[str]) -> bool:
    """Return whether a tag with a title opens a paragraph, as a card does before its text."""
    is_first = match.string.endswith("\n\n", 0, match.start())
    return is_first and re.search(r"\stitle\s*=", match[0]) is not None and match[0][-2:] != "/>"


def _stands_alone(match: re.Match[str]) -> bool:
    """Whether a tag starts its line, and nothing but tags follows."""
    before = match.string[max(0, match.start() - 80) : match.start()].rpartition("\n")[2]
    after = match.string[match.end() : match.end() + 80].lstrip(" \t")
    return not before.strip() and after[:1] in "\n<{"


def _first(match: re.Match[str] | None) -> str:
    return match[1] if match else ""


def _escaped(text: str) -> str:
    """On one line, and with nothing that Markdown would take for its own."""
    return re.sub(r"[^\w]|_", lambda sign: f"&#{ord(sign[0])};", text)


def _inline(shown: Role) -> str:
    text = _escaped(" ".join(shown.text.split()))
    if shown.link:
        return f'<a href="{_escaped(shown.link)}">{text}</a>'
    return f"<code>{text}</code>" if shown.is_code else text


def _code_block(code: str, language: str) -> str:
    code = textwrap.dedent(code).strip("\n").rstrip()
    return f'<pre class="language-{_escaped(language.strip())}">{_escaped(code)}</pre>'


def _without_indents(lines: Iterable[str]) -> Iterator[str]:
    """Yield each line at the margin of its list item, since in MDX no indent makes code."""
    # The column at which each open item's content starts, as it is written and as it will be.
    items, shift, fence = [(0, 0)], 0, ""
    for line in lines:
        content = line.lstrip(" \t")
        margin = line[: len(line) - len(content)]
        if content and not fence:
            indent = len(margin.expandtabs(4))
            while indent < items[-1][0]:
                items.pop()
            shift = indent - items[-1][1]
            if markers := _ITEM_MARKERS.match(content):
                items.append((indent + markers.end(), items[-1][1] + markers.end()))
        yield _moved(margin, shift) + content
        fence = _fence_after(content if fence else content.lstrip("-*+0123456789.) "), fence)


def _moved(margin: str, shift: int) -> str:
    """Return a margin that is narrower by so many columns."""
    is_of_spaces = margin[:shift] == " " * shift
    return margin[shift:] if is_of_spaces else " " * (len(margin.expandtabs(4)) - shift)


def _fence_after(content: str, fence: str) -> str:
    """Return the fence that is open after a line, given the one that was open before it."""
    if not (ticks := _FENCE.match(content)):
        return fence
    return ticks[0] if not fence else "" if content.startswith(fence) else fence


def _outdent(source: Iterable[str]) -> list[str]:
    """Return what becomes of each line.

    What is indented below an admonition or a tag is its content, and not a code block.
    """
    lines = []
    # For each open container: its own indent, and how far its content moves left.
    containers: list[tuple[int, int]] = []
    opening: int | None = None
    fence = ""
    for line in source:
        content = line.lstrip(" \t")
        if not content:
            lines.append("")
            continue
        margin = line[: len(line) - len(content)]
        indent = len(margin.expandtabs(4))
        while containers and indent <= containers[-1][0] and not fence:
            containers.pop()
        shift = containers[-1][1] if containers else 0
        if opening is not None and indent > opening:
            shift += indent - opening
            containers.append((opening, shift))
        opening = indent if content[0] in (_EDGE, "<") and not fence else None
        if content[0] in "`~":
            fence = _fence_after(content, fence)
        if shift:
            margin = _moved(margin, shift)
        lines.append(
            f"\n{margin}{content[1:].lstrip()}\n" if content[0] == _EDGE else margin + content
        )
    return lines
