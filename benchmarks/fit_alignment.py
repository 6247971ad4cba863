"""Fit scoring/weights/alignment.json on the two drift sites, and on faults planted in Kyoto.

uv run python benchmarks/fit_alignment.py [--work DIR]

Only estimates are fitted. A rule's finding counts towards its page with the odds that it states.
The fit explains two kinds of label at once: whether a page is stale, by its findings combined as a
run combines them, and whether a finding lies on an edit.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from drift_corpora import SITES, VERSION, Labelled, is_on_edit, kyoto, site
from fitting import write_weights
from options import command_line
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from polydrift.kernels.logistic import BIAS

Weights = dict[str, dict[str, float]]

_WITNESSES = {"is_confirmed": 1.0, "dissent": -0.4}
_GAP = _WITNESSES | {"size": 0.8, "brevity": -1.5, "share": 2.0, "replaced": -1.0, "absorbed": -0.5}
_LITERAL = _WITNESSES | {"is_replaced": 1.0, "is_only_gained": -0.7}
_LENGTH = {"deviation": 0.6, "sentences": 0.5, "made_up": -1.0, "shortfall": 0.8, "is_flat": -0.5}
_WORDS = {"unrendered": 0.6, "unrelatedness": 2.0}
_INLINE = {"is_translated": -3.0, "is_reworded": -2.0}
_CODE = {"size": 0.4, "has_no_word": -1.5, "is_translated": -4.0, "is_in_string": -2.5}
# The prior, set by hand: the biases of some checks, and the weights that they share. Each weight is
# drawn towards its value here, and keeps that value's sign.
PRIOR: list[tuple[dict[str, float], dict[str, float]]] = [
    ({"missing": 1.5, "extra": 0.3}, _GAP),
    (
        {"missing_sentences": -1.5, "extra_sentences": -2.0},
        _GAP | {"imbalance": 0.6, "is_paragraph": 1.5, "chances": -0.5},
    ),
    (
        {"shortened": -5.0, "lengthened": -5.5, "wording": -6.0},
        _WITNESSES | _LENGTH | _WORDS,
    ),
    ({"included": -2.0}, {}),
    (
        {"number": -1.0, "version": 0.0},
        _LITERAL | {"is_small": -2.0, "is_nearby": -1.0, "is_recounted": -2.0, "is_flat": -0.5},
    ),
    ({"inline_code": -1.5}, _LITERAL | _INLINE),
    ({"link": -1.5}, _LITERAL | {"is_image": -1.5}),
    ({"code_line": -0.5}, _LITERAL | _CODE | {"is_prose": -1.0}),
]
# How strongly a weight is drawn, in labels.
_PULL = 4.0
# Labels are weighed as if each corpus had these odds of a stale page. They are about half of
# the first site's, since a false alarm costs a team more than a miss.
_STALE_ODDS = 0.08


class Weight(NamedTuple):
    checks: list[str]
    feature: str
    expected: float


WEIGHTS = [
    weight
    for biases, shared in PRIOR
    for weight in (
        *(Weight([check], BIAS, bias) for check, bias in biases.items()),
        *(Weight(list(biases), *entry) for entry in shared.items()),
    )
]


def design(findings: pd.DataFrame) -> sparse.csr_array:
    """Return a row for each finding, and a column for each of `WEIGHTS`. A rule's row is empty."""
    values = findings.assign(**{BIAS: 1}).reindex(columns=[weight.feature for weight in WEIGHTS])
    applies = np.column_stack([findings["check"].isin(weight.checks) for weight in WEIGHTS])
    applies &= findings[["stated"]].isna().to_numpy()
    return sparse.csr_array(np.nan_to_num(values.to_numpy(float)) * applies)


def labelled_findings(corpora: Sequence[Labelled]) -> pd.DataFrame:
    """Return each page's findings twice: with all that a run learns, and as one pair alone."""
    tables = []
    for corpus in corpora:
        pages = corpus.labels["label"].value_counts()
        worths = {"current": 1.0, "stale": _STALE_ODDS * pages["current"] / pages["stale"]}
        for findings in corpus.findings, corpus.lone_findings:
            tables.append(findings.assign(table=len(tables), worth=findings["label"].map(worths)))
    findings = pd.concat(tables).dropna(subset="worth")
    return findings[~(findings["stated"] < 0)].reset_index(drop=True)


def fit(corpora: Sequence[Labelled], without: str | None = None) -> Weights:
    """Return the fitted weights. The feature `without` is held at 0."""
    findings = labelled_findings(corpora)
    x, start = design(findings), np.array([weight.expected for weight in WEIGHTS])
    stated = findings["stated"].fillna(0).to_numpy(float)
    pages = findings.groupby(["table", *VERSION]).ngroup().to_numpy()
    alike = findings.groupby([pages, "check"]).ngroup().to_numpy()
    is_stale = findings["label"].eq("stale").groupby(pages).first().to_numpy()
    page_worths = findings["worth"].groupby(pages).first().to_numpy()
    is_edit = np.array(list(map(is_on_edit, findings.itertuples())), float)
    # A page that was rewritten has hundreds of findings, and is one case.
    worths = findings["worth"].to_numpy() / np.sqrt(np.bincount(alike)[alike])
    # With the findings sorted by page, check and odds: each one's rank among its like, from 1.
    places = np.concatenate([np.arange(n) + 1 for n in np.bincount(alike)])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = x @ weights + stated
        odds = np.exp(log_odds)
        odds[np.lexsort((-log_odds, alike))] /= places
        totals = np.bincount(pages, odds)
        value = page_worths @ (np.log1p(totals) - is_stale * np.log(totals))
        slopes = odds * (page_worths * (1 / (1 + totals) - is_stale / totals))[pages]
        value += worths @ (np.logaddexp(0, log_odds) - is_edit * log_odds)
        slopes += worths * (expit(log_odds) - is_edit)
        moved = weights - start
        return value + _PULL * moved @ moved, x.T @ slopes + 2 * _PULL * moved

    signs = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [
        (0, 0) if w.feature == without else signs[np.sign(w.expected) * (w.feature != BIAS)]
        for w in WEIGHTS
    ]
    values = minimize(loss, start, jac=True, bounds=bounds).x
    found: Weights = {}
    for weight, value in zip(WEIGHTS, values.tolist(), strict=True):
        for check in weight.checks:
            found.setdefault(check, {})[weight.feature] = value
    return found


def planted(work: Path) -> list[Labelled]:
    """Return documents beyond the 2,000 that the benchmarks score."""
    return [kyoto(work, True, 2000, 700), kyoto(work, False, 2700, 700)]


if __name__ == "__main__":
    folder = command_line(__doc__).parse_args().work
    fitted = fit([*(site(name, folder) for name in SITES), *planted(folder)])
    write_weights("alignment", 2, [*SITES, "kyoto"], fitted)
