"""Infoboxes, known by their shape: a template on its own that is a record of named values."""

import re
from collections.abc import Iterator

from polydrift.ingest.wikitext.brackets import outermost
from polydrift.ingest.wikitext.markers import unmarked
from polydrift.ingest.wikitext.namespaces import folded
from polydrift.ingest.wikitext.parse_tree import arguments_of
from polydrift.ingest.wikitext.template_registry import LONGEST_NAME, TemplateRegistry
from polydrift.text.fields import Field

FEWEST_FIELDS = 3
_DEEPEST = 3
_FILE = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm|mp3|wav)$", re.I)
_NUMBERED = re.compile(r"\d")
_LETTERS = re.compile(r"[^\W\d]")


def fields_in(call: str, registry: TemplateRegistry, depth: int = 0) -> Iterator[Field]:
    """The filled fields of `{{name|...}}`, still as wikitext. None if it is no infobox.

    An infobox that is the value of a field, or is wrapped in another template, gives its own.
    """
    template = registry.find(call[2 : LONGEST_NAME + 2].partition("|")[0].removesuffix("}}"))
    if (template.rule and not template.is_infobox) or not template.name:
        return
    arguments = arguments_of(call) or []
    named = {key: value.strip() for key, value in arguments if key and not key.strip().isdigit()}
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
