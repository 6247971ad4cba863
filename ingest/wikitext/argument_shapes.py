"""What a template that has neither a page nor a rule probably shows, by its arguments' shape."""

import re
import unicodedata

from mwconstants import WIKIPEDIA_LANGUAGES

from polydrift.ingest.wikitext import quantities
from polydrift.ingest.wikitext.quantities import NUMBER
from polydrift.ingest.wikitext.template_rules import Arguments, glossed, in_order

_LANGUAGES = frozenset(WIKIPEDIA_LANGUAGES) | {"grc", "nb", "yue"}
_ADDRESS = re.compile(r"//|\.(?:jpe?g|png|svg|gif|og[gav]|mp3|wav|webm|pdf)$", re.I)
_SETTING = re.compile(r"#[0-9a-fA-F]{3,8}|[\d.]++(?:px|em)|Q\d++|left|right|center|none|yes|on|off")
_YEAR = re.compile(r"(?:1[0-9]|20)[0-9][0-9][a-z]?")
# Whole sentences inside a sentence are a footnote.
_NOTE = re.compile(r".{60,}[.。]", re.S)
_LETTER = re.compile(r"[^\W\d_]")
# More arguments than this are the cells of a table or the sounds of a word.
_MOST_WORDS = 4
_ENGLISH_DATE = ("year", "month", "day")


def figure_in(arguments: Arguments, lang: str) -> str | None:
    """A date, a measure or coordinates."""
    values = in_order(arguments)
    if not values:
        named = [value for name, value in arguments.items() if name != "template"]
        if arguments.keys() >= set(_ENGLISH_DATE):
            named = [arguments[name] for name in _ENGLISH_DATE]
        if len(named) not in (2, 3) or (len(named) == 2 and _YEAR.fullmatch(named[0])):
            return None
        values = named
    elif values[0] in _LANGUAGES:
        values = values[1:]
    if shown := quantities.coordinates_in(values) or quantities.date_in(values, lang):
        return shown
    values = [value for value in values if value]
    return quantities.measure(values) if quantities.is_measure(values) else None


def words_in(arguments: Arguments) -> str:
    """The numbers or words among the arguments that have no name."""
    values = [value for value in in_order(arguments) if value and not _SETTING.fullmatch(value)]
    if any(_ADDRESS.search(value) for value in values):
        return ""
    codes = [n for n, value in enumerate(values) if value.partition("-")[0] in _LANGUAGES]
    if codes:
        # After a language's code comes text in it. If words come first, that is their original.
        values = values[: codes[0]] or values[1:]
    if not values or len(values) > _MOST_WORDS or _NOTE.fullmatch(values[-1]):
        return ""
    first, last = values[0], values[-1]
    numbers = [value for value in values if NUMBER.fullmatch(value)]
    if len(numbers) == len(values):
        is_span = len(values) == 2 and all(map(_YEAR.fullmatch, values)) and first < last
        return f"{first}–{last}" if is_span else first
    if numbers:
        years = [number for number in numbers if _YEAR.fullmatch(number)]
        is_citation = len(years) == 1 and not (first.isupper() or first in numbers)
        # From several numbers the template works out another, such as a density.
        is_calculation = len(numbers) > max(len(years), 1)
        return "" if is_citation or is_calculation else " ".join(values)
    if len({_script(value) for value in values}) > 1:
        return glossed(values)
    # As in a link, the second of two is the label.
    return last if len(values) == 2 else first


def _script(text: str) -> str:
    letter = _LETTER.search(text)
    name = unicodedata.name(letter[0], "").partition(" ")[0] if letter else ""
    return "CJK" if name in ("HIRAGANA", "KATAKANA") else name
