"""XLIFF 1.2 and 2. lxml parses them."""

from collections.abc import Iterator

from lxml import etree

from polydrift.ingest.catalogues.entries import IGNORE, Entry, require_few
from polydrift.ingest.malformed import Malformed

Element = etree._Element

# Tools write these when they copy the source into a target that is yet to be translated.
_UNTOUCHED = ("new", "needs-translation", "initial")
_DONE = ("translated", "reviewed", "signed-off", "final")
# Inline elements that stand for code. What they hold is not text to translate.
_CODES = frozenset({"x", "bx", "ex", "ph", "bpt", "ept", "it", "sc", "ec"})
_SPANS = frozenset({"g", "pc"})


def xliff_entries(data: bytes) -> Iterator[tuple[Entry, Entry]]:
    """The source and the target of each unit or, in version 2, of each of its segments."""
    root = _root(data)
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


def _root(data: bytes) -> Element:
    parser = etree.XMLParser(
        resolve_entities=False,
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = " ".join(str(error.msg).partition(", line ")[0].split()).rstrip(".")
        raise Malformed(f"not valid XML ({cause}). Mend it there.", error.lineno) from None
    for entity in root.iter(etree.Entity):
        cause = f"the entity {entity.text} is not expanded. Write out its text."
        raise Malformed(cause, _line(entity))
    if _name(root) != "xliff":
        raise Malformed(f"its root is <{_name(root)}>, so it is no XLIFF. --exclude it.")
    return root


def _entries(holder: Element, start: Element, key: str, ignored: bool) -> tuple[Entry, Entry]:
    source, target = holder.find("{*}source"), holder.find("{*}target")
    if source is None:
        raise Malformed(f"the unit {key} has no <source>. Add it.", _line(holder))
    original = _text(source)
    entry = Entry(key, [original], _line(source), _last_line(source))
    if target is None:
        return entry, Entry(key, [], _line(start), entry.last_line, ignored=ignored)
    text, state = _text(target), target.get("state") or holder.get("state") or ""
    is_empty = not text.strip() or (state in _UNTOUCHED and text.split() == original.split())
    is_guess = target.get("state-qualifier") == "fuzzy-match" and state not in _DONE
    is_fuzzy = is_guess or state in _UNTOUCHED or state.startswith("needs-")
    forms = [] if is_empty and original.strip() else [text]
    return entry, Entry(key, forms, _line(start), _last_line(target), is_fuzzy, ignored)


def _text(element: Element) -> str:
    """Inline code reads as a placeholder with its id, such as {1}."""
    parts = [element.text or ""]
    for child in element:
        name, mark = _name(child), child.get("id") or f"/{child.get('startRef')}"
        if name in _CODES:
            parts.append(f"{{{mark}}}")
        else:
            parts.append(f"{{{mark}}}{_text(child)}{{/{mark}}}" if name in _SPANS else _text(child))
        parts.append(child.tail or "")
    return "".join(parts)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _line(element: Element) -> int:
    return int(str(element.sourceline or 1))


def _last_line(element: Element) -> int:
    return _line(element) + sum(str(text).count("\n") for text in element.itertext())
