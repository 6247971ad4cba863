"""Reading an infobox: each field's figures, dates and links, and the year that a figure is of."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from polydrift.align.fields.terms import LONGEST_VALUE, Terms, size_terms, text_terms
from polydrift.text.fields import Field
from polydrift.text.lazy_patterns import lazy_pattern
from polydrift.text.values import NUMBER, VERSION, Value, values
from polydrift.text.values.notation import notation
from polydrift.text.values.signs import signed_start
from polydrift.text.wikilinks import Wikilink
from polydrift.text.words import WORD

# The years that may date a figure.
_RECENT = range(1900, 2101)
# A figure's year is looked for in so many fields on either side.
_NEIGHBOURS = 8
# A longer value that holds a year is a remark, and dates no other field.
_LONGEST_STAMP = 32
# The fit of a year whose place alone ties it to a figure. Any shared name fits better.
_BY_PLACE = 0.01
# A link to one document is worth so many trigrams.
_LINK_TERMS = 8
# So many of its values say whether a field gives counts.
_VOTES = 15
_ASIDE = re.compile(r"[(（\[][^()（）\[\]]*[)）\]]")
_YEAR_IN_NAME = re.compile(r"[(（][^()（）]*\d{4}[^()（）]*[)）]|(?<!\d)(?:19|20)\d\d(?!\d)")
_SLOT_NUMBER = re.compile(r" \d\d?$")
_NAME_PART = lazy_pattern(rf"{WORD.pattern}|\d+")
# What precedes digits that are part of a name or an exponent: A320, km2.
_NOT_A_VALUE = re.compile(r"(?:[A-Za-z_^#]|[A-Z]-|[a-z]/)\Z")
_ERROR_BAR = re.compile(r" ?(?:±|\+/?[-−]) ?")


class Figure(NamedTuple):
    """A quantity or a date. Its offsets count characters of the field's value, with any sign."""

    value: Value
    is_negative: bool = False
    # Whether it stands in brackets after another, as a conversion, a rank or an age does.
    is_aside: bool = False
    # The year that a quantity is of.
    as_of: int | None = None

    @property
    def amount(self) -> float:
        return -self.value.amounts[0] if self.is_negative else self.value.amounts[0]


@dataclass(frozen=True)
class Fact:
    """One field, as it has been read."""

    field: Field
    # Its name without case, punctuation or year. What is learned is kept under this.
    key: str
    figures: tuple[Figure, ...]
    # Those outside brackets. If it has none, those of the field that it names or repeats.
    links: Sequence[Wikilink]
    # Whether it only gives the year of another field's figure.
    is_stamp: bool = False

    @cached_property
    def family(self) -> str:
        """Its key without the number of a slot, so that `leader_name2` is a "leader name"."""
        return _SLOT_NUMBER.sub("", self.key)

    @cached_property
    def quantities(self) -> list[Figure]:
        """Those that are its value, and no asides."""
        return [f for f in self.figures if not (f.value.is_time or f.is_aside)]

    @cached_property
    def dates(self) -> list[Figure]:
        return [f for f in self.figures if f.value.is_time and not f.is_aside]

    @cached_property
    def latest(self) -> Figure | None:
        """Its most recent quantity, or else the first."""
        return max(self.quantities, key=lambda figure: figure.as_of or 0, default=None)

    @cached_property
    def terms(self) -> Terms:
        """Those of its value, its links and the sizes of its figures."""
        # A value that only points to another field is spelled as that field's links are.
        text = "" if self.field.links else " ".join(link.title for link in self.links)
        more = [f"[{n}{k.doc_id}" for k in self.links if k.doc_id for n in range(_LINK_TERMS)]
        for figure in self.figures:
            more += size_terms(figure.value) if figure.value.is_time or not figure.is_aside else ()
        return text_terms(text or self.field.value, more)


Box = list[Fact]


def read_box(fields: Iterable[Field], lang: str, counts: Collection[str] = ()) -> Box:
    """Return a fact for each field.

    In the fields whose keys are among `counts`, a bare 1659 is a quantity. Elsewhere it is a year.
    """
    box = [_read(field, lang, key_of(field.name) in counts) for field in fields]
    return _with_shared_links(_with_years(box, lang))


def count_keys(fields: Iterable[Field], lang: str) -> set[str]:
    """Return the keys of the fields that give a quantity more often than a date."""
    balance: Counter[str] = Counter()
    seen: Counter[str] = Counter()
    for field in fields:
        seen[key := key_of(field.name)] += 1
        if seen[key] <= _VOTES:
            fact = _read(field, lang, False)
            balance[key] += 1 if fact.quantities else -bool(fact.dates)
    return {key for key, n in balance.items() if n > 0}


@lru_cache(maxsize=10_000)
def key_of(name: str) -> str:
    """Return a field's name as it recurs: "GDP | (2019)" gives "gdp"."""
    bare = _YEAR_IN_NAME.sub(" ", name[:LONGEST_VALUE].casefold())
    return " ".join(_NAME_PART.findall(bare)) or name


def _read(field: Field, lang: str, is_count: bool) -> Fact:
    text = field.value[:LONGEST_VALUE]
    found: list[Value] = []
    for value in values(text, lang):
        if found and _ERROR_BAR.fullmatch(text, found[-1].end, value.start):
            found[-1] = _with_error(found[-1], value)
        elif value.kind != VERSION and value.amounts and not _is_in_name(value, text, field.links):
            found.append(value)
    asides = [m.span() for m in _ASIDE.finditer(text) if text[: m.start()].strip()]
    figures = [
        Figure(
            value._replace(start=(start := signed_start(text, value))),
            start < value.start,
            any(low < value.start < high for low, high in asides),
        )
        for value in found
    ]
    plain = [n for n, figure in enumerate(figures) if not figure.is_aside]
    if is_count and plain and all(figures[n].value.is_time for n in plain):
        first = figures[plain[0]].value
        if text[first.start : first.end].isdecimal():
            figures[plain[0]] = Figure(
                first._replace(kind=NUMBER, low=first.low - 0.5, high=first.high + 0.99)
            )
    in_name = _year_of(values(" ".join(_YEAR_IN_NAME.findall(field.name[:LONGEST_VALUE])), lang))
    links = [k for k in field.links if not any(low < k.start < high for low, high in asides)]
    return Fact(field, key_of(field.name), tuple(_dated(figures, in_name)), links)


def _with_error(value: Value, error: Value) -> Value:
    """Return "25.2 ± 1 km" as one value that allows 24.2 to 26.2 km."""
    if not (value.amounts and error.amounts):
        return value
    low, high = value.amounts[0] - error.amounts[0], value.amounts[0] + error.amounts[0]
    return value._replace(low=low, high=high, unit=value.unit or error.unit, is_hedged=True)


def _is_in_name(value: Value, text: str, links: Sequence[Wikilink]) -> bool:
    if value.is_time:
        return False
    labels = (text[k.start : value.start] for k in links if value.end <= k.end)
    return any(map(WORD.search, labels)) or bool(
        _NOT_A_VALUE.search(text, max(value.start - 4, 0), value.start)
    )


def _year_of(found: Iterable[Value]) -> int | None:
    years = (int(value.amounts[0]) for value in found if value.is_time and value.amounts)
    return max((year for year in years if year in _RECENT), default=None)


def _dated(figures: Sequence[Figure], default: int | None) -> Iterator[Figure]:
    """Give each quantity the year that follows it, or that leads it if the value opens with one."""
    years = [_year_of([figure.value]) for figure in figures]
    step = 1 if years and years[0] else -1
    dated, year = [], None
    for figure, own in list(zip(figures, years, strict=True))[::step]:
        year = own or year
        dated.append(figure if figure.value.is_time else figure._replace(as_of=year or default))
    return iter(dated[::step])


def _with_years(box: Box, lang: str) -> Box:
    """Date quantities by the fields beside them, such as `population_year` or `Stand`."""
    years = {
        n: year
        for n, fact in enumerate(box)
        if not fact.quantities
        and len(fact.field.value) <= _LONGEST_STAMP
        and (year := _year_of(figure.value for figure in fact.dates))
    }
    dated = list(box)
    for n, fact in enumerate(box):
        if fact.quantities and not any(figure.as_of for figure in fact.quantities):
            near = range(max(n - _NEIGHBOURS, 0), min(n + _NEIGHBOURS + 1, len(box)))
            fits = {m: _fit(box, n, m, near, lang) for m in near if m in years}
            stamp = max(fits, key=lambda m: (fits[m], -abs(m - n)), default=None)
            if stamp is not None and fits[stamp]:
                figures = tuple(figure._replace(as_of=years[stamp]) for figure in fact.figures)
                dated[n] = replace(fact, figures=figures)
                dated[stamp] = replace(box[stamp], is_stamp=True)
    return dated


def _fit(box: Box, quantity: int, stamp: int, near: range, lang: str) -> float:
    """Return how well one field's name says that it dates another, from 0 to 1."""
    own, other = set(box[quantity].key.split()), set(box[stamp].key.split())
    if not own & other:
        # "Stand = 2020" follows its figure, and "GDP = 2020 estimate" heads some rows of them.
        follows = stamp == quantity + 1 and notation(lang).stamps_before.after(box[stamp].key, 0)
        heads = stamp < quantity and box[stamp].dates[0].value.is_stamp
        heads = heads and all(fact.quantities for fact in box[stamp + 1 : quantity])
        return _BY_PLACE * bool(follows or heads)
    # `population_census_year` is the census's, and does not date `population_estimate`.
    rivals = (set(box[n].key.split()) for n in near if box[n].quantities)
    if 2 * len(own & other) < len(own) or any(rival & other > own & other for rival in rivals):
        return 0.0
    return len(own & other) / len(own | other)


def _with_shared_links(box: Box) -> Box:
    """A box links a name once. So a bare "Quito", or "capital", has the links of that field."""
    known: defaultdict[str, Sequence[Wikilink]] = defaultdict(tuple)
    for fact in reversed(box):
        known[fact.key] = fact.links
        known.update({fact.field.value[k.start : k.end].casefold(): [k] for k in fact.links})

    def shared(fact: Fact) -> list[Wikilink]:
        value = fact.field.value
        return [k._replace(start=0, end=len(value)) for k in known[value.casefold()]]

    return [f if f.links or f.figures else replace(f, links=shared(f)) for f in box]
