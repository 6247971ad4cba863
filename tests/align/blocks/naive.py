"""The aligner's slow twin: every path is scored from its definition."""

import math
from functools import cache

PAIRS = [(1, 1), (2, 1), (3, 1), (1, 2), (1, 3)]
MISSING, EXTRA = (1, 0), (0, 1)


def pair_score(source, translation, scoring, rows, columns):
    sides = (source, rows), (translation, columns)
    score = scoring.affinity[source.kinds[rows[0]], translation.kinds[columns[0]]]
    for side, blocks in sides:
        score += sum(scoring.leading[side.kinds[n]] for n in blocks[:-1])
        score += sum(scoring.joining[side.kinds[n]] for n in blocks[1:])
    ours, theirs = (
        {key for n in blocks for key in side.keys[side.starts[n] : side.starts[n + 1]]}
        for side, blocks in sides
    )
    shared = sum(scoring.gains[key] for key in ours & theirs)
    losses = sum(side.losses[n] for side, blocks in sides for n in blocks)
    if source.kinds[rows[0]] == scoring.code_kind:
        return score + 14 * (2 * shared / losses if losses else 1) - 6
    length, other_length = (sum(side.lengths[n] for n in blocks) for side, blocks in sides)
    sigma = scoring.spread * math.sqrt(0.0144 + 1 / length)
    t = (math.log(other_length / length) - scoring.ratio) / sigma
    density = 3 / 8 * (1 + t**2 / 4) ** -2.5 / sigma
    return score + max(shared + losses, scoring.floor) + math.log(density / 0.4)


def step_score(source, translation, scoring, i, j, step, before):
    if step in PAIRS:
        return pair_score(
            source, translation, scoring, range(i, i + step[0]), range(j, j + step[1])
        )
    kind = source.kinds[i] if step == MISSING else translation.kinds[j]
    return scoring.gap_extension if step == before else scoring.gap_opening[kind]


def path_score(source, translation, scoring, steps):
    total, i, j, before = 0, 0, 0, None
    for step in steps:
        total += step_score(source, translation, scoring, i, j, step, before)
        i, j, before = i + step[0], j + step[1], step
    assert (i, j) == (len(source.kinds), len(translation.kinds))
    return total


def best_score(source, translation, scoring, low, high):
    n, m = len(source.kinds), len(translation.kinds)

    @cache
    def rest(i, j, gap):
        if (i, j) == (n, m):
            return 0
        scores = [
            step_score(source, translation, scoring, i, j, step, gap)
            + rest(i + step[0], j + step[1], None if step in PAIRS else step)
            for step in [*PAIRS, MISSING, EXTRA]
            if i + step[0] <= n and low[i + step[0]] <= j + step[1] <= high[i + step[0]]
        ]
        return max(scores, default=-math.inf)

    return rest(0, 0, None)
