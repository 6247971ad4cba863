"""The long figures of two texts in their order. This needs no words, and is quick to find."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from math import log, log1p

from polydrift.signals.anchors.spelling import digits

# Three digits or more, with their marks. Shorter figures recur by chance.
_LONG = re.compile(r"\d(?:[.,'٫٬]?\d){2,}")
# A figure that stands beside more strays than this says nothing of which is which.
_MOST_BESIDE = 3
# Texts that share so many of their figures mostly give them in one order.
_CLOSE = 0.5
_EDGE = ""


class FigureOrder:
    def __init__(self, text: str) -> None:
        self._text = text
        found = _LONG.findall(text)
        self.figures = [f if f.isascii() and f.isdecimal() else digits(f) for f in found]

    @cached_property
    def starts(self) -> list[int]:
        return [figure.start() for figure in _LONG.finditer(self._text)]

    def around(self, first: int, end: int) -> tuple[str, str]:
        """The figure before some, and the one after them."""
        figures = self.figures
        return figures[first - 1] if first else _EDGE, figures[end] if end < len(figures) else _EDGE


class FigureOrders:
    """Two of them. A *stray* is a figure that one text gives more often than the other."""

    def __init__(self, own: FigureOrder, other: FigureOrder) -> None:
        self.own, self.other = own, other
        self.strays = _surplus(own.figures, other.figures), _surplus(other.figures, own.figures)

    @cached_property
    def shared(self) -> float:
        """The share of the figures that both give, in the text that has fewer strays."""
        shared = len(self.own.figures) - sum(self.strays[0].values())
        return (shared + 0.3) / (shared + 0.3 + min(sum(strays.values()) for strays in self.strays))

    def in_like_places(self) -> Iterator[tuple[int, int]]:
        """The starts of two strays between the same figures. In close texts, one will do."""
        places: defaultdict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, order in enumerate((self.own, self.other)):
            for n, figure in enumerate(order.figures):
                if figure in self.strays[side]:
                    beside = order.around(n, n + 1)
                    each = [place for place in enumerate(beside) if place[1] != _EDGE]
                    for place in each if self.shared >= _CLOSE or not each else [beside]:
                        places[place][side].append(order.starts[n])
        for ours, theirs in places.values():
            if max(len(ours), len(theirs)) <= _MOST_BESIDE:
                yield from ((a, b) for a in ours for b in theirs)

    def features(self, own: tuple[int, int], other: tuple[int, int]) -> dict[str, float]:
        """Of the values at two spans."""
        ours, theirs = (
            order.around(*(bisect_left(order.starts, at) for at in span))
            for order, span in ((self.own, own), (self.other, other))
        )
        same = sum(a == b != _EDGE for a, b in zip(ours, theirs, strict=True))
        return {
            "same_figures_beside": float(same),
            "same_place": float(ours == theirs),
            "strays": log1p(max(sum(strays.values()) for strays in self.strays)),
            "shared_figures": log(self.shared),
        }


def _surplus(own: list[str], other: list[str]) -> dict[str, int]:
    """As a difference of `Counter`s, which takes several times as long for a few figures."""
    counts = dict.fromkeys(own, 0)
    for figures, step in (own, 1), (other, -1):
        for figure in figures:
            if figure in counts:
                counts[figure] += step
    return {figure: n for figure, n in counts.items() if n > 0}
