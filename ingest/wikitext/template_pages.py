"""What is worth keeping of a template's page, and what a reader sees of its output."""

import re

from polydrift.ingest.wikitext.markers import ERROR, HOLE, JOINT, UNKNOWN, unmarked
from polydrift.ingest.wikitext.tags import resolve_extensions

# Definitions that stand in for a page. Most template pages are boxes, which take no space.
BOX, INFOBOX = "", "<table infobox>"
REDIRECT = "#REDIRECT "
DISAMBIGUATION = "__DISAMBIG__"
# The longest page that is expanded, in characters without comments and documentation.
LONGEST_DEFINITION = 1 << 15
# A page that hands another template this many links is a box for navigation.
_NAVIGATION_LINKS = 6

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_ONLY = re.compile(r"<onlyinclude>(.*?)(?:</onlyinclude>|\Z)", re.S)
_NOT_INCLUDED = re.compile(
    r"<noinclude\s*+/>|<noinclude\s*+>.*?(?:</noinclude\s*+>|\Z)|</?includeonly\s*+/?>", re.S | re.I
)
_INFOBOX = re.compile(r"""(?:class\s*+=[\s"']*+[\w -]{0,60}?|\{\{\s*+|:\s*+)infobox\b""", re.I)
_OPENS_BOX = re.compile(rf"[\s{JOINT}]*+(?:\{{\||<(?:table|div)\b)", re.I)
_HAS_BOX = re.compile(
    rf"\n[: ]*+(?:\{{\||[|!=]|----)|</?(?:table|t[rdh]|div|center|h[r1-6])\b|\A[\s{JOINT}]*+[|!]",
    re.I,
)
_TAG = re.compile(r"<(/?)(span|small|sup|strong|abbr|b|i)\b([^<>]*+)>", re.I)
# MediaWiki's conventions, which are the same in every language, for what is no part of the prose.
_APART = re.compile(r"\b(?:noprint|metadata|error|reference|sortkey|coordinates)\b|display: ?none")
# A raised link or bracket is a note or a request to editors, as in "[citation needed]".
_RAISED_NOTE = re.compile(r"(?:[\s'\x16]|<[^<>]*+>){0,12}+(?:\[|&#91;|&#x5[bB];)")
_NOT_SHOWN = re.compile(r"<[^<>]*+>|\[\[[^\[\]|:]*+:[^\[\]]*+\]\]|\[\[[^\[\]|]*+\||\[\w*+:?//\S*+")
_UNKNOWN_ADDRESS = re.compile(rf"\[(?<!\[\[){UNKNOWN}")
_UNKNOWN_ASIDE = re.compile(rf"[(（][^()（）{UNKNOWN}]*+{UNKNOWN}[^()（）]*+[)）]")
# Straight after a template's last tag come its checks of the arguments, which only add categories.
_UNKNOWN_TAIL = re.compile(rf">{UNKNOWN}++\Z")
_WORD = re.compile(r"\w")


def definition_of(page: str, redirect: str | None = None) -> str:
    """Return the wikitext that a call of the template takes in, or a stand-in for it."""
    if redirect is not None:
        return REDIRECT + redirect
    text = _COMMENT.sub("", unmarked(page))
    text = _NOT_INCLUDED.sub("", "".join(_ONLY.findall(text)) if _ONLY.search(text) else text)
    text = resolve_extensions(" " + text.rstrip())[1:]
    if DISAMBIGUATION not in text:
        if _INFOBOX.search(text) and text.count("{{{") > 1:
            return INFOBOX
        is_list = text.count("[[") >= max(_NAVIGATION_LINKS, text.count("{{{") + 1)
        if _OPENS_BOX.match(text) or (is_list and re.match(r"\s*+\{\{[^{#]", text)):
            return BOX
    return UNKNOWN if len(text) > LONGEST_DEFINITION else text or JOINT


def is_box(output: str) -> bool:
    """Return whether a template's output is a table or another block, and no part of a line."""
    return _HAS_BOX.search(output) is not None


def visible_prose(output: str) -> str | None:
    """Return the prose in a template's output, or None if some of that is not known."""
    if "<" in output:
        output = _without_elements_apart(output)
    # Pages write a space so, to keep it from being trimmed.
    output = output.replace("&#32;", " ").replace(ERROR, UNKNOWN)
    if UNKNOWN in output:
        # A remark in brackets, such as an age or a converted measure, can be spared.
        output = _UNKNOWN_ASIDE.sub(HOLE, _UNKNOWN_ADDRESS.sub(f"[//{HOLE}", output))
        shown = _NOT_SHOWN.sub("", _UNKNOWN_TAIL.sub(">", output))
        if UNKNOWN in shown or not _WORD.search(shown):
            return None
    return output.replace(UNKNOWN, HOLE)


def _without_elements_apart(html: str) -> str:
    kept: list[str] = []
    position, hidden, depth = 0, "", 0
    for tag in _TAG.finditer(html):
        name = tag[2].lower()
        if not depth and not tag[1]:
            if _APART.search(tag[3]) or (name == "sup" and _RAISED_NOTE.match(html, tag.end())):
                kept += (html[position : tag.start()], HOLE)
                hidden, depth = name, 1
        elif depth and name == hidden:
            depth += -1 if tag[1] else 1
            position = tag.end()
    return "".join(kept) + ("" if depth else html[position:])
