"""Fit the weights of the findings of whole views, on faults planted in real articles.

uv run python benchmarks/fit_views.py [--work DIR] [--workers N] [--dry-run]

It prints each corpus's AUC with the weights of the others, with and without the paper's `score`.
None of these pairs of languages is one that `detection.py` reports on by itself.
"""

import argparse
import tempfile
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from fitting import log_odds, logistic, write_weights
from markdown_table import markdown_table
from scipy.special import logit

from polydrift import jobs
from polydrift.checks.registry import CHECKERS
from polydrift.kernels.logistic import BIAS
from polydrift.pipeline.evaluation.faults import UNTOUCHED, Planted, plant
from polydrift.pipeline.evaluation.metrics import auc
from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.settings.execution import ExecutionSettings
from polydrift.scoring.combining import suspects_column
from polydrift.scoring.features import feature_names

VERSION = 1
# The corpus, its languages, and at most how many documents.
CORPORA = {
    "leads en-es": ("leads", ["en", "es"], None),
    "leads es-ru": ("leads", ["es", "ru"], None),
    "leads de-ar": ("leads", ["ar", "de"], None),
    "leads en-zh": ("leads", ["en", "zh"], None),
    "full text en-simple": ("fulltext", ["en", "simple"], 1000),
    "full text vi-ko": ("fulltext", ["ko", "vi"], None),
    "full text simple-ar": ("fulltext", ["ar", "simple"], None),
    "full text simple-ja": ("fulltext", ["ja", "simple"], None),
}
SHARES = dict.fromkeys(("swap", "near_swap", "near_swap_absent", "shortening"), 0.04)
SHARES["insertion"] = 0.08
NAMESAKES = 0.04
FAULTS = {
    # Random swaps are left out: whatever finds these two finds them too.
    "misplaced": ["near_swap"],
    "subject": ["near_swap_absent"],
    "namesake": ["namesake"],
    "digression": ["insertion"],
}
SOUND = [UNTOUCHED, "shortening"]
# The share of versions that are taken to have each finding. It sets where flags begin, and how the
# findings rank against each other. These flag about one sound document in 200.
PREVALENCE = {"misplaced": 0.03, "subject": 0.01, "namesake": 0.005, "digression": 0.004}
SEED, SWEEPS, RIDGE = 1, 300, 3.0
SCORE = "split"


def with_namesakes(planted: Planted) -> Planted:
    """Some views give way to an article on something else, which is called by the same name."""
    views = planted.views.to_pandas().set_index(["doc_id", "lang"])
    labels = planted.labels.to_pandas().set_index("doc_id")
    rng = np.random.default_rng(SEED)
    free = iter(rng.permutation(labels.index[labels["fault"] == UNTOUCHED]))
    donors: list[str] = []
    for doc_id, donor in zip(free, free, strict=False):
        lang = rng.choice(views.loc[doc_id].index)
        title, other = views.loc[(doc_id, lang), "title"], views.loc[(donor, lang)]
        if title and other["title"] and other["title"] in other["text"]:
            views.loc[(doc_id, lang), "text"] = other["text"].replace(other["title"], title)
            labels.loc[doc_id, ["fault", "lang"]] = "namesake", lang
            donors.append(donor)
        if len(donors) >= NAMESAKES * len(labels):
            break
    tables = views.drop(donors).reset_index(), labels.drop(donors).reset_index()
    return Planted(*(pa.Table.from_pandas(table, preserve_index=False) for table in tables))


def spoilt(name: str) -> Planted:
    return with_namesakes(plant(corpora.aligned(*CORPORA[name], SEED), SHARES, SEED))


def labels_of(planted: Planted) -> pd.DataFrame:
    labels = planted.labels.select(["doc_id", "fault", "lang"]).to_pandas()
    return labels.rename(columns={"lang": "changed_lang"})


def evidence(name: str, work: Path, **settings: object) -> pd.DataFrame:
    """A row for each view, with its document's fault. A run that is in `work` is not repeated."""
    planted = spoilt(name)
    out = work / name.replace(" ", "-")
    pq.write_table(planted.views, out.with_suffix(".parquet"))
    jobs.run(out.with_suffix(".parquet"), out, sweeps=SWEEPS, **settings)
    return pd.read_parquet(out / "evidence").merge(labels_of(planted)).assign(corpus=name)


def features_of(finding: str, rereading: bool = False) -> dict[str, int]:
    """Each with the sign that its weight is to keep."""
    return {
        name: measure.sign
        for signal in CHECKERS
        if signal.rereads == rereading
        for measure in signal.measures
        if finding in measure.bears_on
        for name in feature_names(measure)
    }


def examples(views: pd.DataFrame, finding: str) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """The views to learn a finding from, their labels, and shares that level the corpora."""
    views = views[views[suspects_column(finding)] & views["fault"].isin(FAULTS[finding] + SOUND)]
    labels = views["fault"].isin(FAULTS[finding])
    if finding == "digression":
        labels &= views["lang"] == views["changed_lang"]
    shares = views.groupby("corpus")["lang"].transform("size") ** -0.5
    return views, labels, shares / shares.mean()


def fit(views: pd.DataFrame, without: str = "") -> dict[str, dict[str, float]]:
    weights = {}
    for finding in FAULTS:
        own, labels, shares = examples(views, finding)
        signs = {n: sign for n, sign in features_of(finding).items() if n in own and n != without}
        weights[finding] = logistic(own[list(signs)], labels, shares, signs=signs, ridge=RIDGE)
        planted = np.average(labels, weights=shares)
        weights[finding][BIAS] += logit(PREVALENCE[finding]) - logit(planted)
    return weights


def document_odds(views: pd.DataFrame, weights: dict[str, dict[str, float]]) -> pd.DataFrame:
    odds = [
        log_odds(views, own).where(views[suspects_column(finding)], -np.inf)
        for finding, own in weights.items()
    ]
    joined = views.assign(log_odds=np.logaddexp.reduce(odds))
    return joined.groupby("doc_id").agg({"log_odds": "max", "fault": "first"})


def held_out(views: pd.DataFrame, without: str = "") -> pd.DataFrame:
    rows = {}
    for name, own in views.groupby("corpus", sort=False):
        documents = document_odds(own, fit(views[views["corpus"] != name], without))
        odds = {fault: rows.to_numpy() for fault, rows in documents.groupby("fault")["log_odds"]}
        sound = odds.pop(UNTOUCHED)
        rows[name] = {fault: auc(faulty, sound)[0] for fault, faulty in odds.items()}
        rows[name] |= {"swaps flagged": np.mean(odds["swap"] >= 0)}
        rows[name] |= {"untouched flagged": np.mean(sound >= 0)}
    return pd.DataFrame(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, help="keep the runs here, and reuse those it holds")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--dry-run", action="store_true", help="write no weights")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        connect(ExecutionSettings(workers=arguments.workers)) as cluster,
    ):
        work = arguments.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        views = pd.concat([evidence(n, work, client=cluster.client) for n in CORPORA])
    views = views.reset_index(drop=True)
    figures = held_out(views)
    figures.loc["mean"] = figures.mean()
    figures.loc["mean, without `score`"] = held_out(views, SCORE).mean()
    rows = [(name, *(f"{value:.3f}" for value in row)) for name, row in figures.iterrows()]
    print(markdown_table(("AUC", *figures.columns), rows))
    if not arguments.dry_run:
        write_weights("views", VERSION, list(CORPORA), fit(views))


if __name__ == "__main__":
    main()
