"""Which blocks of a translation stand for which of its source.

The scores here are log likelihood ratios, set by hand on the two drift sites (docs/data.md).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.signals.alignment.band import band
from polydrift.signals.alignment.outline import (
    DEEPEST_HEADING,
    KINDS,
    OPENING,
    SENTENCE,
    Channel,
    Outline,
)
from polydrift.signals.alignment.viterbi import STEPS, Floats, Ints, Scoring, Side, best_path
from polydrift.text.blocks import CODE, HEADING, ITEM, PARAGRAPH, ROW, Block

# By channel: how often a translation keeps a key, and its weight, since words come in company.
_KEPT = np.array([0.92, 0.85, 0.6, 0.0])
_WEIGHTS = np.array([1.0, 0.8, 0.4, 0.0])


class Match(NamedTuple):
    """Blocks that translate each other. In a gap one range is empty, and lies where it belongs."""

    source: range
    translation: range


class Proportion(NamedTuple):
    """The usual log ratio of a translation's length to its source's, and how widely it varies."""

    ratio: float = 0.05
    spread: float = 1.2


def align(source: Sequence[Block], translation: Sequence[Block]) -> list[Match]:
    """Every block of both versions, in order, with nothing known of their languages."""
    return matches(Outline(source), Outline(translation), Proportion())


def matches(source: Outline, translation: Outline, proportion: Proportion) -> list[Match]:
    ours, theirs, gains = _sides(source, translation)
    scoring = Scoring(gains, *_BY_KIND, KINDS.index(CODE), *proportion, -4.0, -1.0, -5.0)
    steps = STEPS[best_path(ours, theirs, scoring, *band(ours, theirs, len(gains)))]
    found: list[Match] = []
    for (rows, columns), (i, j) in zip(steps.tolist(), steps.cumsum(0).tolist(), strict=True):
        found.append(Match(range(i - rows, i), range(j - columns, j)))
    return found


def _sides(source: Outline, translation: Outline) -> tuple[Side, Side, Floats]:
    """A key tells the more, the fewer of the page's blocks hold it."""
    keys, numbers = np.unique(np.r_[source.keys, translation.keys], return_inverse=True)
    ours, theirs = np.split(numbers, [len(source.keys)])
    here, there = (np.bincount(own, minlength=len(keys)) for own in (ours, theirs))
    channels, is_shared = keys >> 32, (here > 0) & (there > 0)
    is_code, weights = channels == Channel.CODE_TOKEN, _WEIGHTS[channels]
    chance = np.maximum(here / (len(source) + 2), there / (len(translation) + 2))
    kept = _KEPT[channels] * np.minimum(here, there)
    gains = weights * np.log(np.maximum(kept / np.maximum(here, there) / chance, 1))
    sides = []
    for outline, own, holders in (source, ours, here), (translation, theirs, there):
        losses = weights / 2 * np.log(np.minimum((1 - kept / holders.clip(1)) / (1 - chance), 1))
        gains -= losses
        sides.append(_side(outline, own, is_shared, np.where(is_code, 1, losses)))
    return sides[0], sides[1], np.where(is_code, 1, gains)


def _side(outline: Outline, keys: Ints, is_shared: NDArray[np.bool_], losses: Floats) -> Side:
    chosen = is_shared[keys]
    starts = np.searchsorted(outline.holders[chosen], np.arange(len(outline) + 1))
    totals = np.bincount(outline.holders, losses[keys], len(outline)).astype(np.float64)
    return Side(outline.kinds, outline.lengths, starts, keys[chosen], totals)


def _scores_by_kind() -> tuple[Floats, Floats, Floats]:
    paragraph, item, row, code, opening, sentence, heading = map(
        KINDS.index, (PARAGRAPH, ITEM, ROW, CODE, OPENING, SENTENCE, HEADING)
    )
    n = len(KINDS) + DEEPEST_HEADING
    affinity = np.full((n, n), -5.0)
    affinity[heading:, heading:] = -1
    for kinds, score in ([paragraph, item], -2), ([opening, sentence], -1.5):
        affinity[np.ix_(kinds, kinds)] = score
    affinity[code, :] = affinity[:, code] = -np.inf
    np.fill_diagonal(affinity, 2)
    for kind, score in (paragraph, 0.7), (item, 1.2), (opening, 1), (sentence, 0.5):
        affinity[kind, kind] = score
    joining, leading = np.full(n, -np.inf), np.zeros(n)
    joining[[paragraph, item, opening, sentence]] = -5, -6, -5, -3
    leading[[row, code]] = leading[heading:] = -np.inf
    return affinity, joining, leading


_BY_KIND = _scores_by_kind()
