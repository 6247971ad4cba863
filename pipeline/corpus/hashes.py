"""`text_hash`, which changes when a view is edited, and not when its lines only move."""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import chain
from json import dumps
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.text.block_column import BLOCKS, FRONT_MATTER_FAULT, INCLUDE_LINES
from polydrift.text.blocks import CODE, LINK
from polydrift.text.fields import as_fields


def text_hashes_of(views: pa.Table) -> list[str]:
    """Of each view's text, and of the links, code and infobox fields that the text leaves out."""
    hashes = prose_hashes(views)
    for row, unseen in chain(_unseen(views), _fields(views), _page_facts(views)):
        hashes[row] = blake2b(dumps([hashes[row], unseen]).encode(), digest_size=16).hexdigest()
    return hashes


def prose_hashes(views: pa.Table) -> list[str]:
    """Return a hash of each view's `text` and, if it has them, `code_blocks` and `headings`."""
    hashes = []
    texts = views["text"].cast(pa.binary()).to_pylist()
    for text, *lists in zip(texts, *structure(views), strict=True):
        digest = blake2b(text, digest_size=16)
        if any(lists):
            digest.update(dumps(lists).encode())
        hashes.append(digest.hexdigest())
    return hashes


def structure(views: pa.Table) -> tuple[list[Any], list[Any]]:
    """Each view's code blocks and headings if it comes from a tree, and otherwise None."""

    def lists(name: str, item: pa.DataType) -> list[Any]:
        """A user's table may have a column of this name that means something else."""
        if name in views.column_names and views[name].type == pa.list_(item):
            return list(views[name].to_pylist())
        return [None] * len(views)

    return lists("code_blocks", pa.string()), lists("headings", pa.int32())


def _unseen(views: pa.Table) -> Iterator[tuple[int, list[Any]]]:
    """For each view that has any, its links and code, each with its place in the text."""
    if "blocks" not in views.column_names or views["blocks"].type != BLOCKS:
        return
    column = views["blocks"].combine_chunks()
    blocks = pc.list_flatten(column)
    has_literals = pc.greater(pc.list_value_length(blocks.field("literals")), 0)
    wanted = pc.or_(has_literals, pc.equal(blocks.field("kind"), CODE))
    rows = pc.list_parent_indices(column).filter(wanted).to_pylist()
    columns = (blocks.field(name).filter(wanted) for name in ("text", "kind", "start", "end"))
    literals = blocks.field("literals").filter(wanted)
    flat = literals.flatten()
    is_link = pc.equal(flat.field("kind"), LINK)
    links_of: list[list[str]] = [[] for _ in rows]
    owners = pc.list_parent_indices(literals).filter(is_link).to_pylist()
    for owner, link in zip(owners, flat.field("text").filter(is_link).to_pylist(), strict=True):
        links_of[owner].append(link)
    by_row: dict[int, list[Any]] = {}
    for row, *block in zip(rows, *(own.to_pylist() for own in columns), links_of, strict=True):
        by_row.setdefault(row, []).append(block)
    for row, own in by_row.items():
        text, unseen = views["text"][row].as_py(), []
        for code, kind, start, end, links in own:
            if kind == CODE and start == end:
                unseen.append((start, [code]))
            if any(text.find(link, start, end) < 0 for link in links):
                unseen.append((start, links))
        if unseen:
            yield row, unseen


def _page_facts(views: pa.Table) -> Iterator[tuple[int, list[Any]]]:
    """For each page that has any, its number of includes and the fault of its front matter."""
    types = {field.name: field.type for field in views.schema}.get
    if (types("include_lines"), types("front_matter_fault")) == (INCLUDE_LINES, FRONT_MATTER_FAULT):
        columns = views["include_lines"].to_pylist(), views["front_matter_fault"].to_pylist()
        for row, (includes, fault) in enumerate(zip(*columns, strict=True)):
            if includes or fault:
                yield row, [len(includes or ()), fault and fault["text"]]


def _fields(views: pa.Table) -> Iterator[tuple[int, list[Any]]]:
    """For each view that has any, its fields in an order that does not depend on the page's."""
    fields = as_fields(views["fields"].combine_chunks()) if "fields" in views.column_names else None
    for row, cell in enumerate(() if fields is None else fields):
        if cell.is_valid and len(cell):
            columns = (
                cell.values.field(name).to_pylist() for name in ("template", "name", "value")
            )
            yield row, sorted(zip(*columns, strict=True))
