"""How much of two sentences the links between their words cover."""

from typing import NamedTuple

import numpy as np

from polydrift.align.words.links import Links, Side, Strengths, keep_best
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled, inlined

# For each sentence, so many of the other text's are kept.
CANDIDATES = 8
# A word is sought in so many sentences at most: those around its own place in the text.
_REACH = 128
# Added to a sentence's weight, in words of mean weight: one shared word proves little.
_PADDING = 1.0


class SentencePairs(NamedTuple):
    """Sentences of two texts by their numbers, sorted, and how alike they are, from 0 to 1."""

    own: Ints
    other: Ints
    similarity: Floats


def word_weights(side: Side) -> Floats:
    """For each term: more if it is rare in the corpus, and if few of this text's words are it."""
    return np.asarray((side.rarities + 0.5) / np.bincount(side.text.terms) ** 0.25)


def similar_sentences(own: Side, other: Side, links: Links) -> SentencePairs:
    """The geometric mean of the shares of two sentences that have a link into each other."""
    rows, columns, similarities = _similar(
        links,
        own.text.terms,
        own.text.sentence_starts,
        word_weights(own),
        other.text.terms,
        other.text.sentence_starts,
        word_weights(other),
    )
    order = np.lexsort((columns, rows))
    return SentencePairs(rows[order], columns[order], similarities[order].astype(np.float64))


@compiled
def _similar(
    links: Links,
    own_terms: Ints,
    own_starts: Ints,
    own_weights: Floats,
    other_terms: Ints,
    other_starts: Ints,
    other_weights: Floats,
) -> tuple[Ints, Ints, Strengths]:
    n_own, n_other, n = len(own_starts) - 1, len(other_starts) - 1, 0
    rows, columns = np.empty(n_own * CANDIDATES, np.int32), np.empty(n_own * CANDIDATES, np.int32)
    similarities = np.empty(len(rows), np.float32)
    own_sizes = _sizes(own_terms, own_starts, own_weights)
    other_sizes = _sizes(other_terms, other_starts, other_weights)
    starts, holders = _holding_sentences(other_terms, other_starts, len(other_weights))
    # For each of the other's sentences: how much of this one it covers, and the reverse.
    forward, backward, met = np.zeros(n_other), np.zeros(n_other), np.empty(n_other + 1, np.int32)
    # The best link so far from one word into each sentence, and from one sentence to each term.
    into_sentence, of_word = np.zeros(n_other), np.zeros(n_other, np.int32)
    into_term, of_sentence = np.zeros(len(other_weights)), np.zeros(len(other_weights), np.int32)
    for row in range(n_own):
        n_met, first = 0, n
        for word in range(own_starts[row], own_starts[row + 1]):
            term = own_terms[word]
            for link in range(links.starts[term], links.starts[term + 1]):
                target, strength = links.targets[link], links.strengths[link]
                gain = _gain(into_term, of_sentence, target, row + 1, strength)
                spare = max(0, starts[target + 1] - starts[target] - _REACH)
                start = starts[target] + spare * (2 * row + 1) // (2 * n_own)
                for column in holders[start : min(start + _REACH, starts[target + 1])]:
                    met[n_met] = column
                    n_met += forward[column] == 0
                    more = _gain(into_sentence, of_word, column, word + 1, strength)
                    forward[column] += own_weights[term] * more
                    backward[column] += other_weights[target] * gain
        for column in met[:n_met]:
            shares = forward[column] / own_sizes[row] * backward[column] / other_sizes[column]
            forward[column] = backward[column] = 0
            n = keep_best(columns, similarities, first, n, CANDIDATES, column, np.sqrt(shares))
        rows[first:n] = row
    return rows[:n], columns[:n], similarities[:n]


@inlined
def _gain(best: Floats, owners: Ints, at: int, owner: int, value: float) -> float:
    """By how much `value` raises a maximum. A new owner's starts at 0."""
    before = best[at] if owners[at] == owner else 0.0
    best[at], owners[at] = max(before, value), owner
    return float(best[at] - before)


@compiled
def _sizes(terms: Ints, starts: Ints, weights: Floats) -> Floats:
    sizes, total = np.zeros(len(starts) - 1), 0.0
    for sentence in range(len(sizes)):
        for term in terms[starts[sentence] : starts[sentence + 1]]:
            sizes[sentence] += weights[term]
        total += sizes[sentence]
    for sentence in range(len(sizes)):
        sizes[sentence] += _PADDING * total / max(1, len(terms))
    return sizes


@compiled
def _holding_sentences(terms: Ints, sentence_starts: Ints, n_terms: int) -> tuple[Ints, Ints]:
    """For each term, the sentence of each of its words."""
    starts, holders = np.zeros(n_terms + 2, np.int32), np.empty(len(terms), np.int32)
    for term in terms:
        starts[term + 2] += 1
    for term in range(n_terms):
        starts[term + 2] += starts[term + 1]
    for sentence in range(len(sentence_starts) - 1):
        for term in terms[sentence_starts[sentence] : sentence_starts[sentence + 1]]:
            holders[starts[term + 1]] = sentence
            starts[term + 1] += 1
    return starts, holders
