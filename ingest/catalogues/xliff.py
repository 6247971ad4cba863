"""XLIFF 1.2 and 2. lxml parses them."""

from collections.abc import Iterator

from lxml import etree

from polydrift.ingest.catalogues.entries import IGNORE, Entry, require_few
from polydrift.ingest.catalogues.xml_files import (
    Element,
    first_line,
    last_line,
    local_name,
    xml_root,
)
from polydrift.ingest.malformed import Malformed

# Tools write these when they copy the source into a target that is yet to be translated.
_UNTOUCHED = ("new", "needs-translation", "initial")
_DONE = ("translated", "reviewed", "signed-off", "final")
# Inline elements that stand for code. What they hold is not text to translate.
_CODES = frozenset({"x", "bx", "ex", "ph", "bpt", "ept", "it", "sc", "ec"})
# These may have the id of the element that they close.
_CLOSING = frozenset({"ex", "ept"})
_SPANS = frozenset({"g", "pc"})


def xliff_entries(data: bytes) -> Iterator[tuple[Entry, Entry]]:
    """Return the source and the target of each unit or, in version 2, of each segment."""
    root = xml_root(data, "xliff", "XLIFF")
    etree.strip_tags(root, etree.Comment)
    for entity in root.iter(etree.Entity):
        cause = f"the entity {entity.text} is not expanded. Write out its text."
        raise Malformed(cause, first_line(entity))
    require_few(sum(1 for _ in root.iter("{*}trans-unit", "{*}unit")))
    files = root.findall("{*}file")
    for file in files:
        prefix = f"{file.get('original') or file.get('id')}/" * (len(files) > 1)
        for unit in file.iter("{*}trans-unit", "{*}unit"):
            marks = (element.get("translate") for element in (unit, *unit.iterancestors()))
            if next(filter(None, marks), None) == "no":
                continue
            # Ids may be running numbers. A name is steadier, unless it is just a source string.
            name = unit.get("resname") or unit.get("name") or ""
            key = prefix + (name if name and " " not in name else unit.get("id", name))
            ignored = any(IGNORE.search(note.text or "") for note in unit.iter("{*}note"))
            segments = unit.findall("{*}segment")
            for n, segment in enumerate(segments if segments[1:] else [], 1):
                yield _entries(segment, segment, f"{key}/{segment.get('id', n)}", ignored)
            if not segments[1:]:
                yield _entries(segments[0] if segments else unit, unit, key, ignored)


def _entries(holder: Element, start: Element, key: str, ignored: bool) -> tuple[Entry, Entry]:
    source, target = holder.find("{*}source"), holder.find("{*}target")
    if source is None:
        raise Malformed(f"the unit {key} has no <source>. Add it.", first_line(holder))
    original = _text(source)
    entry = Entry(key, [original], first_line(source), last_line(source))
    if target is None:
        return entry, Entry(key, [], first_line(start), entry.last_line, ignored=ignored)
    text, state = _text(target), target.get("state") or holder.get("state") or ""
    is_empty = not text.strip() or (state in _UNTOUCHED and text.split() == original.split())
    is_guess = target.get("state-qualifier") == "fuzzy-match" and state not in _DONE
    is_fuzzy = is_guess or state in _UNTOUCHED or state.startswith("needs-")
    forms = [] if is_empty and original.strip() else [text]
    return entry, Entry(key, forms, first_line(start), last_line(target), is_fuzzy, ignored)


def _text(element: Element) -> str:
    """Inline code reads as a placeholder with its id, such as {1}."""
    parts = [element.text or ""]
    for child in element:
        name, mark = local_name(child), child.get("id") or f"/{child.get('startRef')}"
        if child.get("copyOf"):
            # A translator may split a span in two. The copy has an id that the source lacks.
            parts.append(_text(child) * (name in _SPANS))
        elif name in _CODES:
            parts.append(f"{{{'/' * (name in _CLOSING)}{mark}}}")
        else:
            parts.append(f"{{{mark}}}{_text(child)}{{/{mark}}}" if name in _SPANS else _text(child))
        parts.append(child.tail or "")
    return "".join(parts)
