"""MediaWiki's export XML, in any schema, to its header and its pages."""

import re
from calendar import timegm
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from lxml import etree

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# The parser holds a revision whole. MediaWiki allows its text 2 MiB, and writes some twenty tags.
_LONGEST_REVISION, _MOST_TAGS = 128 << 20, 1_000_000
# Eight times MediaWiki's limit. It bounds the memory that cleaning one page takes.
LONGEST_PAGE, TOO_LONG = 16 << 20, "page of over 16 million characters"
REDIRECT = re.compile(r"\s*[#＃](\w+)\s*:?\s*\[\[([^\]|\n]+)")


@dataclass(frozen=True)
class Site:
    """What a dump says of its wiki. Exports may leave any of it out."""

    dbname: str = ""
    base: str = ""
    xml_lang: str = ""
    capitalizes: bool = True
    namespaces: dict[int, str] = field(default_factory=dict)


class Revision(NamedTuple):
    """`time` is in Unix seconds. It and `id` are 0, and `text` is None, if the dump has none."""

    time: int = 0
    id: int = 0
    model: str = "wikitext"
    text: str | None = None


class Page(NamedTuple):
    """A page with its newest revision. `redirect` is the target, which may name a section."""

    id: int | None
    title: str
    namespace: int
    redirect: str | None
    revision: Revision


def read_site(chunks: Iterable[bytes]) -> Site | None:
    """The header, or None if this XML is no MediaWiki export."""
    events = _events(chunks, events=("start",))
    root = next(events)
    if etree.QName(root).localname != "mediawiki":
        return None
    next((element for element in events if etree.QName(element).localname == "page"), None)
    names = root.iterfind("{*}siteinfo/{*}namespaces/{*}namespace")
    return Site(
        dbname=root.findtext("{*}siteinfo/{*}dbname", "").strip(),
        base=root.findtext("{*}siteinfo/{*}base", "").strip(),
        xml_lang=root.get(_XML_LANG, ""),
        capitalizes=root.findtext("{*}siteinfo/{*}case") != "case-sensitive",
        namespaces={int(name.get("key", 0)): name.text or "" for name in names},
    )


def read_pages(chunks: Iterable[bytes], site: Site) -> Iterator[Page]:
    """Memory holds two revisions at most. Raises EOFError at a cut and ValueError at damage."""
    numbers = {name: number for number, name in site.namespaces.items()}
    newest = Revision()
    place = ""
    try:
        for element in _events(chunks, tag=("{*}title", "{*}revision", "{*}page")):
            if element.tag.endswith("title"):
                place = f"in the page {element.text!r}"
                continue
            if element.tag.endswith("revision"):
                revision = _revision(_children(element))
                newest = revision if revision[:2] >= newest[:2] else newest
            else:
                page = _page(_children(element), newest, numbers)
                yield page
                newest, place = Revision(), f"after the page {page.title!r}"
            element.clear()
            if (previous := element.getprevious()) is not None and previous.tag == element.tag:
                element.getparent().remove(previous)
    except EOFError:
        raise EOFError(*filter(None, [place])) from None
    except ValueError as error:
        raise ValueError(f"{error}, {place}" if place else error) from error


def _events(chunks: Iterable[bytes], **options: Any) -> Iterator[Any]:
    parser = etree.XMLPullParser(
        huge_tree=True, resolve_entities=False, remove_comments=True, remove_pis=True, **options
    )
    held = tags = 0
    for chunk in chunks:
        try:
            parser.feed(chunk)
            # An unknown entity stops the parser without an exception.
            fault = next(
                (entry.message for entry in parser.feed_error_log.filter_from_errors()), ""
            )
        except etree.XMLSyntaxError as error:
            # Its line numbers count from the start of a span, so they would mislead.
            fault = re.sub(r"\s*(, line \d+, column \d+| line \d+)", "", error.msg)
        elements = [element for _, element in parser.read_events()]
        yield from elements
        held, tags = (0, 0) if elements else (held + len(chunk), tags + chunk.count(b"<"))
        if held > _LONGEST_REVISION or tags > _MOST_TAGS:
            raise ValueError(
                f"a revision has over {_LONGEST_REVISION >> 20} MiB or {_MOST_TAGS:,} tags"
            )
        if fault:
            raise ValueError(f"its XML is not valid ({fault.strip()})")
    # lxml's exceptions do not pickle, so none may be the context of one that leaves a worker.
    with suppress(etree.XMLSyntaxError):
        parser.close()
        yield from (element for _, element in parser.read_events())
        return
    raise EOFError


def _children(element: Any) -> dict[str, Any]:
    """Direct children only: a contributor has an <id> too, and an extra slot a <text>."""
    return {child.tag.rpartition("}")[2]: child for child in element.iterchildren("{*}*")}


def _text(children: dict[str, Any], name: str) -> str:
    return (children[name].text or "") if name in children else ""


def _revision(children: dict[str, Any]) -> Revision:
    element = children.get("text")
    # lxml decodes the text anew each time that it is asked for.
    text = None if element is None else element.text
    if element is not None and text is None:
        is_withheld = "deleted" in element.attrib or element.get("bytes", "0") != "0"
        text = None if is_withheld else ""
    return Revision(
        time=_seconds(_text(children, "timestamp").strip()),
        id=int(_text(children, "id") or 0),
        model=_text(children, "model") or "wikitext",
        text=text,
    )


def _seconds(timestamp: str) -> int:
    return timegm(datetime.fromisoformat(timestamp).utctimetuple()) if timestamp else 0


def _page(children: dict[str, Any], revision: Revision, numbers: dict[str, int]) -> Page:
    title = _text(children, "title")
    if "ns" in children:
        namespace = int(_text(children, "ns"))
    else:
        prefix, colon, _ = title.partition(":")
        namespace = numbers.get(prefix, 0) if colon else 0
    written = REDIRECT.match(revision.text or "")
    redirect = None
    if "redirect" in children:
        target, hash_sign, section = (written[2] if written else "").partition("#")
        redirect = children["redirect"].get("title", target) + hash_sign + section
    elif written and (written[1].upper() == "REDIRECT" or "ns" not in children):
        # Old schemas do not mark redirects, and each language has its own word for them.
        redirect = written[2]
    page_id = _text(children, "id")
    return Page(int(page_id) if page_id else None, title, namespace, redirect, revision)
