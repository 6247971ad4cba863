"""Which blocks of one version have a counterpart of each word of the other."""

from typing import NamedTuple

import numpy as np

from polydrift.align.blocks.skeleton import Skeleton
from polydrift.align.glossary import Glossary
from polydrift.align.words.links import Side, side, word_links
from polydrift.kernels.arrays import Ints
from polydrift.kernels.compiled import compiled

# Weaker links between words are mostly chance.
_LEAST_STRENGTH = 0.3


class Sets(NamedTuple):
    """Sets of numbers, such as the terms of each block: `members[starts[n]:starts[n + 1]]`."""

    starts: Ints
    members: Ints

    @classmethod
    def of(cls, owners: Ints, members: Ints, n_sets: int) -> "Sets":
        """Return the sets, given each member beside the number of its set."""
        order = owners.argsort(kind="stable")
        return cls(owners[order].searchsorted(np.arange(n_sets + 1)), members[order])

    def through(self, links: "Sets") -> "Sets":
        """Return the sets in which each member is replaced by those of its set in `links`."""
        return Sets(*_united(*(own.astype(np.int64, copy=False) for own in (*self, *links))))


class Terms:
    """One version's terms: which blocks hold them, and what they may mean."""

    def __init__(self, skeleton: Skeleton, glossary: Glossary, fold: int) -> None:
        words = skeleton.words
        self.skeleton = skeleton
        self.side: Side = side(words, glossary, fold)
        itself = np.arange(len(words.stems) + 1)
        self.held = Sets(words.sentence_starts, words.terms).through(Sets(itself, itself))


class Echoes:
    """For each block of either version, the other's terms that it has a counterpart of."""

    def __init__(self, source: Terms, translation: Terms) -> None:
        self.source, self.translation = source, translation
        links = word_links(source.side, translation.side)
        is_strong = links.strengths >= _LEAST_STRENGTH
        ours, theirs = links.sources[is_strong], links.targets[is_strong]
        n_ours, n_theirs = (len(own.side.rarities) for own in (source, translation))
        self.in_source = source.held.through(Sets.of(ours, theirs, n_ours))
        self.in_translation = translation.held.through(Sets.of(theirs, ours, n_theirs))


@compiled
def _united(starts: Ints, members: Ints, link_starts: Ints, targets: Ints) -> tuple[Ints, Ints]:
    n = n_targets = 0
    for member in members:
        n += link_starts[member + 1] - link_starts[member]
    for target in targets:
        n_targets = max(n_targets, target + 1)
    ends, found = np.zeros(len(starts), np.int64), np.empty(n, np.int64)
    last_owners, n = np.full(n_targets, -1), 0
    for owner in range(len(starts) - 1):
        for entry in range(starts[owner], starts[owner + 1]):
            for link in range(link_starts[members[entry]], link_starts[members[entry] + 1]):
                if last_owners[targets[link]] != owner:
                    last_owners[targets[link]], found[n] = owner, targets[link]
                    n += 1
        ends[owner + 1] = n
    return ends, found[:n]
