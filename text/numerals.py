"""The runs of digits in a text. They are quick to find, and say which values are worth reading."""

import re
from functools import cached_property
from itertools import accumulate
from math import log, log1p

import numpy as np

from polydrift.kernels.arrays import Ints
from polydrift.text.spelling import digits

# With its groups of thousands and its decimals, but not with the other parts of a date.
_NUMERAL = re.compile(
    r"(\d(?:\d{0,2}(?:[.,' \xa0\u202f٫٬]\d{3}(?!\d))+|\d*)(?:[.,٫]\d\d?(?!\.?\d))?)"
)
# Numerals with fewer digits recur by chance.
LONG = 3
# So many digits fit in a machine word.
_MOST_DIGITS = 18
# The columns of `Numerals.table`: characters of the text, and the digits as a whole number.
START, END, AMOUNT = range(3)


class Numerals:
    """Each is known by its digits in ASCII, whatever its script, grouping and decimal sign."""

    def __init__(self, text: str) -> None:
        self._parts = _NUMERAL.split(text)
        self.digits = [digits(numeral) for numeral in self._parts[1::2]]
        self.counts: dict[str, int] = {}
        for own in self.digits:
            if len(own) >= LONG:
                self.counts[own] = self.counts.get(own, 0) + 1

    @cached_property
    def table(self) -> Ints:
        ends = list(accumulate(map(len, self._parts)))
        amounts = [int(own[:_MOST_DIGITS]) for own in self.digits]
        return np.array([ends[:-1:2], ends[1::2], amounts], np.int64)

    def times(self, numeral: int) -> int:
        """How often the text gives it. A short one counts once."""
        return self.counts.get(self.digits[numeral], 1)

    def holds(self, other: "Numerals") -> bool:
        return other.counts.keys() <= self.counts.keys()

    def strays(self, other: "Numerals") -> int:
        """How many of its long numerals are left when the other text's are taken away."""
        theirs = other.counts
        return sum([n - m for own, n in self.counts.items() if n > (m := theirs.get(own, 0))])


def overlap(own: Numerals, other: Numerals) -> dict[str, float] | None:
    """How far two texts give the same long numerals. None if one gives all of the other's."""
    if not ((ours := own.strays(other)) and (theirs := other.strays(own))):
        return None
    return {
        "strays": log1p(max(ours, theirs)),
        "fewer_strays": log(min(ours, theirs)),
    }
