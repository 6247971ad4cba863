"""Whether two articles call their subject by the same name: in their titles and first words."""

from typing import NamedTuple

import numpy as np

from polydrift.signals.anchors.rows import Floats
from polydrift.signals.matching.links import Side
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
    cosine = _cosine(match, _first_words(match.own), _first_words(match.other))
    own, other = map(_title_share, (match.own, match.other), match.found_in(_TITLES))
    return NameMisfits(-np.log(cosine + _CHANCE), -np.log(np.minimum(own, other)))


def _first_words(side: Side) -> Floats:
    terms = side.text.terms[side.text.sentence_starts[1] :][: len(_FADING)]
    return np.bincount(terms, _FADING[: len(terms)], len(side.rarities)) * side.rarities


def _cosine(match: Match, own: Floats, other: Floats) -> float:
    """Of two vectors of terms, each term taken with its best link."""
    links = match.links
    products = links.firm * own[links.sources] * other[links.targets]
    shared = sum(best.sum() for best in links.best(products, len(other))) / 2
    return float(shared / np.sqrt(((own**2).sum() + 1) * ((other**2).sum() + 1)))


def _title_share(side: Side, found: Floats) -> float:
    """NaN unless the text bears its title out: a table may give all views the same one."""
    n = side.text.sentence_starts[1]
    title, weights = side.text.terms[:n], side.rarities[side.text.terms[:n]]
    if 3 * np.count_nonzero(np.bincount(side.text.terms)[title] > np.bincount(title)[title]) <= n:
        return np.nan
    return float(((weights * found[:n]).sum() + _PRIOR_FOUND) / (weights.sum() + _PRIOR_WEIGHT))
