"""Conflicts in real corpora: known ones, false ones in biographies, and planted ones.

uv run python benchmarks/conflicts.py [--work DIR] [--workers N] [--sample 50 --seed 0]

`--sample` also lists so many flagged conflicts of the untouched articles and leads, to be read.
"""

import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from conflict_corpora import DOCUMENTS, KNOWN_CONFLICTS, is_for_fitting, run_on, views_of
from markdown_table import markdown_table, share
from options import command_line

from polydrift.align.knowledge import Options
from polydrift.checks.article.conflicts import Conflicts
from polydrift.ingest.structure import blocks_of
from polydrift.pipeline.evaluation.faults import plant
from polydrift.pipeline.scoring.learned import Learned
from polydrift.scoring.examination import examine
from polydrift.storage.location import Location
from polydrift.text.documents import Documents

SEED = 2
# In each corpus, at most.
PLANTED = 300
# Model-labelled from the text around each planted figure of the articles and leads, without the
# detector's answers. A `verdict` is `other_fact` if the versions' digits were equal by chance,
# `compatible` if both can still be true, as with "over 100" and "over 500", else `contradiction`.
READINGS = Path(__file__).with_name("planted_figures.csv")
# Deliberately not the product's reader: the first brackets, and two years in them.
_BRACKETS = re.compile(r"[^(（\n]{0,150}[(（]([^)）]*)[)）]")
_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")


def flagged_conflicts(views: pa.Table, run: Path) -> pd.DataFrame:
    """The signal runs alone, with the glossaries and mislinks of a run on the untouched corpus."""
    knowledge = Learned(Location.of(run) / "model").knowledge(Options())
    listed = pd.read_parquet(run / "differences").query("kind == 'different_subject' and flagged")
    strays = set(zip(listed["doc_id"], listed["lang"], strict=True))
    names = zip(views["doc_id"].to_pylist(), views["lang"].to_pylist(), strict=True)
    views = views.filter([name not in strays for name in names]).sort_by("doc_id")
    documents = Documents.of(views, blocks_of, knowledge.langs, None)
    found = examine(documents, knowledge, checkers=[Conflicts()]).differences
    return pd.DataFrame([difference for difference in found if difference.flagged])


def agreeing_biographies(views: pa.Table) -> set[str]:
    """Two versions or more open with two years, and all that do give the same two."""

    def life(text: str) -> tuple[str, ...] | None:
        found = _BRACKETS.match(text)
        years = tuple(_YEAR.findall(found[1])) if found else ()
        return years if len(years) == 2 else None

    rows = views.to_pandas()
    lives = rows["text"].map(life).dropna().groupby(rows["doc_id"]).agg(["size", "nunique"])
    return set(lives.index[(lives["size"] > 1) & (lives["nunique"] == 1)]) - set(KNOWN_CONFLICTS)


def planted_figures(corpus: str, run: Path) -> pd.DataFrame:
    """In documents that no fit has seen. One is `found` if a flagged conflict names it in place."""
    views = views_of(corpus)
    views = views.filter([not is_for_fitting(doc_id) for doc_id in views["doc_id"].to_pylist()])
    planted = plant(views, {"changed_figure": PLANTED / len(views["doc_id"].unique())}, SEED)
    labels = planted.labels.filter(pc.field("fault") == "changed_figure")
    views = planted.views.filter(pc.field("doc_id").isin(labels["doc_id"]))
    texts = {(row["doc_id"], row["lang"]): row["text"] for row in views.to_pylist()}
    conflicts, labels = flagged_conflicts(views, run), labels.to_pandas()
    labels["found"] = [
        any(
            lang == label.lang and start <= label.start < end
            for d in conflicts[conflicts["doc_id"] == label.doc_id].itertuples()
            if texts[label.doc_id, label.lang][label.start : label.end] in d.message
            for lang, start, end in (
                (d.lang, d.start, d.end),
                (d.reference_lang, d.reference_start, d.reference_end),
            )
        )
        for label in labels.itertuples()
    ]
    return labels.assign(corpus=corpus).merge(pd.read_csv(READINGS), "left")


def figures(runs: dict[str, Path], flagged: dict[str, pd.DataFrame]) -> list[tuple[str, str, str]]:
    conflicts, lives = flagged["fulltext"], agreeing_biographies(views_of("fulltext"))
    openings = conflicts[conflicts["check"].str.endswith("opening")]
    known = len(set(KNOWN_CONFLICTS) & set(openings["doc_id"]))
    rows = [("Known conflicts found", share(known, len(KNOWN_CONFLICTS)), "at least 80%")]
    # Their days and sentences may really differ, but a conflict over one of those years is false.
    of_years = openings[[len(set(_YEAR.findall(message))) > 1 for message in openings["message"]]]
    for what, own, goal in (
        ("a year in the opening", of_years, "at most 2%"),
        ("any date in the opening", openings, ""),
        ("any figure", conflicts, ""),
    ):
        name = f"Biographies whose years agree, with a conflict over {what}"
        rows.append((name, share(len(lives & set(own["doc_id"])), len(lives)), goal))
    for corpus, run in runs.items():
        planted = planted_figures(corpus, run)
        for what, own, goal in (
            ("all", planted, ""),
            (
                "of one fact",
                planted.query("verdict in ('compatible', 'contradiction')"),
                "at least 80%",
            ),
            ("that contradict", planted.query("verdict == 'contradiction'"), ""),
        ):
            if len(own):
                found = share(own["found"].sum(), len(own))
                rows.append((f"Planted figures found, {corpus}: {what}", found, goal))
        documents = len(pd.read_parquet(run / "scores", columns=["doc_id"]))
        found = share(flagged[corpus]["doc_id"].nunique(), documents)
        rows.append((f"Untouched documents with a conflict, {corpus}", found, ""))
    return rows


def main() -> None:
    parser = command_line(__doc__, has_workers=True)
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    work, workers = arguments.work, arguments.workers
    runs = {name: run_on(views_of(name), work / name, workers=workers) for name in DOCUMENTS}
    flagged = {name: flagged_conflicts(views_of(name), run) for name, run in runs.items()}
    print(markdown_table(("", "Found", "Goal"), figures(runs, flagged)))
    independent = pd.concat([flagged["fulltext"], flagged["leads"]])
    for row in independent.sample(arguments.sample, random_state=arguments.seed).itertuples():
        print(f"\n{row.doc_id} ({row.confidence:.2f}): {row.message}")
        print(f"  {row.lang}: {row.text}\n  {row.reference_lang}: {row.reference_text}")


if __name__ == "__main__":
    main()
