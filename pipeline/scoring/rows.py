"""From what is concluded of each version to the rows of `view_scores/` and `scores/`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from polydrift.kernels.arrays import Floats
from polydrift.scoring.conclusions import Conclusion
from polydrift.text.documents import Documents

Row = dict[str, Any]


def version_rows(documents: Documents, versions: Sequence[Conclusion]) -> Iterator[Row]:
    """Return those of aligned documents, of orphans, and of lone views that have a candidate."""
    mismatches, given = _mismatches(documents), documents.measured
    for rows in documents.rows():
        is_orphan, offer = given["is_orphan"][rows[0]], given["candidate_doc_id"][rows[0]]
        for row in rows if len(rows) > 1 or is_orphan or offer else ():
            view, version = documents.views[row], versions[row]
            is_astray = is_orphan or version.kind == "different_subject"
            suggested = given["suggested_doc_id"][row] if is_astray else None
            if len(rows) == 1 and not is_orphan:
                suggested = offer
            yield {
                "doc_id": view.doc_id,
                "lang": view.lang,
                "title": view.title,
                "file": view.file,
                "n_tokens": 0,
                "topics": [],
                "mismatch": mismatches[row],
                "suggested_doc_id": suggested,
                "suggestion_confidence": suggested and expit(given["candidate_log_odds"][row]),
                "priority": version.priority,
                "flagged": version.cause is not None,
                "kind": version.kind,
                "finding": version.message,
            }


def document_rows(
    documents: Documents, versions: Sequence[Conclusion], source_lang: str | None
) -> Iterator[Row]:
    """A document is as bad as its worst version."""
    mismatches, odd = _mismatches(documents), _oddness(documents).tolist()
    n_tokens = documents.measured["n_tokens"].tolist()
    for rows in documents.rows():
        if len(rows) < 2:
            continue
        views = [documents.views[row] for row in rows]
        scores: Row = {"doc_id": views[0].doc_id, "n_views": len(rows)}
        scores["langs"] = [view.lang for view in views]
        scores["n_tokens"] = sum(n_tokens[rows.start : rows.stop])
        misplaced = None
        if judged := [row for row in rows if versions[row].priority is not None]:
            worst = max(judged, key=lambda row: versions[row].priority or 0)
            priority, kind, cause, message = versions[worst]
            outlier = worst if cause or source_lang else max(rows, key=odd.__getitem__)
            # Of two versions that merely disagree, neither is the odd one.
            has_third = len(rows) > 2 and kind != "conflicting_facts"
            if has_third or source_lang or (cause and not cause.is_mutual):
                scores["outlier_lang"] = documents.views[outlier].lang
                misplaced = documents.views[outlier] if kind == "different_subject" else None
            if not cause and any(versions[row].kind == "shorter" for row in rows):
                kind = "shorter"
            scores |= {"priority": priority, "flagged": cause is not None, "kind": kind}
            scores["finding"] = message
            scores["mismatch"] = max(m for row in rows if (m := mismatches[row]) is not None)
        preferred = source_lang or "en"
        named = min(views, key=lambda v: (v is misplaced, not v.title, v.lang != preferred))
        yield scores | {"title": named.title}


def _mismatches(documents: Documents) -> list[float | None]:
    judged = (documents.references >= 0) & ~documents.is_source
    mismatches = expit(documents.measured["mismatch_log_odds"])
    return list(np.where(judged, mismatches.astype(object), np.array(None)))


def _oddness(documents: Documents) -> Floats:
    """Which of a document's views departs most shows best before each language's norm."""
    given = documents.measured
    return np.asarray(given["mismatch_log_odds"] + np.nan_to_num(given["divergence"]).clip(0))
