"""How new each word of a text is beside another, from 0 to 1.

A word's own match says little: synonyms go unmatched, and common words match by chance. So it is
weighed with its neighbours' matches and its sentence's. `benchmarks/fit_passages.py`
fits the weights. Any measure of similarity may supply a `Support`.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from polydrift.align.words.competitive_linking import won_matches
from polydrift.align.words.links import Side
from polydrift.align.words.match import Match
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.logistic import expit, log_odds_of
from polydrift.text.characters import DIGIT
from polydrift.text.stems import Stemmed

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
# The mean match in partners that a fair glossary reaches. Below it, misses are partly its fault.
_FAIR_MATCH = 0.4


class Support(NamedTuple):
    """What another text offers to one text's sentences and words. Matches run from 0 to 1."""

    # With this text's sentences as `own`, in any order.
    partners: SentencePairs
    # For each word, its best match in its sentence's partners, and in the whole text.
    in_partners: Floats
    anywhere: Floats


class Usual(NamedTuple):
    """What other documents in the same two languages lead one to expect of a text."""

    # In partner sentences: the match of each of its words, and the mean word's of either language.
    matches: Floats
    mean_match: float
    # Log ratios: of the languages' sentences in characters, and of their texts in words.
    sentence_ratio: float
    text_ratio: float


def supports(match: Match) -> tuple[Support, Support]:
    """For the words of either text."""
    pairs = match.partners
    turned = SentencePairs(pairs.other, pairs.own, pairs.similarity)
    own, other = zip(won_matches(match, pairs), match.found_anywhere(), strict=True)
    return Support(pairs, *own), Support(turned, *other)


def word_features(
    side: Side, other: Side, support: Support, usual: Usual | None = None
) -> dict[str, Floats]:
    """A miss means more in a word that is usually matched."""
    sentences, n = side.text.sentence_of_words, side.text.n_sentences
    weights = side.rarities[side.text.terms] + _RARITY
    of_sentences = _of_sentences(side.text, other.text, support.partners, usual)
    features = {name: own[sentences] for name, own in of_sentences.items()}
    features |= {"rarity": weights / weights.max(), "miss": 1 - support.in_partners}
    features |= {"miss.2": _nearby(features["miss"], weights, sentences, 2)}
    misses = [features["miss"], 1 - support.anywhere]
    if usual is not None:
        ones = np.ones(len(weights))
        lacks_figure = (side.text.kinds[side.text.terms] == DIGIT) * misses[1]
        surplus = text_ratios(side.text, other.text)[0] - usual.text_ratio
        features |= {
            "usual": usual.matches,
            "glossary": ones * min(0, usual.mean_match - _FAIR_MATCH),
            "longer.text": ones * min(max(surplus, 0), _MOST_UNEVEN),
            "figures.12": _nearby(lacks_figure, ones, sentences, 12),
        }
        weights = weights * usual.matches
        misses = [1 - np.minimum(1, (1 - miss) / (usual.matches + _USUAL)) for miss in misses]
    for name, miss, widths in zip(("here", "anywhere"), misses, ((2, 12, 40), (5,)), strict=True):
        features |= {
            f"{name}.{width}": _nearby(miss, weights, sentences, width) for width in widths
        }
        sums, sizes = np.bincount(sentences, weights * miss, n), np.bincount(sentences, weights, n)
        features[f"{name}.sentence"] = sums[sentences] / sizes[sentences]
    if usual is not None:
        # Texts that share only a part tend to share their beginning.
        features["late"] = np.linspace(-0.5, 0.5, len(weights)) * features["anywhere.5"].mean()
    return features


def novelties(features: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    return np.asarray(expit(log_odds_of(weights, features)))


def _nearby(values: Floats, weights: Floats, sentences: Ints, width: int) -> Floats:
    places = np.arange(len(values)) + _PAUSE * sentences
    spread = np.zeros((2, places[-1] + 1))
    spread[:, places] = values * weights, weights
    window = _WINDOWS[width]
    sums = [np.convolve(row, window)[places + len(window) // 2] for row in spread]
    return np.asarray(sums[0] / sums[1])


def text_ratios(own: Stemmed, other: Stemmed) -> Floats:
    """Return the log ratio of the numbers of words of each text and its partner."""
    return np.asarray(np.log((own.text_lengths + 1) / (other.text_lengths + 1)))


def sentence_lengths(text: Stemmed) -> Ints:
    return np.asarray(text.spans[:, 1] - text.spans[:, 0] + _CHARACTERS)


def _of_sentences(
    own: Stemmed, other: Stemmed, pairs: SentencePairs, usual: Usual | None
) -> dict[str, Floats]:
    n = own.n_sentences
    similarity = np.zeros(n)
    np.maximum.at(similarity, pairs.own, pairs.similarity)
    # A partner of several sentences is shared among them by their lengths.
    sharers = np.bincount(pairs.other, sentence_lengths(own)[pairs.own])[pairs.other]
    ratios, trust = np.log(sharers / sentence_lengths(other)[pairs.other]), pairs.similarity**2
    # The usual ratio counts as one perfect pair: two short texts cannot tell their own.
    expected, prior = (usual.sentence_ratio, 1.0) if usual else (0.0, 1e-12)
    ratio = (ratios @ trust + expected * prior) / (trust.sum() + prior)
    answered = np.bincount(pairs.own, np.exp(ratio - ratios), n)
    is_alone = answered == 0
    uneven = -np.log(answered + is_alone)
    return {
        "alone": is_alone.astype(np.float64),
        "similarity": similarity,
        "longer": uneven.clip(0, _MOST_UNEVEN),
        "shorter": (-uneven).clip(0, _MOST_UNEVEN),
    }
