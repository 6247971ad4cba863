"""The stages of alignment, in order: from batches of records to each article's document."""

from collections.abc import Callable, Iterable
from itertools import accumulate
from math import ceil

from polydrift.ingest.dumps.titles import MOST_REDIRECTS
from polydrift.pipeline.corpus.dumps.components import by_component
from polydrift.pipeline.corpus.dumps.documents import place
from polydrift.pipeline.corpus.dumps.exchange import Exchange, Sent
from polydrift.pipeline.corpus.dumps.identify import (
    Outlets,
    distribute,
    identify,
    resolve,
)
from polydrift.pipeline.corpus.dumps.other_pages import OtherPages, list_other_pages
from polydrift.pipeline.corpus.dumps.parse import Batch, WikiFacts
from polydrift.pipeline.corpus.dumps.records import Entry, Langlink, Listing, Property, Reference
from polydrift.pipeline.execution.job import Job

# The records that one task of a join holds, which sets its memory.
BUCKET_ROWS = 150_000


def align_pages(
    job: Job, batches: list[Batch], wikis: list[WikiFacts], placements: Exchange
) -> tuple[list[Sent], list[OtherPages]]:
    """Send every article's placement to `placements`.

    Returns all tasks' results, and the titles that only SQL tables know.
    """
    folder = placements.folder.parent
    size = ceil(sum(batch.rows for batch in batches) / BUCKET_ROWS)
    kinds = [kind.__name__ for kind in (Listing, Property, Langlink, Entry, Reference)]
    *by_id, references = (Exchange(folder / kind, size) for kind in kinds)
    _, _, langlinks, entries = by_id
    groups = [
        (row, group, Exchange(folder / kind, size))
        for kind in kinds
        for row, group in runs_of(
            (batch for batch in batches if batch.kind == kind), lambda b: b.rows / BUCKET_ROWS
        )
    ]
    results = job.map("sort pages", distribute, groups, folder)

    titles, ties = Exchange(folder / "titles", size), Exchange(folder / "ties", size)
    has_links = langlinks.is_used(results) or references.is_used(results)
    outlets = Outlets(placements, ties, titles if has_links else None, references)
    by_page = list(zip(*(part.buckets(job, results) for part in by_id), strict=True))
    outside = []
    if entries.is_used(results):
        sizes = job.map("list other pages", list_other_pages, by_page, wikis, folder / "others")
        outside = [OtherPages(folder / "others" / str(n), size) for n, size in enumerate(sizes)]
    results += job.map("identify pages", identify, by_page, wikis, outlets)

    latest = results
    for hop in range(MOST_REDIRECTS + 1):
        if references.is_used(latest):
            by_title = list(
                zip(titles.buckets(job, results), references.buckets(job, latest), strict=True)
            )
            latest = job.map(f"resolve titles {hop + 1}", resolve, by_title, wikis, hop, outlets)
            results += latest

    if ties.is_used(results):
        components = ties.buckets(job, results)
        if has_links and size > 1:  # otherwise a component's ties lie together already
            components = by_component(job, components, ties)
        results += job.map("align pages", place, components, placements)
    return results, outside


def runs_of(
    batches: Iterable[Batch], share: Callable[[Batch], float]
) -> list[tuple[int, list[Batch]]]:
    """Runs of batches whose shares add up to about 1, each with the number of its first row."""
    groups: list[list[Batch]] = []
    filled = 1.0
    for batch in batches:
        if filled + share(batch) / 2 >= 1:
            groups.append([])
            filled = 0
        groups[-1].append(batch)
        filled += share(batch)
    rows = accumulate((sum(batch.rows for batch in group) for group in groups), initial=0)
    return list(zip(rows, groups, strict=False))
