"""The second stage: wikitext to prose, blocks and fields, once all template pages are known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.pipeline.corpus.dumps.earlier_pages import (
    PARSED_COLUMNS,
    PARSED_FROM,
    fingerprints,
    page_digests,
    send_earlier,
    unchanged,
)
from polydrift.pipeline.corpus.dumps.parse import Batch, Parsed, Source, WikiFacts
from polydrift.pipeline.corpus.dumps.records import Listing
from polydrift.pipeline.corpus.dumps.template_pages import Shelf, TemplatePages, write_index
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.pipeline.runs.code import code_digest
from polydrift.pipeline.runs.parted import Parted
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location

# How many of a wiki's dropped templates the manifest names.
MOST_DROPPED = 25


class _Task(NamedTuple):
    batch: Batch
    wiki: int
    namespaces: dict[int, str]
    has_template_pages: bool
    earlier: Bucket


def clean_pages(
    job: Job,
    results: Sequence[tuple[Source, Parsed]],
    wikis: Sequence[WikiFacts],
    earlier: Parted | None,
    folder: Location,
) -> list[Batch]:
    """Every batch that was read, in order, with prose in the place of wikitext."""
    sources: dict[int, list[int]] = {}
    for source, parsed in results:
        if parsed.template_pages:
            sources.setdefault(source.wiki, []).append(source.number)
    shelves = [Shelf(*entry) for entry in sorted(sources.items())]
    job.map("index templates", write_index, shelves, folder / "templates")

    listings = [
        (source, batch)
        for source, parsed in results
        for batch in parsed.batches
        if batch.kind == Listing.__name__
    ]
    firsts = [(wikis[source.wiki].code, batch.least_page_id) for source, batch in listings]
    sent = send_earlier(job, earlier, firsts, folder / "wikitext" / "earlier")
    tasks = [
        _Task(batch, source.wiki, source.part.dump.site.namespaces, source.wiki in sources, own)
        for (source, batch), own in zip(listings, sent, strict=True)
    ]
    shared = wikis, code_digest(), folder
    cleaned = {batch.name: batch for batch in job.map("clean pages", _clean, tasks, *shared)}
    (folder / "wikitext").remove()
    for batch in cleaned.values():
        job.left_out.update(batch.left_out)
    job.facts["parsed_pages"] = sum(batch.n_parsed for batch in cleaned.values())

    names: dict[str, list[str]] = {}
    for task in tasks:
        names.setdefault(wikis[task.wiki].code, []).append(task.batch.name)
    counts = job.map("count templates", _most_dropped, list(names.values()), folder)
    job.facts["dropped_templates"] = dict(sorted(zip(names, counts, strict=True)))
    return [cleaned.get(batch.name, batch) for _, parsed in results for batch in parsed.batches]


def _clean(task: _Task, wikis: Sequence[WikiFacts], code: str, folder: Location) -> Batch:
    name, wiki = task.batch.name, wikis[task.wiki]
    shelf = task.wiki if task.has_template_pages else None
    pages = TemplatePages(folder / "templates", shelf, wiki.capitalizes)
    views = read_arrow(folder / "wikitext" / name)
    digests = page_digests(views, (code, wiki, sorted(task.namespaces.items())))
    earlier = task.earlier.tables()
    found = unchanged(earlier, views["page_id"], digests, pages)
    rows = np.flatnonzero(found < 0)
    wikitexts = views.select(["title", "text"]).take(rows) if earlier else views
    parsed, are_lists = _parsed(wikitexts, digests[rows], task, wiki, pages)
    if earlier:
        found[rows] = sum(map(len, earlier)) + np.arange(len(rows))
        tables = [table.select(PARSED_COLUMNS) for table in (*earlier, parsed)]
        parsed = pa.concat_tables(tables).take(found)
    views = views.set_column(views.column_names.index("text"), "text", parsed["text"])
    text_bytes = views.nbytes
    for column_name in PARSED_COLUMNS[1:]:
        views = views.append_column(column_name, parsed[column_name])
    write_arrow(folder / "text" / name, views)
    # Where there is a table page_props, it alone says which pages these are.
    is_ambiguous = np.zeros(len(views), bool)
    is_ambiguous[rows] = False if wiki.has_props else are_lists
    listings = read_arrow(folder / "wikitext" / f"{name}-listings")
    index = Listing._fields.index("looks_ambiguous")
    write_arrow(
        folder / "records" / name, listings.set_column(index, "looks_ambiguous", [is_ambiguous])
    )
    dropped, left_out = (
        pc.list_flatten(pc.struct_field(parsed["parsed_from"], own))
        for own in ("dropped", "left_out")
    )
    write_arrow(folder / "dropped" / name, pa.Table.from_struct_array(dropped.value_counts()))
    n_parsed = int(np.count_nonzero(pc.binary_length(wikitexts["text"])))
    counts = dict(Counter(left_out.to_pylist()))
    return replace(task.batch, text_bytes=text_bytes, left_out=counts, n_parsed=n_parsed)


def _parsed(
    views: pa.Table, digests: NDArray[np.int64], task: _Task, wiki: WikiFacts, pages: TemplatePages
) -> tuple[pa.Table, list[bool]]:
    """Return some pages' `PARSED_COLUMNS`, and whether each says that it lists meanings."""
    # Slow to load, and the client never needs it.
    from polydrift.ingest.wikitext import Cleaner

    cleaner = Cleaner(wiki.code, task.namespaces, pages.get, wiki.capitalizes)
    articles, keys, dropped, left_out = [], [], [], []
    for title, cell in zip(views["title"].to_pylist(), views["text"], strict=True):
        articles.append(cleaner.draft(str(cell.as_buffer(), "utf-8"), title))
        keys.append(sorted(set(map(pages.key, cleaner.consulted))))
        dropped.append(list(cleaner.dropped.elements()))
        left_out.append(list(cleaner.left_out.elements()))
        for record in cleaner.consulted, cleaner.dropped, cleaner.left_out:
            record.clear()
    _, *fields = PARSED_FROM
    lists = list(map(pa.array, (keys, dropped, left_out), (field.type for field in fields)))
    members = [pa.array(fingerprints(digests, lists[0], pages)), *lists]
    parsed_from = pa.StructArray.from_arrays(members, fields=list(PARSED_FROM))
    table = pa.table(cleaner.columns(articles) | {"parsed_from": parsed_from})
    return table, [own.is_disambiguation for own in articles]


def _most_dropped(names: list[str], folder: Location) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for name in names:
        table = read_arrow(folder / "dropped" / name)
        counts.update(dict(zip(*table.to_pydict().values(), strict=True)))
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))[:MOST_DROPPED])
