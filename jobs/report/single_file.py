"""A report as one file, which holds the documents that matter most, each one whole."""

import sys
from collections.abc import Iterator
from heapq import nlargest
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.compute as pc

from polydrift.jobs.report.chunks import Indexes, packed
from polydrift.jobs.report.documents import DocumentReader
from polydrift.jobs.report.lists import entry_of, listings
from polydrift.jobs.report.page_template import render
from polydrift.jobs.report.records import Json, to_json
from polydrift.jobs.report.topics import aligned_topics
from polydrift.pipeline.review import stored, worklists
from polydrift.pipeline.review.queue import Review, review_queue
from polydrift.pipeline.settings.reading import FILE_DOCUMENTS
from polydrift.storage.location import Location

# For the documents and their lists. With the topics and the page's own code, it is about 10 MB.
_ROOM = 9_400_000
# Topics are given in so many of the largest languages.
_TOPIC_LANGS = 30


def write_file(file: Location, reader: DocumentReader, header: Json) -> tuple[int, int]:
    """Write the page, and return its size in bytes and the number of its documents."""
    doc_ids, chunks = [], {}
    with TemporaryDirectory() as scratch:
        indexes = Indexes(sys.maxsize, Path(scratch))
        for number, (document, chunk) in enumerate(_fitting(reader, _ranked(reader))):
            doc_ids.append(document["doc_id"])
            chunks[f"documents/{number}"] = chunk
            indexes.add(document)
        topics = aligned_topics(reader.review.run, _TOPIC_LANGS, doc_ids)
        contents = indexes.write(lambda name, data: chunks.update({name: packed(data)}), topics)
    page = render(header | contents | {"held": doc_ids, "chunks": chunks})
    file.write(page)
    return len(page), len(doc_ids)


def _ranked(reader: DocumentReader) -> list[str]:
    """Return the flagged documents, then those with most to translate, then the most doubtful."""
    limit = reader.review.settings.limit or FILE_DOCUMENTS
    review = reader.review.with_limit(limit)
    if review.settings.lang:
        queue = worklists.flagged_versions(review)
    else:
        # The page sorts for itself, and has a filter for kinds.
        queue = review_queue(review, reader.news, warns_of_floods=False)
    # Where verdicts have reordered the queue, its order counts for more than the run's flags.
    flagged = [row["doc_id"] for row in queue if row["flagged"] or review.order.refit]
    # A suggested partner is needed to judge the suggestion.
    partners = [row["suggested_doc_id"] for row in stored.versions(review.run, flagged).values()]
    # No gap is of any kind that a filter can name.
    lacking = [] if review.settings.kind else _most_lacking(review, limit)
    ranked = chain(flagged, partners, lacking, (row["doc_id"] for row in queue))
    return list(dict.fromkeys(filter(None, ranked)))[:limit]


def _most_lacking(review: Review, limit: int) -> list[str | None]:
    """Return the documents with the gaps, absent pages or orphans of most worth, in turns."""
    best: dict[tuple[str, str], list[tuple[float, str]]] = {}
    wanted = stored.IS_GAP | pc.field("kind").isin(stored.PAGE_KINDS)
    for part in worklists.sized_parts(review, wanted):
        summed = part.group_by(["lang", "kind", "doc_id"]).aggregate([("worth", "sum")])
        for row in summed.to_pylist():
            best.setdefault((row["lang"], row["kind"]), []).append(
                (row["worth_sum"], row["doc_id"])
            )
        best = {name: nlargest(limit, own) for name, own in sorted(best.items())}
    return [row and row[1] for turn in zip_longest(*best.values()) for row in turn]


def _fitting(reader: DocumentReader, doc_ids: list[str]) -> Iterator[tuple[Json, str]]:
    """Yield documents with their chunks until the room is used up.

    One that is too large by itself is passed over.
    """
    left = _ROOM
    for start in range(0, len(doc_ids), FILE_DOCUMENTS):
        for document in reader.read(doc_ids[start : start + FILE_DOCUMENTS]):
            entries = [entry_of(document, listing) for listing in listings(document)]
            chunk = packed(to_json([document]))
            size = len(chunk) + len(packed(to_json(entries)))
            if size <= left:
                left -= size
                yield document, chunk
            elif size <= _ROOM // 4:
                return
