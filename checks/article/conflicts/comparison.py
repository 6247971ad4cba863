"""The disputes among the versions of one document, and which side the other versions take."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from polydrift.align.words.match import Match
from polydrift.checks.article.conflicts.claims import FIELD, OPENING, SENTENCE, Claim, Dispute
from polydrift.checks.article.conflicts.figures import Figures
from polydrift.checks.article.conflicts.infoboxes import Counterparts, field_disputes
from polydrift.checks.article.conflicts.openings import opening_disputes
from polydrift.checks.article.conflicts.sentences import Prospects, said_instead
from polydrift.checks.interface import HUBS
from polydrift.text.numerals import Numerals
from polydrift.text.values import agree

# So many further versions are asked which value they give.
_WITNESSES = 10


class Conflict(NamedTuple):
    """A dispute in which no more versions give `claim` than `other`."""

    claim: Claim
    other: Claim
    features: dict[str, float]
    # The rows of the further views that give each value.
    backers: list[int]
    other_backers: list[int]
    source: str

    @property
    def is_settled(self) -> bool:
        return len(self.other_backers) > len(self.backers)


class Comparison:
    """The versions come in the order of their languages' sizes."""

    def __init__(
        self,
        versions: Sequence[Figures],
        counterparts: Callable[[str, str], Counterparts],
        prospects: Prospects,
    ) -> None:
        self._versions = {own.row: own for own in versions}
        self._counterparts, self._prospects = counterparts, prospects
        self._matches: dict[tuple[int, int], Match] = {}
        self.pairs = [
            (own, hub) for n, own in enumerate(versions) for hub in versions[: min(n, HUBS)]
        ]

    def conflicts(self, in_sentences: Iterator[list[Dispute]]) -> list[Conflict]:
        """One for each value in question, against the version that matches it best."""
        conflicts = [self._put_to_the_vote(*found) for found in self.disputes(in_sentences)]
        best: dict[Claim, Conflict] = {}
        for conflict in sorted(conflicts, key=_closeness, reverse=True):
            best.setdefault(conflict.claim, conflict)
        return list(best.values())

    def disputes(self, in_sentences: Iterator[list[Dispute]]) -> Iterator[tuple[str, Dispute]]:
        """Each with its source. It takes the `sentence_disputes` of each of its `pairs`."""
        for own, other in self.pairs:
            yield from self._disputes(own, other, next(in_sentences))

    def _disputes(
        self, own: Figures, other: Figures, in_sentences: list[Dispute]
    ) -> Iterator[tuple[str, Dispute]]:
        langs = own.view.lang, other.view.lang
        if own.opening:
            for dispute in opening_disputes(own.opening, other.opening, langs):
                if not (own.explains(other.opening) or other.explains(own.opening)):
                    yield OPENING, dispute
        if counterparts := self._counterparts(*langs):
            for dispute in field_disputes(own.infobox, other.infobox, counterparts, langs):
                yield FIELD, dispute
        for dispute in in_sentences:
            a, b, features = dispute
            if not (self._opens(a) and self._opens(b)):
                given = {self._gives(row, a) + self._gives(row, b) for row in self._witnesses(a, b)}
                features |= {"third_gives_one": 1 in given, "third_gives_both": 2 in given}
                if self._prospects.lead(features) >= 0:
                    yield SENTENCE, dispute

    def _witnesses(self, a: Claim, b: Claim) -> list[int]:
        return list(islice((r for r in self._versions if r not in (a.row, b.row)), _WITNESSES))

    def _gives(self, row: int, claim: Claim) -> bool:
        """Whether a further version has the claim's long numerals anywhere."""
        return self._versions[row].numerals.holds(Numerals(claim.written))

    def _put_to_the_vote(self, source: str, dispute: Dispute) -> Conflict:
        a, b, features = dispute
        ours: list[int] = []
        theirs: list[int] = []
        for row in self._witnesses(a, b):
            if source != SENTENCE or self._gives(row, a) or self._gives(row, b):
                said = [*self._said_by(row, a), *self._said_by(row, b)]
                sides = [any(_backs(witness, claim) for witness in said) for claim in (a, b)]
                if sides[0] != sides[1]:
                    (theirs if sides[1] else ours).append(row)
        if len(ours) > len(theirs):
            a, b, ours, theirs = b, a, theirs, ours
        return Conflict(a, b, features, ours, theirs, source)

    def _said_by(self, row: int, claim: Claim) -> list[Claim]:
        """What a further version gives in the place of a claim."""
        own, witness = self._versions[claim.row], self._versions[row]
        if claim.span is None:
            names = {name for name, entry in own.infobox.items() if claim in entry.claims}
            counterparts = self._counterparts(witness.view.lang, own.view.lang)
            return [
                found
                for name, entry in witness.infobox.items()
                if name in counterparts and counterparts[name].field in names
                for found in entry.claims
            ]
        if self._opens(claim) and witness.opening:
            return witness.opening
        match = self._matches.setdefault((own.row, row), Match(own.side, witness.side))
        return said_instead(claim, own, witness, match)

    def _opens(self, claim: Claim) -> bool:
        return any(claim.value.start == c.value.start for c in self._versions[claim.row].opening)


def _backs(witness: Claim, claim: Claim) -> bool:
    has_as_much = bool(witness.value.amounts) >= bool(claim.value.amounts)
    return has_as_much and agree(witness.value, claim.value)


def _closeness(conflict: Conflict) -> float:
    features = conflict.features
    return sum(features.get(name, 0) for name in ("near", "margin", "same_figures_beside"))
