"""Applying the weights of a logistic model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

BIAS = "bias"

# BIAS and the weight of each feature, in log odds.
Coefficients = Mapping[str, float]


def log_odds_of(weights: Coefficients, features: Mapping[str, Any]) -> Any:
    """Return the bias plus the weighted sum of the features, which are numbers or arrays.

    A feature that is absent or NaN is unknown, and counts for nothing.
    """
    known = ((weights[name], value) for name, value in features.items() if weights.get(name))
    return sum((weight * _or_zero(value) for weight, value in known), weights.get(BIAS, 0.0))


def expit(log_odds: Any) -> Any:
    """Return the probability that log odds stand for. SciPy's takes 0.2 s to import."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(np.negative(log_odds)))


def logit(probability: Any) -> Any:
    """Return the log odds of a probability."""
    with np.errstate(divide="ignore"):
        return np.log(np.divide(probability, 1 - probability))


def _or_zero(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value if np.isfinite(value).all() else np.nan_to_num(value)
    return value if value == value else 0.0
