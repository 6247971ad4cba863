"""The syntaxes in which programs' messages are written, and which of them a catalogue uses."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from polydrift.text.messages import icu, printf, templates
from polydrift.text.messages.message import Message


class Syntax(NamedTuple):
    # What a finding calls it.
    title: str
    parse: Callable[[str], Message]
    # A message with none of these characters holds nothing of it.
    signs: str
    # Whether the program fails on a placeholder that it has no argument for, or the wrong type.
    is_strict: bool = False
    # What gives it away in a catalogue's source strings. None if only a flag or a format does.
    telltale: str | None = None
    # Whether a program reads a message in it only if the message's source has a placeholder.
    needs_arguments: bool = False
    # Whether the program still runs if an argument of the first type is shown as the second.
    converts: Callable[[str, str], bool] = lambda given, wanted: True


def _parse_fluent(text: str) -> Message:
    # The parser is loaded only for Fluent files, so that other commands start quickly.
    from polydrift.text.messages.fluent import parse_fluent

    return parse_fluent(text)


# gettext's flags, such as `c-format`, go by the same names. Where a message is read in several,
# each gets what those before it have left, so `%{name}` is not also taken for `{name}`.
SYNTAXES = {
    "c": Syntax("C format", printf.parse_c, "%", True, converts=printf.c_converts),
    "objc": Syntax(
        "Objective-C format", printf.parse_objective_c, "%", True, converts=printf.c_converts
    ),
    "python": Syntax(
        "Python format", printf.parse_python, "%", True, converts=printf.python_converts
    ),
    "python-brace": Syntax("Python brace format", templates.parse_python_braces, "{}", True),
    "javascript": Syntax("JavaScript format", printf.parse_javascript, "%"),
    "php": Syntax("PHP format", printf.parse_php, "%", True),
    "sh": Syntax("shell format", templates.parse_shell, "$"),
    "java": Syntax("Java MessageFormat", icu.parse_java_message, "{", needs_arguments=True),
    "java-printf": Syntax(
        "Java format", printf.parse_java, "%", True, None, True, printf.java_converts
    ),
    "apple": Syntax("Apple format", printf.parse_apple, "%", True, None, True, printf.c_converts),
    "flutter": Syntax("ICU message", icu.parse_flutter, "{", True),
    "fluent": Syntax("Fluent message", _parse_fluent, "{}"),
    "webextension": Syntax("WebExtension message", templates.parse_webextension, "$"),
    "intervals": Syntax("message", templates.parse_intervals, "|", False, r"\| ?[][]-?\d++,"),
    "icu": Syntax(
        "ICU message",
        icu.parse_icu,
        "{",
        True,
        r"\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal|number|date|time)\s*+[,}]",
    ),
    "go": Syntax("Go template", templates.parse_go, "{", False, r"\{\{-?\s*+\.[\w }]"),
    "mediawiki": Syntax(
        "MediaWiki message",
        templates.parse_mediawiki,
        "${",
        False,
        r"\{\{(?:PLURAL|GENDER):|\$1(?![.,]?\d)",
    ),
    "i18next": Syntax("i18next message", templates.parse_i18next, "{$", False, r"\{\{-?\s*+\w"),
    "rails": Syntax("Rails message", templates.parse_rails, "%", True, r"%\{\w++\}|%<\w++>"),
    "laravel": Syntax(
        "Laravel message",
        templates.parse_laravel,
        ":",
        False,
        r":(?<![^\s(\"“«>]:)[a-z][a-z_]++(?![:`\w])",
        needs_arguments=True,
    ),
    "symfony": Syntax("Symfony message", templates.parse_symfony, "%", False, r"%[a-z_]{3,}+%"),
    "qt": Syntax("Qt format", templates.parse_qt, "%", False, r"%[1-9](?![\w$.])", True),
    "printf": Syntax("format", printf.parse_likely, "%"),
    "braces": Syntax("message", templates.parse_braces, "{"),
}
# Any message may hold these, unless its flags or its format say otherwise.
USUAL = ("printf", "braces")
_TELLTALES = {name: re.compile(own.telltale) for name, own in SYNTAXES.items() if own.telltale}


def likely_syntaxes(sources: Iterable[str]) -> list[str]:
    """Return the names of the syntaxes that a catalogue's source strings show."""
    text = "\n".join(sources)
    names = [name for name, telltale in _TELLTALES.items() if telltale.search(text)]
    return [*names, *USUAL]
