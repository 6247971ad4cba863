"""The dates in brackets with which a biography opens, in any script. They need no glossary."""

import re
from collections.abc import Iterator, Sequence
from math import log

from polydrift.checks.article.conflicts.claims import (
    Claim,
    Dispute,
    claims_in,
    likeness,
    rival_pairs,
    unmatched,
)
from polydrift.text.documents import View
from polydrift.text.sentences import sentences
from polydrift.text.values import NUMBER, YEAR

# The brackets open within so many characters of the text's start, and hold no more than as many.
_REACH = 400
_BRACKET = re.compile("[(（]|([)）])")
_DIGIT = re.compile(r"\d")
# A bare number in this range is a year there.
_EARLY_YEARS = range(100, 1000)
_MOST_DATES = 8


def opening_dates(row: int, view: View) -> list[Claim]:
    """Those of the first sentence's first brackets that hold a year."""
    head = view.text[: 2 * _REACH]
    for start, end in _brackets(head) if "(" in head or "（" in head else ():
        if not _DIGIT.search(head, start, end):
            continue
        claims = map(_as_year, claims_in(head, start, end, row, view.lang))
        dates = [claim for claim in claims if claim.value.is_time and claim.value.amounts]
        if dates:
            # One date after a figure says when that held: "22 million people (as of 2019)".
            is_stamp = len(dates) == 1 and _DIGIT.search(head, 0, start)
            is_life = len(dates) <= _MOST_DATES and not is_stamp and _is_first(head, start)
            return dates if is_life else []
    return []


def opening_disputes(
    own: list[Claim], other: list[Claim], langs: Sequence[str]
) -> Iterator[Dispute]:
    ours, theirs = unmatched(own, other), unmatched(other, own)
    pairs = rival_pairs(ours, theirs, langs)
    taken: list[Claim] = []
    for a, b in pairs:
        if a in taken or b in taken:
            continue
        taken += a, b
        alike = likeness(a.value, b.value)
        # A birth against a death or a reign, unless all but the year is the same.
        is_only = len(own) == len(other) > 1 == len(ours) == len(theirs)
        is_in_place = is_only and own.index(a) == other.index(b)
        if alike["far_apart"] and not (alike["one_part_differs"] or is_in_place):
            continue
        features = {
            "choices": log(len(pairs)),
            "days_differ": alike["days_differ"],
            "is_hedged": alike["is_hedged"],
            "far_apart": 0.0 if is_in_place else alike["far_apart"],
        }
        yield Dispute(a, b, features)


def _brackets(text: str) -> Iterator[tuple[int, int]]:
    """The outermost, with the brackets themselves."""
    depth = start = 0
    for bracket in _BRACKET.finditer(text):
        if not bracket[1]:
            start, depth = start if depth else bracket.start(), depth + 1
        elif depth:
            depth -= 1
            if not depth and start < _REACH:
                yield start, bracket.end()


def _is_first(text: str, at: int) -> bool:
    """A note on other pages of the name may stand on a line above."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return text.count("\n", 0, at) <= 2 and len(sentences(line)) <= 1


def _as_year(claim: Claim) -> Claim:
    value = claim.value
    if value.kind == NUMBER and claim.written.isdecimal() and int(claim.written) in _EARLY_YEARS:
        return claim._replace(value=value._replace(kind=YEAR))
    return claim
