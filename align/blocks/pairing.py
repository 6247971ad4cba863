"""Which blocks of a translation stand for which of its source."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from polydrift.align.blocks.band import band
from polydrift.align.blocks.counterparts import Echoes, Terms
from polydrift.align.blocks.pair_scores import Proportion, proportion_of, scored
from polydrift.align.blocks.skeleton import Skeleton
from polydrift.align.blocks.viterbi import (
    STEPS,
    WIDEST,
    Scoring,
    Strand,
    best_path,
    deviation,
    pair_scores,
)
from polydrift.align.glossary import empty_glossary
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.blocks import Block

# The middle of the fourteen teams of the drift sites.
USUAL_PROPORTION = Proportion(0.07, 0.9)
# What is known beforehand counts for so many of the page's own pairs of blocks.
WEIGHT_OF_USUAL, WEIGHT_OF_LEARNED = 3, 30
# A page is aligned again if its own ratio of lengths is this far from the one that was assumed.
_OTHER_RATIO, _MOST_ROUNDS = 0.08, 4
# Of the log ratio of the lengths of long pages.
_PAGE_VARIANCE = 0.005
# In standard deviations: a length this far off is mended by a gap that brings it this near.
_FAR_OFF, _NEAR = 4.0, 1.5


class Bead(NamedTuple):
    """Blocks that translate each other. In a gap, one range is empty and lies where it belongs."""

    source: range
    translation: range


def align(source: Sequence[Block], translation: Sequence[Block]) -> list[Bead]:
    """Every block of both versions, in order, with nothing known of their languages."""
    both = (Terms(Skeleton(blocks), empty_glossary(), 0) for blocks in (source, translation))
    return Pairing(Echoes(*both), USUAL_PROPORTION, WEIGHT_OF_USUAL).path


class Pairing:
    def __init__(self, echoes: Echoes, usual: Proportion, weight: int) -> None:
        """`weight` is the number of pairs of blocks that `usual` counts for."""
        self.echoes = echoes
        self.source, self.translation = echoes.source.skeleton, echoes.translation.skeleton
        ours, theirs, self._scoring = scored(echoes, usual)
        self._sides = ours, theirs
        self.usual = self.proportion = usual
        for _ in range(_MOST_ROUNDS):
            assumed = self.proportion
            self._scoring = self._scoring._replace(**assumed._asdict())
            self.path = list(_steps(*self._sides, self._scoring))
            self.proportion = proportion_of(*self.sure_lengths(), usual, weight)
            if abs(self.proportion.ratio - assumed.ratio) < _OTHER_RATIO:
                break
        self.path = self._regrouped()

    def sure_lengths(self) -> tuple[Floats, Floats]:
        """Of the pairs of single prose blocks that no gap borders on, and that are no copies."""
        is_single = [True, *(len(s) == len(t) == 1 for s, t in self.path), True]
        sure = [
            (s.start, t.start)
            for n, (s, t) in enumerate(self.path)
            if all(is_single[n : n + 3])
            and self.source.texts[s.start] != self.translation.texts[t.start]
            and not self.source.is_code[s.start]
        ]
        rows, columns = np.array(sure, np.int64).reshape(-1, 2).T
        return self.source.lengths[rows], self.translation.lengths[columns]

    def deviation(self, bead: Bead) -> float:
        lengths = self.source.length(bead.source), self.translation.length(bead.translation)
        return deviation(*lengths, *self.proportion)

    def imbalance(self, source: float, translation: float) -> float:
        """By how many standard deviations so much of a page is longer than the team's usual."""
        sigma = self.usual.spread * math.sqrt(_PAGE_VARIANCE + 1 / (source + 1))
        return (math.log((translation + 1) / (source + 1)) - self.usual.ratio) / sigma

    def scores(self, rows: Ints, columns: Ints) -> Floats:
        """Of some blocks of the source, each with each of some of the translation."""
        return pair_scores(*self._sides, self._scoring, rows, columns)

    def score(self, bead: Bead) -> float:
        """Return the best score that two of a pair's blocks have with each other."""
        return float(self.scores(*map(np.array, bead)).max())

    def path_within(self, stretch: Bead) -> list[Bead]:
        """Return the best path through some blocks of both versions."""
        ours, theirs = map(_part, self._sides, stretch)
        return [
            Bead(stretch.source[s.start : s.stop], stretch.translation[t.start : t.stop])
            for s, t in _steps(ours, theirs, self._scoring)
        ]

    def _regrouped(self) -> list[Bead]:
        """One paragraph may stand for more blocks than a step takes: a list, say."""
        runs = [list(run) for _, run in groupby(self.path, all)]
        for n, gap in enumerate(runs):
            if all(gap[0]):
                continue
            fewer, more = sorted(map(len, whole := spanning(gap)))
            if fewer == 1 and more >= WIDEST and self._fits(whole):
                gap[:] = [whole]
                continue
            for neighbours, end in (runs[n - 1 : n], -1), (runs[n + 1 : n + 2], 0):
                if neighbours and not fewer:
                    pair = neighbours[0][end]
                    whole = spanning([pair, *gap] if end else [*gap, pair])
                    if abs(self.deviation(pair)) > _FAR_OFF and self._fits(whole):
                        neighbours[0][end] = whole
                        gap.clear()
                        break
        return [bead for run in runs for bead in run]

    def _fits(self, whole: Bead) -> bool:
        return (
            self.source.is_running_text(whole.source)
            and self.translation.is_running_text(whole.translation)
            and abs(self.deviation(whole)) < _NEAR
        )


def spanning(beads: Sequence[Bead]) -> Bead:
    first, last = beads[0], beads[-1]
    return Bead(*(range(a.start, b.stop) for a, b in zip(first, last, strict=True)))


def _part(strand: Strand, blocks: range) -> Strand:
    own, starts = slice(blocks.start, blocks.stop), strand.starts[blocks.start : blocks.stop + 1]
    keys = strand.keys[starts[0] : starts[-1]]
    return Strand(
        strand.kinds[own], strand.lengths[own], starts - starts[0], keys, strand.losses[own]
    )


def _steps(source: Strand, translation: Strand, scoring: Scoring) -> Iterator[Bead]:
    limits = band(source, translation, len(scoring.gains))
    steps = STEPS[best_path(source, translation, scoring, *limits)]
    for (rows, columns), (i, j) in zip(steps.tolist(), steps.cumsum(0).tolist(), strict=True):
        yield Bead(range(i - rows, i), range(j - columns, j))
