"""What the `fit_*.py` scripts share: a logistic fit, and writing its weights into the package."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from polydrift.kernels.logistic import BIAS
from polydrift.scoring.weights import Fitted

FOLDER = Path(__file__).parent.parent / "scoring" / "weights"


def logistic(
    features: pd.DataFrame,
    labels: Sequence[bool],
    shares: Sequence[float] | None = None,
    offsets: Sequence[float] | float = 0.0,
    signs: Mapping[str, int] | None = None,
    ridge: float = 1.0,
) -> dict[str, float]:
    """BIAS and a weight for each column. NaN counts as 0, as it does in a run.

    `shares` weigh the rows, and `offsets` are log odds that they have already. A feature in `signs`
    (1 or -1) keeps that sign. `ridge` draws each weight to 0, in its feature's standard deviations.
    """
    x, y = np.nan_to_num(features.to_numpy(float)), np.asarray(labels, float)
    shares = np.ones(len(y)) if shares is None else np.asarray(shares, float)
    centres, scales = x.mean(axis=0), np.maximum(x.std(axis=0), 1e-9)
    x = np.c_[np.ones(len(y)), (x - centres) / scales]
    penalties = np.r_[0, np.full(len(centres), ridge)]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = x @ weights + np.asarray(offsets)
        value = shares @ (np.logaddexp(0, log_odds) - y * log_odds) + penalties @ weights**2 / 2
        return value, x.T @ (shares * (expit(log_odds) - y)) + penalties * weights

    ranges = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [ranges[(signs or {}).get(name, 0)] for name in (BIAS, *features)]
    bias, *weights = minimize(loss, np.zeros(x.shape[1]), jac=True, bounds=bounds).x
    weights = np.array(weights) / scales
    return {BIAS: bias - weights @ centres} | dict(zip(features, weights, strict=True))


def log_odds(features: pd.DataFrame, weights: Mapping[str, float]) -> pd.Series:
    own = pd.Series({name: weight for name, weight in weights.items() if name != BIAS}, dtype=float)
    return features.reindex(columns=own.index).astype(float).fillna(0) @ own + weights.get(BIAS, 0)


def write_weights(
    name: str, version: int, fitted_on: Sequence[str], findings: Mapping[str, Mapping[str, float]]
) -> None:
    rounded = {
        finding: {feature: round(float(w), 3) for feature, w in weights.items() if round(w, 3)}
        for finding, weights in findings.items()
    }
    fitted = Fitted(version=version, fitted_on=list(fitted_on), findings=rounded)
    (FOLDER / f"{name}.json").write_text(fitted.model_dump_json(indent=2) + "\n")
