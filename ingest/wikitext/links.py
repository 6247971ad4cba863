"""Links become their labels; files, categories and links to other languages go."""

import re
from collections.abc import Mapping

from mwconstants import WIKIPEDIA_LANGUAGES

from polydrift.ingest.wikitext.marks import HOLE, aside
from polydrift.ingest.wikitext.namespaces import folded
from polydrift.ingest.wikitext.nesting import holds, outermost, splice
from polydrift.text.blocks import LINK

_LANGUAGES = frozenset(WIKIPEDIA_LANGUAGES)
_PROJECTS = (
    "w|wikt|wiktionary|s|wikisource|q|wikiquote|b|wikibooks|n|wikinews|v|voy|d|wikidata|c|commons|"
    "m|meta|mw|species"
)
_PROJECT_PREFIX = re.compile(rf"^:?(?:(?:{_PROJECTS}):)?")
# Wikis that were opened or closed since mwconstants made its list.
_LANGUAGE_LIKE = re.compile(r"(?!(?:doi|hdl|rfc|voy|mw|wp)$)[a-z]{2,3}(?:-[a-z]++)*+")
_MEDIA = re.compile(r"\.(?i:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm)\s*+$")

# A hole stands for an address that a template would have made.
_EXTERNAL = re.compile(
    rf"\[((?:{HOLE}(?= \w)|(?i:https?:|ftps?:|ircs?:|git:|telnet:)?//|mailto:|news:|urn:)"
    r"[^\s\[\]<>\"]*+)[ \t]*+((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+)\]?"
)
_PLAIN = re.compile(r"\[\[(?:[^\[\]|:\n]*+\|(?!\]))?+([^\[\]|:]*+)\|?\]\]")
_UNCLOSED = re.compile(r"\[\[++([^\[\]\n]*+)\]?")


def plain_labels(text: str) -> str:
    """Resolve the links that name no namespace or wiki, which are nearly all."""
    # Splitting keeps the one group without a call into Python for each link.
    return "".join(_PLAIN.split(text))


class Links:
    def __init__(self, lang: str, namespaces: Mapping[str, str]) -> None:
        self._lang = lang
        self._unseen = {
            prefix for prefix, name in namespaces.items() if name in ("File", "Category")
        } | (_LANGUAGES - {lang})
        self._media = {prefix for prefix, name in namespaces.items() if name == "Media"}

    def resolve(self, text: str) -> str:
        text = plain_labels(text)
        text = _EXTERNAL.sub(lambda link: (link[2] or HOLE) + aside(LINK, link[1]), text)
        spans = [
            (start, end + _closes_bracket(text, start, end))
            for start, end in outermost(text, "[[", "]]")
        ]
        text = splice(text, spans, (self._label(text[start + 2 : end - 2]) for start, end in spans))
        if holds(text, "[["):
            text = _UNCLOSED.sub(lambda link: self._label(link[1]), text)
        return text.replace("]]", "") if holds(text, "]]") else text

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
