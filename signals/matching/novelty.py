"""How new each word of a text is beside another, from 0 to 1.

A word's own match says little: synonyms go unmatched, and common words match by chance. So it is
weighed with its neighbours' matches and its sentence's. `benchmarks/fit_passages.py`
fits the weights. Any measure of similarity may supply a `Support`.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.ndimage import correlate1d
from scipy.special import expit

from polydrift.signals.anchors.rows import Floats, Ints
from polydrift.signals.matching.claims import won_matches
from polydrift.signals.matching.links import Side
from polydrift.signals.matching.match import Match
from polydrift.signals.matching.similarity import SentencePairs
from polydrift.signals.weights import BIAS

# From here up, a word counts as new.
NEW = 0.5
# Gaussian windows by their deviation in words: a phrase, a clause, a sentence, a paragraph.
_WINDOWS = {n: np.exp(-((np.arange(-3 * n, 3 * n + 1) / n) ** 2) / 2) for n in (2, 5, 12, 40)}
# The end of a sentence parts two words as so many words would.
_PAUSE = 8
# Added to a word's rarity, to its usual match, and to a sentence's characters, so that none is 0.
_RARITY, _USUAL, _CHARACTERS = 0.5, 0.1, 10
# In nats: sentences that are further out of proportion say no more.
_MOST_UNEVEN = 1.5


class Support(NamedTuple):
    """What another text offers to one text's sentences and words. Matches run from 0 to 1."""

    # With this text's sentences as `own`, in any order.
    partners: SentencePairs
    # For each word, its best match in its sentence's partners, and in the whole text.
    in_partners: Floats
    anywhere: Floats


def supports(match: Match) -> tuple[Support, Support]:
    """For the words of either text."""
    pairs = match.partners
    turned = SentencePairs(pairs.other, pairs.own, pairs.similarity)
    own, other = zip(won_matches(match), match.found_anywhere(), strict=True)
    return Support(pairs, *own), Support(turned, *other)


def word_features(
    side: Side, other: Side, support: Support, usual: Floats | None = None
) -> dict[str, Floats]:
    """`usual` is each word's match in other documents: a miss means more where that is high."""
    sentences, n = side.text.sentence_of_words, side.text.n_sentences
    weights = side.rarities[side.text.terms] + _RARITY
    features = {name: own[sentences] for name, own in _of_sentences(side, other, support).items()}
    features |= {"rarity": weights / weights.max(), "miss": 1 - support.in_partners}
    features |= {"miss.2": _nearby(features["miss"], weights, sentences, 2)}
    misses = [features["miss"], 1 - support.anywhere]
    if usual is not None:
        features["usual"], weights = usual, weights * usual
        misses = [1 - np.minimum(1, (1 - miss) / (usual + _USUAL)) for miss in misses]
    for name, miss, widths in zip(("here", "anywhere"), misses, ((2, 12, 40), (5,)), strict=True):
        features |= {
            f"{name}.{width}": _nearby(miss, weights, sentences, width) for width in widths
        }
        sums, sizes = np.bincount(sentences, weights * miss, n), np.bincount(sentences, weights, n)
        features[f"{name}.sentence"] = sums[sentences] / sizes[sentences]
    return features


def novelties(features: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    terms = (weight * features[name] for name, weight in weights.items() if name != BIAS)
    return np.asarray(expit(weights[BIAS] + sum(terms)))


def _nearby(values: Floats, weights: Floats, sentences: Ints, width: int) -> Floats:
    places = np.arange(len(values)) + _PAUSE * sentences
    spread = np.zeros((2, places[-1] + 1))
    spread[:, places] = values * weights, weights
    sums = correlate1d(spread, _WINDOWS[width], mode="constant")[:, places]
    return np.asarray(sums[0] / sums[1])


def _of_sentences(side: Side, other: Side, support: Support) -> dict[str, Floats]:
    n, pairs = side.text.n_sentences, support.partners
    lengths, theirs = (np.diff(s.text.spans)[:, 0] + _CHARACTERS for s in (side, other))
    similarity = np.zeros(n)
    np.maximum.at(similarity, pairs.own, pairs.similarity)
    # A partner of several sentences is shared among them by their lengths.
    sharers = np.bincount(pairs.other, lengths[pairs.own])[pairs.other]
    ratios = np.log(sharers / theirs[pairs.other])
    trust = pairs.similarity**2 + 1e-12
    ratio = (ratios * trust).sum() / trust.sum() if len(trust) else 0.0
    answered = np.bincount(pairs.own, np.exp(ratio - ratios), n)
    is_alone = answered == 0
    uneven = -np.log(answered + is_alone)
    return {
        "alone": is_alone.astype(np.float64),
        "similarity": similarity,
        "longer": uneven.clip(0, _MOST_UNEVEN),
        "shorter": (-uneven).clip(0, _MOST_UNEVEN),
    }
