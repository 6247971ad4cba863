"""ICU's MessageFormat, and its dialects in Java and Flutter.

ICU itself says whether a message is valid. Its bindings give no tree, so the arguments of a valid
message are found here.
"""

import re
from dataclasses import dataclass, field

from polydrift.text.messages.message import (
    CARDINAL,
    ORDINAL,
    SELECT,
    Choice,
    Message,
    MessageError,
    Placeholder,
)

# ICU's parser recurses. Real messages have a few dozen arguments and branches at most.
_MOST_SIGNS = 500
_SIGN = re.compile(r"''|'[{}#]|[{}#]")
_QUOTED = re.compile(r"'(?:[^']|'')*+'?")
_JAVA_QUOTED = re.compile(r"'[^']*+'?")
_ARGUMENT = re.compile(r"\{\s*+([^\s,{}]*+)\s*+(?:,\s*+(\w++)\s*+,?)?")
_SELECTOR = re.compile(r"\s*+(?:offset:\s*+[\d.]++\s*+)?(?:([^\s{}]++)\s*+\{|\})")
_STYLE = re.compile(r"(?:'[^']*+'|\{[^{}]*+\}|[^{}])*+\}?")
_PLURALS = (CARDINAL, ORDINAL)
_CAUSES = {
    "U_DEFAULT_KEYWORD_MISSING": "a choice has no branch named “other”, a word that stays English",
    "U_ILLEGAL_ARGUMENT_ERROR": "an argument's type is unknown. A word like “plural” stays English",
}


@dataclass
class _Open:
    """A choice whose closing brace is yet to come."""

    argument: Placeholder
    kind: str
    branches: dict[str, tuple[int, int]] = field(default_factory=dict)
    selector: str = ""
    start: int = 0


def parse_icu(text: str) -> Message:
    """Return a message's arguments and choices. An apostrophe before a brace quotes it."""
    _require_valid(text)
    found, choices, hidden = [], [], []
    above: list[_Open] = []
    at = 0
    while sign := _SIGN.search(text, at):
        at, inner = sign.end(), above[-1] if above else None
        in_plural = inner is not None and inner.kind in _PLURALS
        if sign[0] in ("'{", "'}") or (sign[0] == "'#" and in_plural):
            at = _end(_QUOTED, text, sign.start())
        elif sign[0] == "#" and inner and in_plural:
            found.append(Placeholder(inner.argument.name, "", *sign.span()))
        elif sign[0] == "{" and (head := _ARGUMENT.match(text, sign.start())):
            kind = (head[2] or "").lower()
            if kind in (*_PLURALS, SELECT, "choice"):
                found.append(Placeholder(head[1], "", *head.span(1), is_shown=False))
                above.append(_Open(found[-1], kind))
                at = head.end() if kind == "choice" else _next_branch(above[-1], text, head.end())
            else:
                at = _end(_STYLE, text, head.end())
                found.append(Placeholder(head[1], "", sign.start(), at))
        elif sign[0] == "}" and inner:
            inner.branches.setdefault(inner.selector, (inner.start, sign.start()))
            inner.selector = ""
            at = at if inner.kind == "choice" else _next_branch(inner, text, at)
            if not inner.selector:
                above.pop()
                start, end = inner.branches.get("other", (at, at))
                hidden += [(text.rfind("{", 0, inner.argument.start), start), (end, at)]
                if inner.kind != "choice":
                    choices.append(Choice(inner.argument, inner.branches, inner.kind))
    return Message(found, choices, hidden)


def parse_flutter(text: str) -> Message:
    """Return the same as `parse_icu`, for ARB files, in which an apostrophe quotes nothing."""
    return parse_icu(text.replace("'", "’"))


def parse_java_message(text: str) -> Message:
    """Return the same for `java.text.MessageFormat`, in which every lone apostrophe quotes."""
    return parse_icu(_JAVA_QUOTED.sub(lambda quoted: " " * len(quoted[0]), text))


def _next_branch(choice: _Open, text: str, at: int) -> int:
    """Return where the next branch's text starts, or where the choice ends if it has no more."""
    if selector := _SELECTOR.match(text, at):
        choice.selector, choice.start = selector[1] or "", selector.end()
    return selector.end() if selector else at


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start + 1


def _require_valid(text: str) -> None:
    from icu4py.messageformat import MessageFormat

    if text.count("{") + text.count("#") > _MOST_SIGNS:
        raise MessageError(f"it has more than {_MOST_SIGNS} arguments and branches")
    try:
        MessageFormat(text, "en")
    except ValueError as error:
        cause = _CAUSES.get(str(error).rpartition(" ")[2])
        if not cause and text.count("{") != text.count("}"):
            cause = f"it has {text.count('{')} opening braces and {text.count('}')} closing ones"
        raise MessageError(cause or "an argument or a branch is malformed") from None
