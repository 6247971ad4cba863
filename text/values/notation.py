"""How a language writes figures: from CLDR, and for the words that it lacks, from `words.toml`."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from babel import Locale, localedata

from polydrift.text.languages import base_language
from polydrift.text.values import calendars
from polydrift.text.values.phrases import STEM, Phrases, is_in_word
from polydrift.text.values.units import UNITS

ABOUT, OVER, UNDER, DECADE = "about", "over", "under", "decade"

# Wiki codes whose first subtag is not CLDR's code for the language.
_LANGUAGES = {"simple": "en", "als": "gsw", "arz": "ar", "ary": "ar", "sh": "sr_Latn", "tl": "fil"}
_LANGUAGES |= {"yue": "zh", "wuu": "zh", "gan": "zh"}
# Other scripts and regions whose words turn up in the same wiki.
_VARIANTS = {"ar": ("ar_SY", "ar_DZ", "ar_MA"), "zh": ("zh_Hant",), "sr": ("sr_Latn",)}
_VARIANTS |= {"de": ("de_AT",), "pt": ("pt_PT",), "en": ("en_GB",)}
# Symbols of units that are far more often a word or a piece of punctuation.
_NO_UNITS = frozenset({"in", "a", "d", "j", "n", "ha.", "″", "′", '"', "'", "#", "°", "ngày"})
# A month's name of this length is still known by its stem when it is inflected.
_SHORTEST_INFLECTED = 5
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


class Notation(NamedTuple):
    decimal_mark: str
    is_year_first: bool
    months: Phrases[int]
    joins: Phrases[None]
    # Words that make a number a year, each with the calendar that it names.
    years_before: Phrases[calendars.Calendar]
    years_after: Phrases[calendars.Calendar]
    # The months of other calendars, which say no more here than which calendar the year is in.
    other_months: Phrases[calendars.Calendar]
    # A calendar in which the language may give years without saying so.
    own_calendar: calendars.Calendar | None
    scales: Phrases[float]
    units: Phrases[str]
    hedges_before: Phrases[str]
    hedges_after: Phrases[str]
    range_words: Phrases[None]
    stamps_before: Phrases[None]
    stamps_after: Phrases[None]
    bounds_before: Phrases[str]
    bounds_after: Phrases[str]


def cldr_language(lang: str) -> str:
    """CLDR's code for a wiki's. A language that it lacks is read with digits and symbols alone."""
    code = base_language(lang)
    code = _LANGUAGES.get(code, code)
    return code if re.fullmatch(r"[a-z]{2,3}(_\w+)?", code) and localedata.exists(code) else "root"


@cache
def notation(lang: str) -> Notation:
    code = cldr_language(lang)
    own = [Locale.parse(name) for name in (code, *_VARIANTS.get(code, ()))]
    # English turns up in every language's text. A language's own meaning of a word wins.
    locales = [Locale("en"), *reversed(own)]
    words = _words()["any"], _words().get(code, {})

    def listed(key: str, meaning: Any = None) -> dict[str, Any]:
        return {word: meaning for table in words for word in table.get(key, "").split("|") if word}

    eras = {era: calendars.GREGORIAN for locale in own for era in _eras(locale)}
    scales = {word: scale for locale in own for word, scale in _scales(locale)}
    hedges = ABOUT, OVER, UNDER
    return Notation(
        own[0].number_symbols["latn"]["decimal"],
        own[0].date_formats["long"].pattern.startswith("y"),
        Phrases({name: month for locale in locales for name, month in _months(locale, own[0])}),
        Phrases(listed("joins") | dict.fromkeys(_date_words(own[0]))),
        Phrases(
            {era: calendar for era, calendar in eras.items() if len(era) > 1}
            | listed("year_before", calendars.GREGORIAN)
            | calendars.eras(code)
        ),
        Phrases(
            eras
            | dict.fromkeys(_year_words(own[0]), calendars.GREGORIAN)
            | listed("year", calendars.GREGORIAN)
            | listed("hijri", calendars.HIJRI)
            | listed("solar_hijri", calendars.SOLAR_HIJRI)
        ),
        Phrases(calendars.months(code)),
        calendars.UNMARKED.get(code),
        Phrases(scales | words[0]["scales"] | words[1].get("scales", {})),
        Phrases({name: unit for locale in locales for name, unit in _units(locale)}),
        Phrases(
            {w: h for h in hedges for w in listed(h)} | listed("decade_before", DECADE),
        ),
        Phrases({w: h for h in hedges for w in listed(f"{h}_after")} | listed("decade", DECADE)),
        Phrases(listed("to")),
        Phrases(listed("as_of")),
        Phrases(listed("as_of_after")),
        Phrases(listed("until", "until") | listed("since", "since")),
        Phrases(listed("until_after", "until") | listed("since_after", "since")),
    )


@cache
def _words() -> Mapping[str, Mapping[str, Any]]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


def _months(locale: Locale, own: Locale) -> Iterator[tuple[str, int]]:
    # Hebrew joins a preposition to the month.
    prefix = re.search(r"(?<= )[^\W\da-zA-Z]+(?=MMMM)", locale.date_formats["long"].pattern)
    for context in ("format", "stand-alone"):
        for month, name in locale.months[context]["wide"].items():
            yield name, month
            if digits := re.search("[0-9]+", name):
                for other in (digits[0].zfill(2), digits[0].translate(_FULL_WIDTH)):
                    yield name.replace(digits[0], other), month
            if prefix:
                yield prefix[0] + name, month
            is_long = len(name) >= _SHORTEST_INFLECTED and is_in_word(name[-1])
            if is_long and locale is own and own.language != "en":
                yield name[:-1] + STEM, month
    if locale is own:
        for month, name in locale.months["format"]["abbreviated"].items():
            if not name.strip(".").isdigit():
                yield from ((name, month), (name.rstrip(".") + ".", month))


def _eras(locale: Locale) -> Iterator[str]:
    for width in ("abbreviated", "wide"):
        yield from locale.eras[width].values()
    if locale.language == "en":
        yield from ("BCE", "CE", "B.C.", "A.D.")


def _date_words(locale: Locale) -> list[str]:
    """The words within the long form of a date, such as Latvian "gada"."""
    return [word.strip() for word in re.findall(r"'([^']+)'", locale.date_formats["long"].pattern)]


def _year_words(locale: Locale) -> list[str]:
    """What follows the year in the long form of a date."""
    found = re.search(r"y\.?\s?(?:'([^']+)'|([年년]))", locale.date_formats["long"].pattern)
    return [(found[1] or found[2]).strip()] if found else []


def _scales(locale: Locale) -> Iterator[tuple[str, float]]:
    for width in ("short", "long"):
        for patterns in locale.compact_decimal_formats[width].values():
            for size, pattern in patterns.items():
                zeros = pattern.pattern.count("0")
                word = pattern.pattern.partition(";")[0].replace("'", "").strip("0 \xa0\u200f")
                if zeros and word and "0" not in word:
                    yield word, int(size) / 10 ** (zeros - 1)
                    yield word.rstrip("."), int(size) / 10 ** (zeros - 1)


def _units(locale: Locale) -> Iterator[tuple[str, str]]:
    # Babel formats a unit, but has no public way to list its names.
    patterns = locale._data["unit_patterns"]
    for unit in UNITS:
        for width in ("short", "long"):
            for pattern in patterns.get(unit, {}).get(width, {}).values():
                name = pattern.removeprefix("{0}").strip()
                if pattern.startswith("{0}") and name and name not in _NO_UNITS:
                    yield from ((name, unit), (name.replace("²", "2"), unit))
