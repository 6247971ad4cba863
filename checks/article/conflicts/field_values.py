"""Whether the values of two paired fields agree: as codes, addresses, figures, dates or links."""

import re
from collections.abc import Callable, Sequence
from math import log, log1p
from typing import NamedTuple

from anyascii import anyascii
from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from polydrift.align.fields.facts import Fact, Figure
from polydrift.align.fields.terms import LONGEST_VALUE
from polydrift.checks.article.conflicts.claims import may_conflict
from polydrift.text.links import Target
from polydrift.text.spelling import digits
from polydrift.text.values import YEAR, agree
from polydrift.text.values.units import conversion
from polydrift.text.wikilinks import Wikilink

AGREES, CONFLICTS, OLDER, NEWER, UNKNOWN = "agrees", "conflicts", "older", "newer", "unknown"
# What was compared. DATED is a figure for which both versions give a year.
FIGURE, DATED, RANK, DATE = "figure", "dated", "rank", "date"
CODE, ADDRESS, LINK, TEXT = "code", "address", "link", "text"

# EUR, UNBB, DE-BE, C34.9, .ad.
_CODE = re.compile(r"(?<![\w.-])(?:[A-Z][A-Z\d]+(?:[-.][A-Z\d]+)*|\.[a-z]{2,3})(?![\w.-])")
# Rendered boxes may break an address before its dots.
_ADDRESS = re.compile(r"(?<![\w.-])(?:https?://)?(?:[A-Za-z\d-]{1,63} ?\.)+[a-z]{2,12}(?![\w.])")
_ORDINAL = re.compile(r"st|nd|rd|th|[ºª位위]|-[ейя]|e\b")
_DASH = re.compile("[-−–－]")
_CURRENCY = re.compile("[$€£¥₽₹₩₺₪₫]")
# Besides its codes or addresses, a value may have punctuation and a footnote's mark.
_NOTHING_ELSE = re.compile(r"\W*+(?:[a-z]\W*+)?")
# Words in brackets after a figure make it another: "82 minutes (restored version)".
_QUALIFIER = re.compile(r"[^\d(（\n]{0,12}[(（][^\d)）]+[)）]")
# The rest of a figure in several parts, such as 66:55.
_FURTHER_PARTS = re.compile(r"(?:(?:[:-]|; )\d+)*")
# A value with more quantities or dates is a list or a remark.
_MOST_FIGURES = 2
_MOST_LINKS = 4
# Sizes that are further apart than this factor count other things, or in another scale.
_OTHER_SIZES = 150
# In percent: two labels or titles that are so alike are spellings of one name.
_SAME_NAME = 85
_LONGEST_ACRONYM = 4
# A year that follows so many letters dates a name, as in "Cygnus Bechstein, 1803".
_LONGEST_LEAD = 12

Span = tuple[int, int]


class Outcome(NamedTuple):
    """How one field's value stands to another's, if the two are of one fact."""

    status: str = UNKNOWN
    aspect: str = TEXT
    # The characters of either value that were compared.
    spans: tuple[Span, Span] = ((0, 0), (0, 0))
    # From 0 for a last digit to 1 for another value altogether.
    distance: float = 1.0
    # Of two quantities, the logarithm of their ratio.
    log_ratio: float | None = None

    def reversed(self) -> "Outcome":
        status = {OLDER: NEWER, NEWER: OLDER}.get(self.status, self.status)
        return self._replace(status=status, spans=self.spans[::-1])


def compare(a: Fact, b: Fact, langs: Sequence[str]) -> Outcome:
    """Return the outcome of the first aspect that both values have."""
    return (
        _compare_literals(a, b, CODE, _CODE, _is_one_code)
        or _compare_literals(a, b, ADDRESS, _ADDRESS, _is_one_site)
        or _compare_quantities(a, b, langs)
        or _compare_dates(a, b, langs)
        or _compare_links(a, b)
        or Outcome(AGREES if _is_one_name(a.field.value, b.field.value) else UNKNOWN)
    )


def _compare_literals(
    a: Fact, b: Fact, aspect: str, pattern: re.Pattern[str], is_same: Callable[[str, str], bool]
) -> Outcome | None:
    """Lists agree if they overlap. Only values that hold nothing else can conflict."""
    texts = [fact.field.value[:LONGEST_VALUE] for fact in (a, b)]
    if not all(map(pattern.search, texts)):
        return None
    ours, theirs = (list(pattern.finditer(text)) for text in texts)
    is_bare = [bool(_NOTHING_ELSE.fullmatch(pattern.sub("", text))) for text in texts]
    if not any(is_bare):
        return None
    if any(is_same(x[0], y[0]) for x in ours for y in theirs):
        return Outcome(AGREES, aspect, (ours[0].span(), theirs[0].span()))
    # Codes of two lengths are of two systems, as GN and GIN are.
    is_rival = all(is_bare) and (aspect != CODE or len(ours[0][0]) == len(theirs[0][0]))
    return Outcome(CONFLICTS, aspect, (ours[0].span(), theirs[0].span())) if is_rival else None


def _is_one_code(one: str, other: str) -> bool:
    """A code may be followed by a subdivision, or by a footnote's mark."""
    return one.startswith(other) or other.startswith(one)


def _is_one_site(one: str, other: str) -> bool:
    """An owner may have its name under several countries' domains, in a longer or shorter form."""
    hosts = (Target.of("//" + a.replace(" ", "").rpartition("//")[2]).host for a in (one, other))
    names = (max(host.split(".")[:-1], key=len, default="") for host in hosts)
    short, long = sorted(names, key=len)
    is_shortened = LCSseq.similarity(short, long) == len(short)
    is_acronym = len(short) <= _LONGEST_ACRONYM and len(long) > 2 * len(short)
    return is_shortened or is_acronym or fuzz.partial_ratio(short, long) >= _SAME_NAME


def _compare_quantities(a: Fact, b: Fact, langs: Sequence[str]) -> Outcome | None:
    if not (a.latest and b.latest):
        return None
    x, y = a.latest, b.latest
    aspect = DATED if x.as_of and y.as_of else FIGURE
    if any(_ORDINAL.match(fact.field.value, own.value.end) for fact, own in ((a, x), (b, y))):
        # Each wiki ranks by a list of its own.
        return Outcome(AGREES if x.amount == y.amount else UNKNOWN, RANK, _spans(x, y))
    ours, theirs = (
        [_is_among(f, other) for f in own.quantities] for own, other in ((a, b), (b, a))
    )
    is_behind = aspect == DATED and x.as_of != y.as_of and not _figures_agree(x, y)
    if any(ours + theirs) and not is_behind:
        status = (
            AGREES
            if all(ours) or all(theirs) or _figures_agree(x, y) & (aspect == DATED)
            else UNKNOWN
        )
        return Outcome(status, aspect, _spans(x, y), 0.0, 0.0)
    if aspect == FIGURE:
        pairs = [(x, y) for x in a.quantities for y in b.quantities]
        x, y = next((p for p in pairs if may_conflict(p[0].value, p[1].value, langs)), (x, y))
    currencies = [set(_CURRENCY.findall(fact.field.value)) for fact in (a, b)]
    if (
        max(len(a.quantities), len(b.quantities)) > _MOST_FIGURES
        or not may_conflict(x.value, y.value, langs)
        or (aspect == FIGURE and len(a.quantities) != len(b.quantities))
        or (aspect == FIGURE and (_is_qualified(a, x) or _is_qualified(b, y)))
        or _has_prefix(a, b)
        or _has_prefix(b, a)
        or (abs(x.amount) == abs(y.amount) and all(_DASH.search(f.field.value) for f in (a, b)))
        or (all(currencies) and currencies[0].isdisjoint(currencies[1]))
    ):
        return Outcome(UNKNOWN, aspect)
    log_ratio = _log_ratio(x, y)
    if abs(log_ratio) > log(_OTHER_SIZES) or bool(x.as_of) != bool(y.as_of):
        status = UNKNOWN
    elif x.as_of and y.as_of and x.as_of != y.as_of:
        status = OLDER if x.as_of < y.as_of else NEWER
    else:
        status = CONFLICTS
    distance = 1.0 if x.is_negative != y.is_negative else _saturated(abs(log_ratio) * 1e4, 1e4)
    return Outcome(status, aspect, (_whole(a, x), _whole(b, y)), distance, log_ratio)


def _compare_dates(a: Fact, b: Fact, langs: Sequence[str]) -> Outcome | None:
    if not (a.dates and b.dates):
        return None
    ours, theirs = (
        [x for x in own.dates if not _is_among(x, other)] for own, other in ((a, b), (b, a))
    )
    if not (ours and theirs):
        return Outcome(AGREES, DATE, _spans(a.dates[0], b.dates[0]), 0.0)
    x, y = min(((x, y) for x in ours for y in theirs), key=lambda pair: _days_apart(*pair))
    is_list = not len(a.dates) == len(b.dates) <= _MOST_FIGURES
    if (
        is_list
        or _is_qualified(a, x)
        or _is_qualified(b, y)
        or not may_conflict(x.value, y.value, langs)
    ):
        return Outcome(UNKNOWN, DATE)
    return Outcome(CONFLICTS, DATE, _spans(x, y), _saturated(_days_apart(x, y) * 10, 36_500))


def _compare_links(a: Fact, b: Fact) -> Outcome | None:
    """Lists agree if they overlap. A link whose target is unknown may be the other's."""
    if not (a.links and b.links):
        return None
    spans = (a.links[0].start, a.links[0].end), (b.links[0].start, b.links[0].end)
    ours, theirs = ({link.doc_id for link in fact.links} for fact in (a, b))
    if ours & theirs - {None} or any(
        _is_one_name(x, y) for x in _names(a, a.links) for y in _names(b, b.links)
    ):
        return Outcome(AGREES, LINK, spans, 0.0)
    return Outcome(CONFLICTS if a.links[0].doc_id and b.links[0].doc_id else UNKNOWN, LINK, spans)


def _names(fact: Fact, links: Sequence[Wikilink]) -> set[str]:
    """Return the labels and titles of the first few links, without a wiki's prefix."""
    labels = (fact.field.value[link.start : link.end] for link in links[:_MOST_LINKS])
    return {*labels, *(link.title.rpartition(":")[2] for link in links[:_MOST_LINKS])}


def _is_one_name(one: str, other: str) -> bool:
    ours, theirs = (anyascii(text[:LONGEST_VALUE]).lower() for text in (one, other))
    return bool(ours.strip()) and fuzz.token_sort_ratio(ours, theirs) >= _SAME_NAME


def _is_qualified(fact: Fact, figure: Figure) -> bool:
    """Return whether the words around a figure say that it is of something in particular."""
    text, value = fact.field.value, figure.value
    lead = text[: fact.dates[0].value.start] if value.kind == YEAR else ""
    return sum(map(str.isalpha, lead)) >= _LONGEST_LEAD or bool(_QUALIFIER.match(text, value.end))


def _has_prefix(fact: Fact, other: Fact) -> bool:
    """Return whether a dialling code is the other with its country's before it: +1 513."""
    ours, theirs = (digits(own.field.value[:LONGEST_VALUE]) for own in (fact, other))
    return fact.field.value[0] == "+" != other.field.value[0] and ours[1:].endswith(theirs)


def _is_among(figure: Figure, fact: Fact) -> bool:
    """Whether a field gives the figure, as its value or in an aside."""
    return any(
        _figures_agree(figure, other)
        for other in fact.figures
        if other.value.is_time == figure.value.is_time
    )


def _figures_agree(x: Figure, y: Figure) -> bool:
    # A conversion may change the sign of a temperature.
    has_same_sign = x.is_negative == y.is_negative or not x.amount or x.value.unit != y.value.unit
    return has_same_sign and agree(x.value, y.value)


def _log_ratio(x: Figure, y: Figure) -> float:
    units = y.value.unit, x.value.unit
    factor, offset = conversion(*units) if all(units) and units[0] != units[1] else (1, 0)
    return log((abs(x.amount) + 1e-9) / (abs(y.amount * factor + offset) + 1e-9))


def _days_apart(x: Figure, y: Figure) -> float:
    days = (x.value.days[0], y.value.days[0]) if x.value.days and y.value.days else ((0, 0),) * 2
    (month, day), (other_month, other_day) = days
    return abs((x.amount - y.amount) * 365 + (month - other_month) * 30.4 + day - other_day)


def _saturated(size: float, most: float) -> float:
    return min(log1p(size) / log1p(most), 1.0)


def _whole(fact: Fact, figure: Figure) -> Span:
    rest = _FURTHER_PARTS.match(fact.field.value, figure.value.end)
    return figure.value.start, rest.end() if rest else figure.value.end


def _spans(x: Figure, y: Figure) -> tuple[Span, Span]:
    return (x.value.start, x.value.end), (y.value.start, y.value.end)
