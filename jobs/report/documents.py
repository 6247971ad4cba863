"""The queue's documents, each cut to its share of the page."""

from collections.abc import Sequence
from dataclasses import replace

from polydrift.jobs.report.differences import LONGEST_QUOTE, listed
from polydrift.jobs.report.drafts import VERSION_BYTES, Drafts, Json
from polydrift.jobs.report.html import clipped, size_of
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.explanation import Explainer
from polydrift.pipeline.review.hashes import Hashes
from polydrift.pipeline.review.verdicts import Verdicts, document_fingerprint
from polydrift.pipeline.runs.run import Run
from polydrift.signals.differences import Difference

# About this many views' text is in memory at once.
_BATCH_VIEWS = 200
# At most this share of the page is set aside for flagged differences.
_DIFFERENCES_SHARE = 0.7


def queue_entry(row: Json, change: str | None, former: Hashes) -> Json:
    """What the list needs of a document. It is there even if the details find no room."""
    finding = row["finding"] and clipped(row["finding"])
    return row | {
        "title": clipped(row["title"]),
        "finding": finding,
        "change": change,
        # A browser may hold a verdict under it, from a report of an earlier release.
        "former_fingerprint": document_fingerprint(row["doc_id"], former),
    }


def document_details(
    run: Run, queue: Sequence[Json], tone: Run | None, verdicts: Verdicts, room: int
) -> list[Json | None]:
    """Each document gets what its flagged differences need, and an equal share of the rest of
    `room` bytes. What it spares is left to the others."""
    explainer, source_lang = Explainer(run, tone, n_passages=0), run.manifest.fact("source_lang")
    doc_ids = [entry["doc_id"] for entry in queue]
    standings = verdicts.standings(doc_ids)
    needs = {doc_id: _need(standing.left) for doc_id, standing in standings.items()}
    scale = min(1, _DIFFERENCES_SHARE * room / max(sum(needs.values()), 1))
    size = _BATCH_VIEWS * len(queue) // (1 + sum(entry["n_views"] for entry in queue)) + 1
    details: dict[str, Json | None] = {}
    for batch in stored.batches(doc_ids, size):
        views = run.documents("views", batch)
        rows = views.select(["doc_id", "lang", "text", "text_hash"]).to_pylist()
        for explanation in explainer.explain(views):
            doc_id = explanation.doc_id
            own = [row for row in rows if row["doc_id"] == doc_id]
            texts, hashes = ({v["lang"]: v[name] for v in own} for name in ("text", "text_hash"))
            judged = standings[doc_id].judged_langs
            left = [
                d
                for d in explanation.differences
                if d.kind != "absent" and not verdicts.covers(judged, d.lang, d.difference_id)
            ]
            drafts = Drafts(replace(explanation, differences=left), texts, hashes, source_lang)
            share = (room - scale * sum(needs.values())) // len(needs) + scale * needs.pop(doc_id)
            details[doc_id] = detail = drafts.fitted(int(share))
            room -= size_of(detail) + 1
    return [details[doc_id] for doc_id in doc_ids]


def _need(flagged: Sequence[Difference]) -> int:
    """Each difference is listed and marked, and each version that has one is shown."""
    quoted = sum(size_of(listed(difference, LONGEST_QUOTE // 2)) for difference in flagged)
    return 2 * quoted + VERSION_BYTES * len({difference.lang for difference in flagged})
