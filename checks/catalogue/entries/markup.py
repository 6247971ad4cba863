"""The references, code, addresses and tags of an entry, which its translation should keep."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from polydrift.text.links import ADDRESS, unmatched_links

# Sphinx's entries hold reStructuredText or MyST as it stands in the page.
_SPAN = re.compile(
    r"(?::(?P<role>[\w:.+-]{1,40}):|\{(?P<myst>[\w:.+-]{1,40})\})`(?P<body>[^`]++)`"
    r"|``(?P<code>[^`].{,200}?)``"
)
# The text of these is shown as it is, and so is translated.
_PROSE_ROLES = re.compile(
    "abbr|dfn|emphasis|file|guilabel|index|kbd|math|menuselection|samp|strong|su[bp]|t|term|title.*"
)
_TITLED = re.compile(r"<([^<>]++)>\Z")
_CLOSING_TAG = re.compile(r"</([\w-]++)\s*+>")
# Many languages stress their words otherwise.
_EMPHASIS = frozenset({"b", "em", "i", "p", "small", "span", "strong", "u"})


class Lost(NamedTuple):
    written: str
    # Whether the built page is the worse for it, and not just worded otherwise.
    is_fault: bool


def without_markup(text: str) -> str:
    return _SPAN.sub(" ", text) if "`" in text else text


def lost_markup(source: str, translation: str, langs: tuple[str, str]) -> Iterator[Lost]:
    spans = list(_SPAN.finditer(translation))
    targets = {_target(span) for span in spans if span["body"]}
    for span in _SPAN.finditer(source):
        if span["code"]:
            if _squeezed(span["code"]) not in _squeezed(translation):
                yield Lost(span[0], is_fault=not span["code"].replace(" ", "").isalpha())
        elif not (_PROSE_ROLES.fullmatch(span["role"] or span["myst"]) or _target(span) in targets):
            # One that stands as plain text has only lost its link.
            yield Lost(span[0], _target(span) not in _squeezed(without_markup(translation)))
    addresses = ADDRESS.findall(translation)
    for address in unmatched_links(ADDRESS.findall(source), addresses, langs)[0]:
        # Another address in its place is mostly the same page in the reader's language.
        yield Lost(address, is_fault=not addresses)
    kept = set(_CLOSING_TAG.findall(translation.lower()))
    for tag in _CLOSING_TAG.findall(source):
        if tag.lower() not in kept:
            is_unclosed = re.search(rf"<{tag}[\s>]", translation) is not None
            yield Lost(f"</{tag}>", is_fault=is_unclosed or tag.lower() not in _EMPHASIS)


def _target(span: re.Match[str]) -> str:
    """A reference may be given a title of its own."""
    titled = _TITLED.search(span["body"])
    return _squeezed(titled[1] if titled else span["body"]).lstrip("~!.").removesuffix("()")


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()
