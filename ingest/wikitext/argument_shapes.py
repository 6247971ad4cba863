"""What a template that has neither a page nor a rule probably shows, by its arguments' shape."""

import re
import unicodedata

from mwconstants import WIKIPEDIA_LANGUAGES

from polydrift.ingest.wikitext import quantities
from polydrift.ingest.wikitext.markers import UNKNOWN
from polydrift.ingest.wikitext.quantities import NUMBER, SYMBOLS
from polydrift.ingest.wikitext.template_rules import Arguments, glossed, in_order

LANGUAGES = frozenset(WIKIPEDIA_LANGUAGES) | {"grc", "nb", "yue"}
_ADDRESS = re.compile(r"//|\.(?:jpe?g|png|svg|gif|og[gav]|mp3|wav|webm|pdf)$", re.I)
_SETTING = re.compile(r"#[0-9a-fA-F]{3,8}|[\d.]++(?:px|em)|Q\d++|left|right|center|none|yes|on|off")
# A property of Wikidata, an option such as "ohneTz", and a place's number in a register.
_PROPERTY = re.compile(r"[Pp]\d{2,5}")
_KEY = re.compile(r"[a-z]++(?:[A-Z_][a-z]++)++")
_PADDED = re.compile(r"0\d{3,}")
_SHORT = re.compile(r"[^0]\S{0,4}")
_MARKED_UP = re.compile(r"""\[\[|''|</\w|["«“„]""")
_YEAR = re.compile(r"(?:1[0-9]|20)[0-9][0-9][a-z]?")
# Whole sentences inside a sentence are a footnote.
_NOTE = re.compile(r".{60,}[.。]", re.S)
_LETTER = re.compile(r"[^\W\d_]")
# More arguments than this are the cells of a table or the sounds of a word.
_MOST_WORDS = 4
_ENGLISH_DATE = ("year", "month", "day")


def figure_in(arguments: Arguments, lang: str, fetches: bool) -> str | None:
    """Return a date, a measure or coordinates. If the template `fetches` data, only by a symbol."""
    if any(UNKNOWN in value or _PROPERTY.fullmatch(value) for value in arguments.values()):
        return UNKNOWN
    values = in_order(arguments)
    if shown := _with_named_unit(arguments, values):
        return shown
    if not values:
        named = [value for name, value in arguments.items() if name != "template"]
        if arguments.keys() >= set(_ENGLISH_DATE):
            named = [arguments[name] for name in _ENGLISH_DATE]
        if len(named) not in (2, 3) or (len(named) == 2 and _YEAR.fullmatch(named[0])):
            return None
        values = named
    elif values[0] in LANGUAGES:
        values = values[1:]
    if shown := quantities.coordinates_in(values) or quantities.date_in(values, lang):
        return shown
    values = [value for value in values if value]
    if not quantities.is_measure(values, lang) or (fetches and values[1] not in SYMBOLS):
        return None
    # In 891|km|2 the last is the unit's power in some wikis, and a precision in others.
    is_ambiguous = values[1:] in (["km", "2"], ["m", "2"], ["m", "3"])
    return UNKNOWN if is_ambiguous else quantities.measure(values)


def _with_named_unit(arguments: Arguments, values: list[str]) -> str | None:
    """A measure such as {{km|12}}, {{x|12|unit=km}} or {{x|ft=6|in=2}}."""
    named = {name: value for name, value in arguments.items() if not name.isdigit()}
    template = named.pop("template").lower().partition(" ")[0]
    if values and NUMBER.fullmatch(values[0]):
        units = [value for value in named.values() if value in SYMBOLS] if not values[1:] else []
        # {{m|5|km}} is short for "measure", and {{km|5|m}} has an option.
        is_unit = template in SYMBOLS and (len(template) > 1 or not SYMBOLS & {*values})
        unit = template if is_unit else units[0] if units else None
        return unit and quantities.measure([values[0], unit])
    pairs = [
        (value, name)
        for name, value in named.items()
        if name in SYMBOLS and NUMBER.fullmatch(value)
    ]
    if values or not pairs:
        return None
    inches = (named["in"], "in") if pairs[0][1] == "ft" and "in" in named else ()
    return quantities.measure([*pairs[0], *inches])


def words_in(arguments: Arguments, is_field: bool) -> str:
    """Return the numbers or words among the arguments that have no name.

    The result is "" for a note, and `UNKNOWN` if they may be the keys of a value that is fetched.
    """
    values = [value for value in in_order(arguments) if value and not _SETTING.fullmatch(value)]
    if any(_ADDRESS.search(value) for value in values):
        return ""
    codes = [n for n, value in enumerate(values) if value.partition("-")[0] in LANGUAGES]
    is_foreign = bool(codes) and _LETTER.search(values[-1]) is not None
    if codes:
        # After a language's code comes text in it. If words come first, that is their original.
        values = values[: codes[0]] or values[1:]
    if not values or len(values) > _MOST_WORDS or _NOTE.fullmatch(values[-1]):
        return ""
    n_name_words = len(arguments["template"].replace("_", " ").split())
    if any(NUMBER.fullmatch(value) for value in values):
        is_keyed = bool(codes) or n_name_words > (1 if is_field else 2)
        return _numbers_in(values, is_keyed, is_field)
    # Marked-up words are meant to be shown. Bare ones are a key as often as not in a field, and
    # in a sentence if the template's name is a description, or an argument is spelled like code.
    is_shown = any(_MARKED_UP.search(value) for value in values) or is_foreign
    if not is_shown and (is_field or n_name_words > 2 or any(map(_KEY.fullmatch, values[1:]))):
        return UNKNOWN
    if len({_script(value) for value in values}) > 1:
        return glossed(values)
    if is_field and all("[[" in value for value in values):
        return ", ".join(values)
    # As in a link, the second of two is the label.
    return values[-1] if len(values) == 2 else values[0]


def _numbers_in(values: list[str], is_keyed: bool, is_field: bool) -> str:
    first, last = values[0], values[-1]
    numbers = [value for value in values if NUMBER.fullmatch(value)]
    years = [number for number in numbers if _YEAR.fullmatch(number)]
    if len(values) == len(years) == 2 and first < last:
        return f"{first}–{last}"
    if len(values) == 2 and len(numbers) == 1 and _is_currency(last if first in numbers else first):
        return " ".join(values)
    if len(numbers) < len(values):
        is_citation = len(years) == 1 and not (first.isupper() or first in numbers)
        # "Apollo 11" and "Psalm 23" are names. A number that leads, or a long one, is a key.
        is_name = first not in numbers and all(map(_SHORT.fullmatch, numbers))
        is_shown = is_name and len(numbers) <= max(len(years), 1) and not (is_keyed or is_field)
        return "" if is_citation else " ".join(values) if is_shown else UNKNOWN
    # From several numbers a template often works out another, such as a density.
    is_unsafe = is_keyed or _PADDED.fullmatch(first) or (is_field and len(values) > 1)
    return UNKNOWN if is_unsafe else first


def _is_currency(code: str) -> bool:
    from babel.numbers import is_currency  # slow to load

    return is_currency(code)


def _script(text: str) -> str:
    letter = _LETTER.search(text)
    name = unicodedata.name(letter[0], "").partition(" ")[0] if letter else ""
    return "CJK" if name in ("HIRAGANA", "KATAKANA") else name
