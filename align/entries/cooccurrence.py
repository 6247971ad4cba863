"""Which words translate which, as the other entries of the same catalogue show it."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.sparse_rows import look_up, spread


class _Side:
    """The distinct terms of each entry in one language, as numbers."""

    def __init__(self, entries: Sequence[Sequence[str]]) -> None:
        ids: dict[str, int] = {}
        self.terms = np.array([ids.setdefault(t, len(ids)) for t in chain(*entries)], np.int64)
        self.sizes = np.array(list(map(len, entries)), np.int64)
        self.starts = self.sizes.cumsum() - self.sizes
        self.rows = np.repeat(np.arange(len(entries)), self.sizes)
        self.counts = np.bincount(self.terms)

    def is_also_in(self, step: int) -> Ints:
        """Return 1 for each term of each entry that the entry `step` rows on has too, else 0."""
        keys = self.rows * len(self.counts) + self.terms
        return np.isin(keys + step * len(self.counts), keys).astype(np.int64)


class Cooccurrence:
    """How often each term of the sources stands in one entry with each term of the translations."""

    def __init__(self, sources: Sequence[Sequence[str]], own: Sequence[Sequence[str]]) -> None:
        self._theirs, self._ours = _Side(sources), _Side(own)
        self._known, self._counts = np.unique(self._keys(*self._pairs(0)), return_counts=True)

    def support(self, step: int) -> list[tuple[Floats, Floats]]:
        """Hold each translation against the source `step` rows on, by the other entries alone.

        Return, for the source's terms and for the translation's, how far their usual partners are
        on the other side, and how far they are not. Association is Dice's coefficient.
        """
        theirs, ours = self._theirs, self._ours
        s, t = self._pairs(step)
        # Where the rows differ, each also has a side that is not being judged, and is left out too.
        in_ours, in_theirs = theirs.is_also_in(-step) * abs(step), ours.is_also_in(step) * abs(step)
        together = look_up(self._known, self._counts, self._keys(s, t), 0)
        together -= in_ours[s] + in_theirs[t] + (step == 0)
        elsewhere = (
            theirs.counts[theirs.terms] - 1 - in_ours,
            ours.counts[ours.terms] - 1 - in_theirs,
        )
        dice = 2 * together / (elsewhere[0][s] + elsewhere[1][t]).clip(1)
        found = []
        for side, terms, others, shift in zip(
            (theirs, ours), (s, t), elsewhere, (step, 0), strict=True
        ):
            best = np.zeros(len(side.terms))
            np.maximum.at(best, terms, dice)
            # A term that no other entry has says nothing, and one that many have says little.
            worth = others / (others + 0.5) * np.log((len(side.sizes) + 1) / (others + 1))
            sums = (np.bincount(side.rows, worth * w, len(side.sizes)) for w in (best, 1 - best))
            matched, unmatched = (np.roll(own, -shift).astype(float) for own in sums)
            found.append((matched, unmatched))
        return found

    def _pairs(self, step: int) -> tuple[Ints, Ints]:
        """Return the places of each term of a source and each of the translation beside it."""
        theirs, ours = self._theirs, self._ours
        rows = theirs.rows - step
        has_row = (rows >= 0) & (rows < len(ours.sizes))
        rows = rows.clip(0, len(ours.sizes) - 1)
        return spread(ours.starts[rows], ours.starts[rows] + ours.sizes[rows] * has_row)

    def _keys(self, s: Ints, t: Ints) -> Ints:
        return self._theirs.terms[s] * len(self._ours.counts) + self._ours.terms[t]
