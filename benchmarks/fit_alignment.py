"""Fit signals/weights/alignment.json on the two drift sites, and on faults planted in Kyoto.

uv run python benchmarks/fit_alignment.py [--work DIR]

The fit explains two kinds of label at once: whether a page is stale, by its clues joined as a run
joins them, and whether a clue lies on an edit. Each weight is drawn towards a value in
`alignment_priors`, and keeps that value's sign.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from alignment_priors import CLEAR, EXPECTED
from drift_corpora import SITES, VERSION, Labelled, is_on_edit, kyoto, parser, site, work_folder
from fitting import write_weights
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from polydrift.kernels.logistic import BIAS

Findings = dict[str, dict[str, float]]

# How strongly a weight is drawn, in labels.
_PULL = 4.0
# Labels are weighed as if each corpus had these odds of a stale page. They are about half of
# the first site's, since a false alarm costs a team more than a miss.
_STALE_ODDS = 0.08
# The least log odds of a difference in `CLEAR`, and what falling short of them costs.
_CLEARLY, _UNCLEAR = 0.25, 300.0


class Weight(NamedTuple):
    findings: list[str]
    feature: str
    expected: float


WEIGHTS = [
    weight
    for biases, shared in EXPECTED
    for weight in (
        *(Weight([finding], BIAS, bias) for finding, bias in biases.items()),
        *(Weight(list(biases), *entry) for entry in shared.items()),
    )
]


def design(clues: pd.DataFrame) -> sparse.csr_array:
    """A row for each clue, and a column for each of `WEIGHTS`."""
    values = clues.assign(**{BIAS: 1}).reindex(columns=[weight.feature for weight in WEIGHTS])
    applies = np.column_stack([clues["finding"].isin(weight.findings) for weight in WEIGHTS])
    return sparse.csr_array(np.nan_to_num(values.to_numpy(float)) * applies)


def labelled_clues(corpora: Sequence[Labelled]) -> pd.DataFrame:
    """Each page twice: with all that a run learns, and as one pair alone."""
    tables = []
    for corpus in corpora:
        pages = corpus.labels["label"].value_counts()
        worths = {"current": 1.0, "stale": _STALE_ODDS * pages["current"] / pages["stale"]}
        for clues in corpus.clues, corpus.lone_clues:
            tables.append(clues.assign(table=len(tables), worth=clues["label"].map(worths)))
    return pd.concat(tables).dropna(subset="worth").reset_index(drop=True)


def fit(corpora: Sequence[Labelled]) -> Findings:
    clues = labelled_clues(corpora)
    x, start = design(clues), np.array([weight.expected for weight in WEIGHTS])
    clear = design(pd.DataFrame({"finding": finding, **features} for finding, features in CLEAR))
    pages = clues.groupby(["table", *VERSION]).ngroup().to_numpy()
    alike = clues.groupby([pages, "finding"]).ngroup().to_numpy()
    is_stale = clues["label"].eq("stale").groupby(pages).first().to_numpy()
    page_worths = clues["worth"].groupby(pages).first().to_numpy()
    is_edit = clues.apply(is_on_edit, axis=1).to_numpy(float)
    # A page that was rewritten has hundreds of clues, and is one case. No label tells of copies.
    worths = (clues["worth"] * clues["finding"].ne("copied")).to_numpy()
    worths = worths / np.sqrt(np.bincount(alike)[alike])
    # With the clues sorted by page, finding and odds: each one's rank among its like, from 1.
    places = np.concatenate([np.arange(n) + 1 for n in np.bincount(alike)])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = x @ weights
        odds = np.exp(log_odds)
        odds[np.lexsort((-log_odds, alike))] /= places
        totals = np.bincount(pages, odds)
        value = page_worths @ (np.log1p(totals) - is_stale * np.log(totals))
        slopes = odds * (page_worths * (1 / (1 + totals) - is_stale / totals))[pages]
        value += worths @ (np.logaddexp(0, log_odds) - is_edit * log_odds)
        slopes += worths * (expit(log_odds) - is_edit)
        moved, short = weights - start, np.minimum(clear @ weights - _CLEARLY, 0)
        value += _PULL * moved @ moved + _UNCLEAR * short @ short
        return value, x.T @ slopes + 2 * _PULL * moved + 2 * _UNCLEAR * clear.T @ short

    signs = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [signs[np.sign(weight.expected) * (weight.feature != BIAS)] for weight in WEIGHTS]
    values = minimize(loss, start, jac=True, bounds=bounds).x
    found: Findings = {}
    for weight, value in zip(WEIGHTS, values.tolist(), strict=True):
        for finding in weight.findings:
            found.setdefault(finding, {})[weight.feature] = value
    return found


def planted(work: Path) -> list[Labelled]:
    """Documents beyond the 2,000 that the benchmarks score."""
    return [kyoto(work, True, 2000, 700), kyoto(work, False, 2700, 700)]


if __name__ == "__main__":
    with work_folder(parser(__doc__).parse_args().work) as folder:
        fitted = fit([*(site(name, folder) for name in SITES), *planted(folder)])
    write_weights("alignment", 1, [*SITES, "kyoto"], fitted)
