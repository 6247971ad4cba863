"""What has changed between two runs.

Two fits never agree exactly, so a document is news only if its text or its links changed too.
"""

from dataclasses import dataclass
from typing import Any, Literal

import pyarrow.compute as pc

from polydrift.pipeline.runs.run import Run

# The rise in priority that makes a flagged document worse.
_WORSE_BY = 0.05
_COLUMNS = ["doc_id", "title", "priority", "flagged", "kind", "outlier_lang"]

Verdict = Literal["drifted", "worse", "mended"]


@dataclass(frozen=True)
class Change:
    change: Verdict
    doc_id: str
    title: str
    # What the document is flagged for; if it was mended, what it was flagged for.
    kind: str
    outlier_lang: str | None
    old_priority: float | None
    new_priority: float | None
    # The languages whose view was edited, added or removed.
    changed_langs: list[str]


def changes(old: Run | None, new: Run) -> list[Change]:
    """Newly drifted documents first, the worst on top. Without `old`, all flagged ones are new."""
    doc_ids = _flagged(old) | _flagged(new)
    scores_before, scores_now = _scores(old, doc_ids), _scores(new, doc_ids)
    texts_before, texts_now = text_hashes(old, doc_ids), text_hashes(new, doc_ids)
    source_lang, found = new.manifest.fact("source_lang"), []
    # A document that the new run did not read at all, as under `score`, is no news.
    for doc_id, now_texts in texts_now.items():
        changed = {lang for lang, _ in texts_before.get(doc_id, set()) ^ now_texts}
        before, now = scores_before.get(doc_id, {}), scores_now.get(doc_id, {})
        verdict = _verdict(before, now) if changed else None
        # A translation that was emptied is gone from `views/`, just as one that was deleted.
        if verdict == "mended" and source_lang and changed - {lang for lang, _ in now_texts}:
            continue
        if verdict:
            row = before if verdict == "mended" else now
            found.append(
                Change(
                    verdict,
                    doc_id,
                    row["title"],
                    row["kind"],
                    row["outlier_lang"],
                    before.get("priority"),
                    now.get("priority"),
                    sorted(changed),
                )
            )
    order = ("drifted", "worse", "mended")
    return sorted(found, key=lambda c: (order.index(c.change), -(c.new_priority or 0), c.doc_id))


def text_hashes(run: Run | None, doc_ids: set[str]) -> dict[str, set[tuple[str, str]]]:
    """For each of some documents, its views' languages and hashes."""
    hashes: dict[str, set[tuple[str, str]]] = {}
    if run:
        for row in run.documents("views", doc_ids, ["doc_id", "lang", "text_hash"]).to_pylist():
            hashes.setdefault(row["doc_id"], set()).add((row["lang"], row["text_hash"]))
    return hashes


def _verdict(before: dict[str, Any], now: dict[str, Any]) -> Verdict | None:
    if not before.get("flagged"):
        return "drifted"
    if now.get("flagged"):
        return "worse" if now["priority"] > before["priority"] + _WORSE_BY else None
    # Unlinking a wrong view mends a document. Blanking one, so that it has no score, does not.
    return None if now and now["priority"] is None else "mended"


def _flagged(run: Run | None) -> set[str]:
    if run is None:
        return set()
    return set(run.read("scores", ["doc_id"], pc.field("flagged"))["doc_id"].to_pylist())


def _scores(run: Run | None, doc_ids: set[str]) -> dict[str, dict[str, Any]]:
    rows = run.documents("scores", doc_ids, _COLUMNS).to_pylist() if run else []
    return {row["doc_id"]: row for row in rows}
