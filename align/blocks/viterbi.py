"""The likeliest way to walk through a source and its translation together.

Scores are log likelihood ratios: of some blocks translating each other, against their being
unrelated. A step pairs one block with up to `WIDEST` others, or passes over one.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled, inlined

WIDEST = 3
# The steps, as blocks of the source and of the translation. Of equally good ones the first wins.
STEPS = np.array([(1, 1), (2, 1), (3, 1), (1, 2), (1, 3), (1, 0), (0, 1)])
_MISSING, _EXTRA = 5, 6
# Beside the step, a cell records whether each kind of gap that ends there began earlier.
_STEP_BITS, _MISSING_GOES_ON, _EXTRA_GOES_ON = 7, 8, 16
# The variance of a log length ratio is this, plus one over the source's length.
LEAST_VARIANCE = 0.0144


class Strand(NamedTuple):
    """One version's blocks."""

    kinds: Ints
    lengths: Floats
    # The keys that the other version has too: block n holds `keys[starts[n]:starts[n + 1]]`.
    starts: Ints
    keys: Ints
    # What a block scores if its partner has none of its keys. Of code, its number of keys.
    losses: Floats


class Scoring(NamedTuple):
    # What each key adds to the losses when both partners hold it. A key of code adds 1.
    gains: Floats
    # By the kinds of the first block on either side.
    affinity: Floats
    # By kind: for being joined to the block before, and for having the block after joined to it.
    joining: Floats
    leading: Floats
    # By the kind of a gap's first block.
    gap_opening: Floats
    code_kind: int
    # The usual log ratio of lengths, and its spread as a multiple of the usual one.
    ratio: float
    spread: float
    gap_extension: float
    # Keys may speak against a pair only so far, since a small glossary misses many translations.
    floor: float


@inlined
def deviation(source: float, translation: float, ratio: float, spread: float) -> float:
    """By how many standard deviations a translation is longer than expected."""
    sigma = spread * math.sqrt(LEAST_VARIANCE + 1 / source)
    return (math.log(translation / source) - ratio) / sigma


@inlined
def length_score(source: float, translation: float, ratio: float, spread: float) -> float:
    """Student's t with four degrees of freedom, against a flat density of 0.4."""
    variance = spread * spread * (LEAST_VARIANCE + 1 / source)
    excess = math.log(translation / source) - ratio
    tail = 1 + excess * excess / (4 * variance)
    return 0.5 * math.log((0.375 / 0.4) ** 2 / (variance * tail**5))


@inlined
def _pair_score(
    source: Strand,
    other: Strand,
    scoring: Scoring,
    i: int,
    j: int,
    step: int,
    shared: float,
    least: float,
) -> float:
    """Return the score of the step that ends before block i of the source and j of the other.

    It is minus infinity if it is below `least` before the lengths count, which take the longest.
    """
    first, other_first = i - STEPS[step, 0], j - STEPS[step, 1]
    kind, other_kind = source.kinds[first], other.kinds[other_first]
    score: float = scoring.affinity[kind, other_kind]
    length, other_length = source.lengths[first], other.lengths[other_first]
    losses = source.losses[first] + other.losses[other_first]
    for n in range(first + 1, i):
        score += scoring.leading[source.kinds[n - 1]] + scoring.joining[source.kinds[n]]
        length += source.lengths[n]
        losses += source.losses[n]
    for n in range(other_first + 1, j):
        score += scoring.leading[other.kinds[n - 1]] + scoring.joining[other.kinds[n]]
        other_length += other.lengths[n]
        losses += other.losses[n]
    if score == -np.inf:
        return score
    if kind == scoring.code_kind:
        dice = 2 * shared / losses if losses else 1.0
        return score + 14 * dice - 6
    score += max(shared + losses, scoring.floor)
    if score < least:
        return -np.inf
    return score + length_score(length, other_length, scoring.ratio, scoring.spread)


@compiled
def best_path(source: Strand, other: Strand, scoring: Scoring, low: Ints, high: Ints) -> Ints:
    """The rows of `STEPS` that lead from (0, 0) to the end of both versions.

    After i blocks of the source, the path has taken from `low[i]` to `high[i]` of the translation.
    It keeps a byte for each such cell.
    """
    n, m = len(source.kinds), len(other.kinds)
    offsets = np.zeros(n + 2, np.int64)
    for i in range(n + 1):
        offsets[i + 1] = offsets[i] + high[i] - low[i] + 1
    choices = np.empty(offsets[n + 1], np.uint8)
    best = np.full((WIDEST + 1, m + 1), -np.inf)
    missing = np.full(m + 1, -np.inf)
    # How far back the same key last occurred: for each of the translation's, and in the source.
    distances = np.empty(len(other.keys), np.int64)
    holders = np.full(len(scoring.gains), -WIDEST)
    for j in range(m):
        for entry in range(other.starts[j], other.starts[j + 1]):
            distances[entry] = j - holders[other.keys[entry]]
            holders[other.keys[entry]] = j
    holders[:] = -WIDEST
    shared = np.zeros(_MISSING)
    # No two lengths score this much.
    by_lengths = 1e-6 - 0.5 * math.log(scoring.spread * scoring.spread * LEAST_VARIANCE)
    for i in range(n + 1):
        row = best[i % (WIDEST + 1)]
        if i > WIDEST:
            row[low[i - WIDEST - 1] : high[i - WIDEST - 1] + 1] = -np.inf
        if i:
            for entry in range(source.starts[i - 1], source.starts[i]):
                holders[source.keys[entry]] = i
        opening = scoring.gap_opening[source.kinds[i - 1]] if i else -np.inf
        extra = -np.inf
        # What the last source block shares with the last one and two of the translation.
        with_one = with_two = 0.0
        for j in range(max(low[i] - WIDEST + 1, 0), high[i] + 1):
            shared[:] = 0
            shared[3], shared[4] = with_one, with_two
            for entry in range(other.starts[max(j - 1, 0)], other.starts[j]):
                age = i - holders[other.keys[entry]]
                if age < WIDEST:
                    gain = scoring.gains[other.keys[entry]]
                    for step in range(age, WIDEST):
                        shared[step] += gain
                    if age == 0:
                        shared[3] += gain * (distances[entry] > 1)
                        shared[4] += gain * (distances[entry] > 2)
            with_one, with_two = shared[0], shared[3]
            if j < low[i]:
                continue
            flags = 0
            opened = best[(i + WIDEST) % (WIDEST + 1), j] + opening
            missing[j] += scoring.gap_extension
            if missing[j] >= opened:
                flags = _MISSING_GOES_ON
            missing[j] = max(missing[j], opened)
            opened = row[j - 1] + scoring.gap_opening[other.kinds[j - 1]] if j else -np.inf
            extra += scoring.gap_extension
            if extra >= opened:
                flags |= _EXTRA_GOES_ON
            extra = max(extra, opened)
            top, choice = (0.0 if i == j == 0 else -np.inf), 0
            by_gap = max(missing[j], extra)
            for step in range(_MISSING):
                if i >= STEPS[step, 0] and j >= STEPS[step, 1]:
                    score = best[(i - STEPS[step, 0]) % (WIDEST + 1), j - STEPS[step, 1]]
                    if score == -np.inf:
                        continue
                    least = max(top, by_gap) - score - by_lengths
                    score += _pair_score(source, other, scoring, i, j, step, shared[step], least)
                    if score > top:
                        top, choice = score, step
            if by_gap > top:
                top, choice = by_gap, _MISSING if missing[j] >= extra else _EXTRA
            row[j] = top
            choices[offsets[i] + j - low[i]] = choice | flags
    path = np.empty(n + m, np.int64)
    return path[_trace_back(choices, offsets, low, m, path) :]


@inlined
def _trace_back(choices: NDArray[np.uint8], offsets: Ints, low: Ints, j: int, path: Ints) -> int:
    """Fill `path` from its end, and say where it starts."""
    i, first, step, goes_on = len(low) - 1, len(path), 0, False
    while i or j:
        choice = np.int64(choices[offsets[i] + j - low[i]])
        if not goes_on:
            step = int(choice & _STEP_BITS)
        goes_on = (step == _MISSING and choice & _MISSING_GOES_ON != 0) or (
            step == _EXTRA and choice & _EXTRA_GOES_ON != 0
        )
        first -= 1
        path[first] = step
        i, j = i - STEPS[step, 0], j - STEPS[step, 1]
    return first


@compiled
def pair_scores(
    source: Strand, other: Strand, scoring: Scoring, rows: Ints, columns: Ints
) -> Floats:
    """Of some blocks of the source, each with each of some blocks of the translation."""
    scores = np.empty((len(rows), len(columns)))
    holders = np.full(len(scoring.gains), -1)
    for a, i in enumerate(rows):
        for entry in range(source.starts[i], source.starts[i + 1]):
            holders[source.keys[entry]] = i
        for b, j in enumerate(columns):
            shared = 0.0
            for entry in range(other.starts[j], other.starts[j + 1]):
                shared += scoring.gains[other.keys[entry]] * (holders[other.keys[entry]] == i)
            scores[a, b] = _pair_score(source, other, scoring, i + 1, j + 1, 0, shared, -np.inf)
    return scores
