"""Which blocks of one version have a counterpart of each word of the other."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from polydrift.align.blocks.skeleton import Channel, Skeleton
from polydrift.align.glossary import Glossary
from polydrift.align.words.links import Side, side, word_links
from polydrift.kernels.arrays import Ints
from polydrift.kernels.sparse_rows import Rows, row_numbers
from polydrift.text.characters import DIGIT

# Weaker links between words are mostly chance.
_LEAST_STRENGTH = 0.3


class Keys(NamedTuple):
    """Each key of each block, with the number of that block."""

    keys: Ints
    holders: Ints


class Terms:
    """One version's terms: which blocks hold them, and what they may mean."""

    def __init__(self, skeleton: Skeleton, glossary: Glossary, fold: int) -> None:
        words = skeleton.words
        self.skeleton = skeleton
        self.side: Side = side(words, glossary, fold)
        entries = np.ones(len(words.terms), np.bool_), words.terms, words.sentence_starts
        self.held: Rows = sparse.csr_array(entries, (len(skeleton), len(words.stems)), copy=True)
        self.held.sum_duplicates()


class Echoes:
    """For each block of either version, the other's terms that it has a counterpart of."""

    def __init__(self, source: Terms, translation: Terms) -> None:
        self.source, self.translation = source, translation
        links = word_links(source.side, translation.side)
        shape = source.held.shape[1], translation.held.shape[1]
        entries = links.strengths >= _LEAST_STRENGTH, links.targets, links.starts
        linked = sparse.csr_array(entries, shape)
        linked.eliminate_zeros()
        self.in_source: Rows = source.held @ linked
        self.in_translation: Rows = translation.held @ linked.T

    def keys(self) -> tuple[Keys, Keys]:
        """Those of either skeleton, joined by the source's terms."""
        is_number = self.source.skeleton.words.kinds == DIGIT
        channels = np.where(is_number, Channel.NUMBER, Channel.WORD).astype(np.int64) << 32

        def joined(skeleton: Skeleton, terms: Rows) -> Keys:
            keys = np.concatenate([skeleton.keys, channels[terms.indices] | terms.indices])
            holders = np.concatenate([skeleton.holders, row_numbers(terms)])
            order = np.argsort(holders, kind="stable")
            return Keys(keys[order], holders[order])

        return (
            joined(self.source.skeleton, self.source.held),
            joined(self.translation.skeleton, self.in_translation),
        )
