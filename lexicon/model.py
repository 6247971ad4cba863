"""Fit one language by any method, and score its views.

A true mixture needs a latent component z for each view. Split a view into its lexicon words x and
its domain words w, let w depend on z alone, and let the class be independent of z. Then rₖ = P(z =
k | w) needs no label, and

    log odds = log Σₖ rₖ Λₖ(x | positive) − log Σₖ rₖ Λₖ(x | negative)

Using Λ in the likelihood's place leaves the choice of component to the domain words alone.

1. Cluster. Domain words are the 5,000 most widespread outside the lexicons that are in at least 5
   views and under 20% of them. Each counts once in a view. A component is a multinomial φₖ over
   them with a Dirichlet(1) prior. Variational inference alternates rₖ ∝ exp(E log πₖ + Σ E log
   φₖᵥ) with the posteriors below, in which nₖ = Σ rₖ. The bound is then the log marginal
   likelihood of the expected counts plus the entropy of r. The best of three starts wins, each run
   until the bound changes by under 10⁻⁶ of itself, or 100 times.

- `mixture`: Dirichlet(1); Dirichlet(1 + n).
- `dp`: πₖ = vₖ (1 − v₁) … (1 − vₖ₋₁), with vₖ from Beta(1, 1), cut at 20 (Eq. 18); vₖ from Beta(1
  + nₖ, 1 + the later components' n).
- `hdp`: Dirichlet(5β) for each group g, with β from such sticks; Dirichlet(5β + n_g). β is the
  sticks' mean given the expected numbers of tables, Σ_g 5βₖ [ψ(5βₖ + n_gk) − ψ(5βₖ)].

2. Cluster again without tone. Components would otherwise split by sentiment and swallow the
   signal. A domain word goes if the views that hold it differ from their component's mean
   `bayeslex` tone by 1.5 standard errors or more. Components with n < 1 are dropped.
3. Fit one γ⁰. Each component's μ is smoothed with 2,000 tokens of the pooled one. Words meet by
   chance within components, so μᵢM becomes Σₖ sₖ μₖᵢ Mₖ / s, with sₖ = Σ rₖ N(N − 1).
4. Refine γ three times. With p a view's probability of being positive, a word has dₖ = ± Σ rₖ (2p
   − 1) x and mₖ = Σ rₖ x, whose ratio estimates γₖ. It is shrunk twice: G = (Σ d + 20 γ⁰) / (Σ m +
   20), then γₖ = clip((dₖ + 50 G) / (mₖ + 50)). Each component is balanced under its own μ. A word
   can fade in a domain, but cannot change sides.

Every step needs only sums over views. Their terms are rounded to 16 binary places, so that they
add exactly in any order, and a view's random start comes from a hash of the seed and its `doc_id`.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from polydrift.lexicon.bayeslex import REFINEMENTS, from_moments, refine
from polydrift.lexicon.domains import MAX_ITERATIONS, Domains, cluster, one_domain
from polydrift.lexicon.rules import Classifier, counting, evidence, log_odds
from polydrift.lexicon.sums import Bags, Floats, Mask, Sums, Total, addable
from polydrift.lexicon.weights import prior_of

MAX_ASSOCIATION = 1.5  # |z| between a domain word and tone


class Model(NamedTuple):
    """Classifiers over the same words, one for each lexicon, and the domains that they share."""

    classifiers: list[Classifier]
    domains: Domains

    def log_odds(self, bags: Bags) -> Floats:
        """Eq. 16: several lexicons add up, as a product of experts."""
        r = self.domains.responsibilities(bags)
        return np.asarray(sum(log_odds(bags.counts, r, each) for each in self.classifiers))

    def evidence(self, bags: Bags) -> Floats:
        """What each stored count of `bags.counts` adds to its view's log odds."""
        r = self.domains.responsibilities(bags)
        return np.asarray(sum(evidence(bags.counts, r, each) for each in self.classifiers))


class Problem(NamedTuple):
    """What to fit in one language."""

    lexicons: Floats  # lexicons by words: +1, -1 or 0. Every word must occur in the corpus.
    method: str
    tau: float
    n_domain_words: int
    n_groups: int = 1  # more only for `hdp`
    n_components: int = 4  # of `mixture`
    seed: int = 0

    @property
    def most_passes(self) -> int:
        """How often `fit` may call `total`."""
        moments = 3 * len(self.lexicons)
        mixture = 2 * (moments + MAX_ITERATIONS + 1) + REFINEMENTS * len(self.lexicons)
        return {"count": 0, "bayeslex": moments}.get(self.method, mixture)


def fit(total: Total, problem: Problem) -> Model:
    lexicons, method, tau, n_words, n_groups, n_components, seed = problem
    whole = one_domain(n_words, n_groups)
    if method == "count":
        return Model([counting(signs) for signs in lexicons], whole)
    plain = Model([from_moments(total, signs, tau, whole) for signs in lexicons], whole)
    if method == "bayeslex":
        return plain

    # Left to all the words, the components split by tone and swallow the signal.
    prior = prior_of(method, n_components)
    first = cluster(total, np.ones(n_words, bool), n_groups, prior, f"{seed} first")
    domains = cluster(total, _toneless(total, plain, first), n_groups, prior, f"{seed} second")
    shared = [from_moments(total, signs, tau, domains) for signs in lexicons]
    return Model([refine(total, classifier, domains) for classifier in shared], domains)


def _toneless(total: Total, plain: Model, domains: Domains) -> Mask:
    """The domain words whose presence says nothing of a view's tone within its domain."""
    holders, sizes, tones = total(partial(_domain_tones, plain=plain, domains=domains))
    sizes = np.maximum(sizes, 1e-9)
    residuals, first, second = total(
        partial(_residual_tones, plain=plain, domains=domains, means=tones / sizes)
    )
    variance = second / sizes.sum() - (first / sizes.sum()) ** 2
    spread = np.sum(holders * (1 - holders / sizes), axis=1)
    return np.asarray(residuals**2 < MAX_ASSOCIATION**2 * variance * spread)


def _tones(bags: Bags, model: Model) -> Floats:
    """Log odds for each hundred tokens, a scale on which `addable` loses nothing that matters."""
    return 100 * model.log_odds(bags) / np.maximum(bags.lengths, 1)


def _domain_tones(bags: Bags, plain: Model, domains: Domains) -> Sums:
    r = domains.responsibilities(bags)
    tones = addable(r * _tones(bags, plain)[:, None])
    return bags.presence.T @ r, r.sum(axis=0), tones.sum(axis=0)


def _residual_tones(bags: Bags, plain: Model, domains: Domains, means: Floats) -> Sums:
    e = addable(_tones(bags, plain) - np.sum(domains.responsibilities(bags) * means, axis=1))
    return bags.presence.T @ e, e.sum(), addable(e**2).sum()
