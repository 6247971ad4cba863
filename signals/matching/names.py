"""Whether two articles call their subject by the same name: in their titles and first words."""

from math import isnan, log, nan, sqrt
from typing import NamedTuple

import numpy as np

from polydrift.sampler.compiled import compiled
from polydrift.signals.anchors.rows import Floats, Ints
from polydrift.signals.matching.links import firmest
from polydrift.signals.matching.match import Match
from polydrift.signals.matching.similarity import SentencePairs

# What each of a text's first words counts. Of 3, 10 and 40 words to fall by a factor of e, 3 did
# best on near swaps planted in the corpora of `benchmarks/fit_views.py`.
_FADING = np.exp(-np.arange(16) / 3)
# About what the first words of unrelated texts share. It is added before a logarithm.
_CHANCE = 0.05
# A share is drawn to a sixth, as if by one more word of three nats, which is fairly rare.
_PRIOR_FOUND, _PRIOR_WEIGHT = 0.5, 3.0
_TITLES = SentencePairs(np.zeros(1, np.int32), np.zeros(1, np.int32), np.ones(1))


class NameMisfits(NamedTuple):
    """Each is the negative logarithm of a share that matches."""

    first_words_misfit: float
    # Of the two titles, the one that is matched worse.
    title_misfit: float


def name_misfits(match: Match) -> NameMisfits:
    """Of two excerpts."""
    own, other = (
        (side.text.terms, int(side.text.sentence_starts[1]), side.rarities)
        for side in (match.own, match.other)
    )
    (ours, our_norm), (theirs, their_norm) = _first_words(*own), _first_words(*other)
    # The cosine of two vectors of terms, each term taken with its best link.
    shared = np.concatenate(firmest(match.links, ours, theirs)).sum() / 2
    cosine = shared / sqrt(our_norm * their_norm)
    found = match.found_in(_TITLES)
    shares = _title_share(*own, found[0]), _title_share(*other, found[1])
    return NameMisfits(-log(cosine + _CHANCE), nan if isnan(sum(shares)) else -log(min(shares)))


@compiled
def _first_words(terms: Ints, n_title: int, rarities: Floats) -> tuple[Floats, float]:
    """A weight for each term, and the sum of their squares plus one."""
    weights, norm = np.zeros(len(rarities)), 1.0
    for n in range(min(len(_FADING), len(terms) - n_title)):
        weights[terms[n_title + n]] += _FADING[n]
    for term in range(len(weights)):
        weights[term] *= rarities[term]
        norm += weights[term] ** 2
    return weights, norm


@compiled
def _title_share(terms: Ints, n_title: int, rarities: Floats, found: Floats) -> float:
    """NaN unless the text bears its title out: a table may give all views the same one."""
    is_in_text = np.zeros(len(rarities))
    for word in range(n_title, len(terms)):
        is_in_text[terms[word]] = 1
    borne_out = matched = whole = 0.0
    for word in range(n_title):
        borne_out += is_in_text[terms[word]]
        matched += rarities[terms[word]] * found[word]
        whole += rarities[terms[word]]
    return (matched + _PRIOR_FOUND) / (whole + _PRIOR_WEIGHT) if 3 * borne_out > n_title else nan
