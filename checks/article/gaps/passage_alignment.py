"""Where the passages of two views say the same."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.align.glossary import Glossary
from polydrift.align.words.links import Side, side
from polydrift.align.words.match import Match
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.blocks import CODE, HEADING
from polydrift.text.documents import View

# A block is cut into even passages of at most so many words, so that size wins no match.
_PASSAGE_WORDS = 60
# Passages of fewer words are often alike by chance, and count for less.
_TELLING_WORDS = 25
# A match counts by its share of the other passage's best, to this power.
_RIVALRY = 4
# Two matches run on if they are at most so many passages apart, in both views.
_STEP = 3


class Passages(NamedTuple):
    """A view, ready to be matched. Its passages take the place of sentences."""

    side: Side
    # For each passage.
    blocks: Ints
    words: Ints
    is_heading: NDArray[np.bool_]

    @classmethod
    def of(cls, view: View, glossary: Glossary) -> "Passages":
        spans = [(b.start, b.start if b.kind == CODE else b.end) for b in view.blocks]
        text = view.words.within(np.array(spans, np.int64).reshape(-1, 2))
        lengths = np.diff(text.sentence_starts)
        cuts = np.maximum(1, -(-lengths // _PASSAGE_WORDS))
        blocks = np.repeat(np.arange(len(cuts)), cuts)
        within = np.arange(len(blocks)) - (np.cumsum(cuts) - cuts)[blocks]
        starts = text.sentence_starts[blocks] + lengths[blocks] * within // cuts[blocks]
        starts = np.append(starts, len(text.terms)).astype(np.int32)
        text = text._replace(sentence_starts=starts, spans=text.spans[blocks])
        is_heading = np.array([block.kind == HEADING for block in view.blocks], bool)[blocks]
        words = np.diff(starts) * ~is_heading
        ready = side(text, glossary, view.fold, wikilinks=view.wikilinks)
        return cls(ready, blocks, words, is_heading)

    def within(self, blocks: range) -> slice:
        return slice(*np.searchsorted(self.blocks, [blocks.start, blocks.stop]))


@dataclass(frozen=True)
class Overlap:
    """Seen from one of two views, by whose passages the pairs are sorted."""

    own: Passages
    other: Passages
    # Of text, and of headings.
    pairs: SentencePairs
    headings: SentencePairs

    @classmethod
    def of(cls, own: Passages, other: Passages) -> "Overlap":
        found = Match(own.side, other.side).candidates
        words = np.minimum(own.words[found.own], other.words[found.other])
        counted = found.similarity * np.sqrt(np.minimum(1, words / _TELLING_WORDS))
        pairs = SentencePairs(found.own, found.other, counted)
        are_headings = own.is_heading[found.own] & other.is_heading[found.other]
        return cls(own, other, _chosen(pairs, counted > 0), _chosen(found, are_headings))

    @cached_property
    def others_best(self) -> Floats:
        return greatest(self.pairs.other, self.pairs.similarity, len(self.other.words))

    @cached_property
    def unrivalled(self) -> SentencePairs:
        """A passage that is well matched is no sign of another that is a little like it."""
        own, other, similarity = self.pairs
        shares = similarity / self.others_best[other]
        return SentencePairs(own, other, similarity * shares**_RIVALRY)

    @cached_property
    def mutual(self) -> SentencePairs:
        """The passages that are each other's best."""
        own, other, similarity = self.pairs
        own_best = greatest(own, similarity, len(self.own.words))
        return _chosen(self.pairs, similarity >= np.maximum(own_best[own], self.others_best[other]))

    def in_order(self) -> SentencePairs:
        """The mutual matches that run on from another, or into one."""
        mutual = self.mutual
        ahead, across = np.diff(mutual.own), np.diff(mutual.other)
        steps = np.flatnonzero((ahead <= _STEP) & (across > 0) & (across <= _STEP))
        return _chosen(mutual, np.isin(np.arange(len(mutual.own)), [steps, steps + 1]))


def greatest(groups: Ints, values: Floats, n_groups: int) -> Floats:
    result = np.zeros(n_groups)
    np.maximum.at(result, groups, values)
    return result


def _chosen(pairs: SentencePairs, keep: NDArray[np.bool_]) -> SentencePairs:
    return SentencePairs(*(column[keep] for column in pairs))
