"""A run's differences, and its rows for each version."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.pipeline.execution.shuffle import key_hashes
from polydrift.pipeline.runs import tables
from polydrift.pipeline.runs.run import Run
from polydrift.scoring.differences import Difference

Row = dict[str, Any]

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
# The checks of conflicts that neither side wins.
_DISPUTED = "disputed_"
IS_DISPUTED = pc.starts_with(pc.field("check"), _DISPUTED)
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


def version_kind(difference: Difference) -> str:
    """The `kind` that a version has because of it."""
    return CHECK_KINDS.get(difference.check) or VERSION_KINDS.get(difference.kind, difference.kind)


def langs_of(difference: Difference) -> tuple[str, ...]:
    """Return the languages in whose lists it stands. A conflict that neither wins is in both."""
    is_disputed = difference.check.startswith(_DISPUTED)
    return (difference.lang, difference.reference_lang)[: 1 + is_disputed]


def is_fault(difference: Difference) -> bool:
    """Whether it flags its version."""
    return difference.flagged and difference.kind not in PAGE_KINDS


def is_gap(difference: Difference) -> bool:
    return difference.check == "gap" and not difference.flagged


def revision_url(url: str | None, revision_id: object) -> str | None:
    """Return the address of the revision that was read, or else of the page."""
    if url and isinstance(revision_id, int):
        return f"{url}{'&' if '?' in url else '?'}oldid={revision_id}"
    return url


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


def versions(run: Run, doc_ids: Collection[str]) -> dict[tuple[str, str], Row]:
    """Some documents' rows of `view_scores/`, by id and language."""
    rows = run.documents("view_scores", doc_ids).to_pylist()
    return {(row["doc_id"], row["lang"]): row for row in rows}


def differences(run: Run, doc_ids: Collection[str]) -> defaultdict[str, list[Difference]]:
    """Each document's differences: the flagged ones first, then the surest."""
    found = defaultdict(list)
    rows = run.documents("differences", doc_ids, tables.DIFFERENCES.names).to_pylist()
    for row in sorted(rows, key=lambda row: (not row["flagged"], -row["confidence"])):
        found[row["doc_id"]].append(Difference(**row))
    return found
