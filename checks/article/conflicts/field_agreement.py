"""How often two fields agree across a corpus, and so what it means when they do not."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import log
from typing import NamedTuple

import pyarrow as pa

from polydrift.align.fields.facts import Fact
from polydrift.checks.article.conflicts.field_matches import FieldMatch
from polydrift.checks.article.conflicts.field_values import (
    ADDRESS,
    AGREES,
    CODE,
    CONFLICTS,
    DATE,
    DATED,
    FIGURE,
    LINK,
    NEWER,
    OLDER,
    Outcome,
)

# Two fields conflict only if they agree in this share of the other boxes. Two links may differ and
# both be right, as for a city and its district. Counts often come from different sources.
_LEAST_AGREEMENT = {LINK: 0.75, CODE: 0.6, ADDRESS: 0.6, DATE: 0.6, FIGURE: 0.5, DATED: 0.3}
# And only if they have agreed on so many different values. Less may be chance, or a default.
_LEAST_VALUES = 3
# In boxes: the weight of what is usual for a field.
_PRIOR = 20
_SMALL = 1000
# Figures of different years count one thing if most are within this factor of each other.
_LIKE_SIZES = 2

AGREEMENT = pa.schema(
    dict.fromkeys(("reference_lang", "field", "reference_field", "aspect"), pa.string())
    | dict.fromkeys(("agreeing", "differing", "values", "close", "far"), pa.int64())
    | {"usual": pa.float64()}
)
# The families of two fields, and what was compared.
Key = tuple[str, str, str]


class Agreement(NamedTuple):
    # Boxes in which the two agree, and those in which they differ for one year or with none.
    agreeing: int = 0
    differing: int = 0
    # The number of different values on which they have agreed.
    values: int = 0
    # Boxes in which two quantities of any years are of like sizes, and those in which they are not.
    close: int = 0
    far: int = 0
    # The share of agreement that the first field has with all its counterparts.
    usual: float = 0.0

    def bears_out(self, outcome: Outcome) -> bool:
        """Return whether the two fields are so surely of one fact that the outcome holds."""
        if outcome.status in (OLDER, NEWER):
            return self.close >= max(_LEAST_VALUES, self.far)
        return outcome.status != CONFLICTS or (
            self.values >= _LEAST_VALUES and self.rate >= _LEAST_AGREEMENT[outcome.aspect]
        )

    @property
    def rate(self) -> float:
        """The share of agreement, drawn towards the `usual` as far as there are few boxes."""
        return (self.agreeing + _PRIOR * self.usual) / (self.agreeing + self.differing + _PRIOR)


def presumed(fact: Fact, outcome: Outcome) -> Agreement:
    """Return the record that two fields of one name are taken to have where no corpus gives any.

    A small bare number may be a matter of layout, such as a map's zoom, and gets none.
    """
    is_layout = fact.latest and not fact.latest.value.unit and fact.latest.amount < _SMALL
    if outcome.aspect == LINK or (outcome.aspect == FIGURE and is_layout):
        return Agreement()
    return Agreement(_LEAST_VALUES, 0, _LEAST_VALUES, _LEAST_VALUES, usual=1.0)


def tally(matches: Iterable[tuple[Fact, FieldMatch]]) -> Mapping[Key, Agreement]:
    """Return the agreement of each pair of fields that has agreed or been close at all."""
    counts: defaultdict[Key, Counter[str]] = defaultdict(Counter)
    values: defaultdict[Key, set[str]] = defaultdict(set)
    for fact, match in matches:
        outcome, key = match.outcome, (*match.families, match.outcome.aspect)
        counts[key][outcome.status] += 1
        if outcome.status == AGREES:
            values[key].add(fact.field.value[slice(*outcome.spans[0])])
        if outcome.log_ratio is not None:
            counts[key]["close" if abs(outcome.log_ratio) < log(_LIKE_SIZES) else "far"] += 1
    totals: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (field, _, aspect), n in counts.items():
        totals[field, aspect] += n
    usual = {key: n[AGREES] / max(n[AGREES] + n[CONFLICTS], 1) for key, n in totals.items()}
    return {
        key: Agreement(
            n[AGREES], n[CONFLICTS], len(values[key]), n["close"], n["far"], usual[key[0], key[2]]
        )
        for key, n in sorted(counts.items())
        if key[2] in _LEAST_AGREEMENT and max(len(values[key]), n["close"]) >= _LEAST_VALUES
    }
