"""Other calendars than the Gregorian. Their names are CLDR's, as ICU writes them."""

import re
from datetime import date, datetime, timedelta
from typing import NamedTuple

from icu4py.messageformat import MessageFormat


class Calendar(NamedTuple):
    """A way of counting years."""

    # The Gregorian year, with its fraction, in which year 0 would have begun.
    epoch: float
    # In Gregorian years.
    year_length: float = 1

    def years(self, year: int) -> tuple[float, ...]:
        """The Gregorian years that one of its own overlaps."""
        start = self.epoch + year * self.year_length
        return (start,) if start % 1 == 0 else (start // 1, start // 1 + 1)


GREGORIAN = Calendar(0)
HIJRI = Calendar(621.5774, 0.970224)
SOLAR_HIJRI = Calendar(621.22)
_BUDDHIST = Calendar(-543)
_MINGUO = Calendar(1911)

# What a bare year may be counted in, by language.
UNMARKED = {"ar": HIJRI, "fa": SOLAR_HIJRI, "ps": SOLAR_HIJRI, "th": _BUDDHIST, "lo": _BUDDHIST}

# Japan's months were lunar until this year, so earlier days of an era are not Gregorian ones.
FIRST_SOLAR_YEAR = 1873
# The last day on which a country kept the Julian calendar lies in this year (Greece).
_LAST_JULIAN_YEAR = 1923
# Until this year, Britain's years began on 25 March.
_LAST_LADY_DAY_YEAR = 1752


def eras(language: str) -> dict[str, Calendar]:
    """The names that stand before a year: 明治 23, Meiji 23, 民國 38."""
    if language not in ("ja", "zh", "en"):
        return {}
    written = MessageFormat("{d,date,G|y}", f"{language}@calendar=japanese")
    found = {"民國": _MINGUO, "民国": _MINGUO} if language == "zh" else {}
    for year in range(645 if language == "ja" else 1868, 2020):
        name, _, count = written.format({"d": datetime(year, 12, 25)}).partition("|")
        number = int(count) if count.isdigit() else 1  # the first year has a word of its own
        found.setdefault(re.sub(r" ?\(.*", "", name), Calendar(year - number))
    return found


def months(language: str) -> dict[str, Calendar]:
    found = {}
    for name, calendar in (("islamic-civil", HIJRI), ("persian", SOLAR_HIJRI)):
        written = MessageFormat("{d,date,MMMM}", f"{language}@calendar={name}")
        for days in range(0, 365, 28):
            month = written.format({"d": datetime(2000, 1, 1) + timedelta(days)})
            if not any(map(str.isdigit, month)):
                found[month] = calendar
    return found


def gregorian_days(year: int, month: int, day: int) -> list[tuple[int, int, int]]:
    """What a date stands for if it is an Old Style one."""
    if not (1 <= year <= _LAST_JULIAN_YEAR and day):
        return []
    years = [year, year + 1] if year < _LAST_LADY_DAY_YEAR and (month, day) < (3, 25) else [year]
    found = []
    for own in years:
        century = (own - (month < 3)) // 100
        moved = date(own, month, 1).toordinal() + day - 1 + century - century // 4 - 2
        found += [date.fromordinal(max(moved, 1)).timetuple()[:3], (own, month, day)]
    return found
