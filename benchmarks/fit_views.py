"""Fit the weights of the findings of whole views, on faults planted in real articles.

uv run python benchmarks/fit_views.py [--work DIR] [--workers N] [--ablate] [--dry-run]

It prints each corpus's figures with the weights of the others. It also fits how sure a suggested
partner is, on language links that it hides.
"""

from collections.abc import Sequence
from pathlib import Path

import corpora
import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq
from fitting import log_odds, logistic, write_weights
from markdown_table import markdown_table
from options import command_line

from polydrift import jobs
from polydrift.align.knowledge import Options
from polydrift.checks.interface import Checker
from polydrift.checks.registry import checkers_for
from polydrift.kernels.logistic import BIAS
from polydrift.pipeline.evaluation.faults import UNTOUCHED, Planted, plant
from polydrift.pipeline.evaluation.metrics import auc
from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.settings.execution import ExecutionSettings
from polydrift.scoring.combining import suspects_column
from polydrift.scoring.features import feature_names
from polydrift.search.partners import PARTNER, Candidates

VERSION = 2
# The corpus, its languages, and at most how many documents. A document needs two of the languages.
CORPORA = {
    "leads en-es": ("leads", ["en", "es"], None),
    "leads de-ar": ("leads", ["ar", "de"], None),
    "leads en-zh": ("leads", ["en", "zh"], None),
    "leads es-ru-zh": ("leads", ["es", "ru", "zh"], None),
    "full text": ("fulltext", [], None),
    "full text without en": ("fulltext", ["ar", "ja", "ko", "simple", "vi"], None),
}
SHARES = dict.fromkeys(("swap", "near_swap", "near_swap_absent", "shortening"), 0.03)
SHARES |= {"insertion": 0.06, "namesake": 0.06}
# The shares of untouched documents that lose one language link, and all their views but one.
UNLINKED, WITHOUT_PARTNER = 0.08, 0.08
FAULTS = {
    "misplaced": ["near_swap"],
    "subject": ["near_swap_absent"],
    "namesake": ["namesake"],
    "digression": ["insertion"],
}
SOUND = [UNTOUCHED, "shortening"]
# The share of versions that the fit takes to have each fault: mislinks are a few in a thousand.
RATE = 0.002
# The share of sound documents that each check may flag, which is read from the highest `TAIL`.
FALSE_ALARMS = {"namesake": 18e-4, "unrelated": 1e-4, "misplaced": 6e-4, "subject": 1e-4}
FALSE_ALARMS |= {"digression": 15e-4}
# They multiply log odds, and so leave each cut-off in place. Below it, they rank a likely near swap
# above a faint sign of a digression.
SLOPES = {"subject": 0.75, "misplaced": 0.9, "digression": 1.2}
TAIL, SEED, RIDGE = 0.01, 1, 3.0
Weights = dict[str, dict[str, float]]


def spoilt(name: str) -> Planted:
    """Return a corpus with its faults. Of the full text, it has half, and no real mislink."""
    views = corpora.aligned(*CORPORA[name], SEED, fewest=2)
    if CORPORA[name][0] == "fulltext":
        real = {doc_id for doc_id, _ in corpora.real_mislinks()}
        ids = views["doc_id"].to_pylist()
        views = views.filter([corpora.is_fitted_on(own) and own not in real for own in ids])
    views, labels = plant(views, SHARES, SEED)
    rng, rows = np.random.default_rng(SEED), views.select(["doc_id"]).to_pandas()
    untouched = labels.filter(pc.field("fault") == UNTOUCHED)["doc_id"].to_pylist()
    draws = rows["doc_id"].map(pd.Series(rng.random(len(untouched)), untouched)).to_numpy()
    is_picked = ~rows.sample(frac=1, random_state=SEED).duplicated().sort_index().to_numpy()
    views = corpora.unlinked(views, is_picked & (draws < UNLINKED))
    return Planted(views.filter(is_picked | ~(draws > 1 - WITHOUT_PARTNER)), labels)


def labels_of(planted: Planted) -> pd.DataFrame:
    labels = planted.labels.select(["doc_id", "fault", "lang"]).to_pandas()
    return labels.rename(columns={"lang": "changed_lang"})


def evidence(name: str, work: Path, **settings: object) -> pd.DataFrame:
    """A row for each view, with its document's fault. A run that is in `work` is not repeated."""
    planted = spoilt(name)
    out = work / name.replace(" ", "-")
    pq.write_table(planted.views, out.with_suffix(".parquet"))
    jobs.run(out.with_suffix(".parquet"), out, suggest_links=True, **settings)
    return (
        pd.read_parquet(out / "evidence").merge(labels_of(planted), how="left").assign(corpus=name)
    )


def features_of(check: str, checkers: Sequence[Checker]) -> dict[str, int]:
    """Return those of some checkers' measures, each with the sign that its weight is to keep."""
    return {
        name: measure.sign
        for checker in checkers
        for measure in checker.measures
        if check in measure.bears_on
        for name in feature_names(measure)
    }


def examples(views: pd.DataFrame, check: str) -> tuple[pd.DataFrame, pd.Series, pd.Series]:
    """Return the views to learn a check from, their labels, and what each counts for.

    The corpora count about alike, and the faults count as the share that `RATE` says.
    """
    suspects = suspects_column("digression" if check == "digression" else "subject")
    views = views[views[suspects] & views["fault"].isin(FAULTS[check] + SOUND)]
    is_faulty, labels = views["fault"].isin(FAULTS[check]), views["lang"] == views["changed_lang"]
    if check != "digression":
        # Of two versions on different subjects, either may be called the wrong one.
        labels |= views.groupby(["corpus", "doc_id"])["lang"].transform("size") == 2
    shares = views.groupby("corpus")["lang"].transform("size") ** -0.5
    shares /= shares.mean()
    planted = np.average(labels & is_faulty, weights=shares)
    return views, labels & is_faulty, shares * np.where(is_faulty, 1, planted / RATE)


def fit(views: pd.DataFrame, without: str = "") -> Weights:
    """Return the weights of each check. `without` names a measure to leave out."""
    weights = {}
    for check in FAULTS:
        own, labels, shares = examples(views, check)
        signs = features_of(check, checkers_for(Options()))
        signs = {name: sign for name, sign in signs.items() if name.split(".")[0] != without}
        fitted = logistic(own[list(signs)], labels, shares, signs=signs, ridge=RIDGE)
        weights[check] = {name: weight * SLOPES.get(check, 1) for name, weight in fitted.items()}
    weights["unrelated"] = weights["namesake"]
    excess = excesses(views, weights)
    return {check: own | {BIAS: own[BIAS] - excess[check]} for check, own in weights.items()}


def excesses(views: pd.DataFrame, *fits: Weights) -> dict[str, float]:
    """Return by how much each check's log odds must fall for it to raise its `FALSE_ALARMS`."""
    sound = views[views["fault"].isin(SOUND)]
    odds = odds_of(sound, *fits).groupby([sound["corpus"], sound["doc_id"]]).max().clip(-99)
    return {check: cut_off(odds[check].to_numpy(), share) for check, share in FALSE_ALARMS.items()}


def cut_off(odds: np.ndarray, share: float) -> float:
    """Return the value that a small share exceeds. An exponential tail evens out the highest."""
    tail = np.sort(odds)[-round(TAIL * len(odds)) :]
    return tail[0] + np.mean(tail - tail[0]) * np.log(TAIL / share)


def odds_of(views: pd.DataFrame, *fits: Weights) -> pd.DataFrame:
    """Return a column of log odds for each check, from the sum of some fits."""
    odds = {check: sum(log_odds(views, own[check]) for own in fits) for check in FALSE_ALARMS}
    return pd.DataFrame(
        {c: own.where(views[suspects_column(c)], -np.inf) for c, own in odds.items()}
    )


def figures(views: pd.DataFrame, odds: pd.DataFrame) -> dict[str, float]:
    """Return each fault's AUC among one corpus's documents, and the shares that are flagged."""
    joined = views.assign(odds=np.logaddexp.reduce(odds.to_numpy(), 1))
    documents = joined.groupby("doc_id").agg({"odds": "max", "fault": "first"})
    faulty = {fault: rows.to_numpy() for fault, rows in documents.groupby("fault")["odds"]}
    found = {fault: auc(faulty[fault], faulty[UNTOUCHED])[0] for fault in SHARES}
    flagged = "swap", "namesake", "insertion", UNTOUCHED
    return found | {f"{fault} flagged": np.mean(faulty[fault] >= 0) for fault in flagged}


def held_out(views: pd.DataFrame, without: str = "") -> pd.DataFrame:
    """Return each corpus's figures with the weights of the others."""
    return pd.DataFrame(
        {
            name: figures(own, odds_of(own, fit(views[views["corpus"] != name], without)))
            for name, own in views.groupby("corpus", sort=False)
        }
    ).T


def fit_partners(views: pd.DataFrame) -> Weights:
    """Return the weights that tell the right candidate of a lone view from a wrong one."""
    alone = views[views["reference_lang"].isna()]
    own, other = (alone[name].str.split("#").str[0] for name in ("doc_id", "candidate_doc_id"))
    signs = dict.fromkeys(Candidates(*np.ones((4, 1))).features(), 1)
    return {PARTNER: logistic(alone[list(signs)], own == other, signs=signs)}


def main() -> None:
    parser = command_line(__doc__, has_workers=True)
    parser.add_argument("--ablate", action="store_true", help="leave out each measure in turn")
    parser.add_argument("--dry-run", action="store_true", help="write no weights")
    arguments = parser.parse_args()
    with connect(ExecutionSettings(workers=arguments.workers)) as cluster:
        work = arguments.work
        views = pd.concat([evidence(n, work, client=cluster.client) for n in CORPORA])
    report(views.reset_index(drop=True), arguments.ablate, arguments.dry_run)


def report(views: pd.DataFrame, ablate: bool, dry_run: bool) -> None:
    linked = views[views["reference_lang"].notna()]
    table = held_out(linked)
    table.loc["mean"] = table.mean()
    measures = (measure for checker in checkers_for(Options()) for measure in checker.measures)
    for name in [own.name for own in measures if ablate and set(own.bears_on) & set(FAULTS)]:
        table.loc[f"mean without `{name}`"] = held_out(linked, name).mean()
    rows = [(name, *(f"{value:.3f}" for value in row)) for name, row in table.iterrows()]
    print(markdown_table(("AUC", *table.columns), rows))
    if not dry_run:
        write_weights("views", VERSION, list(CORPORA), fit(linked) | fit_partners(views))


if __name__ == "__main__":
    main()
