"""Which words of paired segments have no counterpart. A *segment* is a sentence, block or entry.

Many pairs are matched at once, and no pair's result depends on the others.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polydrift.align.glossary import Glossary
from polydrift.align.words.competitive_linking import won_matches
from polydrift.align.words.links import Side, side
from polydrift.align.words.match import Match
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.kernels.arrays import Floats, Ints, starts_of
from polydrift.kernels.compiled import compiled
from polydrift.text.stems import Stemmed, stemmed

# How well a word is matched by chance, at the least, and in a sound translation, at the most.
_CHANCE, _SUREST = 0.05, 0.9
# Added to a word's rarity, in nats, and to a segment's weight, so that one word proves little.
_RARITY, _PADDING = 0.5, 3.0


class Stretches(NamedTuple):
    """For each segment, the run of words that most surely has no counterpart."""

    # The sum of its words' evidence. If it is 0, there is no such run.
    evidence: Floats
    # In characters of the segment.
    starts: Ints
    ends: Ints


class Unmatched(NamedTuple):
    """What one side of each pair has that the other lacks."""

    stretches: Stretches
    # The share of its letters that are in unmatched words.
    share: Floats
    # How far its words are matched worse than they usually are.
    shortfall: Floats
    # The share of its pairs of neighbouring words that it has had before.
    repetition: Floats


def stemmed_segments(texts: Sequence[str]) -> Stemmed:
    """Return the words of some segments, each a text of one sentence with its own terms."""
    starts = starts_of([len(text) + 1 for text in texts])
    spans = np.column_stack([starts[:-1], starts[1:] - 1])
    return stemmed("\n".join(texts), spans, np.arange(len(texts) + 1))


def matched(
    texts: Sequence[Stemmed], glossaries: Sequence[Glossary], folds: Ints
) -> list[tuple[Side, Floats]]:
    """Return either side, with each of its words' match in the partner segment."""
    sides = [side(t, own, folds, is_close=True) for t, own in zip(texts, glossaries, strict=True)]
    numbers = np.arange(len(folds), dtype=np.int32)
    pairs = SentencePairs(numbers, numbers, np.ones(len(folds)))
    return list(zip(sides, won_matches(Match(*sides), pairs), strict=True))


def unmatched(own: Side, matches: Floats, usual: Floats | None) -> Unmatched:
    """Weigh each word's match against its `usual` one. With none, a miss is no evidence."""
    text, segments = own.text, own.text.sentence_of_words
    rarities, letters = own.rarities[text.terms], (text.ends - text.starts).astype(np.float64)

    def total(values: Floats) -> Floats:
        return np.bincount(segments, values, text.n_sentences).astype(np.float64)

    evidence, shortfall = np.zeros(len(matches)), np.zeros(text.n_sentences)
    if usual is not None:
        usual = usual.clip(_CHANCE, _SUREST)
        chance = (np.exp(-rarities) / 2).clip(_CHANCE, usual)
        # The log likelihood ratio of having no counterpart, against having one.
        evidence = matches * np.log(chance / usual)
        evidence += (1 - matches) * np.log((1 - chance) / (1 - usual))
        weights = (rarities + _RARITY) * np.sqrt(letters) * usual
        shortfall = total(weights * (usual - matches)) / (total(weights) + _PADDING)
    shifts = text.spans[segments, 0]
    bigrams = text.terms[:-1].astype(np.int64) << 32 | text.terms[1:]
    is_repeat = np.append(segments[:-1] == segments[1:], False)[: len(segments)]
    is_repeat[np.unique(bigrams, return_index=True)[1]] = False
    return Unmatched(
        strongest_stretches(
            evidence, text.sentence_starts, text.starts - shifts, text.ends - shifts
        ),
        total(letters * (1 - matches)) / np.maximum(total(letters), 1),
        shortfall,
        total(is_repeat.astype(np.float64)) / (np.diff(text.sentence_starts) + 2),
    )


def strongest_stretches(evidence: Floats, bounds: Ints, starts: Ints, ends: Ints) -> Stretches:
    """Return each segment's run of words with the greatest sum. `bounds` has its first word."""
    sums, first, last = maximum_subarrays(evidence.astype(np.float64), bounds.astype(np.int64))
    return Stretches(sums, np.append(starts, 0)[first], np.append(ends, 0)[last])


@compiled
def maximum_subarrays(values: Floats, bounds: Ints) -> tuple[Floats, Ints, Ints]:
    """Kadane's algorithm. A range with no positive value gets a first and last of -1."""
    n = len(bounds) - 1
    sums, firsts, lasts = np.zeros(n), np.full(n, -1), np.full(n, -1)
    for segment in range(n):
        running, first = 0.0, 0
        for at in range(bounds[segment], bounds[segment + 1]):
            if running <= 0:
                running, first = 0.0, at
            running += values[at]
            if running > sums[segment]:
                sums[segment], firsts[segment], lasts[segment] = running, first, at
    return sums, firsts, lasts
