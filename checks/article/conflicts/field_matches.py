"""The paired fields of two boxes, each with how its values stand to each other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from polydrift.align.fields.facts import Box
from polydrift.align.fields.pairing import FieldPair
from polydrift.checks.article.conflicts.field_values import (
    AGREES,
    CONFLICTS,
    DATED,
    LINK,
    NEWER,
    OLDER,
    UNKNOWN,
    Outcome,
    compare,
)

# Another count of one thing lies within so many fields, and within this log ratio of the first.
_NEIGHBOURS, _LIKE_SIZES = 8, 0.5
# So many numbered slots of one name are searched for a value.
_MOST_SLOTS = 24
# The `FieldPair.similarity` from which two slots' headings, or two links' labels, say the same.
_ALIKE = 0.25


class FieldMatch(NamedTuple):
    # Their places in their boxes.
    field: int
    reference_field: int
    outcome: Outcome
    is_tentative: bool
    # Those of the fields that were paired, before any other year's count took the place of one.
    families: tuple[str, str]
    # How surely the two are of one fact, from 0 to 1, once their record has been looked up.
    confidence: float = 0.0

    def reversed(self) -> "FieldMatch":
        return FieldMatch(self.reference_field, self.field, self.outcome.reversed(), *self[3:])


class _Side:
    """One box, with its numbered slots, such as `leader_name1` and `leader_name2`."""

    def __init__(self, box: Box, paired: set[int]) -> None:
        self.box, self.paired = box, paired
        self._families: defaultdict[str, list[int]] = defaultdict(list)
        for n, fact in enumerate(box):
            self._families[fact.family].append(n)

    def siblings(self, n: int) -> list[int]:
        """Return the other fields of the same name but for its number."""
        family = self._families[self.box[n].family]
        return [m for m in family[:_MOST_SLOTS] if m != n]

    def has_heading(self, n: int) -> bool:
        """Return whether the field above says what a slot holds, as `leader_title2` does."""
        fact, above = self.box[n], self.box[n - 1]
        ends, ends_above = (
            (words[:1], words[-1:]) for words in (fact.key.split(), above.key.split())
        )
        return bool(n) and fact.family != fact.key and ends == ends_above and not above.quantities

    def is_free(self, n: int) -> bool:
        return n < len(self.box) and n not in self.paired

    def recounts(self, n: int) -> Iterator[int]:
        """Yield unpaired fields that count the same in another year: a census by an estimate."""
        fact = self.box[n]
        for m in range(max(n - _NEIGHBOURS, 0), min(n + _NEIGHBOURS + 1, len(self.box))):
            if self.is_free(m) and self.box[m].key.split()[:1] == fact.key.split()[:1]:
                outcome = compare(self.box[m], fact, ())
                is_like = abs(outcome.log_ratio or 0) < _LIKE_SIZES
                if outcome.aspect == DATED and outcome.status != UNKNOWN and is_like:
                    yield m


def match_fields(
    own: Box, other: Box, pairs: Sequence[FieldPair], langs: Sequence[str]
) -> list[FieldMatch]:
    """Return the outcome of each pair. It is unknown where a slot may hold something else."""
    ours = _Side(own, {pair.field for pair in pairs})
    theirs = _Side(other, {pair.reference_field for pair in pairs})
    alike = {pair[:2] for pair in pairs if pair.similarity >= _ALIKE}
    # A slot goes with its heading, however unlike the two holders of an office are.
    slots = [
        FieldPair(i + 1, j + 1, 0.0)
        for i, j in sorted(alike)
        if ours.is_free(i + 1) and theirs.is_free(j + 1)
        if ours.has_heading(i + 1) or theirs.has_heading(j + 1)
    ]
    matches = []
    for i, j, similarity, is_tentative in (*pairs, *slots):
        outcome, families = compare(own[i], other[j], langs), (own[i].family, other[j].family)
        if outcome.aspect == DATED and outcome.status != AGREES:
            i, j, outcome = _closest_counts(ours, i, theirs, j, langs)
        if outcome.status == CONFLICTS:
            is_headed = ours.has_heading(i) or theirs.has_heading(j)
            elsewhere = [(i, m) for m in theirs.siblings(j)] + [(m, j) for m in ours.siblings(i)]
            is_one_name = outcome.aspect == LINK and similarity >= _ALIKE
            if (
                is_one_name
                or (is_headed and (i - 1, j - 1) not in alike)
                or any(compare(own[m], other[n], langs).status == AGREES for m, n in elsewhere)
            ):
                outcome = outcome._replace(status=UNKNOWN)
        if own[i].is_stamp or other[j].is_stamp:
            outcome = outcome if outcome.status == AGREES else Outcome()
        matches.append(FieldMatch(i, j, outcome, is_tentative, families))
    return matches


def _closest_counts(
    ours: _Side, i: int, theirs: _Side, j: int, langs: Sequence[str]
) -> tuple[int, int, Outcome]:
    """Of the counts that two boxes give of one thing, return two of one year, or the latest."""
    options = [
        (m, n, compare(ours.box[m], theirs.box[n], langs))
        for m in (i, *ours.recounts(i))
        for n in (j, *theirs.recounts(j))
    ]

    def worth(option: tuple[int, int, Outcome]) -> tuple[int, int]:
        m, n, outcome = option
        years = (fact.latest and fact.latest.as_of for fact in (ours.box[m], theirs.box[n]))
        rank = {AGREES: 3, CONFLICTS: 2, OLDER: 1, NEWER: 1}.get(outcome.status, 0)
        return rank, sum(year or 0 for year in years)

    m, n, outcome = max(options, key=worth)
    ours.paired.add(m)
    theirs.paired.add(n)
    return m, n, outcome
