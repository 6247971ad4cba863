"""The stage that writes `views/`.

Parts are ranges of a hash of `doc_id`, sorted within. So a document's views lie together, and the
order of all rows is the same however the input was cut, which later stages build on.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.ingest.pieces import Piece
from polydrift.ingest.structure import blocks_in
from polydrift.ingest.tables import link_pieces
from polydrift.kernels.arrays import Ints
from polydrift.pipeline.corpus.dumps import case_sensitive_wikis, dump_pieces
from polydrift.pipeline.corpus.hashes import text_hashes_of
from polydrift.pipeline.corpus.link_join import LinkJoin, with_targets
from polydrift.pipeline.corpus.sources import Corpus
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import (
    Bucket,
    Spill,
    bucket_of,
    buckets,
    gathered,
    key_hashes,
    scatter,
)
from polydrift.pipeline.runs.parted import Parted
from polydrift.pipeline.settings.corpus import SourceSettings
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.parquet import matching_rows, part_file, write_parquet
from polydrift.text.block_column import BLOCKS, are_catalogues, block_column

_FIRST_COLUMNS = ("doc_id", "lang", "title", "text", "text_hash")
_VIEWS_AT_ONCE = 500
_OF_BLOCKS = ("doc_id", "lang", "text_hash", "blocks", "file_text", "links")


@dataclass(frozen=True)
class Views:
    """The parts of `views/`, and how many views each language has."""

    folder: Location
    n_parts: int
    langs: dict[str, int]
    n_catalogues: int = 0

    @property
    def has_pages(self) -> bool:
        return self.n_catalogues < sum(self.langs.values())

    def part(self, index: int) -> Location:
        return part_file(self.folder, index)


@dataclass(frozen=True)
class _SpilledPiece:
    spills: list[Spill]
    # Each table's Arrow schema, in hexadecimal.
    schemas: list[str]
    langs: dict[str, int]
    left_out: dict[str, int]
    n_catalogues: int = 0
    # The two sides of the join that resolves links.
    titles: list[Spill] = field(default_factory=list)
    requests: list[Spill] = field(default_factory=list)


def write_views(job: Job, corpus: Corpus, settings: SourceSettings) -> Views:
    job.left_out.update(corpus.left_out)
    job.facts["dump_date"] = corpus.dump_date
    pieces, case_sensitive = list(corpus.pieces), frozenset[str]()
    if corpus.dump_files:
        pieces += dump_pieces(job, corpus.dump_files, settings, corpus.earlier_views)
        case_sensitive = case_sensitive_wikis(corpus.dump_files, settings)
    listed = link_pieces(settings.locate(settings.links)) if settings.links else []
    n_buckets = _count_parts_of([*pieces, *listed])
    join = LinkJoin(job.work / "links", n_buckets, case_sensitive, listed)
    views = regroup(job, pieces, settings.langs, join, corpus.earlier_views)
    corpus.inputs.finish(corpus.sources)
    return views


def regroup(
    job: Job,
    pieces: list[Piece],
    only_langs: list[str],
    join: LinkJoin | None = None,
    earlier: Parted | None = None,
) -> Views:
    """Read pieces, and write their views in parts. With `join`, resolve their links on the way.

    A view whose text is among the `earlier` ones takes its blocks from there.
    """
    n_parts = job.once("parts", _count_parts_of, pieces)
    folder = job.work / "views"
    numbered = list(enumerate(pieces))
    spilled = job.map("read", _read_piece, numbered, only_langs, n_parts, folder, join)
    langs: Counter[str] = Counter()
    for piece in spilled:
        langs.update(piece.langs)
        job.left_out.update(piece.left_out)
    _check_langs(langs, only_langs, job.left_out)

    schema = _common_schema(schema for piece in spilled for schema in piece.schemas)
    parts = buckets(job, [spill for piece in spilled for spill in piece.spills], n_parts, folder)
    targets = [Bucket(index, []) for index in range(n_parts)]
    if join and (requests := [spill for piece in spilled for spill in piece.requests]):
        titles = [spill for piece in spilled for spill in piece.titles]
        targets = join.resolve(job, titles, requests, n_parts)
    elif join and join.listed and not {"links", "fields"} & set(schema.names):
        raise InputError(
            "--links names the articles of a wiki, but no source is a dump or wikitext."
        )
    tasks = list(zip(parts, targets, strict=True))
    job.map("write views", _write_part, tasks, schema, n_parts, earlier, job.out / "views")
    folder.remove()
    job.facts["langs"] = kept = {lang: langs[lang] for lang in only_langs or sorted(langs)}
    return Views(job.out / "views", n_parts, kept, sum(piece.n_catalogues for piece in spilled))


def _count_parts_of(pieces: list[Piece]) -> int:
    return count_parts(sum(piece.text_bytes for piece in pieces))


def count_parts(text_bytes: int) -> int:
    """Enough to keep a laptop's cores busy, then 16 MB each, and 64 MB once there are many."""
    megabytes = text_bytes / 2**20
    return max(1, ceil(max(min(megabytes, 4), min(megabytes / 16, 256), megabytes / 64)))


def _check_langs(found: Counter[str], wanted: list[str], left_out: Counter[str]) -> None:
    if not found:
        reasons = ", ".join(f"{reason}: {n:,}" for reason, n in (+left_out).items())
        raise InputError(f"The sources hold no article or row with text. Left out: {reasons or 0}.")
    if unknown := [lang for lang in wanted if lang not in found]:
        raise InputError(
            f"--langs names {', '.join(unknown)}, but the sources hold {', '.join(sorted(found))}."
        )


def _read_piece(
    numbered: tuple[int, Piece],
    only_langs: list[str],
    n_parts: int,
    folder: Location,
    join: LinkJoin | None,
) -> _SpilledPiece:
    index, piece = numbered
    left_out: Counter[str] = Counter()
    langs: Counter[str] = Counter()
    spills: list[Spill] = []
    schemas: dict[str, None] = {}
    titles: list[Spill] = []
    requests: list[Spill] = []
    n_catalogues = 0
    for table in gathered(piece.read(left_out)):
        if join:
            titles.append(join.send_titles(table, f"{index}-{len(titles)}"))
        if "text" not in table.column_names:
            continue
        langs.update(
            {row["values"]: row["counts"] for row in table["lang"].value_counts().tolist()}
        )
        if only_langs:
            left_out["view in another language"] += len(table)
            table = table.filter(pc.field("lang").isin(only_langs))
            left_out["view in another language"] -= len(table)
        n_catalogues += int(are_catalogues(table).sum())
        schemas[table.schema.remove_metadata().serialize().hex().decode()] = None
        file = folder / f"{index}-{len(spills)}"
        parts = bucket_of(table["doc_id"], n_parts)
        spills.append(scatter(table, parts, n_parts, file))
        requests += join.send_links(table, parts, file.name) if join else []
    counts = dict(langs), dict(left_out), n_catalogues
    return _SpilledPiece(spills, list(schemas), *counts, titles, requests)


def _common_schema(encoded: Iterable[str]) -> pa.Schema:
    """Every source's columns. One whose types cannot be reconciled becomes text."""
    fields: dict[str, list[pa.Schema]] = {}
    for text in dict.fromkeys(encoded):
        for column in pa.ipc.read_schema(pa.py_buffer(bytes.fromhex(text))):
            fields.setdefault(column.name, []).append(pa.schema([column]))
    types = dict.fromkeys(_FIRST_COLUMNS, pa.string())
    for name in [name for name in fields if name not in types]:
        try:
            kind = pa.unify_schemas(fields[name], promote_options="permissive").types[0]
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            kind = pa.null()
        types[name] = pa.string() if pa.types.is_null(kind) else kind
    return pa.schema(types)


def _conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    present = set(table.column_names)
    columns = [
        table[name].cast(kind, safe=False) if name in present else pa.nulls(len(table), kind)
        for name, kind in zip(schema.names, schema.types, strict=True)
    ]
    return pa.table(columns, schema=schema)


def _write_part(
    task: tuple[Bucket, Bucket],
    schema: pa.Schema,
    n_parts: int,
    earlier: Parted | None,
    folder: Location,
) -> None:
    bucket, targets = task
    tables = [_conform(table, schema) for table in bucket.tables()]
    views = pa.concat_tables(tables or [schema.empty_table()])
    keys = views.select(["doc_id", "lang"]).append_column("hash", [key_hashes(views["doc_id"])])
    order = pc.sort_indices(keys, [(name, "ascending") for name in ("hash", "doc_id", "lang")])
    views = views.take(order)
    _refuse_duplicates(views)
    if "blocks" not in views.column_names:
        views = views.append_column("blocks", pa.nulls(len(views), BLOCKS))
    hashes = np.full(len(views), "", object)
    # A user's own column of that name stays.
    if views["blocks"].type == BLOCKS and views["blocks"].null_count:
        if earlier:
            before = earlier.read(bucket.index, n_parts, _OF_BLOCKS)
            views = _with_earlier_blocks(views, before, hashes)
        views = _with_blocks(views)
    views = with_targets(views, targets)
    is_new = hashes == ""
    hashes[is_new] = text_hashes_of(views if is_new.all() else views.filter(is_new))
    column = pa.array(hashes, pa.string())
    views = views.set_column(_FIRST_COLUMNS.index("text_hash"), "text_hash", column)
    write_parquet(part_file(folder, bucket.index), views.drop_columns("origin"))


def _with_earlier_blocks(views: pa.Table, earlier: pa.Table, hashes: NDArray[Any]) -> pa.Table:
    """Return the views, with the blocks of those that are unchanged. Fill in their `hashes`.

    Finding the blocks of a table's texts is most of the work of reading it.
    """
    # The views of trees and wikitext have blocks that their text alone would not give.
    if earlier["blocks"].type != BLOCKS or {"file_text", "links"} & {*earlier.column_names}:
        return views
    rows = np.flatnonzero(views["blocks"].is_null())
    before = earlier.take(matching_rows(earlier, views, "doc_id", "lang").take(rows))
    tried = np.array(text_hashes_of(_with_cells(views, rows, before["blocks"])), object)[rows]
    is_same = tried == before["text_hash"].to_numpy()
    hashes[rows[is_same]] = tried[is_same]
    return _with_cells(views, rows[is_same], before["blocks"].filter(is_same))


def _with_blocks(views: pa.Table) -> pa.Table:
    """Give blocks to the views that have none."""
    rows, cells = np.flatnonzero(views["blocks"].is_null()), []
    for start in range(0, len(rows), _VIEWS_AT_ONCE):
        texts = views["text"].take(rows[start : start + _VIEWS_AT_ONCE]).to_pylist()
        cells.append(block_column(texts, map(blocks_in, texts)))
    return _with_cells(views, rows, pa.chunked_array(cells, BLOCKS))


def _with_cells(views: pa.Table, rows: Ints, blocks: pa.ChunkedArray) -> pa.Table:
    """Return the views with these blocks in some rows."""
    order = np.arange(len(views))
    order[rows] = len(views) + np.arange(len(rows))
    column = pa.concat_arrays([*views["blocks"].chunks, *blocks.chunks]).take(order)
    return views.set_column(views.column_names.index("blocks"), "blocks", column)


def _refuse_duplicates(views: pa.Table) -> None:
    repeats = [pc.equal(views[key][1:], views[key][:-1]) for key in ("doc_id", "lang")]
    for row in np.flatnonzero(np.asarray(pc.and_(*repeats), bool))[:1]:
        first, second = views.slice(row, 2).select(["doc_id", "lang", "origin"]).to_pylist()
        raise InputError(
            f"Document {first['doc_id']!r} has two views in {first['lang']!r}: {first['origin']} "
            f"and {second['origin']}. Remove one, or give it another id."
        )
