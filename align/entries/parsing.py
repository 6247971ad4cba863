"""An entry's texts, parsed in each syntax in which its source is written."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from polydrift.align.entries.forms import Form
from polydrift.text.entries import DEFINED, SYNTAX, traits
from polydrift.text.links import ADDRESS
from polydrift.text.literals import blanked
from polydrift.text.messages import SYNTAXES, Syntax, likely_syntaxes
from polydrift.text.messages.message import Message, MessageError
from polydrift.text.messages.printf import parse_likely

# Sphinx's entries hold reStructuredText or MyST as it stands in the page.
SPHINX_SPAN = re.compile(
    r"(?::(?P<role>[\w:.+-]{1,40}):|\{(?P<myst>[\w:.+-]{1,40})\})`(?P<body>[^`]++)`"
    r"|``(?P<code>[^`].{,200}?)``"
)
_NO_PROSE = re.compile(rf"{SPHINX_SPAN.pattern}|{ADDRESS.pattern}|</?\w[^<>]*+>|&#?\w++;")
_OPENS_NO_PROSE = re.compile("[`/<&]")
_SIGN = re.compile(r"[%{}$:]")
_NOTHING = Message()
_ARGUMENT = re.compile(r"\$\d")
# The type of an extension's placeholder that its entry does not define.
UNDEFINED = "undefined"


class Parse(NamedTuple):
    """An entry in one syntax."""

    syntax: Syntax
    # One for each form.
    sources: Sequence[Message]
    translations: Sequence[Message | MessageError]


class Parsed(NamedTuple):
    parses: Sequence[Parse]
    # Each form with spaces in the place of its placeholders, syntax, tags, code and addresses.
    source_prose: Sequence[str]
    prose: Sequence[str]


def parsed(sources: Sequence[Form], forms: Sequence[Form]) -> Parsed:
    """Return an entry's parses. A syntax in which its source is not valid is not its own."""
    theirs, ours = tuple(form.text for form in sources), [form.text for form in forms]
    if not any(map(_SIGN.search, (*theirs, *ours))):
        return Parsed((), list(map(_prose, theirs)), list(map(_prose, ours)))
    named = traits(forms[0].block, SYNTAX) or traits(sources[-1].block, SYNTAX)
    readings, source_prose = _read_sources(theirs, named[0] if named else None)
    parses = []
    for syntax, messages in readings:
        ours = _as_read(syntax, ours)
        own = [_parse(syntax, text) for text in ours]
        ours = list(map(_blanked, ours, own))
        if syntax is SYNTAXES["webextension"]:
            messages = list(map(_resolved, messages, sources))
            own = list(map(_resolved, own, forms))
        parses.append(Parse(syntax, messages, own))
    return Parsed(parses, source_prose, list(map(_prose, ours)))


# Each translation of a catalogue has the same sources.
@lru_cache(maxsize=20_000)
def _read_sources(
    texts: Sequence[str], named: str | None
) -> tuple[list[tuple[Syntax, list[Message]]], list[str]]:
    readings = []
    names = likely_syntaxes(texts) if named is None else named.split()
    for syntax in (SYNTAXES[name] for name in names if name in SYNTAXES):
        texts = _as_read(syntax, texts)
        found = [_parse(syntax, text) for text in texts]
        messages = [message for message in found if isinstance(message, Message)]
        if len(messages) == len(found) and _is_read_in(syntax, texts, messages):
            readings.append((syntax, messages))
            texts = list(map(_blanked, texts, messages))
    return readings, list(map(_prose, texts))


def _is_read_in(syntax: Syntax, texts: Iterable[str], messages: Iterable[Message]) -> bool:
    if syntax is SYNTAXES["printf"]:
        # A date format has directives, and each language chooses its own.
        return not all(message.hidden and not message.placeholders for message in messages)
    if not syntax.needs_arguments:
        return True
    # "50% off" is a valid format, and is never used as one.
    shown = map(parse_likely, texts) if syntax.signs == "%" and syntax.is_strict else messages
    return any(message.placeholders for message in shown)


def _parse(syntax: Syntax, text: str) -> Message | MessageError:
    try:
        return syntax.parse(text) if any(sign in text for sign in syntax.signs) else _NOTHING
    except MessageError as error:
        return error.with_traceback(None)


def _resolved(message: Message | MessageError, form: Form) -> Message:
    """Return an extension's message with each `$name$` as the argument that it is defined to be."""
    defined = dict(own.split("=", 1) for own in traits(form.block, DEFINED))
    found = []
    for own in message.placeholders if isinstance(message, Message) else ():
        content = defined.get(own.name, f"${own.name}" if own.name.isdigit() else None)
        if content is None:
            found.append(own._replace(type=UNDEFINED))
        else:
            found.append(own._replace(name=content[1:]) if _ARGUMENT.fullmatch(content) else own)
    return Message(found)


def _blanked(text: str, message: Message | MessageError) -> str:
    if isinstance(message, MessageError) or not (message.placeholders or message.hidden):
        return text
    return blanked(text, [*message.hidden, *((own.start, own.end) for own in message.placeholders)])


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _as_read(syntax: Syntax, texts: Sequence[str]) -> list[str]:
    """Where the syntax is only a guess, what Sphinx shows as code holds no placeholder."""
    is_known = syntax.is_strict and not syntax.telltale
    return [
        text if is_known or "`" not in text else SPHINX_SPAN.sub(_spaces, text) for text in texts
    ]


def _prose(text: str) -> str:
    return _NO_PROSE.sub(_spaces, text) if _OPENS_NO_PROSE.search(text) else text
