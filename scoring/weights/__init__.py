"""How much each measure and finding counts. The JSON files beside this one are the fitted weights.

`benchmarks/fit_NAME.py` writes `NAME.json`. A run stores the weights that it used in `model/`.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from pydantic import BaseModel


class Fitted(BaseModel):
    """The outcome of one script."""

    # Raised when a feature changes its meaning.
    version: int
    fitted_on: list[str]
    # For each check, its BIAS and the weight of each feature, in log odds.
    findings: dict[str, dict[str, float]]


Weights = Mapping[str, Fitted]


@cache
def shipped_weights() -> Weights:
    return {
        file.name.removesuffix(".json"): Fitted.model_validate_json(file.read_bytes())
        for file in sorted(files(__name__).iterdir(), key=lambda file: file.name)
        if file.name.endswith(".json")
    }


def by_check(weights: Weights) -> dict[str, dict[str, float]]:
    """Fits add up, so that a later checker can correct the odds of an earlier one's check."""
    summed: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for name in sorted(weights):
        for check, own in weights[name].findings.items():
            for feature, weight in own.items():
                summed[check][feature] = summed[check].get(feature, 0.0) + weight
    return dict(summed)
