"""Templates, their arguments and their parameters, as mwparserfromhell parses them.

It is given a mask of the text, in which only what MediaWiki's preprocessor heeds is left. So a
stray quote or tag cannot make it lose a template, nor an open bracket take it quadratic time.
"""

import re
from typing import NamedTuple, TypeAlias

import mwparserfromhell
from mwparserfromhell.nodes import Argument, Node, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

# Brackets within brackets. The library gives up at about 33.
_DEEPEST = 30
_SIGNS = bytes(byte if byte in b"{}[]|=" else ord("a") for byte in range(256))
# A link that holds no template is text to the preprocessor, and so is a single bracket.
_TEXT = re.compile(
    rb"\[\[[a|=]*+\]\]|\{(?<!\{\{)(?!\{)|\}(?<!\}\})(?!\})|\[(?<!\[\[)(?!\[)|\](?<!\]\])(?!\])"
)
_INNERMOST = re.compile(rb"\{\{\{[a|=]*+\}\}\}|\{\{[a|=]*+\}\}|\[\[[a|=]*+\]\]")
_SIMPLE_CALL = re.compile(r"\{\{([a|=]++)\}\}")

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
    """Return the text's tree, or None if its brackets nest too deeply."""
    mask = _mask(text)
    return None if mask is None else _Unmasker(text).nodes(_parsed(mask))


def arguments_of(call: str) -> list[tuple[str | None, str]] | None:
    """Return the key, if any, and the wikitext of each argument of `{{name|...}}`, or None.

    Only the inside of the call is parsed, since the library is slow to build an argument.
    """
    inside = call[2:-2]
    if (signs := own_signs(inside)) is None:
        return None
    arguments, start = [], 0
    for masked in signs.split("|"):
        end, equals = start + len(masked), masked.find("=")
        key = None if equals < 0 else inside[start : start + equals]
        arguments.append((key, inside[start + equals + 1 : end]))
        start = end + 1
    return arguments[1:]


def own_signs(text: str) -> str | None:
    """Return a mask with only the "|" and "=" that lie in no template or link, or None."""
    mask = _mask(text)
    if mask is None:
        return None
    # The arguments of the innermost templates are not asked for, and need not be built.
    nodes = _parsed(_SIMPLE_CALL.sub(lambda call: "{{" + "a" * len(call[1]) + "}}", mask))
    return "".join(node.value if isinstance(node, Text) else "a" * len(node) for node in nodes)


def _parsed(mask: str) -> list[Node]:
    # At the start, an equals sign would open a heading.
    return list(mwparserfromhell.parse(re.sub("^=", "a", mask)).nodes)


def _mask(text: str) -> str | None:
    """One character stands for each of the text's, so places in both are the same."""
    rest = _TEXT.sub(_masked, text.encode("ascii", "replace").translate(_SIGNS))
    mask, depth = bytearray(rest), 0
    # Brackets without a partner are text: first those of links, which may hide a pair of braces.
    for brackets in b"[]", b"{}":
        while (shorter := _INNERMOST.sub(_masked, rest)) != rest:
            rest, depth = shorter, depth + 1
            if depth > _DEEPEST:
                return None
        for bracket in filter(rest.__contains__, brackets):
            for unpaired in re.finditer(re.escape(bytes([bracket])), rest):
                mask[unpaired.start()] = ord("a")
            rest = rest.replace(bytes([bracket]), b"a")
    return mask.decode()


def _masked(match: re.Match[bytes]) -> bytes:
    return b"a" * len(match[0])


class _Unmasker:
    """Walks the tree of a mask, and takes as many characters of the text for each node."""

    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0

    def nodes(self, masked: list[Node]) -> Nodes:
        found: Nodes = []
        for node in masked:
            if isinstance(node, Template):
                found.append(self._template(node))
            elif isinstance(node, Argument):
                found.append(self._parameter(node))
            elif isinstance(node, Wikilink):
                found += self._after(2, node.title)
                found += [] if node.text is None else self._after(1, node.text)
                found.append(self._take(2))
            else:
                found.append(self._take(len(str(node))))
        return found

    def _template(self, template: Template) -> Braces:
        parts = [Part(None, self._after(2, template.name)[1:])]
        for parameter in template.params:
            key = self._after(1, parameter.name)[1:] if parameter.showkey else None
            parts.append(Part(key, self._after(1, parameter.value)[1:]))
        self._take(2)
        return Braces(False, parts)

    def _parameter(self, argument: Argument) -> Braces:
        parts = [Part(None, self._after(3, argument.name)[1:])]
        if argument.default is not None:
            parts.append(Part(None, self._default(argument.default)))
        self._take(3)
        return Braces(True, parts)

    def _default(self, code: Wikicode) -> Nodes:
        """MediaWiki ends a default at a further pipe, and the library does not."""
        self._take(1)
        end = self._position + len(str(code))
        found: Nodes = []
        for node in code.nodes:
            if isinstance(node, Text) and "|" in node.value:
                found.append(self._take(node.value.index("|")))
                break
            found += self.nodes([node])
        self._position = end
        return found

    def _after(self, signs: int, code: Wikicode) -> Nodes:
        """The next few signs, and the nodes that follow them."""
        return [self._take(signs), *self.nodes(code.nodes)]

    def _take(self, length: int) -> str:
        self._position += length
        return self._text[self._position - length : self._position]
