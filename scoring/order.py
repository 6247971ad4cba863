"""The order in which checkers run, which follows from what they read."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

from polydrift.checks.interface import IS_STRAY, PRIORITY, Checker


def passes(checkers: Sequence[Checker]) -> list[list[Checker]]:
    """Return the checkers in three passes, each after those whose measures it reads.

    The first pass needs no other checker's findings, the second reads PRIORITY, and the third
    IS_STRAY. A run learns its norms between the first two.
    """
    makers = {measure.name: checker for checker in checkers for measure in checker.measures}
    needs = {c: [makers[name] for name in c.reads if name in makers] for c in checkers}
    numbers: dict[Checker, int] = {}
    for checker in TopologicalSorter(needs).static_order():
        own = 2 if IS_STRAY in checker.reads else int(PRIORITY in checker.reads)
        numbers[checker] = max([own, *(numbers[maker] for maker in needs[checker])])
    return [[checker for checker in numbers if numbers[checker] == n] for n in range(3)]
