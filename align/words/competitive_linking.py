"""Matching the words of partner sentences nearly one to one.

A second "of" or "energy" would else be explained by the first one's partner. Of the words that want
one partner, that wins whose neighbours are matched near the partner too.
"""

from typing import NamedTuple

import numpy as np

from polydrift.align.words.links import Links, Strengths, keep_best
from polydrift.align.words.match import Match
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled

# A word's partner lies within so many words of its own place in the sentence.
REACH = 48
# A word claims so many partners at most, which keeps the work linear.
_CLAIMS = 16
# Words this near are neighbours. A link without matched neighbours counts as if it had this much.
NEAR, ALONE = 3, 0.3


class Claims(NamedTuple):
    """Pairs of words that are linked, each word by its number in its own text."""

    ours: Ints
    theirs: Ints
    strengths: Strengths
    # The strength, and more if the words' neighbours are linked too.
    weights: Floats


def claims_in(match: Match, pairs: SentencePairs) -> Claims:
    """Return the linked words within some pairs of sentences."""
    own, other = match.own.text, match.other.text
    starts, theirs, strengths = _word_pairs(
        match.links,
        pairs.own.searchsorted(np.arange(own.n_sentences + 1)),
        pairs.other,
        own.terms,
        own.sentence_starts,
        other.terms,
        other.sentence_starts,
    )
    # Words of two texts are no neighbours.
    places = theirs + NEAR * other.text_of_terms[other.terms[theirs]].astype(np.int32)
    weights = strengths * (ALONE + _neighbours(starts, places, strengths))
    return Claims(np.arange(len(own.terms)).repeat(np.diff(starts)), theirs, strengths, weights)


def won_matches(match: Match, pairs: SentencePairs) -> tuple[Floats, Floats]:
    """Return each word's best link within the pairs, less as far as another has the partner."""
    ours, theirs, strengths, weights = claims_in(match, pairs)

    def won(words: Ints, n_words: int, wanted: Ints, n_wanted: int) -> Floats:
        best, found = np.zeros(n_wanted), np.zeros(n_words)
        np.maximum.at(best, wanted, weights)
        np.maximum.at(found, words, strengths * weights / best[wanted])
        return found

    here, there = (ours, len(match.own.text.terms)), (theirs, len(match.other.text.terms))
    return won(*here, *there), won(*there, *here)


@compiled
def _word_pairs(
    links: Links,
    pair_starts: Ints,
    partners: Ints,
    own_terms: Ints,
    own_starts: Ints,
    other_terms: Ints,
    other_starts: Ints,
) -> tuple[Ints, Ints, Strengths]:
    """For each word, the words of its sentence's partners to which it is linked best."""
    starts, n = np.zeros(len(own_terms) + 1, np.int32), 0
    words = np.empty(len(own_terms) * _CLAIMS, np.int32)
    strengths, by_term = np.empty(len(words), np.float32), np.zeros(len(other_terms), np.float32)
    for sentence in range(len(own_starts) - 1):
        first, last = own_starts[sentence], own_starts[sentence + 1]
        for word in range(first, last):
            start, end = links.starts[own_terms[word]], links.starts[own_terms[word] + 1]
            for link in range(start, end):
                by_term[links.targets[link]] = links.strengths[link]
            for partner in partners[pair_starts[sentence] : pair_starts[sentence + 1]]:
                low, high = other_starts[partner], other_starts[partner + 1]
                place = low + (high - low) * (word - first) // (last - first)
                for theirs in range(max(low, place - REACH), min(high, place + REACH)):
                    strength = by_term[other_terms[theirs]]
                    if strength > 0:
                        n = keep_best(words, strengths, starts[word], n, _CLAIMS, theirs, strength)
            for link in range(start, end):
                by_term[links.targets[link]] = 0
            starts[word + 1] = n
    return starts, words[:n], strengths[:n]


@compiled
def _neighbours(starts: Ints, theirs: Ints, strengths: Strengths) -> Floats:
    """For each pair of words, the strengths of the other pairs that are near it in both texts."""
    sums = np.zeros(len(theirs))
    for word in range(len(starts) - 1):
        first, last = starts[max(word - NEAR, 0)], starts[min(word + NEAR + 1, len(starts) - 1)]
        for pair in range(starts[word], starts[word + 1]):
            for near in range(first, last):
                if near != pair and abs(theirs[near] - theirs[pair]) <= NEAR:
                    sums[pair] += strengths[near]
    return sums
