"""Two texts, matched: the links between their words, and their partner sentences."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from polydrift.align.glossary import Glossary
from polydrift.align.words.links import Links, Side, side, word_links
from polydrift.align.words.sentence_path import Bars, partners
from polydrift.align.words.sentence_similarity import SentencePairs, similar_sentences
from polydrift.kernels.arrays import Floats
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
