"""What a finished tone run says of some documents. No cluster is needed."""

from collections.abc import Collection
from dataclasses import dataclass, fields

from polydrift.pipeline.runs.run import Run


@dataclass(frozen=True)
class ToneWord:
    word: str
    count: int
    # What all its occurrences add to the view's log odds; above 0 is positive.
    weight: float


@dataclass(frozen=True)
class ViewTone:
    """A view without a tone has a `reason`. Its strongest words come first."""

    lang: str
    tone: float | None
    standard_tone: float | None
    probability: float | None
    reason: str | None
    words: list[ToneWord]


@dataclass(frozen=True)
class DocumentTone:
    """`gap` is in standard deviations, and None unless two views have a standard tone."""

    views: list[ViewTone]
    gap: float | None = None
    most_positive_lang: str | None = None
    most_negative_lang: str | None = None


def document_tones(run: Run, doc_ids: Collection[str]) -> dict[str, DocumentTone]:
    """By doc_id. Documents that the run does not hold are absent."""
    views: dict[str, list[ViewTone]] = {}
    columns = ["doc_id", *(field.name for field in fields(ViewTone))]
    for row in run.documents("tone", doc_ids, columns).to_pylist():
        row["words"] = [ToneWord(**word) for word in row["words"] or []]
        views.setdefault(row.pop("doc_id"), []).append(ViewTone(**row))
    columns = ["doc_id", "gap", "most_positive_lang", "most_negative_lang"]
    rows = run.documents("tone_gaps", doc_ids, columns).to_pylist()
    gaps = {row.pop("doc_id"): row for row in rows}
    return {doc_id: DocumentTone(own, **gaps.get(doc_id, {})) for doc_id, own in views.items()}
