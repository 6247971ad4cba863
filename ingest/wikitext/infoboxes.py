"""Infoboxes, known by their shape: a template on its own that is a record of named values."""

import re
from collections.abc import Iterator

from polydrift.ingest.wikitext.brackets import outermost
from polydrift.ingest.wikitext.markers import BLANK, UNKNOWN, unmarked
from polydrift.ingest.wikitext.namespaces import folded
from polydrift.ingest.wikitext.parse_tree import arguments_of
from polydrift.ingest.wikitext.template_registry import LONGEST_NAME, TemplateRegistry
from polydrift.ingest.wikitext.template_rules import (
    disambiguation,
    filled_arguments,
    lookup,
    unseen,
)
from polydrift.text.fields import Field

FEWEST_FIELDS = 3
_DEEPEST = 3
_FILE = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm|mp3|wav)$", re.I)
_NUMBERED = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d]")
_FILLER = rf"(?:[^\w\n\[<({UNKNOWN}]|<[^<>]*+>|&\#?\w++;)"
# A line whose value is unknown: at most a sign or "ca." comes before the gap, and no link, figure
# or quotation after it, as they would after an icon. Or the gap ends a range.
_UNKNOWN_LINE = re.compile(
    rf"""^(?: (?:{_FILLER}|\w{{1,6}}+\.|\[\[(?={UNKNOWN}))*+ {UNKNOWN}
              (?!(?:[\s'{UNKNOWN}{BLANK}]|<(?!small)[^<>]*+>|&\#?\w++;)*+(?:[\d"«“„$€£¥]|\[(?!\[{UNKNOWN})))
            | [^\n{UNKNOWN}]*+(?<=\d[-–—]){UNKNOWN}
         ) .*+ (?:\n{_FILLER}*+[(（].*+)*+""",
    re.MULTILINE | re.VERBOSE,
)


def without_unknown_values(value: str) -> str:
    """Return a field's wikitext without the lines of which only a unit or a remark is known."""
    # Further lines mostly comment on the first.
    return "" if _UNKNOWN_LINE.match(value.lstrip()) else _UNKNOWN_LINE.sub("", value)


def fields_in(call: str, registry: TemplateRegistry, depth: int = 0) -> Iterator[Field]:
    """Yield the filled fields of `{{name|...}}`, still as wikitext, if it is an infobox.

    An infobox that is the value of a field, or is wrapped in another template, gives its own.
    """
    template = registry.find(call[2 : LONGEST_NAME + 2].partition("|")[0].removesuffix("}}"))
    rule = None if template.is_infobox else template.rule
    if rule in (unseen, lookup, disambiguation) or not template.name:
        return
    arguments = arguments_of(call) or []
    named = {key: value.strip() for key, value in arguments if key and not key.strip().isdigit()}
    # A box may have the name of an inline template, whose rule then finds none of its arguments.
    if rule and (2 * len(named) <= len(arguments) or rule(filled_arguments(named, template.name))):
        return
    is_infobox = template.is_infobox or _is_record(named, len(arguments))
    for key, written in arguments:
        value = written.strip()
        if not value:
            continue
        if value.startswith("{{") and depth < _DEEPEST and _spreads_over_lines(value):
            calls = (value[start:end] for start, end in outermost(value, "{{", "}}"))
            inner = [field for call in calls for field in fields_in(call, registry, depth + 1)]
            if inner:
                yield from inner
                continue
        if is_infobox and key and named.get(key) == value and not _FILE.search(value[-5:]):
            yield Field(template.name, folded(unmarked(key)), value)


def _spreads_over_lines(value: str) -> bool:
    return min(value.count("\n"), value.count("=")) >= FEWEST_FIELDS


def _is_record(named: dict[str, str], n_arguments: int) -> bool:
    """Unlike a gallery or a chart, whose names are numbered, and a banner, which lists dates."""
    filled = {name: value for name, value in named.items() if value}
    if len(named) < FEWEST_FIELDS or 2 * len(named) <= n_arguments or len(filled) < 2:
        return False
    numbered = sum(_NUMBERED.search(name) is not None for name in filled)
    shapes = {_NUMBERED.sub("", value) for value in filled.values()}
    return 2 * numbered < len(filled) and (len(shapes) > 1 or not _LETTERS.search(shapes.pop()))
