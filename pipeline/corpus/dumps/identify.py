"""The joins by page and by title, which turn listings and links into ties between articles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift.ingest.dumps.titles import MOST_REDIRECTS, canonical_title, names_section
from polydrift.pipeline.corpus.dumps.exchange import Exchange, Sent, records_of, table_from
from polydrift.pipeline.corpus.dumps.parse import Batch, WikiFacts
from polydrift.pipeline.corpus.dumps.records import (
    BY_LANGLINK,
    BY_LIST,
    BY_WIKIDATA,
    WIKIDATA,
    Langlink,
    Listing,
    Placement,
    Property,
    Reference,
    Tie,
    Title,
)
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.storage.arrays import read_arrow
from polydrift.storage.location import Location


class Outlets(NamedTuple):
    """Where the joins send their records. `titles` is None if nothing refers to a title."""

    placements: Exchange
    ties: Exchange
    titles: Exchange | None
    references: Exchange


def distribute(group: tuple[int, list[Batch], Exchange], folder: Location) -> Sent:
    """Scatter some batches of one kind, whose first record has the given row."""
    first_row, batches, exchange = group
    table = pa.concat_tables(read_arrow(folder / "records" / batch.name) for batch in batches)
    if batches[0].kind == Listing.__name__:
        rows = pa.array(first_row + np.arange(table.num_rows))
        table = table.set_column(Listing._fields.index("row"), "row", rows)
    sent = Sent()
    exchange.send(table, f"batch-{batches[0].name}", sent)
    return sent


def identify(parts: tuple[Bucket, ...], wikis: Sequence[WikiFacts], to: Outlets) -> Sent:
    """Keep one listing of each page, and join it with its properties and language links."""
    sent = Sent()
    pages = _newest(records_of(parts[0].tables(), Listing), wikis, sent)
    properties = records_of(parts[1].tables(), Property)
    items = {(p.wiki, p.page_id): p.item for p in properties if p.item}
    ambiguous = {(p.wiki, p.page_id) for p in properties if not p.item}

    placements, ties, titles, articles = [], [], [], {}
    for key, page in pages.items():
        name, item = f"{wikis[page.wiki].code}:{page.page_id}", items.get(key)
        is_ambiguous = page.looks_ambiguous or key in ambiguous
        if fault := page.fault or ("disambiguation page" if is_ambiguous else ""):
            sent.leave_out(fault)
        else:
            articles[key] = (name, page.wiki, page.row)
            placements.append(Placement(page.row, name))
            if item:
                ties.append(Tie(item, WIKIDATA, -1, name, page.wiki, page.row, BY_WIKIDATA))
        if to.titles and fault in ("", "redirect"):
            title = canonical_title(page.title, wikis[page.wiki].capitalizes)
            titles.append(Title(title, page.wiki, page.redirect, name, page.row, bool(item)))

    references = []
    for page_id, wiki, target_wiki, written in records_of(parts[2].tables(), Langlink):
        if article := articles.get((wiki, page_id)):
            title = canonical_title(written, wikis[target_wiki].capitalizes)
            has_item, is_direct = (wiki, page_id) in items, not names_section(written)
            references.append(Reference(title, target_wiki, *article, has_item, is_direct))

    sender = f"pages-{parts[0].index}"
    to.placements.send(table_from(placements, Placement), sender, sent)
    to.ties.send(table_from(ties, Tie), sender, sent)
    to.references.send(table_from(references, Reference), sender, sent)
    if to.titles:
        to.titles.send(table_from(titles, Title), sender, sent)
    return sent


def _newest(
    listings: list[Listing], wikis: Sequence[WikiFacts], sent: Sent
) -> dict[tuple[int, int], Listing]:
    pages: dict[tuple[int, int], Listing] = {}
    for page in sorted(listings, key=lambda page: (page.time, page.revision_id), reverse=True):
        newer = pages.setdefault((page.wiki, page.page_id), page)
        if newer is not page and newer.title == page.title:
            sent.leave_out("page that was given twice")
        elif newer is not page:
            sent.leave_out(
                "page whose id a newer page has",
                f"{page.title!r} for {newer.title!r} in '{wikis[page.wiki].code}'. Unless it was "
                "renamed, the files are of different wikis: give their codes with --wiki",
            )
    return pages


def resolve(
    parts: tuple[Bucket, Bucket], wikis: Sequence[WikiFacts], hop: int, to: Outlets
) -> Sent:
    """Tie each reference to the article with its title, or send it on along a redirect."""
    sent = Sent()
    # A title that was deleted and written anew has two pages, of which the later has the higher id.
    by_age = sorted(records_of(parts[0].tables(), Title), key=lambda t: (len(t.name), t.name))
    titles = {(title.wiki, title.title): title for title in by_age}
    ties, redirected = [], []
    for link in records_of(parts[1].tables(), Reference):
        target, is_listed = titles.get((link.wiki, link.title)), link.slot < 0
        if target is None or (target.redirect is not None and hop == MOST_REDIRECTS):
            if is_listed:
                example = f"{link.title!r} in '{wikis[link.wiki].code}'"
                sent.leave_out("--links row that names no article", example)
            else:
                sent.leave_out("language link to no article")
        elif target.redirect is not None:
            title = canonical_title(target.redirect, wikis[link.wiki].capitalizes)
            redirected.append(link._replace(title=title, is_direct=False))
        elif not (link.has_item and target.has_item):
            strength = (BY_LIST if is_listed else BY_LANGLINK) // (1 if link.is_direct else 2)
            ties.append(
                Tie(link.name, link.slot, link.row, target.name, link.wiki, target.row, strength)
            )
    sender = f"titles-{hop}-{parts[0].index}"
    to.ties.send(table_from(ties, Tie), sender, sent)
    to.references.send(table_from(redirected, Reference), sender, sent)
    return sent
