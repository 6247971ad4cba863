"""What a version says in figures, and two figures that may be at odds."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import log, log1p
from typing import NamedTuple

from polydrift.text.values import DATE, VERSION, YEAR, Value, agree, values
from polydrift.text.values.signs import signed_start
from polydrift.text.values.units import dimension

# Digits after these are part of a name or a footnote's mark: A320, F-16, formula_7, [12], UTC+8.
_IN_A_NAME = re.compile(r"[A-Za-z_\[+:#]|(?<=[A-Z])-")
# The lunisolar year starts 21 to 51 days after the Gregorian, and its months drift by as much.
_LUNAR_LAG = range(18, 56)
_LUNAR_LANGS = ("ja", "ko", "vi", "zh")
# China gave up that calendar in 1912, and Korea and Vietnam went on using it beside the other.
_LAST_LUNAR_YEAR = 1945
# In characters: a date's gloss follows within so many, as in "寛永18年 (旧暦)（1641年）".
_BESIDE = 8


class Claim(NamedTuple):
    """One value of one view. Its offsets count characters of the view's text."""

    row: int
    value: Value
    written: str
    # The sentence that holds it.
    context: str
    # Of the sentence in the view's text.
    span: tuple[int, int]


class Dispute(NamedTuple):
    """Two values that differ, with the numbers that say how likely they are of one fact."""

    claim: Claim
    other: Claim
    features: dict[str, float]


def claims_in(text: str, start: int, end: int, row: int, lang: str) -> list[Claim]:
    """Those of one sentence."""
    sentence = text[start:end]
    found = [
        Claim(
            row,
            value._replace(start=start + value.start, end=start + value.end),
            sentence[signed_start(sentence, value) : value.end],
            sentence,
            (start, end),
        )
        for value in values(sentence, lang)
        if value.kind != VERSION
        and not (value.start and value.kind != DATE and _IN_A_NAME.match(sentence, value.start - 1))
    ]
    glossed = [
        own
        for pair in pairwise(found)
        for own, other in (pair, pair[::-1])
        if _is_glossed(own, other)
    ]
    return [claim for claim in found if claim not in glossed]


def _is_glossed(claim: Claim, other: Claim) -> bool:
    """Whether it is a year of another calendar with the Gregorian beside it, which speaks for both.

    If they are one apart, both are true of a day near the new year.
    """
    a, b = claim.value, other.value
    return (
        a.is_converted
        and not b.is_converted
        and max(a.start, b.start) - min(a.end, b.end) <= _BESIDE
        and bool(b.amounts)
        and b.amounts[0] >= 100
        and not b.unit
        and abs(a.amounts[0] - b.amounts[0]) != 1
        and abs(a.amounts[0] - b.amounts[0]) < 100
    )


def unmatched(claims: Sequence[Claim], others: Sequence[Claim]) -> list[Claim]:
    """Those that agree with none of the others, and repeat no other claim of their own.

    So "5 miles (8 km)" and "明治23年 (1890年)" each count once.
    """
    loose = [c for c in claims if not is_among(c, others)]
    # A value that has its equal is spoken for: "over 20" then says nothing of a year beside it.
    free = [other for other in others if not is_among(other, claims)] if loose else []
    known = [
        c for c in claims if c not in loose or any(_allows(c.value, other.value) for other in free)
    ]
    found: list[Claim] = []
    for claim in loose:
        if claim not in known and not is_among(claim, known + found):
            found.append(claim)
    return found


def is_among(claim: Claim, others: Sequence[Claim]) -> bool:
    return any(agree(claim.value, other.value, exactly=True) for other in others)


def _allows(a: Value, b: Value) -> bool:
    return _are_comparable(a, b) and agree(a, b)


def rival_pairs(
    ours: Sequence[Claim], theirs: Sequence[Claim], langs: Sequence[str]
) -> list[tuple[Claim, Claim]]:
    """Of two versions' unmatched claims, those that may be of one fact. The closest come first."""
    pairs = [(a, b) for a in ours for b in theirs if may_conflict(a.value, b.value, langs)]
    return sorted(pairs, key=lambda pair: distance(pair[0].value, pair[1].value))


def may_conflict(a: Value, b: Value, langs: Sequence[str]) -> bool:
    """Return whether two values that do not agree can be two statements of one fact."""
    return _are_comparable(a, b) and not _may_be_lunar(a, b, langs)


def _are_comparable(a: Value, b: Value) -> bool:
    """Whether they can be values of one fact. A bare 1500 may be a year or a count."""
    if a.bound and b.bound and a.bound != b.bound:
        return False  # One thing lasted until 2019, and the next from 2020.
    if a.unit and b.unit:
        return dimension(a.unit) == dimension(b.unit)
    if DATE in (a.kind, b.kind) and not (a.is_time and b.is_time):
        return False
    if (a.unit or b.unit) and YEAR in (a.kind, b.kind):
        return False
    return bool(a.amounts) == bool(b.amounts) or a.kind == b.kind


def _may_be_lunar(a: Value, b: Value, langs: Sequence[str]) -> bool:
    """Whether two dates may be one day in East Asia's old calendar and in the Gregorian."""
    if not ((a.days or b.days) and any(lang[:2] in _LUNAR_LANGS for lang in langs)):
        return False
    years = a.amounts[:1] + b.amounts[:1]
    if len(years) == 2 and (abs(years[0] - years[1]) > 1 or years[0] > _LAST_LUNAR_YEAR):
        return False
    if not (a.days and b.days):
        date, year = (a, b) if a.days else (b, a)
        return date.days[0][0] <= 2 and date.amounts[:1] == (year.amounts[0] + 1,)
    (month, day), (other_month, other_day) = a.days[0], b.days[0]
    if not (day and other_day):
        return (month - other_month) % 12 in (1, 2, 10, 11)
    lag = round((month - other_month) * 30.4 + day - other_day)
    return lag % 365 in _LUNAR_LAG or -lag % 365 in _LUNAR_LAG


def distance(a: Value, b: Value) -> float:
    """0 for equal years or sizes, and about 3 for 20 years apart or for twice the size."""
    if not (a.amounts and b.amounts):
        return 0.0
    x, y = a.amounts[0], b.amounts[0]
    if a.is_time or b.is_time:
        return log1p(abs(x - y))
    return log1p(30 * abs(log((x + 1e-9) / (y + 1e-9))))


def likeness(a: Value, b: Value) -> dict[str, float]:
    """What two values have in common although they differ, and how far apart they are."""
    is_time = a.is_time or b.is_time
    same_year = is_time and bool(a.amounts) and a.amounts[:1] == b.amounts[:1]
    (month, day), (other_month, other_day) = (v.days[0] if v.days else (0, 0) for v in (a, b))
    parts = same_year + (month == other_month > 0) + (day == other_day > 0)
    apart = distance(a, b)
    return {
        "one_part_differs": float(parts == 2),
        "month_is_shared": float(parts == 1 and month == other_month > 0),
        "days_differ": float(month * other_month > 0 and parts < 2),
        "other_unit": float(a.unit != b.unit),
        "other_kind": float(a.is_time != b.is_time),
        "is_small": float(not is_time and min(a.amounts[0], b.amounts[0]) < 100),
        "is_hedged": float(a.is_hedged or b.is_hedged),
        "far_apart": max(0.0, apart - (3.5 if is_time else 4.2)),
    }
