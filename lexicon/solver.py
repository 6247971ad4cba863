"""Eq. 9: the predictiveness γ that best explains how seldom opposite words meet.

Take i and j from opposite sides. In either class, two tokens are i and j with probability μᵢμⱼ(1 −
γᵢγⱼ), so no label is needed. With s = Σ N(N − 1) over views and M the opposite side's total μ, the
cross count of Eq. 8 has

    E[cᵢ] = s μᵢ (M − γᵢ A)

Let bᵢ = μᵢM − cᵢ/s. Eq. 9 becomes: minimise Σ (A μᵢγᵢ − bᵢ)², with μ·γ = A on each side and 0 ≤ γ
≤ 0.9. For a fixed A that is a projection, with one multiplier λ for each side:

    γᵢ = clip((bᵢ / A + λ) / μᵢ)

A root search finds λ. In the variables Aμᵢγᵢ and A² the problem is convex, so a search along A
finds the global minimum. Only words with b > 0 take part, tested once against the whole lexicon
and again against the survivors. A word seen n times then has its γ shrunk by n / (n + 10), and the
stronger side is scaled down to balance.
"""

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from polydrift.lexicon.sums import Floats

MAX_GAMMA = 0.9


def solve(deficits: Floats, mu: Floats, signs: Floats) -> Floats:
    """Minimise Σ (A μ γ − deficit)², where A is μ·γ on either side and 0 ≤ γ ≤ MAX_GAMMA.

    A word's deficit is its cross count's shortfall from the value at γ = 0, over Σ N (N − 1).
    Words of sign 0 get γ = 0. The problem is convex in A², so the search has one minimum.
    """
    sides = [signs > 0, signs < 0]
    largest = MAX_GAMMA * min(mu[side].sum() for side in sides)
    if largest == 0:
        return np.zeros_like(mu)

    def gamma_at(coverage: float) -> Floats:
        gamma = np.zeros_like(mu)
        for side in sides:
            gamma[side] = _nearest(deficits[side] / coverage, mu[side], coverage)
        return gamma

    def error(coverage: float) -> float:
        residuals = coverage * mu * gamma_at(coverage) - deficits
        return float(np.sum(residuals[signs != 0] ** 2))

    best = minimize_scalar(error, bounds=(0, largest), options={"xatol": 1e-9 * largest})
    return gamma_at(best.x)


def _nearest(targets: Floats, mu: Floats, coverage: float) -> Floats:
    """One side's γ: μ γ as near the targets as the bounds and μ·γ = coverage allow."""

    def gamma_at(multiplier: float) -> Floats:
        return np.clip((targets + multiplier) / mu, 0, MAX_GAMMA)

    def surplus(multiplier: float) -> float:
        return float(np.sum(mu * gamma_at(multiplier)) - coverage)

    return gamma_at(brentq(surplus, -targets.max(), (mu - targets).max(), xtol=1e-12 * coverage))


def balance(gamma: Floats, mu: Floats, signs: Floats) -> Floats:
    """Scale down the side with the larger μ·γ until the two are equal, in each column."""
    positive, negative = (np.sum((mu * gamma)[side], axis=0) for side in (signs > 0, signs < 0))
    own = np.where(signs[:, None] > 0, positive, negative)
    scale = np.divide(np.minimum(positive, negative), own, out=np.zeros_like(own), where=own > 0)
    return np.asarray(gamma * scale)
