"""Cluster views into domains by the words they hold, with variational inference."""

import hashlib
import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr, softmax

from polydrift.lexicon.sums import Bags, Floats, Mask, Sums, Total, addable
from polydrift.lexicon.weights import MixingPrior, dirichlet

STARTS = 3
MIN_ITERATIONS, MAX_ITERATIONS = 10, 100
TOLERANCE = 1e-6


class Domains(NamedTuple):
    """Expected log parameters, with a column for each component."""

    words: Floats  # a row for each domain word, 0 if it is not used
    weights: Floats  # a row for each group

    def responsibilities(self, bags: Bags) -> Floats:
        return addable(softmax(bags.presence @ self.words + self.weights[bags.groups], axis=1))


def one_domain(n_words: int, n_groups: int) -> Domains:
    return Domains(np.zeros((n_words, 1)), np.zeros((n_groups, 1)))


class _Start(NamedTuple):
    domains: Domains
    beta: Floats
    sizes: Floats
    bound: float


def cluster(total: Total, usable: Mask, n_groups: int, prior: MixingPrior, seed: str) -> Domains:
    """The best of several starts, which share each pass over the corpus. Largest domain first."""
    if not usable.any():
        return one_domain(len(usable), n_groups)
    k = prior.n_components
    sums = total(partial(_random_sums, seed=seed, n_components=k, n_groups=n_groups))
    running = [
        _update(words, sizes, entropy, np.full(k, 1 / k), usable, prior)
        for words, sizes, entropy in zip(*sums, strict=True)
    ]
    finished: list[_Start] = []
    for iteration in range(1, MAX_ITERATIONS):
        sums = total(partial(_expected_sums, starts=[start.domains for start in running]))
        previous, running = running, []
        for old, words, sizes, entropy in zip(previous, *sums, strict=True):
            new = _update(words, sizes, entropy, old.beta, usable, prior)
            settled = math.isclose(new.bound, old.bound, rel_tol=TOLERANCE)
            (finished if settled and iteration >= MIN_ITERATIONS else running).append(new)
        if not running:
            break
    best = max(finished + running, key=lambda start: start.bound)
    filled = best.sizes >= min(1, best.sizes.max())
    return Domains(best.domains.words[:, filled], best.domains.weights[:, filled])


def _update(
    words: Floats, sizes: Floats, entropy: Floats, beta: Floats, usable: Mask, prior: MixingPrior
) -> _Start:
    """The M step. With the parameters at their optimum, the bound is evidence plus entropy."""
    order = np.argsort(-sizes.sum(axis=0), kind="stable")
    sizes = sizes[:, order]
    components = dirichlet(words[usable].T[order])
    weights, beta = prior.update(sizes, beta[order])
    log_words = np.zeros_like(words)
    log_words[usable] = components.expected_log.T
    bound = components.evidence + weights.evidence + float(entropy)
    return _Start(Domains(log_words, weights.expected_log), beta, sizes.sum(axis=0), bound)


def _expected_sums(bags: Bags, starts: list[Domains]) -> Sums:
    """The E step."""
    shares = [domains.responsibilities(bags) for domains in starts]
    return _sums(bags, shares, n_groups=len(starts[0].weights))


def _random_sums(bags: Bags, seed: str, n_components: int, n_groups: int) -> Sums:
    """Responsibilities from Dirichlet(1) that depend on nothing but the seed and the document."""
    size = 4 * STARTS * n_components
    noise = b"".join(
        hashlib.shake_128(f"{seed} {key}".encode()).digest(size) for key in bags.keys.tolist()
    )
    draws = -np.log((np.frombuffer(noise, "<u4") + 0.5) / 2**32).reshape(-1, STARTS, n_components)
    shares = addable(draws / draws.sum(axis=2, keepdims=True))
    return _sums(bags, list(shares.swapaxes(0, 1)), n_groups)


def _sums(bags: Bags, shares: list[Floats], n_groups: int) -> Sums:
    """For each start: words by components, groups by components, and the entropy of r."""
    n_views = len(bags.groups)
    members = csr_array(
        (np.ones(n_views), (bags.groups, np.arange(n_views))), shape=(n_groups, n_views)
    )
    return (
        np.array([bags.presence.T @ r for r in shares]),
        np.array([members @ r for r in shares]),
        np.array([addable(entr(r).sum(axis=1)).sum() for r in shares]),
    )
