"""Counts, measures and version numbers."""

import re

from polydrift.text.values.notation import Notation
from polydrift.text.values.value import MEASURE, NUMBER, VERSION, Value

# Digits of any script, with the marks that may part them. A space or an Arabic comma parts only
# groups of three. Longer runs are identifiers, and are read in pieces.
FIGURE = re.compile(
    r"\d(?:\d{0,2}(?:[ ،]\d{3}(?!\d)){1,6}(?:[.,٫]\d{1,20})?|\d{0,19}(?:[.,'’٫٬，．]\d{1,20}){0,8})"
)
_MARK = re.compile(r"(\D)")
_MARKS = str.maketrans("٫٬，．’", ".,,.'")
# Thousands, or India's lakhs and crores.
_GROUPED = re.compile(r"(?!0)\d{1,3}(\D)(?:\d{3}\1)*\d{3}|\d\d?(,)(?:\d\d,)+\d{3}")
# After a figure, in Japanese, Chinese and Korean: 7割 is 70 percent.
_TENTHS = "割", "成", "할"
# Zeros at the end of a whole number may be rounding, but by no more than this share of it.
_WIDEST_ROUNDING = 0.2


def read_figure(figure: str, decimal_mark: str) -> tuple[tuple[float, ...], float]:
    """What a figure may stand for, and the worth of its last digit. Nothing, if it is no number."""
    if figure.isdecimal():
        return (float(figure),), 1
    if "٫" in figure or "٬" in figure:
        decimal_mark = "."
    figure = figure.translate(_MARKS)
    *head, mark, tail = _MARK.split(figure)
    whole = "".join(head)
    readings = []
    if _GROUPED.fullmatch(figure):
        readings.append((float(_MARK.sub("", figure)), 1.0))
    if mark in ".," and mark not in whole and (whole.isdecimal() or _GROUPED.fullmatch(whole)):
        decimal = float(f"{_MARK.sub('', whole)}.{tail}"), 10.0 ** -len(tail)
        readings.insert(0 if mark == decimal_mark else 1, decimal)
    return tuple(amount for amount, _ in readings), readings[0][1] if readings else 1


def read_number(text: str, figure: re.Match[str], notation: Notation) -> Value:
    start, end = figure.span()
    amounts, step = read_figure(figure[0], notation.decimal_mark)
    if not amounts:
        if _MARK.sub("", figure[0]) == figure[0].replace(".", ""):
            return Value(VERSION, start, end, tuple(map(float, figure[0].split("."))))
        # A list with no spaces. The rest of it is read next.
        first = _MARK.split(figure[0])[0]
        amounts, end = (float(first),), start + len(first)
    unit = notation.units.after(text, end + (text[end : end + 1] == "-"))
    scale = notation.scales.after(text, end)
    if scale and not (unit and unit[1] > scale[1]):
        scaled, scaled_step, scaled_end = _scaled(text, end, amounts, step, notation)
        # One Latin letter may be a scale, a unit or part of a name: 5M, 5 m, 4K.
        word = text[end : scale[1]].strip()
        if len(word) > 1 or not word.isascii():
            amounts, step, end = scaled, scaled_step, scaled_end
            unit = notation.units.after(text, end)
        else:
            amounts, end = amounts + scaled, scaled_end
    low, high = _rounded(amounts[0], step)
    if unit:
        return Value(MEASURE, start, unit[1], amounts, low, high, unit=unit[0])
    if text.startswith(_TENTHS, end):
        amounts += (10 * amounts[0],)
    return Value(NUMBER, start, end, amounts, low, high)


def _scaled(
    text: str, end: int, amounts: tuple[float, ...], step: float, notation: Notation
) -> tuple[tuple[float, ...], float, int]:
    """Reads on through scale words and the smaller terms after them: 4億8023万, 2 mil millones."""
    terms: list[tuple[float, float]] = []
    amount = amounts[0]
    while scale := notation.scales.after(text, end):
        if terms and not amount and scale[0] <= terms[-1][1]:
            break
        size, end = scale
        while terms and terms[-1][1] < size:
            amount += terms.pop()[0]
        terms.append((amount * size, size))
        amount, step = 0, step * size
        # Only East Asian languages go on in digits, and only Korean after a space.
        at = end + (text[end : end + 1] == " " and "가" <= text[end - 1] <= "힣")
        more = FIGURE.match(text, at) if text[end - 1] >= "\u2e80" else None
        if more and (further := read_figure(more[0], "."))[0] and further[0][0] < size:
            amount, step, end = further[0][0], further[1], more.end()
    total = amount + sum(term for term, _ in terms)
    factor = total / amounts[0] if amounts[0] else 0
    others = (float(f"{other * factor:.12g}") for other in amounts[1:])
    return (float(f"{total:.12g}"), *others), step, end


def _rounded(amount: float, step: float) -> tuple[float, float]:
    """The amounts that would be written so, by rounding or by cutting off."""
    widest = step
    while amount and round(amount / step) % round(widest * 10 / step) == 0:
        widest *= 10
    step = max(step, min(widest, amount * _WIDEST_ROUNDING))
    return amount - step / 2, amount + step * 0.99
