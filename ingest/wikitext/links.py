"""Links become their labels, with their targets marked. Files and categories go."""

import html
import re
from collections.abc import Mapping

from mwconstants import WIKIPEDIA_LANGUAGES

from polydrift.ingest.dumps.titles import canonical_title
from polydrift.ingest.wikitext.brackets import contains, outermost, splice
from polydrift.ingest.wikitext.inline import choose_variants
from polydrift.ingest.wikitext.markers import (
    BLANK,
    HOLE,
    JOINT,
    LABEL,
    LINK_END,
    LINK_MARKS,
    TARGET,
    annotation,
)
from polydrift.ingest.wikitext.namespaces import folded
from polydrift.ingest.wikitext.tags import resolve_html
from polydrift.text.blocks import LINK

_LANGUAGES = frozenset(WIKIPEDIA_LANGUAGES)
_PROJECTS = (
    "w|wikt|wiktionary|s|wikisource|q|wikiquote|b|wikibooks|n|wikinews|v|voy|d|wikidata|c|commons|"
    "m|meta|mw|species"
)
_PROJECT_PREFIX = re.compile(rf"^:?(?:(?:{_PROJECTS}):)?")
_PROJECT = re.compile(f"{_PROJECTS}|doi|hdl|rfc|wp")
_WIKIPEDIA = re.compile(r"^w:(?=[a-z-]++:)")
# Wikis that were opened or closed since mwconstants made its list.
_LANGUAGE_LIKE = re.compile(r"(?!(?:doi|hdl|rfc|voy|mw|wp)$)[a-z]{2,3}(?:-[a-z]++)*+")
_MEDIA = re.compile(r"\.(?i:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm)\s*+$")

# A hole stands for an address that a template would have made.
_EXTERNAL = re.compile(
    rf"\[((?:{HOLE}(?= \w)|(?i:https?:|ftps?:|ircs?:|git:|telnet:)?//|mailto:|news:|urn:)"
    rf"[^\s\[\]<>\"{TARGET}]*+)[ \t]*+((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+)\]?"
)
# Nearly all links name no namespace or wiki, and have a label that later passes leave as it is.
_WORDS = rf"[^\[\]|\n<&{{{HOLE}%s]++(?<![\s{JOINT}])"
_PLAIN = re.compile(
    rf"\[\[(?![\s{JOINT}#])({_WORDS % ':'})(?:\|(?![\s{JOINT}])({_WORDS % ''}))?+\]\]"
)
_UNCLOSED = re.compile(r"\[\[++([^\[\]\n]*+)\]?")
_NO_TITLE = re.compile(rf"[\[\]{{}}<>\n{HOLE}{LINK_MARKS}]|\A[\s:]*+(?:#|\Z)")
_MARKUP = re.compile(rf"{TARGET}[^{LINK_MARKS}]*+{LABEL}|[{LINK_MARKS}]")


def mark_plain_links(text: str) -> str:
    """Return the text with markers for the links that are simple."""
    # Splitting and interleaving need no call into Python for each link.
    pieces = _PLAIN.split(text)
    pieces[2::3] = [
        label or target for target, label in zip(pieces[1::3], pieces[2::3], strict=True)
    ]
    marked = ["", TARGET, "", LABEL, "", LINK_END] * (len(pieces) // 3) + [""]
    marked[::2] = pieces
    return "".join(marked)


def without_targets(text: str) -> str:
    """Return the text with only the labels of its marked links."""
    return _MARKUP.sub("", text)


def title_of(target: str, capitalizes: bool) -> str:
    """Return the title that a marked target names."""
    if target[:1] != ":":
        return canonical_title(target, capitalizes)
    lang, _, title = target[1:].partition(":")
    return f"{lang}:{canonical_title(title, True)}"


class Links:
    def __init__(self, lang: str, namespaces: Mapping[str, str]) -> None:
        self._lang, self._namespaces = lang, namespaces
        self._unseen = {
            prefix for prefix, name in namespaces.items() if name in ("File", "Category")
        } | (_LANGUAGES - {lang})
        self._media = {prefix for prefix, name in namespaces.items() if name == "Media"}

    def resolve(self, text: str) -> str:
        """Return the text with a label for each link, and markers around those of articles."""
        text = mark_plain_links(text)
        text = _EXTERNAL.sub(lambda link: (link[2] or HOLE) + annotation(LINK, link[1]), text)
        spans = [
            (start, end + _closes_bracket(text, start, end))
            for start, end in outermost(text, "[[", "]]")
        ]
        text = splice(text, spans, (self._link(text[start + 2 : end - 2]) for start, end in spans))
        if contains(text, "[["):
            text = _UNCLOSED.sub(lambda link: self._label(link[1]), text)
        return text.replace("]]", "") if contains(text, "]]") else text

    def _link(self, link: str) -> str:
        label = self._label(link)
        if not label.strip(BLANK) or TARGET in label or "\n" in label or "[[" in label:
            return label
        target = self._target(link.partition("|")[0])
        core = label.strip(BLANK)
        # Markers around nothing, or around a space, would keep the last pass from tidying up.
        shown = html.unescape(resolve_html(choose_variants(core))).strip(HOLE + JOINT)
        if not (target and shown and shown == shown.strip()):
            return label
        return label.replace(core, TARGET + target + LABEL + core + LINK_END, 1)

    def _target(self, written: str) -> str:
        """The article that a link names, as ":en:Title" if it is of another wiki, or else ""."""
        title = _WIKIPEDIA.sub("", written.strip().removeprefix(":"))
        prefix, colon, rest = title.partition(":")
        prefix = folded(prefix) if colon else ""
        if prefix in self._namespaces or _PROJECT.fullmatch(prefix):
            return ""
        wiki = ""
        if prefix in _LANGUAGES:
            wiki, title = "" if prefix == self._lang else f":{prefix}:", rest
        return "" if _NO_TITLE.search(title) else wiki + title.lstrip(": ")

    def _label(self, link: str) -> str:
        target, _, label = link.partition("|")
        prefix, colon, _ = target.partition(":")
        if colon and prefix:
            foreign = not label and prefix != self._lang and _LANGUAGE_LIKE.fullmatch(prefix)
            local_file = label and _MEDIA.search(target) and folded(prefix) not in self._media
            if foreign or local_file or folded(prefix) in self._unseen:
                return HOLE
        return label or _PROJECT_PREFIX.sub("", target)


def _closes_bracket(text: str, start: int, end: int) -> bool:
    """Whether the link's "]]" begins one character late, as in [[File:a.jpg|b [c]]]."""
    return text.startswith("]", end) and text.count("[", start, end) > text.count("]", start, end)
