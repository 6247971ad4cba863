"""Dates, measures and coordinates, known by the shape of a template's arguments."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import lru_cache

NUMBER = re.compile(r"[-−+]?[\d.,٫٬ ]*+(?<=\d)[\d/+e-]*+")
# A symbol or a short word. After a number, a longer or capitalised one is a title with its id.
_UNIT = re.compile(r"[^\W\d][^\s\d]{0,2}\d?|[%°€$£¥]\S{0,3}|\w{1,3}/\w{1,4}|\w-change|\[\[.*\]\]")
_SHORT_WORD = re.compile(r"[^\s|]{1,12}")
_RANGES = {"-": "–", "–": "–", "to(-)": "to", "and(-)": "and", "x": "×", "+/-": "±"}
_UNITS = {"C": "°C", "F": "°F", "km2": "km²", "m2": "m²", "m3": "m³", "sqmi": "sq mi"}
_UNITS |= {"mi2": "sq mi", "км2": "км²", "м2": "м²"}
# The symbols that stand for a unit wherever they stand, even as a template's or an argument's name.
SYMBOLS = {"km", "km2", "km²", "m", "m2", "m²", "m3", "m³", "cm", "mm", "ha", "kg", "lb", "mi"}
SYMBOLS |= {"ft", "sqmi", "mi2", "км", "км2", "км²", "м", "м2", "м²", "см", "га", "кг"}
_ANGLE = r"([\d.]++)(?:\|([\d.]++))?(?:\|([\d.]++))?\|++"
_COORDINATES = re.compile(rf"{_ANGLE}([NS])\|{_ANGLE}([EWO])(?!\w)")
_DEGREES = re.compile(r"(-?\d{1,2}\.\d{2,})\|(-?\d{1,3}\.\d{2,})")
_WITH_MONTH_NAME = re.compile(r"(?:\d{1,2}+[^\d|]{0,3})?\|[^\d|]{3,15}\|\d{3,4}")
# CLDR's word for "year" after a date, which articles write themselves where they want it.
_YEAR_WORD = re.compile(r"\u202f\w++\.$|(?<=\d)\.$")
_LONGEST_UNIT = 30
# A smaller number might be a day or a count.
_EARLIEST_YEAR = 100
# With a month alone, as in 1941|5, the year must be likelier than a number with its decimals.
_MODERN_YEARS = range(1000, 2100)


def date_in(values: Sequence[str], lang: str) -> str | None:
    """Return a date given as three numbers, or with its month's name, or without a day.

    Of two dates the later is shown: the other is a birth, from which the wiki works out an age.
    """
    first, second = (_date_parts([*values[i : i + 3], "", "", ""][:3]) for i in (0, 3))
    if first is None:
        orders = ("|".join(order) for order in (values[:3], values[2::-1]))
        named = next(filter(_WITH_MONTH_NAME.fullmatch, orders), None)
        return named and named.replace("|", " ").lstrip()
    year, month, day = max(first, second or first, key=lambda parts: int(parts[0]))
    return _written(year, month, day, lang)


def _date_parts(values: list[str]) -> tuple[str, str, str] | None:
    """Year, month and day, of which the last may be empty."""
    values = [value if value.isdecimal() and len(value) <= 4 else "" for value in values]
    a, b, c = (int(value or 0) for value in values)
    if a >= _EARLIEST_YEAR and 0 < b <= 12 and c <= 31 and (c or a in _MODERN_YEARS):
        return values[0], values[1], values[2] if c else ""
    if c >= _EARLIEST_YEAR and 0 < b <= 12 and a <= 31:
        return values[2], values[1], values[0] if a else ""
    if c >= _EARLIEST_YEAR and 0 < a <= 12 and 12 < b <= 31:
        return values[2], values[0], values[1]
    return None


@lru_cache(maxsize=4096)
def _written(year: str, month: str, day: str, lang: str) -> str:
    """With the month's name, or else from the year down, so that no order has to be guessed."""
    # Both are slow to load, and many tasks meet no date.
    from babel import dates

    from polydrift.text.values.notation import cldr_language

    locale = cldr_language(lang)
    # A date in other digits may be of another calendar, whose months have other names.
    if locale != "root" and year.isascii():
        locale = "en_GB" if locale == "en" else locale
        with suppress(ValueError):
            moment = date(int(year), int(month), int(day or 1))
            if day:
                return _YEAR_WORD.sub("", dates.format_date(moment, "long", locale))
            return _YEAR_WORD.sub("", dates.format_skeleton("yMMMM", moment, locale=locale))
    zero = chr(ord(year[0]) - int(year[0]))
    return "-".join([year, *(part.rjust(2, zero) for part in (month, day) if part)])


def coordinates_in(values: Sequence[str]) -> str | None:
    """Return a latitude and a longitude as a reader sees them, if the values begin with any."""
    joined = "|".join(values)
    if degrees := _DEGREES.match(joined):
        return f"{degrees[1]}, {degrees[2]}"
    if not (found := _COORDINATES.match(joined)):
        return None
    signs = zip(found.groups(), ["°", "′", "″", " "] * 2, strict=True)
    return "".join(number + sign for number, sign in signs if number).rstrip()


def is_measure(values: Sequence[str], lang: str) -> bool:
    """Return whether the values are a number and its unit, or begin a range."""
    if len(values) < 2 or not NUMBER.fullmatch(values[0]):
        return False
    unit = values[1]
    is_word = unit[:1].islower() and _SHORT_WORD.fullmatch(unit)
    return bool(is_word or unit in _RANGES or _UNIT.fullmatch(unit) or _is_unit_name(unit, lang))


@lru_cache(maxsize=4096)
def _is_unit_name(word: str, lang: str) -> bool:
    """Whether it names a unit or a power of ten, as "Meter" and "Millionen" do."""
    from polydrift.text.values import values  # slow to load, and seldom needed

    phrase = f"2 {word}"
    is_word = word[:1].isalpha() and len(word) < _LONGEST_UNIT
    return is_word and any(own[1:3] == (0, len(phrase)) for own in values(phrase, lang))


def measure(values: Sequence[str]) -> str:
    """Return a measure such as 5|km|mi, 5|to|7|km|mi or 6|ft|2|in|m without its conversion."""
    words = list(values[:2])
    for number, unit in zip(values[2::2], values[3::2], strict=False):
        if not NUMBER.fullmatch(number):
            break
        words += (number, unit)
    shown = " ".join(_RANGES.get(word) or _UNITS.get(word, word) for word in words)
    return shown.replace(" – ", "–")
