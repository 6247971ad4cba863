"""Real mislinks, hidden language links and planted swaps, through the product at its defaults.

uv run python benchmarks/mislinks.py [CASE...] [--work DIR] [--workers N] [--encoder MODEL]

No fit has seen the real mislinks, and `fit_views.py` sees only half of the other documents.
"""

from collections.abc import Iterator
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from detection import Bench, area, flagged, planted_in, verdict
from markdown_table import markdown_table
from options import command_line

from polydrift import jobs
from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.settings.execution import ExecutionSettings

HIDDEN = 0.1
PLANTED = dict.fromkeys(("swap", "near_swap", "near_swap_absent", "namesake"), 0.05)
# What was measured, its value, and the least or the most that it should be.
Figure = tuple[str, float, str]


def run(bench: Bench, name: str, views: pa.Table, **settings: object) -> Path:
    """Return the run's directory. A run that is in `work` is not repeated."""
    source, out = bench.work / f"{name}.parquet", bench.work / name
    if not source.exists():
        pq.write_table(views, source)
    jobs.run(source, out, client=bench.client, **bench.settings, **settings)
    return out


def real(bench: Bench, langs: list[str], goal: str) -> Iterator[Figure]:
    out = run(bench, "-".join(["real", *langs]), corpora.aligned("fulltext", langs))
    scores, views = (pd.read_parquet(out / table) for table in ("scores", "view_scores"))
    is_real = pd.MultiIndex.from_frame(views[["doc_id", "lang"]]).isin(corpora.real_mislinks())
    mislinked, astray = set(views["doc_id"][is_real]), views["kind"] == "different_subject"
    called = set(views["doc_id"][astray])
    print("Missed:", *sorted(mislinked - called), sep="\n  ")
    print("Also called a different subject:", *sorted(called - mislinked), sep="\n  ", end="\n\n")
    yield f"Flagged, of {len(mislinked)} real mislinks", len(called & mislinked), goal
    yield "In the right version", (astray & is_real).sum(), ""
    yield f"Other documents called so, of {len(scores):,}", len(called - mislinked), "≤ 5"
    unseen = [doc_id for doc_id in called - mislinked if not corpora.is_fitted_on(doc_id)]
    yield "Those in the half that no fit saw", len(unseen), ""
    suggested = views["suggested_doc_id"].notna() & ~is_real
    yield "Sound views given a suggestion", suggested.sum(), "≤ 2"
    is_split = scores.set_index("doc_id")["score"] > 0.5
    yield "Share with `score` above 0.5", is_split.mean(), "≤ 0.03"
    for lang, doc_ids in views.groupby("lang")["doc_id"]:
        yield f"The same, of those with a version in {lang}", is_split[doc_ids].mean(), "≤ 0.1"


def hidden(bench: Bench) -> Iterator[Figure]:
    """A tenth of the views become documents of their own."""
    views = corpora.aligned("fulltext")
    is_hidden = np.random.default_rng(0).random(len(views)) < HIDDEN
    out = run(bench, "hidden", corpora.unlinked(views, is_hidden), suggest_links=True)
    wanted = corpora.unlinked(views, is_hidden).filter(is_hidden).select(["doc_id", "lang"])
    offers = wanted.to_pandas().merge(pd.read_parquet(out / "view_scores"), how="left")
    own, other = (offers[name].str.split("#").str[0] for name in ("doc_id", "suggested_doc_id"))
    is_right, is_confident = own == other, offers["suggestion_confidence"] >= 0.5
    yield f"The right partner is first, of {len(offers)}", is_right.mean(), "≥ 0.95"
    is_unseen = ~own.map(corpora.is_fitted_on)
    yield "The same, in the half that no fit saw", is_right[is_unseen].mean(), ""
    yield "Share that is confident", is_confident.mean(), ""
    yield "Precision among those", is_right[is_confident].mean(), "≥ 0.98"


def planted(bench: Bench, corpus: str, swap: str, near_swap: str) -> Iterator[Figure]:
    """The goals lie 0.01 below the AUCs of weights that were fitted on swaps alone."""
    rows, goals = bench.run(corpus, planted_in(corpus, PLANTED)), [swap, near_swap, "", ""]
    for fault, goal in zip(PLANTED, goals, strict=True):
        for what, estimate, own in area(rows, "priority", fault, goal), flagged(rows, fault):
            yield what, estimate.value, own


CASES = {
    "six": (real, [], "≥ 11"),
    "en-vi": (real, ["en", "vi"], "≥ 10"),
    "hidden": (hidden,),
    "planted-en-vi": (planted, "en-vi", "≥ 0.99", "≥ 0.99"),
    "planted-en-de": (planted, "en-de", "≥ 0.988", "≥ 0.946"),
}


def main() -> None:
    parser = command_line(__doc__, has_workers=True)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}")
    parser.add_argument("--encoder", help="a sentence encoder for every run")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    with connect(ExecutionSettings(workers=arguments.workers)) as cluster:
        settings = {"encoder": arguments.encoder}
        bench = Bench(arguments.work, cluster.client, settings)
        for name in arguments.cases or CASES:
            case, *details = CASES[name]
            rows = [
                (what, f"{value:.3f}".removesuffix(".000"), verdict(value, goal))
                for what, value, goal in case(bench, *details)
            ]
            print(markdown_table((name, "Measured", "Goal"), rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
