"""One figure of a text, freed from the way in which its language writes it."""

from typing import NamedTuple

DATE, YEAR, NUMBER, MEASURE, VERSION = "date", "year", "number", "measure", "version"


class Value(NamedTuple):
    kind: str
    # Characters of the text, with any month, scale word or unit.
    start: int
    end: int
    # What it may stand for, the likeliest first: "1.250" is 1250 or 1.25. Signs are not read.
    # Of a date or year, the Gregorian year, if it gives one. Of a version, its parts.
    amounts: tuple[float, ...]
    # The least and the most that it allows, by its rounding, an "about" or the range that it ends.
    low: float = 0
    high: float = 0
    # Of a date, each month and day that it may stand for. The day is 0 if it gives none.
    days: tuple[tuple[int, int], ...] = ()
    # Of a measure, CLDR's name, such as "length-kilometer".
    unit: str | None = None
    # Whether the text says that it is not exact.
    is_hedged: bool = False
    # Whether the text counts the year in another calendar than the Gregorian.
    is_converted: bool = False
    # Whether it is a time that only says when something held: "as of 2019", "the 2010 census".
    is_stamp: bool = False
    # "until" or "since", if it is a time at which something is said to end or to begin.
    bound: str | None = None

    @property
    def is_time(self) -> bool:
        return self.kind in (DATE, YEAR)
