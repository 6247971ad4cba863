"""JSON and YAML as one kind of tree, in which each string knows its lines."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, repeat
from typing import Any, NamedTuple

import yaml

from polydrift.ingest.catalogues.entries import MOST_ENTRIES, require_few, whole_characters
from polydrift.ingest.malformed import Malformed

# An entry may be an object with a text and a description.
VALUES_TO_AN_ENTRY = 3
_DEEPEST = 100
_MOST_BRACKETS = 20 * MOST_ENTRIES
_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_JSON_TOKEN = re.compile(rf"{_JSON_STRING}|null")
_JSON_COMMENT = re.compile(rf"({_JSON_STRING}?)|//.*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# What stands where the parser stops, and what that means.
_JSON_CAUSES = {
    r"\t": "a tab inside a string. Write it as \\t",
    r"\n": "a line break inside a string. Close the string, or write the break as \\n",
    r"<{7}|={7}|>{7}": "a marker of a merge conflict",
    r"['‘“„]": "a string that is not in straight double quotes",
}
_YAML_NULL = re.compile("|~|null|Null|NULL")
# Truth values, numbers, and the symbols by which Rails refers to another key.
_YAML_SETTING = re.compile(r"(?i:true|false)|[-+]?[\d.]+|:\w[\w.]*")


class Text(NamedTuple):
    text: str
    line: int
    last_line: int


# A list has its indexes for keys. Values that are no message are None, or JSON's own.
Node = Text | dict[str, "Node"] | float | None


class JsonObject(dict[str, Node]):
    # The line of the key that it stands under.
    line = 1


def require_shallow(depth: int, line: int | None = None) -> None:
    if depth > _DEEPEST:
        raise Malformed(f"it is nested more than {_DEEPEST} levels deep. Flatten it.", line)


def json_tree(source: str) -> Node:
    """Return the tree of a JSON text, which may have comments. A null is an empty string."""
    # Counted before parsing, since a parsed value takes far more memory than its text.
    if sum(map(source.count, "{[")) > _MOST_BRACKETS:
        raise Malformed(f"it opens more than {_MOST_BRACKETS:,} brackets. Split or flatten it.")
    source, parsed = _parsed_json(source)
    # The parser gives no lines, but it keeps the order of the keys, strings and nulls.
    gaps = _JSON_TOKEN.split(source)
    lines = accumulate(map(str.count, gaps, repeat("\n")), initial=1)
    next(lines)
    clean = whole_characters if _SURROGATE.search(source) else str

    def tree(value: Any, depth: int, key_line: int = 1) -> Node:
        if type(value) is str or value is None:
            line = next(lines)
            return Text(clean(value or ""), line, line)
        if not isinstance(value, list | tuple):
            return float(value)
        require_shallow(depth)
        require_few(len(value) // VALUES_TO_AN_ENTRY)
        if isinstance(value, list):
            return {str(n): tree(own, depth + 1) for n, own in enumerate(value)}
        node = JsonObject({clean(name): tree(own, depth + 1, next(lines)) for name, own in value})
        node.line = key_line
        return node

    return tree(parsed, 0)


def _parsed_json(source: str, may_have_comments: bool = True) -> tuple[str, Any]:
    """Return the text without its comments, and its value, with tuples of pairs for objects."""
    try:
        return source, json.loads(source.rstrip() or "{}", object_pairs_hook=tuple, parse_int=float)
    except RecursionError:
        require_shallow(_DEEPEST + 1)
        raise
    except json.JSONDecodeError as error:
        if may_have_comments and source.startswith("/", error.pos):
            bare = _JSON_COMMENT.sub(lambda m: m[1] or "\n" * m[0].count("\n"), source)
            return _parsed_json(bare, may_have_comments=False)
        raise _refusal(source, error) from None


def _refusal(source: str, error: json.JSONDecodeError) -> Malformed:
    before, after = source[: error.pos].rstrip(), source[error.pos : error.pos + 80]
    known = (cause for sign, cause in _JSON_CAUSES.items() if re.match(sign, after))
    cause, line = next(known, error.msg.removesuffix(" at")), error.lineno
    # Python 3.13 stops at the comma, and earlier versions after it.
    if "trailing comma" in cause or (before.endswith(",") and after.startswith(("}", "]"))):
        cause, line = "a trailing comma", before.count("\n") + 1
    return Malformed(f"not valid JSON ({cause}). Mend it there.", line)


def yaml_tree(source: str) -> Node:
    """Return the tree that the parser's events spell. No tag is run, and `no` stays a word."""
    events = _yaml_events(source)
    anchors: dict[str | None, Node] = {}
    merged = 0

    def tree(event: Any, depth: int) -> Node:
        nonlocal merged
        line = event.start_mark.line + 1
        require_shallow(depth, line)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Malformed(f"the alias *{event.anchor} has no anchor above it.", line)
            return anchors[event.anchor]
        if isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = text = _scalar(event)
            return text
        node: dict[str, Node] = {}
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
                require_few(merged // VALUES_TO_AN_ENTRY)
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
            if n > 2 * VALUES_TO_AN_ENTRY * MOST_ENTRIES:
                require_few(n)
            yield event
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        if mark and source[mark.index : mark.index + 1] == "\t":
            problem = "a tab, where YAML takes only spaces"
        cause = f"not valid YAML ({problem or 'it holds a control character'}). Mend it there."
        raise Malformed(cause, mark and mark.line + 1) from None


def _scalar(event: Any) -> Text | None:
    text, first, end = event.value, event.start_mark.line + 1, event.end_mark
    if not event.style and _YAML_SETTING.fullmatch(text):
        return None
    text = "" if not event.style and _YAML_NULL.fullmatch(text) else text
    return Text(text, first, max(first, end.line + bool(end.column)))
