"""Two texts, matched: the links between their words, and their partner sentences."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polydrift.align.glossary import Glossary
from polydrift.align.words.links import Links, Side, side, word_links
from polydrift.align.words.sentence_path import Bars, partners
from polydrift.align.words.sentence_similarity import SentencePairs, similar_sentences
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled
from polydrift.text.stems import Stemmed

# Chosen on the sets of `benchmarks/passages.py`.
BARS = Bars(in_order=0.03, moved=0.5)


@dataclass(frozen=True)
class Match:
    """Each step is taken when it is first asked for."""

    own: Side
    other: Side

    @classmethod
    def of(
        cls, own: Stemmed, other: Stemmed, glossaries: tuple[Glossary, Glossary], fold: int
    ) -> "Match":
        """With the glossaries of the two languages, and the fold of the document."""
        return cls(side(own, glossaries[0], fold), side(other, glossaries[1], fold))

    @cached_property
    def links(self) -> Links:
        return word_links(self.own, self.other)

    @cached_property
    def candidates(self) -> SentencePairs:
        return similar_sentences(self.own, self.other, self.links)

    @cached_property
    def partners(self) -> SentencePairs:
        return partners(self.candidates, self.own.text, self.other.text, BARS)

    def found_anywhere(self) -> tuple[Floats, Floats]:
        """For each word of either text, its strongest link."""
        strengths = self.links.strengths.astype(np.float64)
        own, other = self.links.best(strengths, len(self.other.rarities))
        return own[self.own.text.terms], other[self.other.text.terms]

    def found_in(self, pairs: SentencePairs) -> tuple[Floats, Floats]:
        """For each word of either text, its strongest link into a sentence paired with its own."""
        own, other = self.own.text, self.other.text
        return _found_in(
            self.links,
            pairs.own,
            pairs.other,
            own.terms,
            own.sentence_starts,
            other.terms,
            other.sentence_starts,
        )


@compiled
def _found_in(
    links: Links,
    rows: Ints,
    columns: Ints,
    own_terms: Ints,
    own_starts: Ints,
    other_terms: Ints,
    other_starts: Ints,
) -> tuple[Floats, Floats]:
    own, other = np.zeros(len(own_terms)), np.zeros(len(other_terms))
    # For each of the other's terms: the last pair that held it, and its best link there.
    holder, best = np.zeros(len(other_terms), np.int32), np.zeros(len(other_terms))
    for pair in range(len(rows)):
        first, last = other_starts[columns[pair]], other_starts[columns[pair] + 1]
        for term in other_terms[first:last]:
            holder[term], best[term] = pair + 1, 0
        for word in range(own_starts[rows[pair]], own_starts[rows[pair] + 1]):
            for link in range(links.starts[own_terms[word]], links.starts[own_terms[word] + 1]):
                target, strength = links.targets[link], links.strengths[link]
                if holder[target] == pair + 1:
                    own[word], best[target] = max(own[word], strength), max(best[target], strength)
        for word in range(first, last):
            other[word] = max(other[word], best[other_terms[word]])
    return own, other
