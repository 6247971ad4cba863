"""Android's string resources. lxml parses them."""

import re
from collections.abc import Iterator

from lxml import etree

from polydrift.ingest.catalogues.entries import IGNORE, Entry, Wanted, whole_characters
from polydrift.ingest.catalogues.xml_files import (
    Element,
    first_line,
    last_line,
    local_name,
    xml_root,
)
from polydrift.ingest.malformed import Malformed
from polydrift.text.blocks import Literal
from polydrift.text.entries import INVALID, OPTIONAL
from polydrift.text.messages.plurals import CATEGORIES

_ESCAPE = re.compile(r'\\u([\dA-Fa-f]{4})|\\(.)|"', re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t"}
# Outside double quotes and tags.
_APOSTROPHE = re.compile(r"""(?:[^'"\\]++|\\.|"(?:[^"\\]++|\\.)*+"?)*+'""", re.DOTALL)
_REFERENCE = re.compile(r"[@?](?:\w+:)?\w+/[\w.]+|@null")
_IGNORED_BY_LINT = "{http://schemas.android.com/tools}ignore"


def android_entries(data: bytes, wanted: Wanted = None) -> Iterator[Entry]:
    """Return the strings, the items of arrays as `name[0]` and plural forms as `name[one]`."""
    root = xml_root(data, "resources", "file of Android resources")
    if root.get("translatable") == "false":
        return
    for element in root.iterchildren("string", "string-array", "plurals"):
        if not (name := element.get("name")):
            raise Malformed(f"a <{element.tag}> has no name. Add it.", first_line(element))
        items = [own for own in _items(element, name) if wanted is None or own[0] in wanted]
        if not items or element.get("translatable") == "false":
            continue
        above = element.getprevious()
        is_comment = isinstance(above, etree._Comment)
        ignored = above is not None and is_comment and IGNORE.search(above.text or "") is not None
        lints = element.get(_IGNORED_BY_LINT, "") + root.get(_IGNORED_BY_LINT, "")
        for key, item in items:
            yield _entry(key, item, ignored, "MissingTranslation" in lints)


def _items(element: Element, name: str) -> Iterator[tuple[str, Element]]:
    if element.tag == "string":
        product = element.get("product", "default")
        yield name if product == "default" else f"{name}/{product}", element
        return
    for n, item in enumerate(element.iterchildren("item")):
        if element.tag == "plurals" and item.get("quantity") not in CATEGORIES:
            cause = f"a quantity of {name} is none of {', '.join(CATEGORIES)}. Mend it there."
            raise Malformed(cause, first_line(item))
        yield f"{name}[{item.get('quantity') if element.tag == 'plurals' else n}]", item


def _entry(key: str, element: Element, ignored: bool, is_optional: bool) -> Entry:
    written = _text(element).strip()
    # Another resource's name is no text to translate.
    traits = [Literal(OPTIONAL, "")] * bool(is_optional or _REFERENCE.fullmatch(written))
    if "'" in written and _APOSTROPHE.match(written):
        traits.append(Literal(INVALID, "an apostrophe needs a backslash before it, as in l\\'eau"))
    text = whole_characters(_ESCAPE.sub(_unescaped, written))
    return Entry(key, [text], first_line(element), last_line(element), False, ignored, (*traits,))


def _text(element: Element) -> str:
    """Return the text with its tags of style. An entity stays a name, as `&app;`."""
    parts = [element.text or ""]
    for child in element:
        if name := local_name(child):
            is_style = name != "g"
            parts.append(f"<{name}>{_text(child)}</{name}>" if is_style else _text(child))
        elif isinstance(child, etree._Entity):
            parts.append(child.text or "")
        parts.append(child.tail or "")
    return "".join(parts)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPES.get(escape[2], escape[2] or "")
