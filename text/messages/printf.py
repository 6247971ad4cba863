"""Format strings with per cent signs: those of C, Python, Java, PHP and their likes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from polydrift.text.messages.message import Message, MessageError, Placeholder

_C = re.compile(
    r"""%(?:(?P<position>[1-9]\d{,3})\$)? [-+ \#0'I]*+
    (?: \d++ | (?P<width>\*(?:[1-9]\d{,3}\$)?) )?+
    (?: \.(?: (?P<precision>\*(?:[1-9]\d{,3}\$)?) | \d*+ ) )?+
    (?: <PRI(?P<macro>[diouxX])(?P<bits>(?:LEAST|FAST)?(?:8|16|32|64)|MAX|PTR)>
      | (?P<size>[hlLqjzZt]*+)(?P<conversion>.?) )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_PYTHON = re.compile(
    r"%(?:\((?P<name>(?:[^()]|\([^()]*+\))*+)\))?[-+ #0]*+(?P<width>\*|\d*+)"
    r"(?:\.(?P<precision>\*|\d*+))?[hlL]?(?P<conversion>.?)",
    re.DOTALL | re.ASCII,
)
_POSITION = r"%(?:([1-9][0-9]{,3})\$)?"
_WIDTH = r"[0-9]*+(?:\.[0-9]++)?"
_JAVA = re.compile(rf"{_POSITION}([-#+ 0,(<]*+){_WIDTH}([tT][a-zA-Z]|.?)", re.DOTALL)
_JAVASCRIPT = re.compile(rf"{_POSITION}([-+ 0I]*+){_WIDTH}(.?)", re.DOTALL)
_PHP = re.compile(rf"{_POSITION}((?:[-+ 0]|'.)*+){_WIDTH}l?(.?)", re.DOTALL)
# Where nothing says that a text is a format string, only what prose would not hold counts. So
# there is no space after the sign, and neither "100%ig" nor the Turkish "%50si" is a directive.
_LIKELY = re.compile(
    r"""%% | (?<=[/=\w])%[2-9A-F][\dA-F](?![\d$.])
    | %\((?P<name>[\w.-]++)\)(?:[-+\#0]*+\d*+(?:\.\d*+)?(?P<type>[a-zA-Z]))?
    | (?!(?<=\d)%[a-z-]{2} | %[1-9]\d*+[a-z]{2}(?<!l[dufx]))
      %(?:(?P<position>[1-9]\d?)\$ | \[(?P<index>[1-9]\d?)\])?[-+\#0',]*+\d*+(?:\.(?:\d++|\*))?
      (?P<conversion>(?:hh?|ll?|[zjt])?[diuxX] | [srqv@c] | l?[feg])""",
    re.VERBOSE | re.ASCII,
)
# Each language writes dates with its own choice of these. A lone %m is glibc's error message.
_STRFTIME = re.compile(r"%[-_0^]?[YyBbHIMAa](?![A-Za-z]{2})|%-?[de][/.-]%-?m|%-?m[/.-]%-?[de]")
_SIGN = "A per cent sign is written %%"


def _types(**conversions: str) -> dict[str, str]:
    return {letter: name for name, letters in conversions.items() for letter in letters}


_C_TYPES = _types(
    int="di", unsigned="ouxX", double="eEfFgGaA", char="cC", string="sS", pointer="p", count="n"
)
_C_SIZES = {"L": "ll", "q": "ll", "Z": "z", "MAX": "j"}
# Conversions that msgfmt does not know, such as Python's %a, stand for nothing but themselves.
_PYTHON_TYPES = _types(int="diuoxX", float="eEfgG", F="F", char="c", string="sr", a="a")
_JAVA_TYPES = _types(
    int="doxX", float="eEfgGaA", char="cC", string="sSbBhH", date="tT", newline="n"
)
_JAVASCRIPT_TYPES = _types(int="bdoxX", float="f", char="c", string="s", json="j")
_PHP_TYPES = _types(int="bduoxX", float="ef", char="c", string="s") | {own: own for own in "EFgGhH"}


def parse_c(text: str, has_objects: bool = False) -> Message:
    """Return the arguments of a format of POSIX's printf, with glibc's and gettext's additions."""
    message, numbered = _c_directives(text, has_objects)
    if len(numbered) > 1:
        cause = f"{numbered[True][0]} has a number and {numbered[False][0]} has none"
        raise MessageError(cause, *numbered[False].span())
    names = {int(own.name) for own in message.placeholders}
    if skipped := next((n for n in range(1, len(names) + 1) if n not in names), None):
        raise MessageError(f"it skips argument {skipped}, and uses a later one")
    _require_one_type(message.placeholders, text)
    return message


def parse_objective_c(text: str) -> Message:
    """Return the same as `parse_c`, for a format that may also hold `%@`."""
    return parse_c(text, has_objects=True)


def parse_apple(text: str) -> Message:
    """Return the same for Foundation, which lets a format skip arguments and number only some."""
    return _c_directives(text, has_objects=True)[0]


def _c_directives(text: str, has_objects: bool) -> tuple[Message, dict[bool, re.Match[str]]]:
    """Return the arguments, and the first directive that has a number and that has none."""
    found, hidden, unnumbered = [], [], count(1)
    numbered: dict[bool, re.Match[str]] = {}
    for match in _C.finditer(text):
        stars = [(star[1:-1], "int") for star in match.group("width", "precision") if star]
        conversion = match["conversion"]
        own = [] if conversion in ("%", "m") else [(match["position"], _c_type(match, has_objects))]
        hidden += [] if own else [match.span()]
        for position, kind in stars + own:
            numbered.setdefault(bool(position), match)
            found.append(Placeholder(position or str(next(unnumbered)), kind, *match.span()))
    return Message(found, hidden=hidden), numbered


def _c_type(match: re.Match[str], has_objects: bool) -> str:
    conversion, size = match["macro"] or match["conversion"], match["bits"] or match["size"]
    if conversion == "@" and has_objects:
        return "object"
    if conversion not in _C_TYPES:
        raise _no_directive(match)
    kind, size = _C_TYPES[conversion], _C_SIZES.get(size, size)
    if kind == "double":
        size = size * (size == "ll")
    elif kind in ("char", "string", "pointer"):
        size = "l" * (conversion.isupper() or size in ("l", "ll"))
    return f"{size} {kind}".lstrip()


def parse_python(text: str) -> Message:
    """Return the arguments of a format of Python's `%` operator."""
    found, hidden, unnamed = [], [], count(1)
    named: dict[bool, re.Match[str]] = {}
    for match in _PYTHON.finditer(text):
        if match[0] == "%%":
            hidden.append(match.span())
            continue
        if match["conversion"] not in _PYTHON_TYPES:
            raise _no_directive(match)
        kind = _PYTHON_TYPES[match["conversion"]]
        # `%.0s` takes an argument and prints nothing of it.
        is_shown = not (kind == "string" and match["precision"] == "0")
        stars = [(None, "int")] * match.group("width", "precision").count("*")
        for name, own in (*stars, (match["name"], kind if is_shown else "any")):
            named.setdefault(name is not None, match)
            name = str(next(unnamed)) if name is None else f"({name})"
            found.append(Placeholder(name, own, *match.span(), is_shown))
    if len(named) > 1:
        cause = f"{named[True][0]} has a name and {named[False][0]} has none. {_SIGN}"
        raise MessageError(cause, *named[False].span())
    _require_one_type(found, text)
    return Message(found, hidden=hidden, needs_all=False in named)


def parse_java(text: str) -> Message:
    """Return the arguments of a format of `java.util.Formatter`, which Android uses."""
    return _parse_numbered(text, _JAVA, _JAVA_TYPES)


def parse_javascript(text: str) -> Message:
    """Return the arguments of a format of JavaScript's sprintf, as gettext defines it."""
    message = _parse_numbered(text, _JAVASCRIPT, _JAVASCRIPT_TYPES)
    if len({"$" in text[own.start : own.end] for own in message.placeholders}) > 1:
        raise MessageError("some of its placeholders have numbers, and some have none")
    return message


def parse_php(text: str) -> Message:
    """Return the arguments of a format of PHP's sprintf."""
    return _parse_numbered(text, _PHP, _PHP_TYPES)


def _parse_numbered(text: str, directive: re.Pattern[str], types: Mapping[str, str]) -> Message:
    """Return the arguments in a dialect that may skip some, and may number only some."""
    found: list[Placeholder] = []
    hidden, unnumbered = [], count(1)
    for match in directive.finditer(text):
        position, flags, conversion = match.groups()
        kind = types.get(conversion[:1])
        if match[0] == "%%" or (kind == "newline" and not flags):
            hidden.append(match.span())
        elif not kind or kind == "newline":
            raise _no_directive(match)
        else:
            name = found[-1].name if found and "<" in flags else position
            found.append(Placeholder(name or str(next(unnumbered)), kind, *match.span()))
    return Message(found, hidden=hidden)


def parse_likely(text: str) -> Message:
    """Return the directives of a text that may be no format string. It is never refused."""
    if _STRFTIME.search(text):
        dates = [match.span() for match in re.finditer(r"%[-_0^]?[A-Za-z]", text)]
        return Message([own for own in _likely(text) if own.name[0] == "("], hidden=dates)
    return Message(list(_likely(text)))


def _likely(text: str) -> Iterator[Placeholder]:
    unnumbered = count(1)
    for match in _LIKELY.finditer(text):
        if match["name"]:
            letter = match["type"] or ""
            kind = _PYTHON_TYPES.get(letter, letter)
            yield Placeholder(f"({match['name']})", kind, *match.span())
        elif conversion := match["conversion"]:
            name = match["position"] or match["index"] or str(next(unnumbered))
            yield Placeholder(name, _PYTHON_TYPES.get(conversion[-1], conversion), *match.span())


def c_converts(given: str, wanted: str) -> bool:
    """Return whether both are integers. Another size or sign may misprint, but does not crash."""
    return all(kind.endswith(("int", "unsigned", "char")) for kind in (given, wanted))


def python_converts(given: str, wanted: str) -> bool:
    """Return whether Python prints an argument of one type with a directive for another."""
    return wanted in ("string", "a", "any") or (given in ("int", "float") and wanted != "char")


def java_converts(given: str, wanted: str) -> bool:
    """Return whether Java does, which is so only for `%s`."""
    return wanted == "string"


def _no_directive(match: re.Match[str]) -> MessageError:
    written = " ".join(match[0].split())
    advice = "It needs a letter, such as s, at its end" if ")" in written else _SIGN
    return MessageError(f"“{written}” is no placeholder. {advice}", *match.span())


def _require_one_type(placeholders: Sequence[Placeholder], text: str) -> None:
    firsts: dict[str, Placeholder] = {}
    for own in placeholders:
        if own.is_shown and (first := firsts.setdefault(own.name, own)).type != own.type:
            both = f"{text[first.start : first.end]} and {text[own.start : own.end]}"
            raise MessageError(f"{both} take one argument for two types", own.start, own.end)
