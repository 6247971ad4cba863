"""The stage that gathers, for each view, what the topic model and the anchors say of it."""

from polydrift.pipeline.anchors.comparison import compare_part
from polydrift.pipeline.anchors.search import Search
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket
from polydrift.pipeline.runs import tables
from polydrift.pipeline.scoring.parts import GIVEN, Parts
from polydrift.pipeline.topics.estimates import EstimatesFile, matching
from polydrift.scoring.weights import by_check
from polydrift.search.partners import PARTNER
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, write_parquet


def gather_given(
    job: Job, parts: Parts, search: Search, rivals: list[Bucket], estimates: list[EstimatesFile]
) -> None:
    """It also writes the tables to which no checker adds."""
    files = list(zip(rivals, estimates, strict=True))
    job.map("compare anchors", _gather_part, files, parts, search, job.out)
    search.work.remove()


def _gather_part(
    files: tuple[Bucket, EstimatesFile], parts: Parts, search: Search, out: Location
) -> None:
    rivals, estimates = files[0], files[1].read()
    views, pairs = compare_part(rivals, search, by_check(parts.model.weights())[PARTNER])
    own = matching(estimates.views, views, "doc_id", "lang")
    score = matching(estimates.documents, views, "doc_id")["score"]
    views = views.append_column("n_tokens", own["n_tokens"].fill_null(0))
    views = views.append_column("divergence", own["divergence"]).append_column("score", score)
    parts.write_columns(rivals.index, GIVEN, views)

    mismatch = matching(pairs, estimates.pairs, "doc_id", "lang_a", "lang_b")["mismatch"]
    pair_scores = estimates.pairs.append_column("mismatch", mismatch).cast(tables.PAIR_SCORES)
    write_parquet(part_file(out / "pair_scores", rivals.index), pair_scores)
    write_parquet(part_file(out / "clusters", rivals.index), estimates.clusters)
    write_parquet(part_file(out / "topic_shares", rivals.index), estimates.shares)
