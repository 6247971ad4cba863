"""Dates and years. A date is any run of a day, a month and a year, in the language's order."""

import re

from polydrift.text.values.calendars import FIRST_SOLAR_YEAR, GREGORIAN, Calendar
from polydrift.text.values.notation import Notation
from polydrift.text.values.value import DATE, YEAR, Value

# A bare number in this range is taken for a year. It still agrees with a count of that size.
_BARE_YEARS = range(1000, 2101)
# No calendar in use has counted further (the Buddhist has come furthest).
_LATEST_YEAR = 2700

_NUMERIC = re.compile(
    r"(?:(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d\d?)([-/]|\. ?)(\d\d?)\6(\d{4}))(?![.,]?\d)"
)
_DAY = re.compile(r" ?(\d\d?)(?![.,:]\d{1,3}(?!\d)|\d)(?:st|nd|rd|th|er|-?го|η|[º°]| ?[日일号])?")
_YEAR = re.compile(r" ?(\d{3,4})(?![.,]\d|\d)")
# The same day in another calendar, or the month's other name: "12 (24) May", "شباط / فبراير".
_ASIDE = re.compile(r" ?[(\[][^()\[\]]{1,32}[)\]]")


def read_date(text: str, figure: re.Match[str], after: int, notation: Notation) -> Value | None:
    """The date or year in which a figure lies. It starts no earlier than `after`."""
    start, end = figure.span()
    if (numeric := _NUMERIC.match(text, start)) and (found := _numeric_date(numeric)):
        return found
    if end - start > 4 or not figure[0].isdecimal():
        return None
    # The month's name may hold the figure: 3月, tháng 3.
    month = notation.months.after(text, start)
    if month:
        return _from_month(text, start, *month, notation)
    if end - start <= 2:
        if found := _from_day(text, start, notation):
            return found
        if (named := notation.months.before(text, end)) and named[1] >= after:
            return _from_month(text, named[1], named[0], end, notation)
    if (named := notation.months.before(text, start)) and named[1] >= after:
        found = _from_month(text, named[1], named[0], start, notation)
        if found.end >= end:
            return found
    return _from_year(text, start, end, after, notation)


def _numeric_date(found: re.Match[str]) -> Value | None:
    if found[1]:
        year, days = int(found[1]), [(int(found[3]), int(found[4]))]
    else:
        first, second = int(found[5]), int(found[7])
        year, days = int(found[8]), [(second, first), (first, second)]
    days = [(month, day) for month, day in days if 1 <= month <= 12 and 1 <= day <= 31]
    return _dated(*found.span(), (year,), *days) if days else None


def _dated(start: int, end: int, years: tuple[float, ...], *days: tuple[int, int]) -> Value:
    year = years[0] if years else 0
    return Value(DATE if days else YEAR, start, end, years, year, year, days)


def _onward(text: str, at: int, notation: Notation) -> int:
    """Past whatever may stand between two parts of a date."""
    at += text[at : at + 1] in (".", ",", "،")
    if aside := _ASIDE.match(text, at):
        at = aside.end() + (text[aside.end() : aside.end() + 1] == ",")
    if join := notation.joins.after(text, at):
        at = join[1] + (text[join[1] : join[1] + 1] == ".")
    return at


def _day_at(text: str, at: int) -> tuple[int, int] | None:
    found = _DAY.match(text, at)
    return (int(found[1]), found.end()) if found and 1 <= int(found[1]) <= 31 else None


def _month_after(text: str, at: int, notation: Notation) -> tuple[int, int] | None:
    month = notation.months.after(text, at) or notation.months.after(
        text, _onward(text, at, notation)
    )
    if month and (slash := text.find("/", month[1], month[1] + 2)) >= 0:
        other = notation.months.after(text, slash + 1)
        return other if other and other[0] == month[0] else month
    return month


def _year_after(text: str, at: int, notation: Notation) -> tuple[tuple[float, ...], int]:
    """The year that ends a date, if one does, and the date's end."""
    found = _YEAR.match(text, _onward(text, at, notation))
    if not found or int(found[1]) > _LATEST_YEAR:
        return (), at
    word = notation.years_after.after(text, found.end())
    calendar, end = word or (GREGORIAN, found.end())
    return _years(int(found[1]), calendar, notation), end


def _years(year: int, calendar: Calendar, notation: Notation) -> tuple[float, ...]:
    if calendar is GREGORIAN and notation.own_calendar:
        own = notation.own_calendar.years(year)
        if 0 < own[0] < _BARE_YEARS.stop:
            return (year, *own) if year < _BARE_YEARS.stop else own
    return calendar.years(year)


def _from_day(text: str, start: int, notation: Notation) -> Value | None:
    """12 February 1809."""
    day = _day_at(text, start)
    if not day or text[day[1] : day[1] + 1] == ",":
        return None
    if month := _month_after(text, day[1], notation):
        years, end = _year_after(text, month[1], notation)
        return _dated(start, end, years, (month[0], day[0]))
    other = notation.other_months.after(text, day[1])
    if other and (year := _YEAR.match(text, _onward(text, other[1], notation))):
        word = notation.years_after.after(text, year.end())
        found = _dated(start, word[1] if word else year.end(), other[0].years(int(year[1])))
        return found._replace(is_converted=True)
    return None


def _from_month(text: str, start: int, month: int, end: int, notation: Notation) -> Value:
    """February 12, 1809, and February 1809."""
    day, end = _day_at(text, end) or (0, end)
    years, end = _year_after(text, end, notation)
    return _dated(start, end, years, (month, day))


def _from_year(text: str, start: int, end: int, after: int, notation: Notation) -> Value | None:
    """1809年2月12日, 1809. gada 12. februārī, 明治23年, and a year alone."""
    year = int(text[start:end])
    before = notation.years_before.before(text, start)
    word = notation.years_after.after(text, end)
    calendar = GREGORIAN
    if before and before[1] >= after and before[0] is not GREGORIAN:
        calendar, start = before
    elif word and year >= 100 - 99 * (word[1] - end > 2):
        calendar = word[0]
    elif not before and (
        year not in _BARE_YEARS
        or notation.scales.after(text, end)
        or (notation.units.after(text, end) and not notation.hedges_after.after(text, end))
    ):
        return None
    if year > _LATEST_YEAR:
        return None
    years, end = _years(year, calendar, notation), word[1] if word else end
    found = _dated(start, end, years)
    if notation.is_year_first and (rest := _month_and_day(text, end, notation)):
        month, day, end = rest
        if calendar is GREGORIAN or years[0] >= FIRST_SOLAR_YEAR:
            found = _dated(start, end, years, (month, day))
        else:
            # The last lunar months reach into the next Gregorian year.
            found = _dated(start, end, (*years, years[0] + 1) if month >= 11 else years)
    return found if calendar is GREGORIAN else found._replace(is_converted=True)


def _month_and_day(text: str, at: int, notation: Notation) -> tuple[int, int, int] | None:
    """Those that follow a year, in either order, and their end."""
    at, day = _onward(text, at, notation), None
    if month := notation.months.after(text, at):
        day = _day_at(text, month[1])
    elif day := _day_at(text, at):
        month = _month_after(text, day[1], notation)
    number, end = day or (0, 0)
    return (month[0], number, max(month[1], end)) if month else None
