"""Runs of entries whose translations belong one row up or down, as after a slip in a table."""

from collections.abc import Iterator, Sequence

import numpy as np

from polydrift.align.entries.likeness import likeness
from polydrift.align.entries.pairing import Catalogues
from polydrift.checks.entry_faults import CHANGED, MISLEADS, Fault
from polydrift.checks.interface import LIKELY, Check
from polydrift.kernels.arrays import Floats
from polydrift.kernels.logistic import log_odds_of
from polydrift.text.quoting import quoted

CHECKS = (Check("shifted_entry", *CHANGED, "A run of translations stands one row off."),)
# In log odds, chosen on the catalogues of Django and Excalidraw: what a run must gain in all, the
# most that one row adds, and the odds that a translation is wrong in some other way.
_RUN_COST, _MOST_A_ROW, _WRONG_ANYWAY = 3.0, 4.0, -3.0
# A better fit than this counts for no more. In a list like billion, trillion and quadrillion, each
# translation fits its neighbour as well as its own source, or a little better.
_GOOD_FIT = 1.25
# Two odd entries side by side are mostly chance.
_FEWEST_ROWS = 3
# A run that is found takes in up to so many rows on each side, each with this head start.
_MARGIN, _HEAD_START = 10, 0.2
# A shift explains the placeholders that it loses, so a sure one is reported in their place.
_SUREST = MISLEADS + 0.1


def faults(catalogues: Catalogues) -> Iterator[Fault]:
    """Return the entries of each run that fits its neighbours' sources far better than its own."""
    entries = catalogues.finished
    if len(entries) <= _FEWEST_ROWS:
        return
    weights = catalogues.knowledge.weights["shifted_entry"]
    above, in_place, below = log_odds_of(weights, likeness(catalogues))
    above[0] = below[-1] = -np.inf
    runs = [(*run, step) for step, fit in ((-1, above), (1, below)) for run in _runs(fit, in_place)]
    is_taken = np.zeros(len(entries), bool)
    for gain, start, stop, step in sorted(runs, reverse=True):
        if is_taken[start:stop].mean() > 0.5:
            continue
        for n in (start + np.flatnonzero(~is_taken[start:stop])).tolist():
            told = (
                f"seems to translate the entry {'above' if step < 0 else 'below'} it, "
                f"{quoted(entries[n + step].sources[-1].text)}. About {stop - start} entries "
                "in a row are one off. Move their translations."
            )
            yield Fault(entries[n], "shifted_entry", min(LIKELY + gain, _SUREST), told)
        is_taken[start:stop] = True


def _runs(shifted: Floats, in_place: Floats) -> Iterator[tuple[float, int, int]]:
    """Return the gain, the first row and the end of each run, from each row's fit in two places."""
    unshifted = np.logaddexp(in_place.clip(max=_GOOD_FIT), _WRONG_ANYWAY)
    gains = (shifted.clip(max=_GOOD_FIT) - unshifted).clip(max=_MOST_A_ROW)
    at_edges = (shifted - in_place).clip(max=_MOST_A_ROW) + _HEAD_START
    for rows, gain in best_runs(gains.tolist(), _RUN_COST):
        if rows.stop - rows.start >= _FEWEST_ROWS:
            before, after = (
                int(np.append(0, edge[:_MARGIN].cumsum()).argmax())
                for edge in (at_edges[: rows.start][::-1], at_edges[rows.stop :])
            )
            yield gain, rows.start - before, rows.stop + after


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
