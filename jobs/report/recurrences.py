"""How often one and the same difference is flagged in a run."""

import pyarrow.compute as pc

from polydrift.pipeline.review.stored import PAGE_KINDS
from polydrift.pipeline.runs.run import Run


def recurrence_counts(run: Run) -> dict[str, tuple[int, int]]:
    """Return the places and the pages of each `recurrence_id` that is flagged more than once."""
    # Differences that quote nothing share an id without being alike.
    is_quoted = pc.field("text").is_valid() | pc.field("reference_text").is_valid()
    is_fault = pc.field("flagged") & ~pc.field("kind").isin(PAGE_KINDS)
    rows = run.read("differences", ["recurrence_id", "doc_id"], is_fault & is_quoted)
    counts = rows.group_by("recurrence_id").aggregate(
        [("doc_id", "count"), ("doc_id", "count_distinct")]
    )
    return {
        row["recurrence_id"]: (row["doc_id_count"], row["doc_id_count_distinct"])
        for row in counts.filter(pc.field("doc_id_count") > 1).to_pylist()
    }
