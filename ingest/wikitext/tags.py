"""Comments, extension tags and HTML. As in MediaWiki, a tag with an unknown name is text."""

import re
from functools import cache

from polydrift.ingest.wikitext.markers import (
    HOLE,
    JOINT,
    LISTING,
    LISTING_LINE,
    annotation,
    literal,
)
from polydrift.text.blocks import CODE

_NOTES = "ref|references|includeonly|indicator|section|templatestyles|templatedata"
_FIGURES = (
    "math|chem|ce|hiero|score|gallery|imagemap|timeline|graph|mapframe|maplink|inputbox|"
    "categorytree|charinsert|dynamicpagelist|pages|pagelist|quiz|rss|phonos|languages|style|script"
)
_CODE = "syntaxhighlight|source"
# Most tags are such references, which go without a step in Python for each.
_PLAIN_NOTE = r"ref(?:[ ][^<>]*+)?+>(?:(?<=/>)|(?<!/ >)[^<]*+</ref>)"
_PLAIN_NOTES = re.compile(f"<{_PLAIN_NOTE}")
_EXTENSION = re.compile(
    rf"<(?!/|{_PLAIN_NOTE})(?:!--|(?ai:(?P<note>{_NOTES})|(?P<figure>{_FIGURES})|(?P<code>{_CODE})"
    r"|(?P<literal>nowiki|pre))(?=[\s/>])[^<>]*+>)"
)
_REST_OF_LINE = re.compile(r"[ \t]*+\n")
_INLINE_CODE = re.compile(r"\binline\b|enclose=.?none")
_LANGUAGE = re.compile(r"""\blang\s*+=\s*+["']?([\w+#.-]++)""")
_CODE_SPAN = re.compile(r"<(code|tt|kbd|samp)\b[^<>]*+>([^<\n]++)(?=</\1>)")

_BLOCK = (
    "blockquote|caption|center|dd|div|dl|dt|h[1-6]|hr|li|ol|p|poem|table|tbody|td|tfoot|th|thead|"
    "tr|ul"
)
_INLINE = (
    "a(?= href|>)|abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|img|ins|kbd|langconvert|"
    "link|mark|meta|noinclude|onlyinclude|q|rb|rp|rt|rtc|ruby|s|samp|small|span|strike|"
    "strong|sub|sup|time|translate|tt|tvar|u|var|wbr"
)
_HTML = re.compile(
    rf"<(?ai:/?(?:(?P<block>{_BLOCK})|(?P<br>br)|{_INLINE}|{_NOTES}|{_FIGURES}|{_CODE}|nowiki|pre))"
    r"(?=[\s/\\>])[^<>]*+>"
)
_UNSEEN = re.compile(
    r"<(?i:r[pt]\b[^<>]*+>[^<]*+"
    r"|(span|div)\b(?=[^<>]*?display: ?none)[^<>]*+>[^<]*+</\1>)"
)
_SCRIPT = re.compile(r"<su([pb])>([0-9+−-]++)</su\1>")
_SCRIPTS = {
    "p": str.maketrans("0123456789+−-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"),
    "b": str.maketrans("0123456789+−-", "₀₁₂₃₄₅₆₇₈₉₊₋₋"),
}


def resolve_extensions(text: str) -> str:
    """Take out comments and the tags whose content is not wikitext."""
    parts: list[str] = []
    unclosed: set[str] = set()
    position = 0
    while opener := _EXTENSION.search(text, position):
        start, end = opener.span()
        parts.append(_PLAIN_NOTES.sub(JOINT, text[position:start]))
        kind = opener.lastgroup
        if kind is None:
            position = _comment_end(text, start)
            continue
        position, name = end, opener[kind].lower()
        if not opener[0].endswith(("/>", "/ >")) and name not in unclosed:
            if closer := _closer(name).search(text, end):
                position = closer.end()
                if kind in ("literal", "code"):
                    parts.append(_verbatim(name, opener, closer))
                    continue
            else:
                unclosed.add(name)
        parts.append(HOLE if kind in ("figure", "code") else JOINT)
    parts.append(_PLAIN_NOTES.sub(JOINT, text[position:]))
    return "".join(parts)


def _verbatim(name: str, opener: re.Match[str], closer: re.Match[str]) -> str:
    """Code or escaped text. The prose leaves out only highlighted code that is a block."""
    page = opener.string
    content = page[opener.end() : closer.start()]
    shown = JOINT + literal(content) + JOINT
    if name == "nowiki" or not content.strip():
        return shown if name in ("nowiki", "pre") else HOLE
    code = content.strip("\r\n").rstrip()
    if name == "pre":
        ends_line = closer.end() == len(page) or _REST_OF_LINE.match(page, closer.end())
        if page[opener.start() - 1] in "\n:" and ends_line:
            line = annotation(LISTING_LINE)
            return annotation(LISTING, "\n" + code) + line + shown.replace("\n", "\n" + line)
    elif not _INLINE_CODE.search(opener[0]):
        language = _LANGUAGE.search(opener[0])
        return HOLE + annotation(LISTING, f"{language[1].lower() if language else ''}\n{code}")
    return shown + annotation(CODE, literal(code.strip()))


@cache
def _closer(name: str) -> re.Pattern[str]:
    return re.compile(rf"</(?i:{name})\s*+>")


def _comment_end(text: str, start: int) -> int:
    """An unclosed comment hides the rest of the page; one alone on its line takes the line."""
    end = text.find("-->", start + 4)
    if end < 0:
        return len(text)
    rest = _REST_OF_LINE.match(text, end + 3) if text[start - 1] == "\n" else None
    return rest.end() if rest else end + 3


def resolve_html(text: str) -> str:
    """Keep the content of HTML tags, closed or not, apart from readings and hidden text."""
    if "<" not in text:
        return text
    text = _UNSEEN.sub("", text)
    text = _CODE_SPAN.sub(lambda code: code[0] + annotation(CODE, code[2]), text)
    # Without this, 10<sup>6</sup> would read 106.
    text = _SCRIPT.sub(lambda script: script[2].translate(_SCRIPTS[script[1]]), text)
    return _HTML.sub(lambda tag: "\n\n" if tag["block"] else " " if tag["br"] else "", text)
