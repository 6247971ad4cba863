"""Message bundles in JSON or YAML: one language to a file, under keys that may be nested."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import yaml

from polydrift.ingest.catalogues.entries import MOST_ENTRIES, Entry, limited, require_few
from polydrift.ingest.malformed import Malformed
from polydrift.text.common_words import same_language
from polydrift.text.languages import KNOWN_CODE

_DEEPEST = 100
# An entry may be an object with a text and a description.
_VALUES_TO_AN_ENTRY = 3
_MOST_BRACKETS = 20 * MOST_ENTRIES
# Aliases and long keys can spell out far more than the file holds.
_MOST_CHARACTERS = 64 << 20
# CLDR's plural categories, in its order.
_PLURALS = ("zero", "one", "two", "few", "many", "other")
_I18NEXT_PLURAL = re.compile(rf"(.+)_({'|'.join(_PLURALS)})", re.S)
# Browser extensions, Docusaurus and FormatJS keep notes for translators beside the text.
_TEXTS, _NOTES = ("message", "defaultMessage"), {"description", "placeholders", "id", "comment"}
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|null')
_YAML_NULL = re.compile("|~|null|Null|NULL")
# Truth values, numbers, and the symbols by which Rails refers to another key.
_YAML_SETTING = re.compile(r"(?i:true|false)|[-+]?[\d.]+|:\w[\w.]*")


class _Text(NamedTuple):
    text: str
    line: int
    last_line: int


# A list has its indexes for keys. None is a value that is no message.
_Node = _Text | dict[str, "_Node"] | None


def bundle_entries(source: str, is_yaml: bool, lang: str) -> list[Entry]:
    root = _yaml_tree(source) if is_yaml else _json_tree(source) if source.strip() else None
    if isinstance(root, _Text) and root.text:
        raise Malformed("it holds one string and no keys, so it is no bundle. --exclude it.")
    if isinstance(root, dict) and len(root) == 1:
        # Rails and others put the whole bundle below its language's code.
        [(name, below)] = root.items()
        is_code = same_language(name, lang) or (is_yaml and re.fullmatch(KNOWN_CODE, name))
        root = below if is_code and not (isinstance(below, _Text) and below.text) else root
    entries, size = {}, 0
    for entry in limited(_entries(root, "", count(1), 0) if isinstance(root, dict) else ()):
        entries[entry.key] = entry
        size += len(entry.key) + sum(map(len, entry.forms))
        if size > _MOST_CHARACTERS:
            raise Malformed(f"it spells out more than {_MOST_CHARACTERS:,} characters. Split it.")
    return sorted(entries.values(), key=lambda entry: entry.line)


def _entries(node: _Node, key: str, visits: Iterator[int], depth: int) -> Iterator[Entry]:
    require_few(next(visits) // _VALUES_TO_AN_ENTRY)
    _require_shallow(depth)
    if not isinstance(node, dict):
        yield from [_entry(key, [node])] if node else []
        return
    texts = {name: own for name, own in node.items() if isinstance(own, _Text)}
    named = next((name for name in _TEXTS if name in texts), None)
    if key and named and node.keys() <= {named, *_NOTES}:
        yield _entry(key, [texts[named]])
    elif key and texts and node.keys() == texts.keys() & _PLURALS:
        yield _entry(key, [texts[name] for name in _PLURALS if name in texts])
    else:
        for name, own in _with_plurals_joined(node).items():
            # ARB and MediaWiki keep their metadata under such keys.
            if not name.startswith("@"):
                yield from _entries(own, f"{key}.{name}" if key else name, visits, depth + 1)


def _with_plurals_joined(node: dict[str, _Node]) -> dict[str, _Node]:
    """`file_one` and `file_other` are one entry, since each language has its own set of them."""
    joined: dict[str, _Node] = {}
    forms: dict[str, dict[str, _Node]] = {}
    for name, own in node.items():
        plural = _I18NEXT_PLURAL.fullmatch(name) if isinstance(own, _Text) else None
        if plural and (plural[2] in _PLURALS[-2:] or _has_plural(node, plural[1])):
            forms.setdefault(f"{plural[1]}_other", {})[plural[2]] = own
        else:
            joined[name] = own
    return joined | forms


def _has_plural(node: dict[str, _Node], stem: str) -> bool:
    return f"{stem}_other" in node or f"{stem}_many" in node


def _entry(key: str, forms: Sequence[_Text]) -> Entry:
    lines = min(form.line for form in forms), max(form.last_line for form in forms)
    return Entry(_whole(key), [_whole(form.text) for form in forms], *lines)


def _whole(text: str) -> str:
    """An escape may spell half of a character, which no table can store."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _require_shallow(depth: int, line: int | None = None) -> None:
    if depth > _DEEPEST:
        raise Malformed(f"it is nested more than {_DEEPEST} levels deep. Flatten it.", line)


def _json_tree(source: str) -> _Node:
    # Counted before parsing, since a parsed value takes far more memory than its text.
    if sum(map(source.count, "{[")) > _MOST_BRACKETS:
        raise Malformed(f"it opens more than {_MOST_BRACKETS:,} brackets. Split or flatten it.")
    try:
        parsed = json.loads(source, object_pairs_hook=tuple, parse_int=float)
    except json.JSONDecodeError as error:
        raise Malformed(f"not valid JSON ({error.msg}). Mend it there.", error.lineno) from None
    except RecursionError:
        _require_shallow(_DEEPEST + 1)
    lines, visits = _token_lines(source), count(1)

    def tree(value: Any, depth: int) -> _Node:
        require_few(next(visits) // _VALUES_TO_AN_ENTRY)
        _require_shallow(depth)
        if isinstance(value, str | None):
            line = next(lines)
            return _Text(value or "", line, line)
        if isinstance(value, list):
            return {str(n): tree(own, depth + 1) for n, own in enumerate(value)}
        if isinstance(value, tuple):
            return {name: tree(own, depth + 1) for name, own in value if next(lines)}
        return None

    return tree(parsed, 0)


def _token_lines(source: str) -> Iterator[int]:
    """The line of each key, string and null. The parser gives none, but keeps their order."""
    line, before = 1, 0
    for token in _JSON_TOKEN.finditer(source):
        line += source.count("\n", before, token.start())
        before = token.start()
        yield line


def _yaml_tree(source: str) -> _Node:
    """From the parser's events, so that no tag is run, no alias copied, and `no` stays a word."""
    events = _yaml_events(source)
    anchors: dict[str | None, _Node] = {}
    merged = 0

    def tree(event: Any, depth: int) -> _Node:
        nonlocal merged
        line = event.start_mark.line + 1
        _require_shallow(depth, line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Malformed(f"the alias *{event.anchor} has no anchor above it.", line)
            return anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = text = _scalar(event)
            return text
        node: dict[str, _Node] = {}
        while not isinstance(first := next(events), yaml.CollectionEndEvent):
            require_few(len(node))
            own = tree(first, depth + 1)
            if isinstance(event, yaml.SequenceStartEvent):
                node[str(len(node))] = own
                continue
            name, own = getattr(first, "value", ""), tree(next(events), depth + 1)
            if name != "<<" or not isinstance(own, dict):
                node[name] = own
                continue
            for base in own.values() if "0" in own else [own]:
                node = (base if isinstance(base, dict) else {}) | node
                merged += len(node)
                require_few(merged // _VALUES_TO_AN_ENTRY)
        anchors[event.anchor] = node
        return node

    documents = [tree(event, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    filled = [document for document in documents if isinstance(document, dict)]
    if filled[1:]:
        raise Malformed("it holds several YAML documents. Give each a file of its own.")
    return next(iter(filled + documents), None)


def _yaml_events(source: str) -> Iterator[Any]:
    try:
        for n, event in enumerate(yaml.parse(source, yaml.CBaseLoader)):
            if n > 2 * _VALUES_TO_AN_ENTRY * MOST_ENTRIES:
                require_few(n)
            yield event
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        cause = f"not valid YAML ({problem or 'it holds a control character'}). Mend it there."
        raise Malformed(cause, mark and mark.line + 1) from None


def _scalar(event: Any) -> _Text | None:
    text, first, end = event.value, event.start_mark.line + 1, event.end_mark
    if not event.style and _YAML_SETTING.fullmatch(text):
        return None
    text = "" if not event.style and _YAML_NULL.fullmatch(text) else text
    return _Text(text, first, max(first, end.line + bool(end.column)))
