"""Whether two articles call their subject by the same name: in their titles and first words."""

from typing import NamedTuple

import numpy as np

from polydrift.align.words.links import Side, firmest
from polydrift.align.words.match import Match
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.kernels.arrays import Floats
from polydrift.kernels.sparse_rows import spread

# What each of a text's first words counts. Of 3, 10 and 40 words to fall by a factor of e, 3 did
# best on near swaps planted in the corpora of `benchmarks/fit_views.py`.
_FADING = np.exp(-np.arange(16) / 3)
# About what the first words of unrelated texts share. It is added before a logarithm.
_CHANCE = 0.05
# A share is drawn to a sixth, as if by one more word of three nats, which is fairly rare.
_PRIOR_FOUND, _PRIOR_WEIGHT = 0.5, 3.0


class NameMisfits(NamedTuple):
    """Each is the negative logarithm of a share that matches."""

    first_words_misfit: Floats
    # Of the two titles, the one that is matched worse.
    title_misfit: Floats


def name_misfits(match: Match) -> NameMisfits:
    """For each pair of excerpts."""
    sides = match.own, match.other
    weights = list(map(_first_words, sides))
    # The cosine of two vectors of terms, each term taken with its best link.
    shared = np.mean(list(map(_by_text, sides, firmest(match.links, *weights))), axis=0)
    norms = [1 + _by_text(side, own**2) for side, own in zip(sides, weights, strict=True)]
    ours, theirs = (side.text.text_starts[:-1].astype(np.int32) for side in sides)
    found = match.found_in(SentencePairs(ours, theirs, np.ones(len(ours))))
    share = np.minimum(*map(_title_shares, sides, found))
    return NameMisfits(-np.log(shared / np.sqrt(norms[0] * norms[1]) + _CHANCE), -np.log(share))


def _by_text(side: Side, of_terms: Floats) -> Floats:
    sums = np.bincount(side.text.text_of_terms, of_terms, len(side.text.text_starts) - 1)
    return sums.astype(np.float64)


def _first_words(side: Side) -> Floats:
    """A weight for each term."""
    text = side.text
    firsts, ends = (
        text.sentence_starts[n] for n in (text.text_starts[:-1] + 1, text.text_starts[1:])
    )
    texts, words = spread(firsts, np.minimum(ends, firsts + len(_FADING)))
    fading = np.bincount(text.terms[words], _FADING[words - firsts[texts]], len(side.rarities))
    return np.asarray(fading * side.rarities)


def _title_shares(side: Side, found: Floats) -> Floats:
    """NaN unless a text bears its title out: a table may give all views the same one."""
    text, titles = side.text, side.text.text_starts[:-1]
    texts, words = spread(text.sentence_starts[titles], text.sentence_starts[titles + 1])
    terms, rarities = text.terms[words], side.rarities[text.terms[words]]
    is_in_text = np.bincount(text.terms)[terms] > np.bincount(terms)[terms]
    borne_out, n_words, matched, whole = (
        np.bincount(texts, values, len(titles))
        for values in (is_in_text, None, rarities * found[words], rarities)
    )
    shares = (matched + _PRIOR_FOUND) / (whole + _PRIOR_WEIGHT)
    return np.where(3 * borne_out > n_words, shares, np.nan)
