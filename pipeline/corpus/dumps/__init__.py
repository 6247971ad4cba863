"""Dumps to pieces of views: reading and cleaning, then alignment as partitioned joins.

Only small records about pages are shuffled, and each piece joins its prose with the document ids
that come back. The client holds file names and counts.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.ingest.dumps.wikis import Survey, Wiki, survey
from polydrift.ingest.pieces import PIECE_BYTES, TITLES, Piece
from polydrift.pipeline.corpus.dumps.alignment import align_pages, runs_of
from polydrift.pipeline.corpus.dumps.cleaning import clean_pages
from polydrift.pipeline.corpus.dumps.exchange import Exchange, account, records_of
from polydrift.pipeline.corpus.dumps.parse import Batch, WikiFacts, parse
from polydrift.pipeline.corpus.dumps.plan import plan_sources
from polydrift.pipeline.corpus.dumps.records import Listing, Placement
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.pipeline.runs.parted import Parted
from polydrift.pipeline.settings.corpus import SourceSettings
from polydrift.storage.arrays import read_arrow
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.languages import language_code

# So that a small dump keeps a laptop's cores busy, if it has so many batches.
_FEWEST_PIECES = 16


@dataclass(frozen=True)
class DumpPiece:
    """Some batches of prose, and the documents of those rows that are articles."""

    folder: Location
    batches: list[Batch]
    first_row: int
    placements: Bucket
    # Of each wiki.
    codes: list[str]

    @property
    def text_bytes(self) -> int:
        return sum(batch.text_bytes for batch in self.batches)

    def read(self, left_out: Counter[str]) -> Iterator[pa.Table]:
        doc_ids = dict(records_of(self.placements.tables(), Placement))
        row = self.first_row
        for batch in self.batches:
            column = pa.array(map(doc_ids.get, range(row, row + batch.rows)), pa.string())
            row += batch.rows
            if column.null_count < batch.rows:
                views = read_arrow(self.folder / "text" / batch.name)
                yield views.add_column(0, "doc_id", column).filter(column.is_valid())
        for batch in self.batches:
            pages = read_arrow(self.folder / "records" / batch.name)
            pages = pages.filter(pc.field("fault") == "redirect")
            langs = pa.array(self.codes).take(pages["wiki"])
            none = pa.nulls(len(pages), pa.string())
            yield pa.table([langs, pages["title"], none, pages["redirect"]], schema=TITLES)


def check_dumps(files: Sequence[Location], settings: SourceSettings, alone: bool = True) -> None:
    """Refuse what the headers show to be wrong. Unless `alone`, other sources may add languages."""
    codes = _survey(files, settings).codes
    if alone and (unknown := sorted(set(settings.langs) - set(codes))):
        raise InputError(
            f"--langs names {', '.join(unknown)}, but the dumps are of {', '.join(codes)}. "
            "If a dump's header is wrong, give its code with --wiki GLOB=CODE."
        )


def dump_pieces(
    job: Job, files: Sequence[Location], settings: SourceSettings, earlier: Parted | None = None
) -> list[Piece]:
    """Parse and align dumps. The rows of the pieces carry their final `doc_id`.

    Pages that are as they were in the `earlier` views are not parsed again.
    """
    found = _survey(files, settings)
    job.left_out.update(found.left_out)
    for warning in found.warnings:
        job.warn(warning)
    if len(found.wikis) > 1 and not settings.links:
        _warn_if_unaligned(job, found.wikis)
    folder = job.work / "dumps"
    facts = [
        WikiFacts(wiki.code, wiki.dumps[0].site.capitalizes, "page_props" in wiki.tables)
        for wiki in found.wikis
    ]
    links = settings.locate(settings.links) if settings.links else None
    sources = plan_sources(job, found.wikis, links)
    parsed = job.map("read dumps", parse, sources, facts, folder, settings.allow_truncated)
    for source, result in zip(sources, parsed, strict=True):
        if result.is_cut_off:
            job.left_out["end of a cut-off dump"] += 1
            job.warn(f"{source.part.dump.packed.file} is cut off. Its whole pages are kept.")

    batches = clean_pages(job, list(zip(sources, parsed, strict=True)), facts, earlier, folder)
    listings = [batch for batch in batches if batch.kind == Listing.__name__]
    piece_bytes = min(PIECE_BYTES, sum(batch.text_bytes for batch in listings) / _FEWEST_PIECES + 1)
    pieces = runs_of(listings, lambda batch: batch.text_bytes / piece_bytes)
    if not pieces:
        account(job, parsed)
        return []
    placements = Exchange(folder / "placements", len(pieces), tuple(row for row, _ in pieces))
    results, other_pages = align_pages(job, batches, facts, placements)
    account(job, [*parsed, *results])
    codes = [wiki.code for wiki in facts]
    placed = zip(pieces, placements.buckets(job, results), strict=True)
    articles = [DumpPiece(folder, group, row, bucket, codes) for (row, group), bucket in placed]
    return [*articles, *other_pages]


def case_sensitive_wikis(files: Sequence[Location], settings: SourceSettings) -> frozenset[str]:
    """Return the codes of the wikis in which the case of a title's first letter counts."""
    wikis = _survey(files, settings).wikis
    return frozenset(wiki.code for wiki in wikis if not wiki.dumps[0].site.capitalizes)


def _survey(files: Sequence[Location], settings: SourceSettings) -> Survey:
    codes = {glob: language_code(code) for glob, code in settings.wiki.items()}
    return survey(files, settings.langs, codes)


def _warn_if_unaligned(job: Job, wikis: Sequence[Wiki]) -> None:
    bare = [wiki.code for wiki in wikis if not wiki.tables.keys() & {"page_props", "langlinks"}]
    if bare and not any("langlinks" in wiki.tables for wiki in wikis):
        job.warn(
            f"Nothing aligns the pages of {', '.join(bare)}. Put each wiki's page_props.sql.gz "
            "beside its dump, or give --links."
        )
