"""Decision rules: from a view's lexicon words to the log odds that it is positive.

Λ(x | y) is the likelihood of class y over that at γ = 0. With t = +γᵢ for a word of class y and
−γᵢ for one of the other, word i adds to log Λ

    multinomial:         xᵢ log(1 + t)
    Dirichlet-compound:  f(τ μᵢ (1 + t)) − f(τ μᵢ),  where f(a) = ln Γ(xᵢ + a) − ln Γ(a)

The compound's normaliser is a product of gamma functions, where Eq. 11 prints a sum. Its terms in
τ and N cancel because the sides balance. Its variance, Nμ(1 − μ)(N + τ) / (1 + τ), gives τ by
moments:

    τ = Σ u (μ S₂ − q) / Σ u (q − μ² (S₂ − S₁) − μ S₁)

Here u = μ(1 − μ), q = Σ x², S₁ = Σ N and S₂ = Σ N², and the sums cover the lexicon and the 20,000
most widespread other words. Text that is no burstier than a multinomial gets the multinomial rule.
`count` is the multinomial rule with every weight ±1 (Eq. 1 and 7).

Eq. 14 does not hold. Write aₖ for component k's term πₖPₖ(x | y). The draft's identity gives
log(a₁ + a₂) = log a₁ + log(1 + a₂/a₁), and Eq. 14 adds log a₂ to that. With a₁ = a₂ = ½ its left
side is 0 and its right side −log 2. Nor does the remainder L(x, y) cancel between the classes: it
holds ratios of likelihoods, which depend on both x and y.

So the sum of log odds in Eq. 16 belongs to the product Πₖ Pₖ(x | y), a product of experts, and to
no mixture. It is still a sound way to join lexicons, and is what a repeated `--lexicon` does: each
is fitted apart, and their log odds are added. A word in several lexicons counts in each.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln, logsumexp

from polydrift.lexicon.sums import Floats, Sums, addable


class Classifier(NamedTuple):
    """One lexicon's parameters. `mu` and `gamma` are words by components."""

    signs: Floats  # +1, -1, or 0 for a word that only another lexicon holds
    mu: Floats
    gamma: Floats
    tau: float  # infinite for the multinomial rule


def counting(signs: Floats) -> Classifier:
    """Eq. 1, as the case of Eq. 7 in which every occurrence adds ±1 to the log odds."""
    gamma = math.tanh(0.5) * np.abs(signs)[:, None]
    return Classifier(signs, np.ones_like(gamma), gamma, math.inf)


def burst_sums(counts: csr_array, lengths: Floats) -> Sums:
    """Σ x and Σ x² for each word, Σ N and Σ N²."""
    return counts.sum(axis=0), counts.power(2).sum(axis=0), lengths.sum(), (lengths**2).sum()


def concentration(sums: Sums) -> float:
    """τ by moments, from `burst_sums`; infinite if words are no burstier than a multinomial's."""
    occurrences, squares, s1, s2 = sums
    mu = occurrences / s1
    weight = mu * (1 - mu)
    spread = np.sum(weight * (mu * s2 - squares))
    excess = np.sum(weight * (squares - mu**2 * (s2 - s1) - mu * s1))
    return float(spread / excess) if spread > 0 and excess > 0 else math.inf


def _log_ratios(counts: csr_array, classifier: Classifier) -> tuple[csr_array, Floats, Floats]:
    """Each word's term of log Λ, the likelihood ratio against γ = 0, under either class.

    A term depends only on the word and its count, so it is computed once for each such pair.
    Returns views by pairs, then pairs by components for the positive and the negative class.
    """
    n_words = counts.shape[1]
    pairs, columns = np.unique(
        counts.data.astype(np.int64) * n_words + counts.indices, return_inverse=True
    )
    x, words = pairs[:, None] // n_words, pairs % n_words
    tilt = classifier.signs[words, None] * classifier.gamma[words]
    holds = csr_array(
        (np.ones(len(columns)), columns, counts.indptr), shape=(counts.shape[0], len(pairs))
    )
    if math.isinf(classifier.tau):
        return holds, x * np.log1p(tilt), x * np.log1p(-tilt)

    def rising(a: Floats) -> Floats:
        return np.asarray(gammaln(x + a) - gammaln(a))

    base = classifier.tau * classifier.mu[words]
    neutral = rising(base)
    return holds, rising(base * (1 + tilt)) - neutral, rising(base * (1 - tilt)) - neutral


def log_odds(counts: csr_array, responsibilities: Floats, classifier: Classifier) -> Floats:
    """log Σ r Λ(x | positive) − log Σ r Λ(x | negative); with one component, Eq. 7."""
    holds, positive, negative = _log_ratios(counts, classifier)
    # Rounding also leaves a tie at exactly 0.
    return addable(
        logsumexp(holds @ positive, b=responsibilities, axis=1)
        - logsumexp(holds @ negative, b=responsibilities, axis=1)
    )


def evidence(counts: csr_array, responsibilities: Floats, classifier: Classifier) -> Floats:
    """What each stored count adds to its view's log odds, in the view's likeliest component."""
    holds, positive, negative = _log_ratios(counts, classifier)
    components = np.repeat(responsibilities.argmax(axis=1), np.diff(counts.indptr))
    return addable((positive - negative)[holds.indices, components])
