"""Which words translate which, as the other entries of the same catalogue show it."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.sparse_rows import look_up, spread

# A translation is held against the source one row up, its own, and the one a row down.
STEPS = np.array([-1, 0, 1])


class _Side:
    """The distinct terms of each entry in one language, as numbers."""

    def __init__(self, entries: Sequence[Sequence[str]]) -> None:
        ids: dict[str, int] = {}
        self.terms = np.array([ids.setdefault(t, len(ids)) for t in chain(*entries)], np.int64)
        self.sizes = np.array(list(map(len, entries)), np.int64)
        self.starts = self.sizes.cumsum() - self.sizes
        self.rows = np.repeat(np.arange(len(entries)), self.sizes)
        self.counts = np.bincount(self.terms)

    def is_also_in(self, steps: Ints) -> Ints:
        """Return a row for each step: 1 for each term that the entry so far on has too, else 0."""
        keys = self.rows * len(self.counts) + self.terms
        shifted = keys + steps[:, None] * len(self.counts)
        found = look_up(np.sort(keys), np.ones_like(keys), shifted, 0)
        return np.where(steps[:, None] == 0, 0, found)


def support(
    sources: Sequence[Sequence[str]], own: Sequence[Sequence[str]]
) -> list[tuple[Floats, Floats]]:
    """Hold each translation against the sources around it, by the other entries alone.

    Return, for the source's terms and for the translation's, how far their usual partners are on
    the other side, and how far they are not, with a row for each of `STEPS`. Association is Dice's
    coefficient.
    """
    theirs, ours, n_rows = _Side(sources), _Side(own), len(own)
    # Each term of a source, at each step, beside each term of the translation that it faces.
    facing = (theirs.rows - STEPS[:, None]).ravel() + 1
    starts = np.concatenate(([0], ours.starts, [len(ours.terms)] * 2))
    places, t = spread(starts[facing], starts[facing + 1])
    steps, s = np.divmod(places, max(len(theirs.terms), 1))
    _, pairs = np.unique(theirs.terms[s] * len(ours.counts) + ours.terms[t], return_inverse=True)
    is_own = STEPS[steps] == 0
    together = np.bincount(pairs, is_own)[pairs] - is_own
    # Where the rows differ, each also has a side that is not being judged, and is left out too.
    in_ours, in_theirs = theirs.is_also_in(-STEPS), ours.is_also_in(STEPS)
    both = places, steps * len(ours.terms) + t
    together = together - in_ours.take(both[0]) - in_theirs.take(both[1])
    elsewhere = theirs.counts[theirs.terms] - 1 - in_ours, ours.counts[ours.terms] - 1 - in_theirs
    dice = 2 * together / np.maximum(elsewhere[0].take(both[0]) + elsewhere[1].take(both[1]), 1)
    found = []
    for side, terms, others in zip((theirs, ours), both, elsewhere, strict=True):
        best = np.zeros(others.size)
        np.maximum.at(best, terms, dice)
        # A term that no other entry has says nothing, and one that many have says little.
        worth = (others / (others + 0.5) * np.log((n_rows + 1) / (others + 1))).ravel()
        rows = (side.rows - STEPS[:, None] * (side is theirs)) % n_rows
        cells = (rows + n_rows * np.arange(len(STEPS))[:, None]).ravel()
        sums = (np.bincount(cells, worth * w, len(STEPS) * n_rows) for w in (best, 1 - best))
        matched, unmatched = (own.reshape(-1, n_rows).astype(float) for own in sums)
        found.append((matched, unmatched))
    return found
