"""Reading the selected documents, a few at a time, for the page."""

from collections.abc import Mapping
from dataclasses import fields

from polydrift.ingest.structure import blocks_of
from polydrift.jobs.report.claims import Claimant
from polydrift.jobs.report.records import difference_record
from polydrift.jobs.report.room import Claim, Room, Tier
from polydrift.jobs.report.selection import Selection
from polydrift.pipeline.review import stored
from polydrift.pipeline.review.changes import Change
from polydrift.pipeline.review.explanation import Explainer
from polydrift.pipeline.review.hashes import judged_hashes
from polydrift.pipeline.review.queue import Review, versions_of
from polydrift.pipeline.runs.run import Run
from polydrift.scoring.differences import Difference
from polydrift.text.documents import views_in

# About this many views' text is in memory at once.
_BATCH_VIEWS = 200


def offer_documents(
    room: Room, review: Review, selection: Selection, tone: Run | None, news: Mapping[str, Change]
) -> None:
    for row in selection.pages:
        page = Difference(**{field.name: row[field.name] for field in fields(Difference)})
        room.offer(Claim(Tier.LISTED, 0, row["rank"]), "differences", difference_record(page))
    run, explainer = review.run, Explainer(review.run, tone, n_passages=0)
    wanted = {*selection.ranks, *(doc_id for doc_id, _ in selection.lacking)}
    doc_ids, n_views = run.documents("scores", wanted, ["doc_id", "n_views"]).to_pydict().values()
    for batch in stored.batches(doc_ids, _BATCH_VIEWS * len(n_views) // (1 + sum(n_views)) + 1):
        table = run.documents("views", batch)
        views = views_in(table, blocks_of)
        standings, scores = review.verdicts.standings(batch), versions_of(review, batch)
        hashes = judged_hashes(run, batch)
        for explanation in explainer.explain(table):
            doc_id = explanation.doc_id
            own = {view.lang: view for view in views if view.doc_id == doc_id}
            Claimant(
                review,
                selection,
                explainer.knowledge,
                explanation,
                own,
                {lang: scores[doc_id, lang] for lang in own},
                standings[doc_id],
                hashes[doc_id],
                news.get(doc_id),
            ).offer(room)
