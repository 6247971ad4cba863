"""A run's differences and its rows for each version, whichever release stored it.

A run of format 1 has both derived from its scores: one difference, with no place,
for each flagged version.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b
from json import dumps
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.execution.shuffle import key_hashes
from polydrift.pipeline.runs import tables
from polydrift.pipeline.runs.run import Run
from polydrift.scoring.differences import Difference

Row = dict[str, Any]

# The `check` of a derived difference.
DERIVED = "derived"
# The kinds of difference that are about a page that is not there.
PAGE_KINDS = ("absent", "orphan")
# A section that an independent article lacks. It is no fault.
IS_GAP = (pc.field("check") == "gap") & ~pc.field("flagged")
# The kind of version that each other kind of difference makes.
VERSION_KINDS = {
    "missing": "missing_content",
    "extra": "extra_content",
    "changed": "changed_content",
    "untranslated": "untranslated",
    "conflict": "conflicting_facts",
    "different_subject": "different_subject",
}
# The checks that make another kind of version than that.
CHECK_KINDS = {"meanings": "disambiguation"}
_DIFFERENCE_KINDS = {version: difference for difference, version in VERSION_KINDS.items()}
_SCHEMAS = {"view_scores": tables.VIEW_SCORES, "differences": tables.DIFFERENCES}
# The priority from which those runs flagged a document.
_FLAGGED_FROM = 0.5
# This many documents' texts are in memory at once.
_BATCH = 1000


class Label(NamedTuple):
    """A verdict on a difference of the run or, with an empty id, on a version."""

    doc_id: str
    lang: str
    difference_id: str
    # The run's own: a confidence or a priority.
    chance: float
    is_real: bool


def is_derived(run: Run) -> bool:
    return "differences" not in run.manifest.tables


def version_kind(difference: Difference) -> str:
    """The `kind` that a version has because of it."""
    return CHECK_KINDS.get(difference.check) or VERSION_KINDS.get(difference.kind, difference.kind)


def is_fault(difference: Difference) -> bool:
    """Whether it flags its version."""
    return difference.flagged and difference.kind not in PAGE_KINDS


def is_gap(difference: Difference) -> bool:
    return difference.check == "gap" and not difference.flagged


def with_few_hints(differences: Sequence[Difference], most: int) -> list[Difference]:
    """All that are flagged, and the surest of each version's others."""
    hints: Counter[str] = Counter()
    kept = []
    for difference in differences:
        hints[difference.lang] += not difference.flagged
        if difference.flagged or hints[difference.lang] <= most:
            kept.append(difference)
    return kept


def batches(doc_ids: Collection[str], size: int = _BATCH) -> Iterator[list[str]]:
    """Some documents at a time, in the order of the parts that hold them."""
    column = pa.array(list(doc_ids), pa.string())
    ordered = column.take(key_hashes(column).argsort()).to_pylist()
    return (ordered[start : start + size] for start in range(0, len(ordered), size))


def parts(run: Run, table: str) -> Iterator[pa.Table]:
    """`scores`, or `view_scores` or `differences` cut like it."""
    if table == "scores" or not is_derived(run):
        return run.parts(table)
    stored = zip(run.parts("scores"), run.parts("view_scores"), strict=True)
    return (_derive(run, table, *part) for part in stored)


def versions(run: Run, doc_ids: Collection[str]) -> dict[tuple[str, str], Row]:
    """Some documents' rows of `view_scores/`, by id and language."""
    rows = documents(run, "view_scores", doc_ids).to_pylist()
    return {(row["doc_id"], row["lang"]): row for row in rows}


def differences(run: Run, doc_ids: Collection[str]) -> defaultdict[str, list[Difference]]:
    """Each document's differences: the flagged ones first, then the surest."""
    found = defaultdict(list)
    rows = documents(run, "differences", doc_ids).to_pylist()
    for row in sorted(rows, key=lambda row: (not row["flagged"], -row["confidence"])):
        found[row["doc_id"]].append(Difference(**row))
    return found


def documents(run: Run, table: str, doc_ids: Collection[str]) -> pa.Table:
    """Some documents' rows of `view_scores` or `differences`."""
    if is_derived(run):
        stored = (run.documents(name, doc_ids) for name in ("scores", "view_scores"))
        return _derive(run, table, *stored)
    return run.documents(table, doc_ids, _SCHEMAS[table].names)


def _derive(run: Run, table: str, scores: pa.Table, view_scores: pa.Table) -> pa.Table:
    if table == "differences":
        scores = scores.filter(scores["flagged"])
    source_lang = run.manifest.fact("source_lang")
    doc_ids = scores["doc_id"].to_pylist()
    modelled = view_scores.filter(pc.is_in(view_scores["doc_id"], scores["doc_id"]))
    known = {(row["doc_id"], row["lang"]): row for row in modelled.to_pylist()}
    views: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for view in _views(run, doc_ids):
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


def _views(run: Run, doc_ids: list[str]) -> list[Row]:
    columns = ["doc_id", "lang", "title", "text_hash"]
    # A user's table may have a column of this name and any type.
    schema = run.documents("views", []).schema
    if "file" in schema.names and schema.field("file").type == pa.string():
        columns.append("file")
    return list(run.documents("views", doc_ids, columns).to_pylist())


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
    name = "d" + blake2b(dumps(identity).encode(), digest_size=10).hexdigest()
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
