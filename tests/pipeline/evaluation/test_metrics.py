import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from polydrift.pipeline.evaluation.metrics import auc, coherence, precision_at_top


def test_auc_equals_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    faulty, untouched = rng.poisson(4, 50), rng.poisson(3, 200)
    expected = roc_auc_score([1] * 50 + [0] * 200, [*faulty, *untouched])
    assert auc(faulty, untouched).value == pytest.approx(expected)


def test_the_standard_error_is_the_spread_over_repeats():
    rng = np.random.default_rng(0)
    values, errors = zip(
        *(auc(rng.normal(1, 1, 40), rng.normal(0, 1, 300)) for _ in range(500)), strict=True
    )
    assert np.mean(errors) == pytest.approx(np.std(values), rel=0.1)


def test_an_unscored_fault_counts_as_missed():
    assert auc([np.nan, 2], [-5, 1]).value == 0.5


def test_precision_shares_out_ties():
    assert precision_at_top([3, 2], [1, 0]).value == 1
    assert precision_at_top([3, 1], [1, 1, 1, 0]).value == (1 + 1 / 4) / 2
    assert precision_at_top([1], [1] * 9).value == 0.1


def test_coherence_runs_from_never_together_to_always():
    together = np.array([[[50, n], [n, 50]] for n in (0, 25, 50)] + [[[50, 0], [0, 0]]])
    np.testing.assert_allclose(coherence(together, 100), [-1, 0, 1, np.nan])
