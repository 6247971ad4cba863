"""Runs of entries whose translations belong one row up or down, as after a slip in a table."""

from collections.abc import Iterator, Sequence

import numpy as np

from polydrift.align.entries.likeness import Likeness
from polydrift.align.entries.pairing import Catalogues
from polydrift.checks.entry_faults import CHANGED, MISLEADS, Fault
from polydrift.checks.interface import LIKELY, Check
from polydrift.kernels.arrays import Floats
from polydrift.kernels.logistic import log_odds_of
from polydrift.text.quoting import quoted

CHECKS = (Check("shifted_entry", *CHANGED, "A run of translations stands one row off."),)
# In log odds, chosen on the catalogues that the weights were fitted on: what a run must gain in
# all, and the most that one row adds. So one odd entry never makes a run.
RUN_COST, MOST_A_ROW = 3.5, 3.0
# A shift explains the placeholders that it loses, so a sure one is reported in their place.
_SUREST = MISLEADS + 0.1


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return the entries of each run that fits its neighbours' sources far better than its own."""
    entries = catalogues.finished
    if len(entries) < 3:
        return
    runs = [
        (gain, step, rows)
        for step, gains in shift_gains(catalogues).items()
        for rows, gain in best_runs(gains.clip(max=MOST_A_ROW).tolist(), RUN_COST)
    ]
    is_taken = np.zeros(len(entries), bool)
    for gain, step, rows in sorted(runs, reverse=True):
        if is_taken[rows].any():
            continue
        is_taken[rows] = True
        for n in range(rows.start, rows.stop):
            told = (
                f"seems to translate the entry {'above' if step < 0 else 'below'} it, "
                f"{quoted(entries[n + step].sources[-1].text)}. {rows.stop - rows.start} entries "
                "in a row are one off. Move their translations."
            )
            yield Fault(entries[n], "shifted_entry", min(LIKELY + gain, _SUREST), told)


def shift_gains(catalogues: Catalogues) -> dict[int, Floats]:
    """Return how much better each translation fits the source above it (-1), and that below (1)."""
    likeness, weights = Likeness(catalogues), catalogues.knowledge.weights["shifted_entry"]
    above, in_place, below = (log_odds_of(weights, likeness.features(n)) for n in (-1, 0, 1))
    above[0] = below[-1] = -np.inf
    return {-1: above - in_place, 1: below - in_place}


def best_runs(gains: Sequence[float], cost: float) -> list[tuple[slice, float]]:
    """Return the runs whose gains, less a cost for each run, add up to most, each with its own sum.

    This is Viterbi's algorithm with two states, inside a run and outside.
    """
    outside, inside, start = 0.0, -cost, 0
    # For each row at which a run may end, where that run starts.
    starts: dict[int, int] = {}
    for row, gain in enumerate(gains):
        if outside - cost >= inside:
            inside, start = outside - cost, row
        inside += gain
        if inside > outside:
            outside, starts[row + 1] = inside, start
    runs, before = [], len(gains)
    for end, start in reversed(starts.items()):
        if end <= before:
            runs.append((slice(start, end), sum(gains[start:end]) - cost))
            before = start
    return runs[::-1]
