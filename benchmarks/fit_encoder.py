"""Fit what a sentence encoder's measures add to the odds of the findings of whole views.

uv run python benchmarks/fit_views.py --work DIR
uv run --extra encoder python benchmarks/fit_encoder.py --work DIR --cache VECTORS [--ablate]

The shipped weights of all other checkers give the odds to start from, so run it again whenever
those change. It prints each corpus's figures without the encoder, and with the others' weights.
"""

import argparse
import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import fit_views
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from cached_encoder import MODEL, CachedEncoder
from fit_views import CORPORA, FAULTS, Weights, examples, features_of, figures, odds_of
from fitting import log_odds, logistic, write_weights
from markdown_table import markdown_table
from scipy.special import expit

from polydrift.align import embeddings as encoding
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.article.embedded_openings import EmbeddedOpenings
from polydrift.checks.article.embedded_texts import EmbeddedTexts
from polydrift.checks.interface import Checker
from polydrift.ingest.structure import blocks_of
from polydrift.kernels.logistic import BIAS
from polydrift.scoring.examination import nothing_learned
from polydrift.scoring.features import learn_norms, robust_z_scores
from polydrift.scoring.weights import by_check, shipped_weights
from polydrift.text.documents import Documents

NAME, VERSION, RIDGE = "encoder", 3, 10.0
# Their measures are kept in the cache for as long as these and the corpus stay the same.
SKIMMING_MODULES = "static_embeddings", "neighbours", "piece_frequencies"
KEY = ["doc_id", "lang"]


class Corpus:
    """A finished run of `fit_views.py`, which the encoder's signals read in this process."""

    def __init__(self, name: str, work: Path, encoder: CachedEncoder) -> None:
        self.name, self.run, self.encoder = name, work / name.replace(" ", "-"), encoder
        self.evidence = pd.read_parquet(self.run / "evidence").dropna(subset="reference_lang")
        self.texts = pq.read_table(self.run / "views")

    def skimmed(self) -> pd.DataFrame:
        """The evidence, with the labels and the features of `EmbeddedTexts`."""
        sources = [Path(encoding.__file__).with_stem(name) for name in SKIMMING_MODULES]
        sources.append(self.run.with_suffix(".parquet"))
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in sources)).hexdigest()
        if not (file := self.encoder.folder / f"{digest}.parquet").exists():
            self._skim().merge(fit_views.labels_of(fit_views.spoilt(self.name))).to_parquet(file)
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


def fit(views: pd.DataFrame, checker: Checker, *earlier: Weights, without: str = "") -> Weights:
    """Return weights that add to some earlier ones.

    The checker's first measure marks the views that it has read, and takes the bias.
    """
    weights, mark = {}, checker.measures[0].name
    for check in FAULTS:
        signs = features_of(check, [checker])
        signs = {n: sign for n, sign in signs.items() if n.split(".")[0] not in (mark, without)}
        weights[check] = {}
        if signs:
            own, labels, shares = examples(views, check)
            read = own[mark] == 1
            offsets = sum(log_odds(own[read], fitted[check]) for fitted in earlier)
            fitted = logistic(
                own[read][[*signs]], labels[read], shares[read], offsets, signs, RIDGE
            )
            weights[check] = {mark: fitted.pop(BIAS), **fitted}
    return weights | {"unrelated": weights["namesake"]}


def fit_skimming(views: pd.DataFrame, base: Weights, without: str = "") -> Weights:
    """Return weights that raise as many false alarms as the base does alone."""
    weights = fit(views, EmbeddedTexts(), base, without=without)
    excess = fit_views.excesses(views, weights, base)
    return {name: own | {"skimmed": own["skimmed"] - excess[name]} for name, own in weights.items()}


def fit_rereading(views: pd.DataFrame, base: Weights, skimming: Weights) -> Weights:
    """Return weights that change nothing at a distance halfway from sound views to faulty ones."""
    weights = fit(views, EmbeddedOpenings(), base, skimming)
    for check in filter(weights.get, FAULTS):
        own, labels, _ = examples(views, check)
        halfway = own["definition_distance"].groupby(labels).mean().mean()
        weights[check]["reread"] = -weights[check]["definition_distance"] * halfway
    return weights | {"unrelated": weights["namesake"]}


def held_out(views: pd.DataFrame, base: Weights, without: str = "") -> pd.DataFrame:
    rows = {}
    for name, own in views.groupby("corpus", sort=False):
        others = views[views["corpus"] != name]
        skimming = fit_skimming(others, base, without)
        rereading = fit_rereading(others, base, skimming)
        rows[name, "without"] = figures(own, odds_of(own, base))
        rows[name, "skimmed"] = figures(own, odds_of(own, base, skimming))
        rows[name, "and reread"] = figures(own, odds_of(own, base, skimming, rereading))
    return pd.DataFrame(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="the runs of fit_views.py")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for what was encoded")
    parser.add_argument("--ablate", action="store_true", help="leave out each measure in turn")
    parser.add_argument("--dry-run", action="store_true", help="write no weights")
    arguments = parser.parse_args()
    encoder = CachedEncoder(MODEL, arguments.cache)
    corpora = [Corpus(name, arguments.work, encoder) for name in CORPORA]
    base = by_check({name: own for name, own in shipped_weights().items() if name != NAME})

    views = pd.concat([corpus.skimmed() for corpus in corpora], ignore_index=True)
    skimming = fit_skimming(views, base)
    views["priority"] = expit(np.logaddexp.reduce(odds_of(views, base, skimming).to_numpy(), 1))
    reread = [c.reread(views[views["corpus"] == c.name]).assign(corpus=c.name) for c in corpora]
    views = views.merge(pd.concat(reread))
    rereading = fit_rereading(views, base, skimming)

    table = held_out(views, base)
    means = {"mean": table.groupby(level=1, sort=False).mean()}
    for measure in EmbeddedTexts.measures[1:] if arguments.ablate else ():
        without = held_out(views, base, measure.name).groupby(level=1).mean()
        means[f"mean without `{measure.name}`"] = without.loc[["skimmed"]]
    table = pd.concat([table, pd.concat(means)])
    cells = [(*name, *(f"{value:.3f}" for value in row)) for name, row in table.iterrows()]
    print(markdown_table(("AUC", "Encoder", *table.columns), cells))
    print(f"Reread: {views['reread'].notna().mean():.1%} of the views.")
    if not arguments.dry_run:
        weights = {check: own | rereading[check] for check, own in skimming.items()}
        write_weights(NAME, VERSION, [MODEL, *CORPORA], weights)


if __name__ == "__main__":
    main()
