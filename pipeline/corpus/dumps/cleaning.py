"""The second stage: wikitext to prose, blocks and fields, once all template pages are known."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from polydrift.pipeline.corpus.dumps.parse import Batch, Parsed, Source, WikiFacts
from polydrift.pipeline.corpus.dumps.records import Listing
from polydrift.pipeline.corpus.dumps.template_pages import Shelf, TemplatePages, write_index
from polydrift.pipeline.execution.job import Job
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location

# How many of a wiki's dropped templates the manifest names.
MOST_DROPPED = 25


class _Task(NamedTuple):
    batch: Batch
    wiki: int
    namespaces: dict[int, str]
    has_template_pages: bool


def clean_pages(
    job: Job,
    results: Sequence[tuple[Source, Parsed]],
    wikis: Sequence[WikiFacts],
    folder: Location,
) -> list[Batch]:
    """Every batch that was read, in order, with prose in the place of wikitext."""
    sources: dict[int, list[int]] = {}
    for source, parsed in results:
        if parsed.template_pages:
            sources.setdefault(source.wiki, []).append(source.number)
    shelves = [Shelf(*entry) for entry in sorted(sources.items())]
    job.map("index templates", write_index, shelves, folder / "templates")

    tasks = [
        _Task(batch, source.wiki, source.part.dump.site.namespaces, source.wiki in sources)
        for source, parsed in results
        for batch in parsed.batches
        if batch.kind == Listing.__name__
    ]
    cleaned = {batch.name: batch for batch in job.map("clean pages", _clean, tasks, wikis, folder)}
    (folder / "wikitext").remove()
    for batch in cleaned.values():
        job.left_out.update(batch.left_out)

    names: dict[str, list[str]] = {}
    for task in tasks:
        names.setdefault(wikis[task.wiki].code, []).append(task.batch.name)
    counts = job.map("count templates", _most_dropped, list(names.values()), folder)
    job.facts["dropped_templates"] = dict(sorted(zip(names, counts, strict=True)))
    return [cleaned.get(batch.name, batch) for _, parsed in results for batch in parsed.batches]


def _clean(task: _Task, wikis: Sequence[WikiFacts], folder: Location) -> Batch:
    # Slow to load, and the client never needs it.
    from polydrift.ingest.wikitext import Cleaner

    name, wiki = task.batch.name, wikis[task.wiki]
    if task.has_template_pages:
        pages = TemplatePages(folder / "templates", task.wiki, wiki.capitalizes)
        cleaner = Cleaner(wiki.code, task.namespaces, pages.get, wiki.capitalizes)
    else:
        cleaner = Cleaner(wiki.code, task.namespaces, capitalizes=wiki.capitalizes)
    views = read_arrow(folder / "wikitext" / name)
    texts = (str(cell.as_buffer(), "utf-8") for cell in views["text"])
    articles = list(map(cleaner.draft, texts, views["title"].to_pylist()))
    columns = cleaner.columns(articles)
    views = views.set_column(views.column_names.index("text"), "text", columns.pop("text"))
    text_bytes = views.nbytes
    for column_name, column in columns.items():
        views = views.append_column(column_name, column)
    write_arrow(folder / "text" / name, views)
    # Where there is a table page_props, it alone says which pages these are.
    is_ambiguous = pa.array([own.is_disambiguation and not wiki.has_props for own in articles])
    listings = read_arrow(folder / "wikitext" / f"{name}-listings")
    index = Listing._fields.index("looks_ambiguous")
    write_arrow(
        folder / "records" / name, listings.set_column(index, "looks_ambiguous", is_ambiguous)
    )
    dropped = {"name": list(cleaner.dropped), "count": list(cleaner.dropped.values())}
    write_arrow(folder / "dropped" / name, pa.table(dropped))
    return replace(task.batch, text_bytes=text_bytes, left_out=dict(cleaner.left_out))


def _most_dropped(names: list[str], folder: Location) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for name in names:
        table = read_arrow(folder / "dropped" / name)
        counts.update(dict(zip(*table.to_pydict().values(), strict=True)))
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))[:MOST_DROPPED])
