"""Fields of infoboxes: which of one wiki's is which of another's, and where their values differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log
from typing import NamedTuple

import pyarrow as pa

from polydrift.checks.article.conflicts.claims import (
    Claim,
    Dispute,
    claims_in,
    rival_pairs,
    unmatched,
)
from polydrift.text.documents import Pair, View
from polydrift.text.fields import FIELDS
from polydrift.text.values import agree

# Two fields are taken for one when they have agreed on so many different values. Less may be
# chance, or a default that every page has.
_LEAST_VALUES = 3
# A value that so many fields of one infobox hold says nothing of which is which.
_MOST_HOLDERS = 4
# A field with more values is a list or a remark.
_MOST_CLAIMS = 4
_LONGEST_VALUE = 200
# Added to the documents in which two fields differ, so that a few agreements give modest odds.
_DOUBT = 1.0
_NAME_PARTS = re.compile(r"[\u3400-\u9fff]{2}|[^\W\d_]{3,}")

COUNTERPARTS = pa.schema(
    {
        "field": pa.string(),
        "reference_lang": pa.string(),
        "reference_field": pa.string(),
        # Documents in which both give a value, and those in which the values agree.
        "compared": pa.int64(),
        "agreeing": pa.int64(),
    }
)


class Entry(NamedTuple):
    """A field that gives figures."""

    claims: list[Claim]
    # The dates that it, or a field of a like name, gives beside a quantity.
    as_of: list[Claim]


class Counterpart(NamedTuple):
    field: str
    # That a difference between the two is a conflict: the odds that they agree elsewhere.
    log_odds: float


Infobox = Mapping[str, Entry]
# By field, for one language and one reference language.
Counterparts = Mapping[str, Counterpart]


def infobox_of(row: int, view: View) -> Infobox:
    """Of several fields of one name, the first. A date that only dates a quantity is no entry."""
    claims: dict[str, list[Claim]] = {}
    for field in view.column("fields", FIELDS) or ():
        name, value = field["name"], field["value"]
        if name not in claims and len(value) <= _LONGEST_VALUE:
            found = claims_in(value, 0, len(value), row, view.lang)
            if 0 < len(found) <= _MOST_CLAIMS:
                claims[name] = [c._replace(context=f"{name} = {value}", span=None) for c in found]
    quantities = {name: [c for c in own if not c.value.is_time] for name, own in claims.items()}
    dates_by_part = defaultdict(list)
    for name in (name for name in claims if not quantities[name]):
        for part in _NAME_PARTS.findall(name):
            dates_by_part[part].append(name)
    entries = {name: Entry(own, []) for name, own in claims.items()}
    for name in (name for name in claims if quantities[name]):
        stamps = [s for part in _NAME_PARTS.findall(name) for s in dates_by_part[part]]
        stamps = list(dict.fromkeys(stamps))[:_MOST_CLAIMS]
        dates = [c for own in (name, *stamps) for c in claims[own] if c.value.is_time]
        entries[name] = Entry(quantities[name], dates)
        for stamp in stamps:
            entries.pop(stamp, None)
    return entries


def learn_counterparts(pairs: Sequence[Pair]) -> pa.Table:
    """Pairs each field with the one that it most often agrees with, unless that is taken."""
    boxes = [
        (pair.reference.lang, own, infobox_of(1, pair.reference))
        for pair in pairs
        if (own := infobox_of(0, pair.view))
    ]
    shared: defaultdict[tuple[str, str, str], set[object]] = defaultdict(set)
    for lang, own, other in boxes:
        holders = defaultdict(list)
        for name, entry in other.items():
            for key in _keys(entry):
                holders[key].append(name)
        for name, entry in own.items():
            for key in _keys(entry):
                for other_name in holders[key] if len(holders[key]) <= _MOST_HOLDERS else ():
                    shared[lang, name, other_name].add(key)
    candidates = defaultdict(list)
    for (lang, name, other_name), keys in shared.items():
        if len(keys) >= _LEAST_VALUES:
            candidates[lang, name].append(other_name)
    compared, agreeing = Counter[tuple[str, str, str]](), Counter[tuple[str, str, str]]()
    for lang, own, other in boxes:
        for name, entry in own.items():
            for other_name in candidates[lang, name]:
                if other_name in other and not _are_of_other_years(entry, other[other_name]):
                    compared[lang, name, other_name] += 1
                    agreeing[lang, name, other_name] += _agree(entry, other[other_name])
    rows, taken = [], set[tuple[str, str, bool]]()
    for names in sorted(agreeing, key=lambda names: (-agreeing[names], compared[names], names)):
        lang, name, other_name = names
        ends = {(lang, name, True), (lang, other_name, False)}
        # A wiki may have several names for one field, and they all agree nearly always.
        is_alias = agreeing[names] >= 0.9 * compared[names] and (lang, name, True) not in taken
        if agreeing[names] >= _LEAST_VALUES and (is_alias or taken.isdisjoint(ends)):
            taken |= ends
            rows.append((name, lang, other_name, compared[names], agreeing[names]))
    named = [dict(zip(COUNTERPARTS.names, row, strict=True)) for row in sorted(rows)]
    return pa.Table.from_pylist(named, COUNTERPARTS)


def counterparts_in(table: pa.Table, reference_lang: str) -> Counterparts:
    return {
        row["field"]: Counterpart(
            row["reference_field"],
            log(row["agreeing"] / (row["compared"] - row["agreeing"] + _DOUBT)),
        )
        for row in table.to_pylist()
        if row["reference_lang"] == reference_lang
    }


def field_disputes(
    own: Infobox, other: Infobox, counterparts: Counterparts, langs: Sequence[str]
) -> Iterator[Dispute]:
    for name, entry in own.items():
        counterpart = counterparts.get(name)
        theirs = other.get(counterpart.field) if counterpart else None
        if counterpart and theirs and not _are_of_other_years(entry, theirs):
            ours = unmatched(entry.claims, theirs.claims)
            pairs = rival_pairs(ours, unmatched(theirs.claims, entry.claims), langs)
            for a, b in pairs[:1]:
                # The odds are shared among the pairs that might be meant, and halved by one date.
                doubts = len(pairs) * (1 + (bool(entry.as_of) != bool(theirs.as_of)))
                yield Dispute(a, b, {"field_log_odds": counterpart.log_odds - log(doubts)})


def _keys(entry: Entry) -> set[tuple[bool, float]]:
    """Equal for values that agree closely: a year, or a quantity's first three digits."""
    return {
        (v.is_time, v.amounts[0] if v.is_time else float(f"{v.amounts[0]:.3g}"))
        for v in (claim.value for claim in entry.claims)
        if v.amounts
    }


def _agree(a: Entry, b: Entry) -> bool:
    return any(agree(x.value, y.value) for x in a.claims for y in b.claims)


def _are_of_other_years(a: Entry, b: Entry) -> bool:
    years = ({year for claim in entry.as_of for year in claim.value.amounts} for entry in (a, b))
    return bool(a.as_of and b.as_of) and next(years).isdisjoint(next(years))
