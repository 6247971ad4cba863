"""The priors on a mixture's weights: Dirichlet, Dirichlet process and hierarchical."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from polydrift.lexicon.sums import Floats

TRUNCATION = 20
GROUP_CONCENTRATION = 5.0  # α₀


class Posterior(NamedTuple):
    expected_log: Floats  # E[log p], shaped like the counts
    evidence: float  # the log marginal likelihood of the counts


def dirichlet(counts: Floats, prior: Floats | float = 1.0) -> Posterior:
    """The posterior of one distribution for each row of counts."""
    before = np.broadcast_to(prior, counts.shape[-1])
    after = counts + before
    totals = after.sum(axis=-1, keepdims=True)
    evidence = (
        gammaln(after).sum()
        - gammaln(totals).sum()
        - len(counts) * (gammaln(before).sum() - gammaln(before.sum()))
    )
    return Posterior(digamma(after) - digamma(totals), float(evidence))


def _breaks(sizes: Floats) -> Floats:
    """For each stick but the last, how many stop at it and how many go on."""
    return np.column_stack([sizes[:-1], np.cumsum(sizes[:0:-1])[::-1]])


def _along_sticks(logs: Floats) -> Floats:
    """Log weights from the logs of stopping and going on; the last stick takes the rest."""
    return np.asarray(np.append(logs[:, 0], 0) + np.append(0, np.cumsum(logs[:, 1])))


def finite(sizes: Floats, beta: Floats) -> tuple[Posterior, Floats]:
    return dirichlet(sizes), beta


def stick_breaking(sizes: Floats, beta: Floats) -> tuple[Posterior, Floats]:
    """GEM(1) of Eq. 18, truncated: each stick is Beta(1, 1)."""
    sticks = dirichlet(_breaks(sizes[0]))
    return Posterior(_along_sticks(sticks.expected_log)[None], sticks.evidence), beta


def hierarchical(sizes: Floats, beta: Floats) -> tuple[Posterior, Floats]:
    """Each group's weights are Dirichlet(α₀ β); β follows the expected numbers of tables."""
    prior = GROUP_CONCENTRATION * beta
    tables = np.sum(prior * (digamma(prior + sizes) - digamma(prior)), axis=0)
    sticks = 1 + _breaks(tables)
    beta = np.exp(_along_sticks(np.log(sticks / sticks.sum(axis=1, keepdims=True))))
    return dirichlet(sizes, GROUP_CONCENTRATION * beta), beta


class MixingPrior(NamedTuple):
    """`update` takes sizes (groups by components) and the top-level weights β, and renews β."""

    n_components: int
    update: Callable[[Floats, Floats], tuple[Posterior, Floats]]


def prior_of(method: str, n_components: int) -> MixingPrior:
    """Only the finite mixture is told its number of components."""
    if method == "mixture":
        return MixingPrior(n_components, finite)
    return MixingPrior(TRUNCATION, {"dp": stick_breaking, "hdp": hierarchical}[method])
