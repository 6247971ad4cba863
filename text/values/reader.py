"""Finding the values that a text writes with digits."""

import re
from math import inf

from polydrift.text.values.dates import read_date
from polydrift.text.values.notation import ABOUT, DECADE, OVER, Notation, notation
from polydrift.text.values.numbers import FIGURE, read_number
from polydrift.text.values.phrases import folded
from polydrift.text.values.value import DATE, MEASURE, NUMBER, VERSION, YEAR, Value

# How far "about" reaches: as a share of a number, and in years.
_ABOUT_SHARE = 0.25
_ABOUT_YEARS = 10
# No word that joins the ends of a range is longer, with its spaces.
_LONGEST_RANGE_WORD = 9
# Chinese typography puts a space between a figure and its word for year, month or day.
_SPACED_DATE = re.compile(r"\d{1,4} [年月日](?: ?\d{1,2} ?[月日]){0,2}")


def values(text: str, lang: str) -> list[Value]:
    """In order, and none overlapping another. `lang` is a language's or a wiki's code."""
    if not FIGURE.search(text):
        return []
    (text, true_ends), own = _with_closed_dates(folded(text)), notation(lang)
    found: list[Value] = []
    end = 0
    while figure := FIGURE.search(text, end):
        value = read_date(text, figure, end, own) or read_number(text, figure, own)
        if value.kind != VERSION:
            is_close = found and value.start - end <= _LONGEST_RANGE_WORD
            word = own.range_words.after(text, end) if is_close else None
            if word and not text[word[1] : value.start].strip():
                # The "~" of "1606 ~ 1684" is no "about".
                found[-1], value = _range(text, found[-1], _hedged(text, value, own, True), own)
            else:
                value = _hedged(text, value, own, False)
        if value.is_time:
            value = _in_context(text, value, own)
        end = true_ends.get(value.end, value.end)
        found.append(value if end == value.end else value._replace(end=end))
    return found


def _with_closed_dates(text: str) -> tuple[str, dict[int, int]]:
    """Return the text with a date's inner spaces moved behind it, and where each really ends."""
    true_ends = {}

    def closed(date: re.Match[str]) -> str:
        written = date[0].replace(" ", "")
        true_ends[date.start() + len(written)] = date.end()
        return written.ljust(len(date[0]))

    return text if text.isascii() else _SPACED_DATE.sub(closed, text), true_ends


def _in_context(text: str, time: Value, own: Notation) -> Value:
    """Return a time with what the words around it say of its part in the sentence."""
    word_for_year = own.years_before.before(text, time.start)
    start = word_for_year[1] if word_for_year else time.start
    stamp = own.stamps_before.before(text, start) or own.stamps_after.after(text, time.end)
    bound = own.bounds_before.before(text, start) or own.bounds_after.after(text, time.end)
    return time._replace(is_stamp=bool(stamp), bound=bound and bound[0]) if stamp or bound else time


def _hedged(text: str, value: Value, own: Notation, ends_range: bool) -> Value:
    start = value.start - (text[value.start - 1 : value.start] in ("$", "€", "£", "¥"))
    # The word for "years" may be read as part of a decade's.
    hedge = (
        (None if ends_range else own.hedges_before.before(text, start))
        or own.hedges_after.after(text, value.end)
        or (own.hedges_after.after(text, value.end - 1) if value.kind == YEAR else None)
    )
    if not hedge or not value.amounts:
        return value
    amount = value.amounts[0]
    if hedge[0] == DECADE:
        if amount % 10:
            return value
        low, high = amount, amount + (99 if amount % 100 == 0 else 9)
    elif value.is_time:
        low, high = amount - _ABOUT_YEARS, amount + _ABOUT_YEARS
    elif hedge[0] == ABOUT:
        low, high = amount * (1 - _ABOUT_SHARE), amount * (1 + _ABOUT_SHARE)
    else:
        low, high = (amount, inf) if hedge[0] == OVER else (0, amount)
    return value._replace(low=min(low, value.low), high=max(high, value.high), is_hedged=True)


def _range(text: str, first: Value, last: Value, own: Notation) -> tuple[Value, Value]:
    """The two ends of a range, each with what only the other spells out."""
    if first.kind == VERSION or not last.amounts:
        return first, last
    if first.kind == NUMBER and last.kind == DATE and first.amounts[0] < last.days[0][1]:
        days = ((last.days[0][0], int(first.amounts[0])),)  # 3–5 May 1990
        return last._replace(start=first.start, end=first.end, days=days), last
    if first.kind == YEAR and last.kind == NUMBER and last.end - last.start <= 2:
        size = 10 ** (last.end - last.start)  # 1939–45, 1323/4
        year = first.amounts[0] // size * size + last.amounts[0]
        if year > first.amounts[0]:
            return first, Value(YEAR, last.start, last.end, (year, *last.amounts), year, year)
    if first.is_time or last.is_time or first.unit not in (None, last.unit):
        return first, last
    figure = FIGURE.match(text, last.start)
    scale = own.scales.after(text, figure.end()) if figure else None
    if scale and first.amounts[0] * scale[0] < last.amounts[0]:  # 3 to 5 million
        amounts = (first.amounts[0] * scale[0], *first.amounts)
        first = first._replace(amounts=amounts, low=first.low * scale[0])
    if first.amounts[0] >= last.amounts[0]:
        return first, last
    kind = MEASURE if last.unit else NUMBER
    first = first._replace(kind=kind, unit=last.unit, high=last.high, is_hedged=True)
    return first, last._replace(low=first.low, is_hedged=True)
