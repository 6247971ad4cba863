"""The first stage: dumps, SQL tables and --links, each read into batches on storage."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from polydrift.ingest.dumps.pages import LONGEST_PAGE, TOO_LONG, Page
from polydrift.ingest.dumps.spans import Span
from polydrift.ingest.dumps.sql import read_rows
from polydrift.ingest.dumps.streams import Packed
from polydrift.ingest.dumps.titles import canonical_title, names_section, title_in_url
from polydrift.ingest.dumps.wikis import url_prefix, wiki_code
from polydrift.ingest.pieces import BATCH_BYTES
from polydrift.ingest.tables import read_links
from polydrift.pipeline.corpus.dumps import template_pages
from polydrift.pipeline.corpus.dumps.exchange import Sent, table_from
from polydrift.pipeline.corpus.dumps.records import (
    LISTED,
    WIKIDATA,
    Entry,
    Langlink,
    Listing,
    Property,
    Reference,
)
from polydrift.storage.arrays import write_arrow
from polydrift.storage.location import Location

BATCH_ROWS = 50_000
_ENTRY_COLUMNS = {
    "page": ["page_id", "page_namespace", "page_title"],
    "redirect": ["rd_from", "rd_namespace", "rd_title", "rd_interwiki"],
}


class WikiFacts(NamedTuple):
    """What every task knows of each wiki. Records name a wiki by its place in the list."""

    code: str
    capitalizes: bool
    has_props: bool


@dataclass
class Batch:
    """A file of records of one kind. Beside listings lies a file of text with the same rows."""

    kind: str
    name: str
    rows: int
    # Of the prose, which is known once the pages are cleaned.
    text_bytes: int = 0
    left_out: dict[str, int] = field(default_factory=dict)
    least_page_id: int = 0
    # Its articles that were parsed, and not taken from an earlier run.
    n_parsed: int = 0


@dataclass
class Parsed(Sent):
    batches: list[Batch] = field(default_factory=list)
    is_cut_off: bool = False
    template_pages: int = 0


class Source(NamedTuple):
    """What one task reads: a span of a dump, an SQL table, or the file of --links."""

    number: int
    wiki: int
    kind: str
    part: Any


def parse(source: Source, wikis: Sequence[WikiFacts], folder: Location, lenient: bool) -> Parsed:
    parsed = Parsed()

    def store(records: list[Any], text: pa.Table | None = None) -> None:
        kind = type(records[0])
        batch = Batch(kind.__name__, f"{source.number}-{len(parsed.batches)}", len(records))
        if text is None:
            write_arrow(folder / "records" / batch.name, table_from(records, kind))
        else:
            batch.least_page_id = min(page.page_id for page in records)
            write_arrow(folder / "wikitext" / f"{batch.name}-listings", table_from(records, kind))
            write_arrow(folder / "wikitext" / batch.name, text)
        parsed.batches.append(batch)

    if source.kind == "pages":
        for listings, text in _articles(source, wikis[source.wiki], folder, lenient, parsed):
            store(listings, text)
        return parsed
    records: Iterator[Any]
    if source.kind == "page_props":
        records = _properties(source.part, source.wiki)
    elif source.kind == "langlinks":
        records = _langlinks(source.part, source.wiki, wikis)
    elif source.kind in _ENTRY_COLUMNS:
        records = _entries(source.part, source.wiki, source.kind)
    else:
        records = _listed(source.part, wikis, parsed)
    while batch := list(islice(records, BATCH_ROWS)):
        store(batch)
    return parsed


def _articles(
    source: Source, wiki: WikiFacts, folder: Location, lenient: bool, parsed: Parsed
) -> Iterator[tuple[list[Listing], pa.Table]]:
    """Every page, with the wikitext of those that are articles. Template pages are set aside."""
    # Slow to load, and the client never needs it.
    from polydrift.ingest.wikitext import definition_of, without_notes

    span: Span = source.part
    templates = template_pages.Collected(source.number, wiki.capitalizes)
    listings: list[Listing] = []
    texts: list[bytes] = []
    size = 0
    for page in span.pages(lenient):
        if page is None:
            parsed.is_cut_off = True
            break
        if page.id is None or not 0 <= page.id < 2**63:
            parsed.leave_out("page without an id", f"{page.title!r} in {span.dump.packed.file}")
            continue
        time, revision_id, model, wikitext = page.revision
        if page.namespace == template_pages.NAMESPACE and model == "wikitext" and wikitext:
            templates.add(page, definition_of(wikitext, page.redirect))
        fault = _fault(page)
        texts.append(b"" if fault or not wikitext else without_notes(wikitext).encode())
        listings.append(
            Listing(
                page.id, source.wiki, page.title, page.redirect, fault, False, time, revision_id
            )
        )
        size += len(texts[-1])
        if size >= BATCH_BYTES or len(listings) >= BATCH_ROWS:
            yield listings, _views(listings, texts, span, wiki.code)
            listings, texts, size = [], [], 0
    if listings:
        yield listings, _views(listings, texts, span, wiki.code)
    parsed.template_pages = templates.write(folder / "templates")


def _fault(page: Page) -> str:
    if page.namespace != 0:
        return "page outside the article namespace"
    if page.redirect is not None:
        return "redirect"
    if page.revision.model != "wikitext":
        return "page that is not wikitext"
    if page.revision.text is None:
        return "page whose text is not in the dump"
    return TOO_LONG if len(page.revision.text) > LONGEST_PAGE else ""


def _views(listings: list[Listing], texts: list[bytes], span: Span, code: str) -> pa.Table:
    prefix, file = url_prefix(span.dump, code), str(span.dump.packed.file)
    urls = [prefix + title_in_url(p.title) if prefix and not p.fault else None for p in listings]
    times = pa.array([page.time or None for page in listings], pa.timestamp("s", "UTC"))
    return pa.table(
        {
            "lang": pa.repeat(code, len(listings)),
            "title": pa.array([page.title for page in listings], pa.string()),
            "text": pa.array(texts, pa.binary()),
            "origin": pa.array([f"{file}, page {page.page_id}" for page in listings], pa.string()),
            "page_id": pa.array([page.page_id for page in listings], pa.int64()),
            "revision_id": pa.array([page.revision_id or None for page in listings], pa.int64()),
            "timestamp": times.cast(pa.timestamp("us", "UTC")),
            "url": pa.array(urls, pa.string()),
        }
    )


def _properties(table: Packed, wiki: int) -> Iterator[Property]:
    with table.explained():
        for page_id, name, value in read_rows(table, ["pp_page", "pp_propname", "pp_value"]):
            if name == b"wikibase_item" and value:
                yield Property(int(page_id or 0), wiki, value.decode().upper())
            elif name == b"disambiguation":
                yield Property(int(page_id or 0), wiki, None)


def _entries(table: Packed, wiki: int, kind: str) -> Iterator[Entry]:
    with table.explained():
        for page_id, namespace, title, *other_wiki in read_rows(table, _ENTRY_COLUMNS[kind]):
            if namespace == b"0" and title and not any(other_wiki):
                name = title.decode(errors="replace")
                yield Entry(int(page_id or 0), wiki, name, kind == "redirect")


def _langlinks(table: Packed, wiki: int, wikis: Sequence[WikiFacts]) -> Iterator[Langlink]:
    numbers = _numbers(wikis)
    with table.explained():
        for page_id, lang, title in read_rows(table, ["ll_from", "ll_lang", "ll_title"]):
            code = (lang or b"").decode(errors="replace")
            target = numbers.get(code, numbers.get(wiki_code(code), wiki))
            if target != wiki:
                # Old rows are cut inside a character. They match no title, and are counted there.
                yield Langlink(
                    int(page_id or 0), wiki, target, (title or b"").decode(errors="replace")
                )


def _listed(file: Location, wikis: Sequence[WikiFacts], parsed: Parsed) -> Iterator[Reference]:
    numbers = _numbers(wikis)
    for table in read_links(file):
        columns = (table[name].to_pylist() for name in ("doc_id", "lang", "title"))
        for doc_id, lang, title in zip(*columns, strict=True):
            wiki = numbers.get(lang, numbers.get(wiki_code(lang)))
            if wiki is None:
                parsed.leave_out("--links row in another language")
                continue
            slot = WIKIDATA if re.fullmatch(r"Q\d+", doc_id) else LISTED
            name = canonical_title(title, wikis[wiki].capitalizes)
            yield Reference(name, wiki, doc_id, slot, -1, False, not names_section(title))


def _numbers(wikis: Sequence[WikiFacts]) -> dict[str, int]:
    numbers = {wiki.code: number for number, wiki in enumerate(wikis)}
    return {wiki_code(code): number for code, number in numbers.items()} | numbers
