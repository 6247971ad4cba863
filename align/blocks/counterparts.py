"""Which blocks of one version have a counterpart of each word of the other."""

from typing import NamedTuple

import numpy as np

from polydrift.align.blocks.skeleton import Channel, Skeleton
from polydrift.align.glossary import Glossary
from polydrift.align.words.links import Side, side, word_links
from polydrift.kernels.arrays import Ints, starts_of
from polydrift.kernels.sparse_rows import row_numbers, spread
from polydrift.text.characters import DIGIT

# Weaker links between words are mostly chance.
_LEAST_STRENGTH = 0.3


class Keys(NamedTuple):
    """Each key of each block, with the number of that block."""

    keys: Ints
    holders: Ints


class TermSets(NamedTuple):
    """The terms of each block, in order, as the rows of a sparse matrix."""

    indptr: Ints
    indices: Ints

    @classmethod
    def of(cls, rows: Ints, terms: Ints, n_rows: int) -> "TermSets":
        """Return the sets that some entries make, which may repeat and come in any order."""
        entries = np.sort(rows.astype(np.int64) << 32 | terms)
        entries = entries[np.diff(entries, prepend=-1) != 0]
        return cls(starts_of(np.bincount(entries >> 32, minlength=n_rows)), entries & 2**32 - 1)

    def through(self, links: "TermSets") -> "TermSets":
        """Return the sets in which each term is replaced by those of its row in `links`."""
        owners, places = spread(links.indptr[self.indices], links.indptr[self.indices + 1])
        return self.of(row_numbers(self)[owners], links.indices[places], len(self.indptr) - 1)


class Terms:
    """One version's terms: which blocks hold them, and what they may mean."""

    def __init__(self, skeleton: Skeleton, glossary: Glossary, fold: int) -> None:
        words = skeleton.words
        self.skeleton = skeleton
        self.side: Side = side(words, glossary, fold)
        self.held = TermSets.of(words.sentence_of_words, words.terms, len(skeleton))


class Echoes:
    """For each block of either version, the other's terms that it has a counterpart of."""

    def __init__(self, source: Terms, translation: Terms) -> None:
        self.source, self.translation = source, translation
        links = word_links(source.side, translation.side)
        is_strong = links.strengths >= _LEAST_STRENGTH
        ours, theirs = links.sources[is_strong], links.targets[is_strong]
        n_ours, n_theirs = (len(own.side.rarities) for own in (source, translation))
        self.in_source = source.held.through(TermSets.of(ours, theirs, n_ours))
        self.in_translation = translation.held.through(TermSets.of(theirs, ours, n_theirs))

    def keys(self) -> tuple[Keys, Keys]:
        """Those of either skeleton, joined by the source's terms."""
        is_number = self.source.skeleton.words.kinds == DIGIT
        channels = np.where(is_number, Channel.NUMBER, Channel.WORD).astype(np.int64) << 32

        def joined(skeleton: Skeleton, terms: TermSets) -> Keys:
            keys = np.concatenate([skeleton.keys, channels[terms.indices] | terms.indices])
            holders = np.concatenate([skeleton.holders, row_numbers(terms)])
            order = np.argsort(holders, kind="stable")
            return Keys(keys[order], holders[order])

        return (
            joined(self.source.skeleton, self.source.held),
            joined(self.translation.skeleton, self.in_translation),
        )
