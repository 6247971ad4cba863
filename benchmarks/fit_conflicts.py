"""Fit the weights of conflicts in openings and sentences, on figures changed in real articles.

uv run python benchmarks/fit_conflicts.py [--work DIR] [--workers N]

One figure is changed in each document of the fitting half, and one date in each opening. The
dispute over it is a conflict, and every other is taken to be none, though a few are. Fields are
counted, and need no weights.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from conflict_corpora import is_for_fitting, run_on, views_of
from fitting import log_odds, logistic, write_weights
from options import command_line
from scipy.special import expit

from polydrift.align.knowledge import Options
from polydrift.checks.article.conflicts.claims import unmatched
from polydrift.checks.article.conflicts.conflict import OPENING, SENTENCE, check_id
from polydrift.checks.article.conflicts.figures import Figures
from polydrift.checks.article.conflicts.openings import opening_dates, opening_disputes
from polydrift.checks.article.conflicts.sentences import Prospects, sentence_disputes
from polydrift.checks.article.conflicts.text_conflicts import TextComparison
from polydrift.ingest.structure import blocks_of
from polydrift.kernels.logistic import BIAS
from polydrift.pipeline.evaluation.faults import plant
from polydrift.pipeline.scoring.learned import Learned
from polydrift.storage.location import Location
from polydrift.text.documents import Documents, views_in
from polydrift.text.spelling import digits
from polydrift.text.values import Value

VERSION, SEED, RIDGE = 2, 1, 2.0
CORPORA = ("fulltext", "leads")
# Added to the fitted bias. Chosen by reading the fitting half, so that about half of what is just
# flagged in untouched articles is real.
BOLDNESS = {OPENING: 0.0, SENTENCE: 0.0}
# The weight of a dispute between the openings of two subjects, a mislink that went unnoticed.
MISLINKED = 0.1
# Planting changes no unit, month or hedge, so left alone the fit would draw false lessons on them.
SIGNS = {"one_part_differs": 1}
SIGNS |= dict.fromkeys(["is_hedged", "choices", "one_is_dated", "far_apart"], -1)


def sentence_examples(run: Path, views: pa.Table) -> Iterator[dict[str, object]]:
    """With the glossaries of a run on the untouched corpus."""
    knowledge = Learned(Location.of(run) / "model").knowledge(Options())
    planted = plant(views, {"changed_figure": 1}, SEED)
    labels = {label["doc_id"]: label for label in planted.labels.to_pylist()}
    texts = {(row["doc_id"], row["lang"]): row["text"] for row in views.to_pylist()}
    documents = Documents.of(planted.views, blocks_of, knowledge.langs, None)
    everything = Prospects({})
    for rows in documents.rows():
        versions = [Figures(row, documents.views[row], knowledge) for row in rows]
        versions.sort(key=lambda version: knowledge.langs.index(version.view.lang))
        label = labels[versions[0].view.doc_id]
        changed = next((v.row for v in versions if v.view.lang == label["lang"]), None)
        old = texts.get((label["doc_id"], label["lang"]), "")[label["start"] : label["end"]]
        comparison = TextComparison(versions, everything)
        in_sentences = iter(sentence_disputes(comparison.pairs, everything))
        for source, (a, b, features) in comparison.disputes(in_sentences):
            against = [
                other.written
                for own, other in ((a, b), (b, a))
                if own.row == changed and own.value.start <= label["start"] < own.value.end
            ]
            if source == SENTENCE and not against:
                yield _example(SENTENCE, features)
            elif source == SENTENCE and digits(old) in digits(against[0]):
                # Planting changes one digit of a size, and real mistakes as often change more.
                for own in features, features | {"kept_digits": 0}:
                    yield _example(SENTENCE, own, is_conflict=True, weight=0.5)


def opening_examples(views: pa.Table) -> Iterator[dict[str, object]]:
    """Each version against the one before it in the table: as it is, and with a date changed."""
    rng = np.random.default_rng(SEED)
    own = views_in(views, blocks_of)
    dated = [(view, dates) for row, view in enumerate(own) if (dates := opening_dates(row, view))]
    for (other, theirs), (view, ours) in pairwise(dated):
        is_one_subject = view.doc_id == other.doc_id
        for dispute in opening_disputes(ours, theirs, (view.lang, other.lang)):
            yield _example(OPENING, dispute.features, weight=1 if is_one_subject else MISLINKED)
        agreeing = [claim for claim in ours if claim not in unmatched(ours, theirs)]
        if is_one_subject and agreeing:
            old = agreeing[rng.integers(len(agreeing))]
            new = old._replace(value=_mistaken(old.value, rng))
            changed = [new if claim is old else claim for claim in ours]
            for dispute in opening_disputes(changed, theirs, (view.lang, other.lang)):
                if dispute.claim is new:
                    yield _example(OPENING, dispute.features, is_conflict=True)


def _mistaken(date: Value, rng: np.random.Generator) -> Value:
    """Another day or another year. Small steps are likelier."""
    step = int(31 ** rng.random())
    if date.days and date.days[0][1] and rng.random() < 0.5:
        month, day = date.days[0]
        return date._replace(days=((month, (day + step - 1) % 31 + 1),))
    step *= int(rng.choice([-1, 1]))
    years = tuple(year + step for year in date.amounts)
    return date._replace(amounts=years, low=date.low + step, high=date.high + step)


def _example(source: str, features: Mapping[str, float], **more: float) -> dict[str, object]:
    return {"source": source, "is_conflict": False, "weight": 1, **features, **more}


def fit(rows: pd.DataFrame) -> dict[str, dict[str, float]]:
    findings = {}
    for source, boldness in BOLDNESS.items():
        own = rows[rows["source"] == source].drop(columns="source").dropna(axis=1, how="all")
        labels, shares = own.pop("is_conflict"), own.pop("weight")
        weights = logistic(own, labels, shares, signs=SIGNS, ridge=RIDGE)
        if source == SENTENCE:
            # Unplanted disputes that look just like planted ones are mostly real conflicts.
            shares *= np.where(labels, 1, expit(1 - log_odds(own, weights)))
            weights = logistic(own, labels, shares, signs=SIGNS, ridge=RIDGE)
        weights[BIAS] += boldness
        findings |= {check_id(source, is_settled): weights for is_settled in (False, True)}
    return findings


def main() -> None:
    arguments = command_line(__doc__, has_workers=True).parse_args()
    rows = []
    for corpus in CORPORA:
        views = views_of(corpus)
        run = run_on(views, arguments.work / corpus, workers=arguments.workers)
        views = views.filter(list(map(is_for_fitting, views["doc_id"].to_pylist())))
        rows += [*sentence_examples(run, views), *opening_examples(views)]
    fitted_on = [f"half of {corpus}, with changed figures" for corpus in CORPORA]
    write_weights("conflicts", VERSION, fitted_on, fit(pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
