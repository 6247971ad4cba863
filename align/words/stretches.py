"""The stretch of an article that has least to do with the rest of it and with another version.

A word in a stretch is *supported* if the other version has it, or its own text outside the stretch.
An article's own sections keep naming its subject, and a foreign text does not. The constants were
chosen on insertions planted in leads (benchmarks/fit_views.py plants them alike).
"""

import math
from typing import NamedTuple

import numpy as np

from polydrift.align.words.links import Side
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled, inlined

# Rarity up to this many nats tells nothing: every third text has such a word.
COMMON = 1.0
# The chance that a rare word is supported: by accident, and because its stretch belongs.
BY_ACCIDENT, BY_BELONGING = 0.03, 0.15
# About the length of the openings in which rarities are counted.
WORDS_A_VIEW = 150
# Shares are drawn to the usual one, as if by two more words; chance is added before a logarithm.
USUAL_SUPPORT, PRIOR_WORDS, CHANCE = 0.3, 2, 0.05
# Less of a text says too little, and more is the text itself.
LEAST_SHARE, GREATEST_SHARE = 0.15, 0.6
# In choosing a stretch, what its odds count beside its contrast.
ODDS_SHARE = 0.3
# The title and the first sentence say what the subject is, and so are never foreign.
SPARED = 2


class Stretches(NamedTuple):
    """One for each excerpt. All is NaN for one that has none."""

    # Its first and last sentence.
    first: Floats
    last: Floats
    # The log likelihood ratio that its words are those of a foreign text, damped by inverse sinh.
    stretch_odds: Floats
    # How much less it is supported than the rest is by the other version, as a log ratio.
    stretch_contrast: Floats
    # The root of the share of it that repeats its own unsupported words, as a subject's name does.
    stretch_cohesion: Floats


def strangest_stretches(side: Side, found: Floats, wanted: Ints, n_other_words: Ints) -> Stretches:
    """Return those of the wanted texts, whose other versions have so many words.

    `found` says of each term how surely the other version has it.
    """
    if not len(wanted):
        return Stretches(*np.empty((len(Stretches._fields), 0)))
    text = side.text
    n_words = text.text_lengths
    n_words[wanted] += n_other_words
    absent = np.exp(-np.exp(-side.rarities) * n_words[text.text_of_terms] / WORDS_A_VIEW)
    if_supported = np.log((1 - absent * (1 - BY_ACCIDENT)) / (1 - absent * (1 - BY_BELONGING)))
    weights = np.maximum(side.rarities - COMMON, 0) + 0.01
    sentences = text.sentence_starts, text.text_starts
    return Stretches(*_search(text.terms, *sentences, wanted, weights, if_supported, found).T)


@compiled
def _search(
    terms: Ints,
    starts: Ints,
    texts: Ints,
    wanted: Ints,
    weights: Floats,
    if_supported: Floats,
    found: Floats,
) -> Floats:
    """Each stretch grows a sentence at a time. A term loses the support of its own text when its
    last word comes in, if its first did too."""
    if_not = math.log((1 - BY_ACCIDENT) / (1 - BY_BELONGING))
    counts, firsts, lasts = np.zeros((3, len(found)), np.int64)
    for word, term in enumerate(terms):
        firsts[term], lasts[term] = firsts[term] if counts[term] else word, word
        counts[term] += 1

    best = np.full((len(wanted), 5), np.nan)
    for n, row in enumerate(best):
        title, end = texts[wanted[n]], texts[wanted[n] + 1]
        whole = all_shared = 0.0
        for term in terms[starts[title] : starts[end]]:
            whole, all_shared = whole + weights[term], all_shared + weights[term] * found[term]
        prior, highest = PRIOR_WORDS * whole / max(starts[end] - starts[title], 1), -math.inf
        for first in range(title + SPARED, end):
            size = shared = unsupported = repeated = odds = 0.0
            for last in range(first, end):
                for word in range(starts[last], starts[last + 1]):
                    term = terms[word]
                    size, shared = size + weights[term], shared + weights[term] * found[term]
                    odds += if_supported[term]
                    if word == lasts[term] and firsts[term] >= starts[first]:
                        lacking = 1 - found[term]
                        odds += counts[term] * lacking * (if_not - if_supported[term])
                        unsupported += counts[term] * lacking * weights[term]
                        if firsts[term] < starts[last]:
                            repeated += (counts[term] - 1) * lacking * weights[term]
                if size >= GREATEST_SHARE * whole:
                    break
                if size > LEAST_SHARE * whole:
                    contrast = _log_share(all_shared - shared, whole - size, prior) / 2
                    contrast -= _log_share(size - unsupported, size, prior)
                    damped = math.asinh(odds / 3)
                    if contrast + ODDS_SHARE * damped > highest:
                        highest = contrast + ODDS_SHARE * damped
                        row[0], row[1], row[2] = first - title, last - title, damped
                        row[3], row[4] = contrast, math.sqrt(repeated / size)
    return best


@inlined
def _log_share(part: float, whole: float, prior: float) -> float:
    return math.log((part + USUAL_SUPPORT * prior) / (whole + prior) + CHANCE)
