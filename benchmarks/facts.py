"""Infoboxes: which field is which, and which conflicts and outdated figures are found.

uv run python benchmarks/facts.py [--work DIR] [--workers N] [--sample 50 --seed 0]

`--sample` also lists so many flagged field conflicts of each corpus, to be read.
"""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import fit_fields
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from conflict_corpora import run_on
from corpora import data_folder
from markdown_table import markdown_table, share_of
from options import command_line

from polydrift.align.fields.pairing import WEIGHTS
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.article.conflicts import Conflicts
from polydrift.checks.interface import Evidence
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import nothing_learned
from polydrift.text.documents import Documents
from polydrift.text.fields import FIELDS

# Model-labelled from two sorted lists of the titles that the countries' capitals, cities,
# currencies and leaders link to. A line has a subject's English title, and then its other titles.
TITLES = Path(__file__).with_name("linked_titles.tsv")
# The fields of the English box that give each fact of `countries-truth.csv`.
NAMED = {
    "currency_code": "currency code|iso code",
    "population": "population (estimate|census|total)",
    "area": "area (total )?km2",
    "capital": "capital|seat",
    "largest_city": "largest (city|settlement)|seat\\d?",
    "currency": "currency|blank\\d? info.*",
    "leaders": "leader name\\d*",
}
NAMES = ["capital", "largest_city", "currency", "leaders"]

Row = tuple[str, str, str]


def corpus(name: str) -> pa.Table:
    return pq.read_table(data_folder() / "facts" / f"{name}.parquet")


def evidence_of(views: pa.Table, knowledge: Knowledge) -> Evidence:
    """Learn from some views and check them, in memory."""
    checker = Conflicts()
    documents = Documents.of(views.sort_by("doc_id"), blocks_of, knowledge.langs, None)
    tables = {
        lang: checker.learn(
            lang, [p for _, p in documents.pairs() if p.view.lang == lang], knowledge
        )
        for lang in knowledge.langs
    }
    knowledge = replace(knowledge, learned=lambda name, lang: tables[lang])
    return checker.measure(documents.with_only(checker.reads), knowledge)


def pairing() -> Iterator[Row]:
    """Each language is paired with weights that were fitted on the six others."""
    examples, labels = fit_fields.examples(), fit_fields.labelled_pairs()
    views, counts = fit_fields.infoboxes(), []
    for lang, own in labels.groupby("lang"):
        knowledge = nothing_learned([fit_fields.REFERENCE, lang], Options())
        weights = fit_fields.fit(examples.drop(index=lang, level="lang"))
        knowledge = replace(knowledge, weights={**knowledge.weights, WEIGHTS: weights})
        both = views.filter(pc.field("lang").isin(knowledge.langs))
        facts = evidence_of(both, knowledge).tables["facts"].to_pandas()
        found = facts[facts["doc_id"].isin(own["doc_id"]) & (facts["lang"] == lang)]
        found = found[fit_fields.KEY].dropna()
        counts.append((len(found.merge(own)), len(found) + len(own)))
        yield f"F1 of the pairing, {lang}", f"{2 * counts[-1][0] / counts[-1][1]:.3f}", ""
    right, total = map(sum, zip(*counts, strict=True))
    yield "F1 of the pairing, all", f"{2 * right / total:.4f}", "at least 0.88"


def scaling() -> Iterator[Row]:
    """The CPU time of learning and checking, for four times the documents or the fields."""

    def seconds(n_documents: int, n_fields: int) -> float:
        rows = [
            {"doc_id": f"d{d}", "lang": lang, "text": ""}
            | {
                "fields": [
                    ("box", f"{name} {k}", f"{d * 7919 + k * 31} m", []) for k in range(n_fields)
                ]
            }
            for d in range(n_documents)
            for lang, name in (("en", "height"), ("de", "höhe"))
        ]
        schema = pa.schema(
            dict.fromkeys(("doc_id", "lang", "text"), pa.string()) | {"fields": FIELDS}
        )
        start = time.process_time()
        evidence_of(pa.Table.from_pylist(rows, schema), nothing_learned(["en", "de"], Options()))
        return time.process_time() - start

    seconds(2, 2)
    for what, few, many in ("documents", (50, 20), (200, 20)), ("fields", (4, 250), (4, 1000)):
        yield (
            f"Time for four times the {what}",
            f"{seconds(*many) / seconds(*few):.1f}×",
            "about 4×",
        )


def write_links(path: Path) -> Path:
    """Write `TITLES` as a table for `--links`."""
    rows = []
    for line in TITLES.read_text("utf-8").splitlines():
        subject, *others = line.split("\t")
        rows += [(subject, *title.split(":", 1)) for title in (f"en:{subject}", *others)]
    pd.DataFrame(rows, columns=["doc_id", "lang", "title"]).to_parquet(path)
    return path


def field_conflicts(run: Path) -> pd.DataFrame:
    rows = pd.read_parquet(run / "differences")
    return rows[rows["flagged"] & rows["check"].str.endswith("_field")]


def countries(facts: pd.DataFrame, conflicts: pd.DataFrame) -> Iterator[Row]:
    truth = pd.read_csv(data_folder() / "facts" / "countries-truth.csv")
    english = conflicts["text"].where(conflicts["lang"] == "en", conflicts["reference_text"])
    names = english.str.partition(" = ")[0]
    flagged = {
        (doc_id, fact)
        for fact, pattern in NAMED.items()
        for doc_id in conflicts.loc[names.str.fullmatch(pattern), "doc_id"]
    }
    truth["flagged"] = [key in flagged for key in zip(truth["doc_id"], truth["fact"], strict=True)]
    for what, own, goal in (
        ("currency codes", ["currency_code"], 12),
        ("populations", ["population"], 12),
        ("areas", ["area"], 68),
        ("names", NAMES, 20),
    ):
        differing = truth.loc[truth["fact"].isin(own) & (truth["verdict"] == "differ"), "flagged"]
        yield f"Differing {what} flagged", share_of(differing), f"at least {goal}"
    yield (
        "Other labelled facts flagged",
        share_of(truth.query("verdict != 'differ'")["flagged"]),
        "",
    )
    statuses = facts[facts["field"] == "人口値"].set_index("doc_id")["status"]
    is_named = []
    for row in truth.query("verdict == 'different-year'").itertuples():
        years = [re.search(r"\((\d{4})\)", value) for value in (row.ja_value, row.en_value)]
        if all(years):
            older = int(years[0][1]) < int(years[1][1])
            is_named.append(statuses.get(row.doc_id) == ("older" if older else "newer"))
    yield "Outdated side named, where both give a year", share_of(is_named), "at least 90%"


def main() -> None:
    parser = command_line(__doc__, has_workers=True)
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    work, workers = arguments.work, arguments.workers
    links = write_links(work / "links.parquet")
    runs = [run_on(corpus("countries"), work / "countries", workers=workers, links=links)]
    rows = list(countries(pd.read_parquet(runs[0] / "facts"), field_conflicts(runs[0])))
    print(markdown_table(("", "Found", "Goal"), [*pairing(), *rows, *scaling()]))
    if arguments.sample:
        runs.append(run_on(corpus("infoboxes"), work / "infoboxes", workers=workers))
        for run in runs:
            print(f"\n{run.name}: {len(conflicts := field_conflicts(run))} are flagged.")
            for row in conflicts.sample(arguments.sample, random_state=arguments.seed).itertuples():
                print(f"{row.doc_id} ({row.confidence:.2f}) {row.text!r} {row.reference_text!r}")


if __name__ == "__main__":
    main()
