"""Cutting the reading of some wikis into tasks."""

from collections.abc import Sequence
from typing import NamedTuple

from polydrift.ingest.dumps.spans import Dump, indexed_cuts, plan_cuts, spans_of
from polydrift.ingest.dumps.wikis import Wiki
from polydrift.pipeline.corpus.dumps.parse import Source
from polydrift.pipeline.execution.job import Job
from polydrift.storage.location import Location


class _Plan(NamedTuple):
    wiki: int
    dump: Dump
    cuts: list[int]
    index_file: Location | None


def plan_sources(job: Job, wikis: Sequence[Wiki], links: Location | None) -> list[Source]:
    """Every reading task: the tables, which cannot be cut and may be long, and then the spans."""
    owned = [(number, dump) for number, wiki in enumerate(wikis) for dump in wiki.dumps]
    plans = [
        _Plan(number, dump, cuts, wikis[number].indexes.get(dump.packed.file))
        for (number, dump), cuts in zip(owned, plan_cuts([dump for _, dump in owned]), strict=True)
    ]
    moved = iter(
        job.map("read indexes", _cut_by_index, [plan for plan in plans if plan.index_file])
    )
    spans = [
        (wiki, "pages", span)
        for wiki, dump, cuts, index in plans
        for span in spans_of(dump, next(moved) if index else cuts, is_indexed=bool(index))
    ]
    # The ends of files go first, so that a cut is found at once.
    spans.sort(key=lambda entry: (not entry[2].is_last, -entry[2].xml_bytes))
    tables = [
        (n, kind, table) for n, wiki in enumerate(wikis) for kind, table in wiki.tables.items()
    ]
    entries = [*([(-1, "links", links)] if links else []), *tables, *spans]
    return [Source(number, *entry) for number, entry in enumerate(entries)]


def _cut_by_index(plan: _Plan) -> list[int]:
    assert plan.index_file
    return indexed_cuts(plan.dump, plan.cuts, plan.index_file)
