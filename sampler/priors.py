"""Eq. 9 and the joint likelihood. Both need only histograms of counts, which add up over shards."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, gammaln

from polydrift.sampler.counts import Counts, owners
from polydrift.sampler.model import Model

# An empty topic would send its α to 0, and the next update to NaN.
_FLOOR = 1e-6
_ITERATIONS = 5

Histogram = tuple[NDArray[np.int64], NDArray[np.int64]]  # counts, and how often each occurs


def word_histograms(model: Model) -> list[Histogram]:
    """For each language, the histogram of N_ℓkt."""
    edges = model.word_topics.starts[model.lang_starts[1:-1]]
    return [
        np.unique(part, return_counts=True) for part in np.split(model.word_topics.values, edges)
    ]


def pooled(histograms: Sequence[Histogram]) -> Histogram:
    counts, times = map(np.concatenate, zip(*histograms, strict=True))
    counts, places = np.unique(counts, return_inverse=True)
    return counts, np.bincount(places, times).astype(np.int64)


def next_alpha(alpha: NDArray[np.float64], histogram: Counts) -> NDArray[np.float64]:
    """Eq. 9 for α. Row k of `histogram` is that of N_dyk, and its last row that of N_dy."""
    rows = owners(histogram.starts)
    if not len(rows):
        return alpha
    for _ in range(_ITERATIONS):
        prior = np.append(alpha, alpha.sum())
        terms = digamma(histogram.columns + prior[rows]) - digamma(prior)[rows]
        sums = np.bincount(rows, histogram.values * terms, len(prior))
        alpha = np.maximum(alpha * sums[:-1] / sums[-1], _FLOOR)
    return alpha


def next_beta(model: Model, histograms: list[Histogram]) -> NDArray[np.float64]:
    """Eq. 9 for β. A language without tokens keeps its value."""
    beta, sizes = model.beta.copy(), np.diff(model.lang_starts)
    for lang in np.flatnonzero(model.totals.any(axis=1)):
        counts, times = histograms[lang]
        for _ in range(_ITERATIONS):
            prior, mass = beta[lang], beta[lang] * sizes[lang]
            words = np.sum(times * (digamma(counts + prior) - digamma(prior)))
            topics = np.sum(digamma(model.totals[lang] + mass) - digamma(mass))
            beta[lang] = max(prior * words / (sizes[lang] * topics), _FLOOR)
    return beta


def log_likelihood(model: Model, clusters: Counts, words: list[Histogram]) -> float:
    """ln P(W, Z | S, α, β), with θ and φ integrated out."""
    rows = owners(clusters.starts)
    prior = np.append(model.alpha, model.alpha.sum())[rows]
    terms = clusters.values * (gammaln(clusters.columns + prior) - gammaln(prior))
    total = np.sum(np.where(rows < len(model.alpha), terms, -terms))
    masses = np.diff(model.lang_starts) * model.beta
    for lang in np.flatnonzero(model.totals.any(axis=1)):
        (counts, times), beta = words[lang], model.beta[lang]
        total += np.sum(times * (gammaln(counts + beta) - gammaln(beta)))
        total -= np.sum(gammaln(model.totals[lang] + masses[lang]) - gammaln(masses[lang]))
    return float(total)
