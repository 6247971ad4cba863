"""A logistic fit that starts from a run's own log odds, and moves as far as verdicts warrant."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from polydrift.kernels.arrays import Floats
from polydrift.pipeline.review.refitting.cases import Cases

# How far a weight may be expected to move, in log odds: that of a language, a check or a recurring
# difference; of a standard deviation of one of the many measures; of the run's own log odds; and
# of the bias, which is all but free.
_TERM, _MEASURE, _SLOPE, _BIAS = 1.0, 0.1, 0.3, 10.0
# In standard deviations. Verdicts say nothing of values far from those that were judged.
_FARTHEST = 3.0


@dataclass(frozen=True)
class Design:
    """The columns of a fit, which are chosen from the judged cases without their verdicts."""

    terms: pd.Index
    centres: pd.Series
    spreads: pd.Series

    @classmethod
    def of(cls, cases: Cases) -> "Design":
        measures = cases.measures.replace([np.inf, -np.inf], np.nan)
        measures = measures.loc[:, measures.std() > 0]
        return cls(pd.Index(cases.terms["name"].unique()), measures.mean(), measures.std())

    def matrix(self, cases: Cases) -> sparse.csr_array:
        """Each column is scaled so that its weight is expected to move by 1."""
        columns = self.terms.get_indexer(cases.terms["name"])
        known = cases.terms[columns >= 0]
        entries = _TERM * known["share"], (known["row"], columns[columns >= 0])
        terms = sparse.csr_array(entries, (len(cases.log_odds), len(self.terms)))
        measures = (
            cases.measures.reindex(columns=self.centres.index) - self.centres
        ) / self.spreads
        standard = measures.clip(-_FARTHEST, _FARTHEST).fillna(0).to_numpy()
        bias = np.full(len(cases.log_odds), _BIAS)
        dense = np.column_stack([_SLOPE * cases.log_odds, bias, _MEASURE * standard])
        return sparse.hstack([sparse.csr_array(dense), terms], "csr")


def fitted_weights(
    matrix: sparse.csr_array, log_odds: Floats, is_real: Floats, shares: Floats
) -> Floats:
    """The likeliest under a standard normal prior. `shares` weigh the cases."""
    transposed = matrix.T

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = log_odds + matrix @ weights
        value = shares @ (np.logaddexp(0, odds) - is_real * odds) + weights @ weights / 2
        return value, transposed @ (shares * (expit(odds) - is_real)) + weights

    # The run's own log odds may come to count for nothing, and never against a case.
    bounds = [(-1 / _SLOPE, None), *[(None, None)] * (matrix.shape[1] - 1)]
    return np.asarray(minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x)
