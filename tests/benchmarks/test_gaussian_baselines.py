import numpy as np
import pytest
from baselines.ocsvm import ocsvm
from baselines.rcca import pcca, posterior, rcca
from scipy.sparse import csr_array
from scipy.stats import multivariate_normal
from sklearn.svm import OneClassSVM

from polydrift.pipeline.evaluation.metrics import auc

ANOMALOUS = np.arange(200) < 30


def from_robust_pcca():
    rng = np.random.default_rng(0)
    first, own = rng.standard_normal((2, 200, 4))
    latent = first, np.where(ANOMALOUS[:, None], own, first)
    views = [z @ rng.standard_normal((4, 20)) + rng.normal(3, 0.5, (200, 20)) for z in latent]
    return list(map(csr_array, views))


@pytest.mark.parametrize("method", [rcca, pcca])
def test_cca_finds_views_with_a_latent_vector_of_their_own(method):
    scores = method(from_robust_pcca(), 4, iterations=100, seed=0)
    assert auc(scores[ANOMALOUS], scores[~ANOMALOUS]).value > 0.98


def test_the_dirichlet_process_splits_only_the_anomalies():
    split = rcca(from_robust_pcca(), 4, iterations=100, seed=0) > 0.5
    assert np.mean(split == ANOMALOUS) > 0.97


def test_the_odds_of_a_split_are_those_of_the_marginal_gaussians():
    rng = np.random.default_rng(0)
    x, w, precision = rng.standard_normal((5, 6)), rng.standard_normal((6, 2)), 1.7

    def both(part):
        gaussian = multivariate_normal(cov=(w @ w.T + np.eye(6))[part, part] / precision)
        fast = posterior(x[:, part] @ w[part], w[part].T @ w[part]).log_evidence(precision)
        return np.array([fast, gaussian.logpdf(x[:, part])])

    fast, slow = both(slice(0, 3)) + both(slice(3, 6)) - both(slice(0, 6))
    assert fast == pytest.approx(slow)


def test_the_svm_finds_outliers_and_equals_scikit_learns_own_kernel():
    views = np.random.default_rng(0).standard_normal((2, 200, 20))
    views[1, ANOMALOUS] *= 2.5
    scores, joined = ocsvm(list(map(csr_array, views))), np.hstack(views)
    assert auc(scores[ANOMALOUS], scores[~ANOMALOUS]).value > 0.98
    assert scores == pytest.approx(-OneClassSVM().fit(joined).decision_function(joined), abs=0.01)
