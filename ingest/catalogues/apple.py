"""Apple's .strings files, and Xcode's string catalogues, which hold every language in one file."""

import re
from collections.abc import Iterator
from functools import lru_cache

from polydrift.ingest.catalogues.entries import IGNORE, Entry, Lines, whole_characters
from polydrift.ingest.catalogues.value_trees import JsonObject, Node, Text, json_tree
from polydrift.ingest.malformed import Malformed
from polydrift.text.blocks import Literal
from polydrift.text.entries import OPTIONAL
from polydrift.text.languages import language_code

_BLANK = r"(?:\s++|//.*+|/\*(?:[^*]++|\*(?!/))*+\*/)*+"
_STRING = r'"(?:[^"\\]++|\\[\s\S])*+"|[\w$:./-]++'
_PAIR = re.compile(
    rf"(?P<notes>{_BLANK})(?:(?P<key>{_STRING})"
    rf"(?:{_BLANK}={_BLANK}(?P<text>{_STRING}))?(?P<end>{_BLANK};)?)?"
)
_ESCAPE = re.compile(r"\\(?:[Uu]([\dA-Fa-f]{4})|(.))", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_SUBSTITUTION = re.compile(r"%(?:\d++\$)?#@(\w++)@")
# A language varies a message by device, or chooses forms for an argument, as it needs to.
_OPTIONAL = (Literal(OPTIONAL, ""),)


def strings_entries(source: str) -> Iterator[Entry]:
    """Return the entries of a .strings file."""
    lines, at = Lines(source), 0
    while (pair := _PAIR.match(source, at)) and pair["key"]:
        first, at = lines.at(pair.start("key")), pair.end()
        if not pair["end"]:
            cause = "a semicolon is missing, or a quote inside a string lacks its backslash"
            raise Malformed(f"not a valid .strings file ({cause}). Mend it there.", first)
        key, text = _unquoted(pair["key"]), _unquoted(pair["text"] or pair["key"])
        yield Entry(key, [text], first, lines.at(at), ignored=bool(IGNORE.search(pair["notes"])))
    if pair and pair.end() < len(source):
        cause = 'not a valid .strings file. An entry reads "key" = "text";'
        raise Malformed(cause, lines.at(pair.end()))


def _unquoted(string: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], escape[2])

    text = string[1:-1] if string[0] == '"' else string
    return whole_characters(_ESCAPE.sub(unescaped, text)) if "\\" in text else text


def xcstrings_languages(source: str) -> list[str]:
    """Return the codes of a string catalogue's languages, with the source language first."""
    source_lang, strings = _catalogue(source)
    langs = (lang for own in strings.values() for lang in _below(own, "localizations"))
    return list(dict.fromkeys([source_lang, *sorted(set(map(language_code, langs)))]))


def xcstrings_entries(source: str, lang: str) -> Iterator[Entry]:
    """Return one language's entries. A source string that is not spelled out is its key."""
    source_lang, strings = _catalogue(source)
    for key, string in strings.items():
        is_stale = _text(string, "extractionState") == "stale"
        if not isinstance(string, JsonObject) or string.get("shouldTranslate") == 0 or is_stale:
            continue
        ignored = IGNORE.search(_text(string, "comment")) is not None
        versions = _below(string, "localizations").items()
        own = next((own for code, own in versions if language_code(code) == lang), None)
        if own is not None:
            units = _units(key, own, _below(own, "substitutions"), ())
            yield from (unit._replace(ignored=ignored) for unit in units)
        elif lang == source_lang:
            yield Entry(key, [key], string.line, string.line, ignored=ignored)


# Each of its languages reads the same file.
@lru_cache(maxsize=1)
def _catalogue(source: str) -> tuple[str, dict[str, Node]]:
    root = json_tree(source)
    if not (source_lang := _text(root, "sourceLanguage")):
        raise Malformed("it has no sourceLanguage, so it is no string catalogue. --exclude it.")
    return language_code(source_lang), _below(root, "strings")


def _units(
    key: str, node: Node, substitutions: dict[str, Node], traits: tuple[Literal, ...], arg: str = ""
) -> Iterator[Entry]:
    unit, variations = _below(node, "stringUnit"), _below(node, "variations")
    if isinstance(value := unit.get("value"), Text):
        text = _SUBSTITUTION.sub(lambda name: _directive(substitutions.get(name[1])), value.text)
        state = _text(unit, "state")
        forms = [text.replace("%arg", arg) if arg else text]
        yield Entry(key, forms, value.line, value.line, state == "needs_review", traits=traits)
    for form, own in _below(variations, "plural").items():
        yield from _units(f"{key}[{form}]", own, substitutions, traits, arg)
    for device, own in _below(variations, "device").items():
        name, more = (key, traits) if device == "other" else (f"{key}/{device}", _OPTIONAL)
        yield from _units(name, own, substitutions, more, arg)
    for name, own in _below(node, "substitutions").items():
        yield from _units(f"{key}/{name}", own, {}, _OPTIONAL, f"%{_specifier(own)}")


def _directive(substitution: Node) -> str:
    """Return the directive that a substitution's argument would have without plural forms."""
    number = substitution.get("argNum") if isinstance(substitution, dict) else None
    return f"%{f'{number:.0f}$' if isinstance(number, float) else ''}{_specifier(substitution)}"


def _specifier(substitution: Node) -> str:
    return _text(substitution, "formatSpecifier") or "@"


def _below(node: Node, name: str) -> dict[str, Node]:
    own = node.get(name) if isinstance(node, dict) else None
    return own if isinstance(own, dict) else {}


def _text(node: Node, name: str) -> str:
    own = node.get(name) if isinstance(node, dict) else None
    return own.text if isinstance(own, Text) else ""
