"""Sparing an update the parsing of pages whose wikitext and templates are as they were.

Each view of a dump keeps, in `parsed_from`, a fingerprint of all that its text was made from. The
earlier views are sent to the batches that hold their page ids, which parse only the rest.
"""

from collections.abc import Sequence
from hashlib import sha256
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.pipeline.corpus.dumps.template_pages import TemplatePages
from polydrift.pipeline.corpus.link_join import without_targets
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, buckets, scatter
from polydrift.pipeline.runs.parted import Parted
from polydrift.storage.location import Location

PARSED_FROM = pa.struct(
    {
        "fingerprint": pa.int64(),
        # The keys of the template pages that were looked up, whether or not they exist.
        "templates": pa.list_(pa.int64()),
        # What the manifest counts, with an entry for each time.
        "dropped": pa.list_(pa.string()),
        "left_out": pa.list_(pa.string()),
    }
)
PARSED_COLUMNS = ("text", "blocks", "fields", "links", "parsed_from")


def page_digests(pages: pa.Table, context: object) -> NDArray[np.int64]:
    """Return a hash of each page's title and wikitext, and of what else its parsing heeds."""
    seed, digests = sha256(repr(context).encode()), bytearray()
    for title, cell in zip(pages["title"].to_pylist(), pages["text"], strict=True):
        digest = seed.copy()
        digest.update(f"{title}\n".encode())
        digest.update(cell.as_buffer())
        digests += digest.digest()[:8]
    return np.frombuffer(digests, "<i8")


def fingerprints(
    digests: NDArray[np.int64], templates: pa.Array, pages: TemplatePages
) -> NDArray[np.int64]:
    """Return the pages' digests, each joined with today's versions of its templates."""
    keys, joined = np.asarray(templates.flatten(), np.int64), digests.copy()
    owners = np.asarray(pc.list_parent_indices(templates), np.int64)
    np.add.at(joined, owners, (keys | 1) * pages.versions(keys))
    return joined


def send_earlier(
    job: Job, views: Parted | None, firsts: Sequence[tuple[str, int]], folder: Location
) -> list[Bucket]:
    """Return the earlier views for each batch, which is given as its wiki and its least page id."""
    parts = range(views.n_parts if views and firsts else 0)
    spills = job.map("read earlier pages", _send, parts, views, firsts, folder)
    return buckets(job, [spill for spill in spills if spill], len(firsts), folder)


def unchanged(
    earlier: list[pa.Table],
    page_ids: pa.ChunkedArray,
    digests: NDArray[np.int64],
    pages: TemplatePages,
) -> NDArray[Any]:
    """Return for each page its row among the earlier views, or -1 if it must be parsed."""
    if not earlier:
        return np.full(len(page_ids), -1)
    views = pa.concat_tables(earlier)
    found = pc.index_in(page_ids, views["page_id"].combine_chunks()).fill_null(-1).to_numpy().copy()
    rows = np.flatnonzero(found >= 0)
    stored = views["parsed_from"].take(found[rows]).combine_chunks()
    today = fingerprints(digests[rows], stored.field("templates"), pages)
    found[rows[today != np.asarray(stored.field("fingerprint"))]] = -1
    return np.asarray(found)


def _send(
    part: int, source: Parted, firsts: Sequence[tuple[str, int]], folder: Location
) -> Spill | None:
    views = source.read(part, source.n_parts, ["lang", "page_id", *PARSED_COLUMNS])
    if pa.field("parsed_from", PARSED_FROM) not in list(views.schema):
        return None
    page_ids, targets = np.asarray(views["page_id"].fill_null(0)), np.full(len(views), -1)
    for code in {code for code, _ in firsts}:
        starts, batches = np.array(sorted((i, n) for n, (c, i) in enumerate(firsts) if c == code)).T
        own = np.asarray(pc.equal(views["lang"], code), bool)
        targets[own] = batches[starts.searchsorted(page_ids[own], "right") - 1]
    rows = np.flatnonzero((targets >= 0) & np.asarray(views["parsed_from"].is_valid()))
    return scatter(without_targets(views), targets[rows], len(firsts), folder / str(part), rows)
