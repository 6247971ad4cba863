"""Fit what a sentence encoder's measures add to the odds of the findings of whole views.

uv run python benchmarks/fit_views.py --work DIR
uv run --extra encoder python benchmarks/fit_encoder.py --work DIR --cache VECTORS [--dry-run]

The shipped weights of all other signals give the odds to start from, so run it again whenever
those change. It prints each corpus's AUC without the encoder, and with the weights of the others.
"""

import argparse
import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from cached_encoder import MODEL, CachedEncoder
from fit_views import CORPORA, FAULTS, PREVALENCE, examples, labels_of, spoilt
from fitting import log_odds, logistic, write_weights
from markdown_table import markdown_table
from scipy.special import expit, logit

from polydrift.align import embeddings as encoding
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.article.embedded_openings import EmbeddedOpenings
from polydrift.checks.article.embedded_texts import EmbeddedTexts
from polydrift.checks.interface import Checker
from polydrift.ingest.structure import blocks_of
from polydrift.kernels.logistic import BIAS
from polydrift.pipeline.evaluation.faults import UNTOUCHED
from polydrift.pipeline.evaluation.metrics import auc
from polydrift.scoring.combining import suspects_column
from polydrift.scoring.examination import nothing_learned
from polydrift.scoring.features import feature_names, learn_norms, robust_z_scores
from polydrift.scoring.weights import by_check, shipped_weights
from polydrift.text.documents import Documents

NAME, VERSION, RIDGE = "encoder", 2, 10.0
# Their measures are kept in the cache for as long as these and the corpus stay the same.
SKIMMING_MODULES = "skimming", "skims", "neighbours", "usage"
KEY = ["doc_id", "lang"]
Findings = dict[str, dict[str, float]]


class Corpus:
    """A finished run of `fit_views.py`, which the encoder's signals read in this process."""

    def __init__(self, name: str, work: Path, encoder: CachedEncoder) -> None:
        self.name, self.run, self.encoder = name, work / name.replace(" ", "-"), encoder
        self.evidence = pd.read_parquet(self.run / "evidence")
        self.texts = pq.read_table(self.run / "views")

    def skimmed(self) -> pd.DataFrame:
        """The evidence, with the labels and the features of `EmbeddedTexts`."""
        sources = [Path(encoding.__file__).with_stem(name) for name in SKIMMING_MODULES]
        sources.append(self.run.with_suffix(".parquet"))
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
        if not (file := self.encoder.folder / f"{digest}.parquet").exists():
            self._skim().merge(labels_of(spoilt(self.name))).to_parquet(file)
        views = self.evidence.merge(pd.read_parquet(file), on=KEY).assign(corpus=self.name)
        columns, measures = {name: views[name].to_numpy() for name in views}, EmbeddedTexts.measures
        return views.assign(**robust_z_scores(learn_norms(measures, columns), measures, columns))

    def reread(self, views: pd.DataFrame) -> pd.DataFrame:
        documents = self._documents(views)
        measures = EmbeddedOpenings().measure(documents, self._knowledge()).measures
        return pd.DataFrame({**measures, **{name: documents.measured[name] for name in KEY}})

    def _skim(self) -> pd.DataFrame:
        signal, documents, knowledge = (
            EmbeddedTexts(),
            self._documents(self.evidence),
            self._knowledge(),
        )
        pairs = [pair for _, pair in documents.pairs()]
        learned: Callable = cache(
            lambda _, lang: signal.learn(lang, [p for p in pairs if p.view.lang == lang], knowledge)
        )
        measures = signal.measure(documents, replace(knowledge, learned=learned)).measures
        return pd.DataFrame({**measures, **{name: documents.measured[name] for name in KEY}})

    def _documents(self, views: pd.DataFrame) -> Documents:
        views = self.texts.select(KEY).to_pandas().reset_index(names="row").merge(views)
        measured = {name: views[name].to_numpy() for name in views}
        texts = self.texts.take(pa.array(views["row"]))
        return Documents.of(texts, blocks_of, sorted(set(views["lang"])), None, measured)

    def _knowledge(self) -> Knowledge:
        return self.encoder.added_to(nothing_learned([], Options()))


def odds_of(views: pd.DataFrame, *fits: Findings) -> pd.DataFrame:
    """A column of log odds for each finding."""
    odds = {}
    for finding in FAULTS:
        total = sum(log_odds(views, weights[finding]) for weights in fits)
        odds[finding] = total.where(views[suspects_column(finding)], -np.inf)
    return pd.DataFrame(odds)


def fit(views: pd.DataFrame, signal: Checker, *earlier: Findings) -> Findings:
    """The signal's first measure marks the views that it has read, and takes the bias."""
    weights, odds, mark = {}, odds_of(views, *earlier), signal.measures[0].name
    for finding in FAULTS:
        signs = {
            name: measure.sign
            for measure in signal.measures[1:]
            if finding in measure.bears_on
            for name in feature_names(measure)
        }
        weights[finding] = {}
        if signs:
            own, labels, shares = examples(views, finding)
            # The earlier odds are those of a corpus that nobody has spoilt.
            planted = logit(np.average(labels, weights=shares)) - logit(PREVALENCE[finding])
            read = own.index[own[mark] == 1]
            offsets, features = odds.loc[read, finding] + planted, own.loc[read, list(signs)]
            fitted = logistic(features, labels[read], shares[read], offsets, signs, RIDGE)
            weights[finding] = {mark: fitted.pop(BIAS), **fitted}
    return weights


def fit_skimming(views: pd.DataFrame, base: Findings) -> Findings:
    """It flags as many sound documents as before. Left as fitted, it would flag twice as many."""
    weights = fit(views, EmbeddedTexts(), base)
    flagged = np.mean(by_fault(views, base)[UNTOUCHED] >= 0)
    excess = np.quantile(by_fault(views, base, weights)[UNTOUCHED], 1 - flagged)
    return {name: own | {"skimmed": own["skimmed"] - excess} for name, own in weights.items()}


def by_fault(views: pd.DataFrame, *fits: Findings) -> dict[str, np.ndarray]:
    """The log odds of the documents."""
    joined = views[["corpus", "doc_id", "fault"]].assign(
        odds=np.logaddexp.reduce(odds_of(views, *fits), 1)
    )
    documents = joined.groupby(["corpus", "doc_id"]).agg({"odds": "max", "fault": "first"})
    return {fault: rows.to_numpy() for fault, rows in documents.groupby("fault")["odds"]}


def figures(views: pd.DataFrame, *fits: Findings) -> dict[str, float]:
    odds = by_fault(views, *fits)
    sound = odds.pop(UNTOUCHED)
    faults = np.concatenate([odds[fault] for own in FAULTS.values() for fault in own])
    return {fault: auc(faulty, sound)[0] for fault, faulty in odds.items()} | {
        "faults flagged": np.mean(faults >= 0),
        "untouched flagged": np.mean(sound >= 0),
    }


def held_out(views: pd.DataFrame, base: Findings) -> str:
    rows = {}
    for name, own in views.groupby("corpus", sort=False):
        others = views[views["corpus"] != name]
        skimming = fit_skimming(others, base)
        rereading = fit(others, EmbeddedOpenings(), base, skimming)
        rows[name, "without"] = figures(own, base)
        rows[name, "skimmed"] = figures(own, base, skimming)
        rows[name, "and reread"] = figures(own, base, skimming, rereading)
    table = pd.DataFrame(rows).T
    table = pd.concat([table, pd.concat({"mean": table.groupby(level=1, sort=False).mean()})])
    cells = [(*name, *(f"{value:.3f}" for value in row)) for name, row in table.iterrows()]
    return markdown_table(("AUC", "Encoder", *table.columns), cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="the runs of fit_views.py")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for what was encoded")
    parser.add_argument("--dry-run", action="store_true", help="write no weights")
    arguments = parser.parse_args()
    encoder = CachedEncoder(MODEL, arguments.cache)
    corpora = [Corpus(name, arguments.work, encoder) for name in CORPORA]
    base = by_check({name: own for name, own in shipped_weights().items() if name != NAME})

    views = pd.concat([corpus.skimmed() for corpus in corpora], ignore_index=True)
    skimming = fit_skimming(views, base)
    views["priority"] = expit(np.logaddexp.reduce(odds_of(views, base, skimming), 1))
    reread = [c.reread(views[views["corpus"] == c.name]).assign(corpus=c.name) for c in corpora]
    views = views.merge(pd.concat(reread))
    rereading = fit(views, EmbeddedOpenings(), base, skimming)

    print(held_out(views, base))
    print(f"Reread: {views['reread'].notna().mean():.1%} of the views.")
    if not arguments.dry_run:
        weights = {finding: skimming[finding] | rereading[finding] for finding in FAULTS}
        write_weights(NAME, VERSION, [MODEL, *CORPORA], weights)


if __name__ == "__main__":
    main()
