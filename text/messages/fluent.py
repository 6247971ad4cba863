"""Fluent's patterns, as Mozilla's own parser reads them."""

from typing import Any

from fluent.syntax import FluentParser, ast
from fluent.syntax.visitor import Visitor

from polydrift.text.messages.message import (
    CARDINAL,
    ORDINAL,
    SELECT,
    Choice,
    Message,
    MessageError,
    Placeholder,
)
from polydrift.text.messages.plurals import CATEGORIES

# The parser takes whole entries.
_KEY = "m = "


def parse_fluent(text: str) -> Message:
    """Return a pattern's variables and plural choices. Terms are each language's own affair."""
    try:
        entries = FluentParser().parse(_KEY + text).body
    except RecursionError:
        raise MessageError("its braces are nested too deeply") from None
    for entry in entries:
        if isinstance(entry, ast.Junk):
            cause = entry.annotations[0].message or ""
            raise MessageError(cause[:1].lower() + cause[1:].rstrip("."))
    walk = _Walk()
    walk.visit(entries)
    return Message(walk.placeholders, walk.choices, walk.hidden)


class _Walk(Visitor):
    def __init__(self) -> None:
        self.placeholders: list[Placeholder] = []
        self.choices: list[Choice] = []
        self.hidden: list[tuple[int, int]] = []

    def visit_VariableReference(self, node: ast.VariableReference) -> None:
        self.placeholders.append(Placeholder(node.id.name, "", *_span(node)))

    def visit_Placeable(self, node: ast.Placeable) -> None:
        select, (start, end) = node.expression, _span(node)
        if not isinstance(select, ast.SelectExpression):
            self.hidden.append((start, end))
            self.visit(select)
            return
        before = len(self.placeholders)
        self.visit(select.selector)
        arguments = [own._replace(is_shown=False) for own in self.placeholders[before:]]
        self.placeholders[before:] = arguments
        default = next(_span(variant.value) for variant in select.variants if variant.default)
        self.hidden += [(start, default[0]), (default[1], end)]
        branches = {_selector(variant.key): _span(variant.value) for variant in select.variants}
        if arguments:
            kind = ORDINAL if "'ordinal'" in str(select.selector.to_json()) else CARDINAL
            is_plural = any(label[0] == "=" or label in CATEGORIES[:-1] for label in branches)
            # The default serves whatever no other branch does, under any name.
            branches = {"other": default} | branches
            self.choices.append(Choice(arguments[0], branches, kind if is_plural else SELECT))
        self.visit([variant.value for variant in select.variants])


def _selector(key: ast.Identifier | ast.NumberLiteral) -> str:
    return key.name if isinstance(key, ast.Identifier) else f"={key.value}"


def _span(node: Any) -> tuple[int, int]:
    return node.span.start - len(_KEY), node.span.end - len(_KEY)
