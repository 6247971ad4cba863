"""The syntaxes that mark an argument by its name or number, with no grammar beyond that."""

import re
import string
from collections.abc import Callable, Iterator
from itertools import count

from polydrift.text.messages.message import Message, MessageError, Placeholder

_INTERVAL = re.compile(r"(?:^|\|) ?(?:\{\d++\}|[][]-?\d++, ?(?:\d++|\*|\+?Inf)[][])")
_BRACES = re.compile(
    r"\{\{[^{}]*+\}\}|(?<!\{)(?<!\\\w)\{(?![{.])\s?(?P<name>[\w.\[\]/-]*+)\s?(?:[!:][^\s{}]*+|,\s?-?\d++)?\}"
)
_SHELL = re.compile(r"\$(?:([A-Za-z_]\w*+)|\{([A-Za-z_]\w*+)\}|\S?)", re.ASCII)
_DOUBLE_BRACES = re.compile(
    r"\{\{\{?-?\s*+(?P<name>[\w.$-]++)\s*+(?:[,|][^{}]*+)?\}\}\}?|\$t\((?P<key>[^(),]++)[^()]*+\)"
)
_MEDIAWIKI = re.compile(r"(?P<choice>\{\{\s*+(?i:plural|gender):\s*+)?\$(?P<name>[1-9]\d?)(?!\d)")
# A magic word, or a function with all its branches but the last.
_WIKI_SYNTAX = re.compile(r"\{\{(?:[A-Z]{4,}+\}\}|#?\w++:(?:[^{}|]*+\|)*+)")
_GO_ACTION = re.compile(r"\{\{-?\s*+(?P<body>(?:[^{}]|\}(?!\}))*?)\s*-?(?P<close>\}\}|\Z|(?=\{))")
_GO_FIELD = re.compile(r"(?<![\w\"])\.(?:[\w.]++|(?!\S))")
_GO_BLOCKS = ("if", "range", "with", "block", "define")


def _marks(pattern: str, fold: Callable[[str], str] = str) -> Callable[[str], Message]:
    """Return a parser for which each match is a placeholder, named by the group that matched."""
    compiled = re.compile(pattern)

    def parse(text: str) -> Message:
        matches = (match for match in compiled.finditer(text) if match.lastindex)
        return Message([Placeholder(fold(m[m.lastindex or 0]), "", *m.span()) for m in matches])

    return parse


parse_rails = _marks(r"%%|%\{([^{}]++)\}|%<(\w++)>[-+#0]*+[\d.]*+[a-zA-Z]")
parse_symfony = _marks(r"(?<![A-Za-z])%([a-zA-Z_]\w{2,}+)%(?![a-z])")
parse_qt = _marks(r"(?<![\d%])%L?([1-9])(?![\dA-F$])")
# Laravel shows `:Name` and `:NAME` with capitals. Sphinx's roles and emoji have a second colon.
parse_laravel = _marks(r"(?<![A-Za-z\d:/]):([A-Za-z][A-Za-z\d_]*+)(?![:`])", str.lower)
parse_webextension = _marks(r"\$\$|\$([A-Za-z\d_]++)\$|\$([1-9])", str.lower)


def parse_braces(text: str) -> Message:
    """Return the placeholders like `{name}` and `{0}` that many libraries share. `{}` is `{0}`."""
    matches, unnamed = (m for m in _BRACES.finditer(text) if m["name"] is not None), count()
    return Message([Placeholder(m["name"] or str(next(unnamed)), "", *m.span()) for m in matches])


def parse_intervals(text: str) -> Message:
    """Return as hidden the numbers before each form, as in Symfony's "{0} None|{1} One"."""
    return Message(hidden=[match.span() for match in _INTERVAL.finditer(text)])


def parse_python_braces(text: str) -> Message:
    """Return the fields of a format of `str.format`, as Python's own parser reads them."""
    try:
        fields = list(_python_fields(text, 0))
    except ValueError as error:
        cause = str(error)
        raise MessageError(f"{cause[:1].lower()}{cause[1:]}") from None
    if any(not own.name for own in fields) and any(own.name.isdigit() for own in fields):
        raise MessageError("some of its fields have numbers, and some have none")
    unnamed = count()
    return Message([own._replace(name=own.name or str(next(unnamed))) for own in fields])


def _python_fields(text: str, at: int, may_nest: bool = True) -> Iterator[Placeholder]:
    for literal, name, spec, conversion in string.Formatter().parse(text):
        # The parser gives a doubled brace once.
        at += len(literal) + literal.count("{") + literal.count("}")
        if name is None:
            continue
        style = f"!{conversion}" * bool(conversion) + f":{spec}" * bool(spec)
        end = at + len(name) + len(style) + 2
        end += may_nest and text[end - 1 : end] == ":"
        yield Placeholder(name, style, at, end)
        if spec and may_nest:
            yield from _python_fields(spec, end - 1 - len(spec), may_nest=False)
        at = end


def parse_shell(text: str) -> Message:
    """Return the variables that `eval_gettext` expands. It allows only `$name` and `${name}`."""
    found = []
    for match in _SHELL.finditer(text):
        if not match.lastindex:
            raise MessageError(f"“{match[0]}” is no variable's name", *match.span())
        found.append(Placeholder(match[match.lastindex], "", *match.span()))
    return Message(found)


def parse_i18next(text: str) -> Message:
    """Return the placeholders like `{{name}}`. A nested message, `$t(key)`, may be spelled out."""
    matches = list(_DOUBLE_BRACES.finditer(text))
    found = [Placeholder(match["name"], "", *match.span()) for match in matches if match["name"]]
    return Message(found, hidden=[match.span() for match in matches if match["key"]])


def parse_mediawiki(text: str) -> Message:
    """Return the parameters like `$1`. One that only chooses a plural or gender is not shown."""
    if text.count("{{") > text.count("}}"):
        raise MessageError("a “{{” is not closed")
    found = [
        Placeholder(match["name"], "", match.start("name") - 1, match.end(), not match["choice"])
        for match in _MEDIAWIKI.finditer(text)
    ]
    return Message(found, hidden=[match.span() for match in _WIKI_SYNTAX.finditer(text)])


def parse_go(text: str) -> Message:
    """Return the fields, such as `{{.Name}}`, that the actions of a Go template read."""
    found, hidden, depth = [], [], 0
    for action in _GO_ACTION.finditer(text):
        words = action["body"].split()
        if not (action["close"] and words):
            raise MessageError("an action is empty or not closed", *action.span())
        if len(words) == 1 and words[0][0].isalpha() and words[0] not in ("end", "else"):
            raise MessageError(f"{action[0]} lacks the dot before its field", *action.span())
        depth += (words[0] in _GO_BLOCKS) - (words[0] == "end")
        if depth < 0:
            raise MessageError(f"{action[0]} ends no block", *action.span())
        hidden.append(action.span())
        is_shown = words[0] not in _GO_BLOCKS
        fields = _GO_FIELD.findall(action["body"])
        found += [Placeholder(name, "", *action.span(), is_shown) for name in fields]
    if depth:
        raise MessageError("a block has no {{end}}")
    return Message(found, hidden=hidden)
