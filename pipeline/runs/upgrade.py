"""Everything that knows an earlier format: its tables, hashes, models and unfinished work.

Format 1 stored no differences, coverage, evidence or blocks. Format 2 read no front matter. Nothing
stored is rewritten but unfinished work, and no other module asks for a run's format.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polydrift.ingest.pieces import Piece
from polydrift.pipeline.corpus.hashes import prose_hashes, structure, text_hashes_of
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.runs import tables
from polydrift.pipeline.runs.manifest import FORMAT_VERSION, Request
from polydrift.pipeline.runs.run import Run
from polydrift.storage.location import Location
from polydrift.storage.parquet import read_parquet
from polydrift.text.block_column import BLOCKS, block_column
from polydrift.text.blocks import CODE, HEADING, PARAGRAPH, QUOTATION, Block

if TYPE_CHECKING:
    from polydrift.align.knowledge import Knowledge, Options

Row = dict[str, Any]
# Gives some columns, or all, of one table's stored rows for the documents at hand.
Reader = Callable[[str, Sequence[str] | None], pa.Table]

# The `check` of a difference that stands for a flagged version of format 1. It has no place.
DERIVED = "derived"
# The priority from which format 1 flagged a document, and its kinds of version as differences.
_FLAGGED_FROM = 0.5
_DIFFERENCE_KINDS = {
    "missing_content": "missing",
    "extra_content": "extra",
    "changed_content": "changed",
    "untranslated": "untranslated",
    "conflicting_facts": "conflict",
    "different_subject": "different_subject",
}
_SCHEMAS = {
    "scores": tables.SCORES,
    "view_scores": tables.VIEW_SCORES,
    "differences": tables.DIFFERENCES,
    "pair_scores": tables.PAIR_SCORES,
}
_NO_EVIDENCE = pa.schema(dict.fromkeys(("doc_id", "lang"), pa.string()))
_NUMBERS = pa.list_(pa.int32())
_HASHED = ("doc_id", "lang", "text", "code_blocks", "headings", "blocks", "fields", "include_lines")

# Sampling is the long part of a run, and every version keeps it alike. All else is done again.
_STAGES = {"plan", "parts", "tokenize", "encode", "estimate"}
_STAGES |= {"count-words", "cut-words", "vocabulary"}
_FOLDERS = {"tokens", "encoded", "checkpoints", "estimates", "done", "out", "request.json"}
_TABLES = {"model", "topics"}
_MODEL_FILES = {"vocabulary.parquet", "model.json", "topic_word_counts.parquet"}

# Up to format 2, this was the schedule of a run that asked for none.
_PAPER_PLAN = {"sweeps": 1000, "burn_in": 256, "settled_rise": None}


# Finished runs


def upgraded(run: Run) -> Run:
    """Return the run, in a form that reads as one of this format."""
    is_current = run.manifest.format_version == FORMAT_VERSION
    return run if is_current else _OlderRun(run.root, run.manifest)


class _OlderRun(Run):
    """Its tables gain their missing columns as nulls. Those that format 1 lacks are derived."""

    def parts(
        self, table: str, columns: Sequence[str] | None = None, where: pc.Expression | None = None
    ) -> Iterator[pa.Table]:
        if table == "coverage" and self._is_first:
            return iter([_selected(self._coverage(), columns, where)])
        if not self._changes(table, columns):
            return super().parts(table, columns, where)

        def read(part: int, name: str, wanted: Sequence[str] | None) -> pa.Table:
            return self._read(read_parquet, self.files(name)[part], wanted)

        numbers = range(len(self.files("views" if table == "views" else "scores")))
        return (_selected(self._table(table, partial(read, n)), columns, where) for n in numbers)

    def documents(
        self, table: str, doc_ids: Collection[str], columns: Sequence[str] | None = None
    ) -> pa.Table:
        def read(name: str, wanted: Sequence[str] | None) -> pa.Table:
            return Run.documents(self, name, doc_ids, wanted)

        if not self._changes(table, columns):
            return read(table, columns)
        return _selected(self._table(table, read), columns, None)

    def view_pieces(self, files: Sequence[Location]) -> list[Piece]:
        pieces = super().view_pieces(files)
        return [_FirstViews(piece) for piece in pieces] if self._is_first else pieces

    def lasting_model_files(self) -> list[Location]:
        if self.manifest.job == "score":
            log.warning(
                "%s holds only the documents that it scored, and the checks learn anew from those. "
                "For better results, name the run that trained its model.",
                self.root,
            )
        return [file for file in self.files("model") if file.name in _MODEL_FILES]

    def knowledge(self, options: "Options") -> "Knowledge":
        """With its glossaries and the shipped weights. Checkers learn anew, when first asked."""
        # These load numba, of which most readers have no need.
        from polydrift.pipeline.scoring.learned import Learned
        from polydrift.pipeline.scoring.learning import learned_in_memory

        known = Learned(self.root / "model").glossaries(options)
        return replace(known, learned=cache(partial(learned_in_memory, self, known)))

    @property
    def _is_first(self) -> bool:
        return self.manifest.format_version == 1

    def _changes(self, table: str, columns: Sequence[str] | None) -> bool:
        if table == "views":
            return self._is_first and "blocks" in (columns or ["blocks"])
        return table in _SCHEMAS or (table == "evidence" and self._is_first)

    def _table(self, table: str, read: Reader) -> pa.Table:
        if table == "views":
            return _with_blocks(read(table, None))
        if table == "evidence":
            return _NO_EVIDENCE.empty_table()
        if table in ("view_scores", "differences") and self._is_first:
            return self._derived(table, read)
        stored = read(table, None)
        for field in _SCHEMAS[table]:
            if field.name not in stored.column_names:
                stored = stored.append_column(field, pa.nulls(len(stored), field.type))
        return stored

    def _coverage(self) -> pa.Table:
        flagged: Counter[str] = Counter()
        for part in self.parts("view_scores", ["lang"], pc.field("flagged")):
            flagged.update(part["lang"].to_pylist())
        langs = self.manifest.fact("langs").items()
        rows = [{"lang": lang, "documents": n, "flagged": flagged[lang]} for lang, n in langs]
        return pa.Table.from_pylist(rows, tables.COVERAGE)

    def _derived(self, table: str, read: Reader) -> pa.Table:
        """Return a row for every version of a document, or a difference for each flagged one."""
        scores, source_lang = read("scores", None), self.manifest.fact("source_lang")
        if table == "differences":
            scores = scores.filter(scores["flagged"])
        wanted = pc.field("doc_id").isin(scores["doc_id"].combine_chunks())
        modelled = read("view_scores", None).filter(wanted).to_pylist()
        known = {(row["doc_id"], row["lang"]): row for row in modelled}
        # A user's table may have a column `file` of any type.
        has_files = pa.field("file", pa.string()) in list(Run.documents(self, "views", []).schema)
        columns = ["doc_id", "lang", "title", "text_hash"] + ["file"] * has_files
        views: defaultdict[str, dict[str, Row]] = defaultdict(dict)
        for view in read("views", columns).filter(wanted).to_pylist():
            unmodelled = {"n_tokens": 0, "topics": [], "priority": None}
            own = known.get((view["doc_id"], view["lang"]), unmodelled)
            views[view["doc_id"]][view["lang"]] = view | own

        rows: list[Row] = []
        for document in scores.to_pylist():
            own = views[document["doc_id"]]
            for lang, version in own.items():
                version |= _conclusions(document, own, lang, source_lang)
            if table == "view_scores":
                rows += own.values()
            else:
                rows += [_difference(v, own, source_lang) for v in own.values() if v["flagged"]]
        return pa.Table.from_pylist(rows, _SCHEMAS[table])


def _selected(
    table: pa.Table, columns: Sequence[str] | None, where: pc.Expression | None
) -> pa.Table:
    return (table if where is None else table.filter(where)).select(columns or table.column_names)


def _conclusions(document: Row, views: dict[str, Row], lang: str, source_lang: str | None) -> Row:
    """Only the worst version's finding was stored, as the document's."""
    priority = views[lang]["priority"]
    worst = document["outlier_lang"] or max(views, key=lambda own: views[own]["priority"] or 0)
    if document["flagged"] and lang == worst:
        return {name: document[name] for name in ("priority", "flagged", "kind", "finding")}
    # Among independent versions, one that is astray raises the priority of the others too.
    if document["flagged"] and source_lang and (priority or 0) >= _FLAGGED_FROM:
        finding = f"The {lang} version differs from the source. Run again to learn where."
        return {"flagged": True, "kind": "changed_content", "finding": finding}
    kind = None if priority is None else "consistent"
    return {"flagged": False, "kind": kind, "finding": None}


def _difference(version: Row, views: dict[str, Row], source_lang: str | None) -> Row:
    others = (view for view in views.values() if view is not version)
    reference = min(others, key=lambda view: (view["lang"] != source_lang, view["lang"] != "en"))
    identity = [version["doc_id"], version["lang"], version["text_hash"], reference["text_hash"]]
    name = "d" + blake2b(json.dumps(identity).encode(), digest_size=10).hexdigest()
    return {
        **{column: version.get(column) for column in ("doc_id", "lang", "file", "flagged")},
        "reference_lang": reference["lang"],
        "reference_file": reference.get("file"),
        "kind": _DIFFERENCE_KINDS[version["kind"]],
        "confidence": version["priority"],
        "message": version["finding"],
        "difference_id": name,
        "recurrence_id": name,
        "check": DERIVED,
    }


@dataclass(frozen=True)
class _FirstViews:
    """A piece of the views of format 1, as the source of another run."""

    stored: Piece

    @property
    def text_bytes(self) -> int:
        return self.stored.text_bytes

    def read(self, left_out: Counter[str]) -> Iterator[pa.Table]:
        return map(_with_blocks, self.stored.read(left_out))


def _with_blocks(views: pa.Table) -> pa.Table:
    """Format 1 kept a page's headings and code, but no lines, levels or literals."""
    pages, texts = list(zip(*structure(views), strict=True)), views["text"].to_pylist()
    is_page = [None not in page for page in pages]
    if "blocks" in views.column_names or not any(is_page):
        return views
    blocks = (_rebuilt(text, *page) for text, page in zip(texts, pages, strict=True))
    return views.append_column("blocks", pc.if_else(is_page, block_column(texts, blocks), None))


def _rebuilt(text: str, code_blocks: list[str] | None, headings: list[int] | None) -> list[Block]:
    blocks, start, is_heading = [], 0, set(headings or ()).__contains__
    for index, paragraph in enumerate(text.split("\n\n")):
        kind = HEADING if is_heading(index) else PARAGRAPH
        blocks.append(Block(kind, paragraph, start, start + len(paragraph)))
        start += len(paragraph) + 2
    return blocks + [Block(CODE, code, len(text), len(text)) for code in code_blocks or () if code]


# Hashes, which verdicts and baselines hold


def hashed_views(run: Run, doc_ids: Collection[str]) -> pa.Table:
    """Return some documents' views with `text_hash` and all that `former_hashes` reads."""
    present = Run.documents(run, "views", []).column_names
    return Run.documents(
        run, "views", doc_ids, [n for n in present if n in (*_HASHED, "text_hash")]
    )


def former_hashes(run: Run, stored: pa.Table) -> Iterator[pa.Table]:
    """Yield `doc_id`, `lang` and the `text_hash` that each earlier format gave some views."""
    views = _without_front_matter(stored.select([n for n in _HASHED if n in stored.column_names]))
    for hashes_of in (prose_hashes, text_hashes_of)[: run.manifest.format_version - 1]:
        hashes = pa.array(hashes_of(views), pa.string())
        yield views.select(["doc_id", "lang"]).append_column("text_hash", hashes)


def comparable_hashes(run: Run, other: Run, doc_ids: Collection[str]) -> pa.Table:
    """Return `doc_id`, `lang` and `text_hash` of a run's views, in the older format of two runs."""
    if run.manifest.format_version <= other.manifest.format_version:
        return run.documents("views", doc_ids, ["doc_id", "lang", "text_hash"])
    return list(former_hashes(run, hashed_views(run, doc_ids)))[other.manifest.format_version - 1]


def read_alike(run: Run, other: Run) -> bool:
    """Return whether two runs make the same text of one revision of a wiki's page."""
    return run.manifest.format_version == other.manifest.format_version


def _without_front_matter(views: pa.Table) -> pa.Table:
    """Return the views as they were read before front matter was."""
    if "include_lines" not in views.column_names or views["blocks"].type != BLOCKS:
        return views
    column = views["blocks"].combine_chunks()
    blocks, rows = column.flatten(), np.asarray(pc.list_parent_indices(column))
    fields = dict(zip(BLOCKS.value_type.names, blocks.flatten(), strict=True))
    has_key = pc.not_equal(fields["key"], QUOTATION).fill_null(False)
    is_front = np.asarray(pc.and_(pc.equal(fields["kind"], PARAGRAPH), has_key))
    is_front &= np.asarray(views["headings"].is_valid())[rows]
    # Each view's blocks of front matter, which lead it, and their characters with a blank line.
    counts, cuts = np.bincount(rows[is_front], minlength=len(views)), np.zeros(len(views), np.int32)
    np.maximum.at(cuts, rows[is_front], np.asarray(fields["end"])[is_front] + 2)
    for name in ("start", "end"):
        fields[name] = pa.array((np.asarray(fields[name]) - cuts[rows]).clip(0))
    blocks = pa.StructArray.from_arrays(list(fields.values()), type=BLOCKS.value_type)
    starts = np.searchsorted(rows[~is_front], np.arange(len(views) + 1))
    texts = [text[cut:] for text, cut in zip(views["text"].to_pylist(), cuts, strict=True)]
    headings = zip(views["headings"].to_pylist(), counts.tolist(), strict=True)
    changed = {
        "text": pa.array(texts, pa.string()),
        "headings": pa.array([own and [n - k for n in own] for own, k in headings], _NUMBERS),
        "blocks": pa.ListArray.from_arrays(starts, blocks.filter(~is_front), BLOCKS),
    }
    kept = views.drop_columns("include_lines")
    return pa.table({name: changed.get(name, kept[name]) for name in kept.column_names})


# Unfinished runs


def upgrade_request(stored: Request, new: Request) -> Request:
    """Return a stored request as this format would have recorded the command that made it."""
    if _had_default_sweeps(stored) and new.settings.get("sweeps") is None:
        return stored.model_copy(update={"settings": stored.settings | {"sweeps": None}})
    return stored


def _had_default_sweeps(stored: Request) -> bool:
    length = stored.settings.get("sweeps"), stored.settings.get("burn_in")
    return stored.format_version < 3 and length == (_PAPER_PLAN["sweeps"], None)


def upgrade_work(work: Location, begun: Request) -> None:
    """Reduce a work folder to what this version can use. It can be repeated after a crash."""
    done, out = work / "done", work / "out"
    if not ((work / "checkpoints").children() or (done / "estimate").children()):
        _keep_only(work, {"request.json"})
        return
    if _had_default_sweeps(begun) and not begun.settings.get("fast"):
        plan = _PAPER_PLAN | {"sync_every": begun.settings.get("sync_every")}
        (done / "plan" / "result").write(json.dumps(plan).encode())
    # Tokens and estimates are cut like the views, so the new views must be cut the same way.
    n_parts = sum(marker.name.isdigit() for marker in (done / "tokenize").children())
    (done / "parts" / "result").write(str(n_parts).encode())
    if begun.format_version == 1:
        _slice_checkpoints(work)
    for folder, kept in (done, _STAGES), (work, _FOLDERS), (out, _TABLES):
        _keep_only(folder, kept)
    _keep_only(out / "model", _MODEL_FILES)


def _keep_only(folder: Location, names: set[str]) -> None:
    for child in folder.children():
        if child.name not in names:
            child.remove()


def _slice_checkpoints(work: Location) -> None:
    """Format 1 kept the whole table of topics and words with the model."""
    from polydrift import sampler
    from polydrift.pipeline.execution.costs import nonzero_counts
    from polydrift.pipeline.topics.checkpoints import DamagedCheckpoint, checkpoints
    from polydrift.pipeline.topics.teams import count_slices

    markers = [file for file in (work / "done" / "encode").children() if file.name.isdigit()]
    n_tokens = sum(json.loads(marker.read())["n_tokens"] for marker in markers)
    for checkpoint in checkpoints(work / "checkpoints"):
        with suppress(DamagedCheckpoint):  # resuming passes over it, and says so
            model = checkpoint.read_model()
            n = count_slices(nonzero_counts(n_tokens, len(model.alpha)))
            for index in range(n):
                checkpoint.write_slice(index, n, sampler.slice_of(model.word_topics, index, n))
