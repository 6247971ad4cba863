"""Templates, their arguments and their parameters, as mwparserfromhell reads them.

It is given a mask of the text, in which only what MediaWiki's preprocessor heeds is left: so a
stray quote or tag cannot make it lose a template. Its flat tokens take a tenth of the time of its
tree. They are not a promised interface, so pyproject.toml bounds its version.
"""

import re
from typing import NamedTuple, TypeAlias

from mwparserfromhell.parser import tokens
from mwparserfromhell.parser._tokenizer import CTokenizer

# The tokenizer reads on to the end from every opener that is not closed, and again for each one
# that lies inside such a try. These limits keep that a small multiple of the text's length.
_MOST_UNPAIRED, _DEEPEST = 6, 24

_MASK = bytes(byte if byte in b"{}[]|=" else ord("a") for byte in range(256))
_LONE = re.compile(rb"\{(?<!\{\{)(?!\{)|\}(?<!\}\})(?!\})|\[(?<!\[\[)(?!\[)|\](?<!\]\])(?!\])")
_PAIR = re.compile(rb"\{\{\{[a|=]*+\}\}\}|\{\{[a|=]*+\}\}|\[\[[a|=]*+\]\]")
_LINK_SIGNS = {tokens.WikilinkOpen: 2, tokens.WikilinkSeparator: 1, tokens.WikilinkClose: 2}
_OPENERS = {tokens.TemplateOpen: 2, tokens.ArgumentOpen: 3}
_CLOSERS = {tokens.TemplateClose: 2, tokens.ArgumentClose: 3}

Nodes: TypeAlias = list["str | Braces"]


class Part(NamedTuple):
    """What lies between two pipes. `key` is what comes before its "=", if it has one."""

    key: Nodes | None
    value: Nodes


class Braces(NamedTuple):
    """`{{name|argument|...}}` or, in a template's page, `{{{parameter|default}}}`."""

    is_parameter: bool
    parts: list[Part]


def parse(text: str) -> Nodes | None:
    """None if its brackets are too tangled to read in linear time."""
    found = _tokens(text)
    if found is None:
        return None
    root = Braces(False, [Part(None, [])])
    stack = [root]
    start = end = 0
    for token in found:
        kind = type(token)
        if kind is tokens.Text or kind in _LINK_SIGNS:
            end += _LINK_SIGNS.get(kind) or len(token["text"])
            continue
        parts = stack[-1].parts
        if end > start:
            parts[-1].value.append(text[start:end])
        if kind in _OPENERS:
            stack.append(Braces(kind is tokens.ArgumentOpen, [Part(None, [])]))
            parts[-1].value.append(stack[-1])
        elif kind in _CLOSERS:
            stack.pop()
        elif kind is tokens.TemplateParamEquals:
            parts[-1] = Part(parts[-1].value, [])
        else:
            parts.append(Part(None, []))
        start = end = end + (_OPENERS.get(kind) or _CLOSERS.get(kind, 1))
    return [*root.parts[0].value, text[start:]]


def arguments_of(call: str) -> list[tuple[str | None, str]] | None:
    """The key, if any, and the wikitext of each argument of `{{name|...}}`. None as for `parse`."""
    found = _tokens(call)
    if not found or type(found[0]) is not tokens.TemplateOpen:
        return None
    arguments = []
    key = None
    depth = start = end = 0
    for token in found:
        kind = type(token)
        if kind is tokens.Text:
            end += len(token["text"])
        elif kind in _LINK_SIGNS:
            end += _LINK_SIGNS[kind]
        elif kind in _OPENERS:
            depth, end = depth + 1, end + _OPENERS[kind]
        elif depth > 1:
            depth, end = depth - (kind in _CLOSERS), end + _CLOSERS.get(kind, 1)
        elif kind is tokens.TemplateParamEquals:
            key, start, end = call[start:end], end + 1, end + 1
        else:
            arguments.append((key, call[start:end]))
            key, start, end = None, end + 1, end + 1
            if kind in _CLOSERS:
                break
    return arguments[1:]


def _tokens(text: str) -> list[tokens.Token] | None:
    # One byte stands for each character, so lengths in the mask are lengths in the text.
    rest = mask = _LONE.sub(b"a", text.encode("ascii", "replace").translate(_MASK))
    for _ in range(_DEEPEST):
        rest, count = _PAIR.subn(b"a", rest)
        if not count:
            break
    if rest.count(b"{") + rest.count(b"[") > _MOST_UNPAIRED:
        return None
    if mask.startswith(b"="):  # which would open a heading
        mask = b"a" + mask[1:]
    found: list[tokens.Token] = CTokenizer().tokenize(mask.decode(), 0, True)
    return found
