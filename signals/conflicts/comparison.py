"""The disputes among the versions of one document, and which side the other versions take."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from polydrift.signals.conflicts.claims import FIELD, OPENING, SENTENCE, Claim, Dispute
from polydrift.signals.conflicts.figures import Figures
from polydrift.signals.conflicts.infoboxes import Counterparts, field_disputes
from polydrift.signals.conflicts.openings import opening_disputes
from polydrift.signals.conflicts.sentences import MatchedSentences
from polydrift.text.values import agree

# Each version is held against those in so many of the corpus's largest languages. That is every
# pair of up to four versions, and keeps the work linear in their number.
_HUBS = 3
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
        self, versions: Sequence[Figures], counterparts: Callable[[str, str], Counterparts]
    ) -> None:
        self._versions, self._counterparts = {own.row: own for own in versions}, counterparts
        self._matches: dict[tuple[int, int], MatchedSentences] = {}

    def conflicts(self) -> list[Conflict]:
        """One for each value in question, against the version that matches it best."""
        versions = list(self._versions.values())
        disputes = [
            found
            for n, own in enumerate(versions)
            for hub in versions[: min(n, _HUBS)]
            for found in self._disputes(own, hub)
        ]
        best: dict[Claim, Conflict] = {}
        conflicts = [self._put_to_the_vote(source, dispute) for source, dispute in disputes]
        for conflict in sorted(conflicts, key=_closeness, reverse=True):
            best.setdefault(conflict.claim, conflict)
        return list(best.values())

    def _disputes(self, own: Figures, other: Figures) -> Iterator[tuple[str, Dispute]]:
        langs = own.view.lang, other.view.lang
        if own.opening:
            for dispute in opening_disputes(own.opening, other.opening, langs):
                yield OPENING, dispute
        if counterparts := self._counterparts(*langs):
            for dispute in field_disputes(own.infobox, other.infobox, counterparts, langs):
                yield FIELD, dispute
        self._matches[own.row, other.row] = matched = MatchedSentences(own, other)
        for dispute in matched.disputes():
            if not (self._opens(dispute.claim) and self._opens(dispute.other)):
                yield SENTENCE, dispute

    def _put_to_the_vote(self, source: str, dispute: Dispute) -> Conflict:
        a, b, features = dispute
        ours, theirs = votes = list[int](), list[int]()
        for row in [row for row in self._versions if row not in (a.row, b.row)][:_WITNESSES]:
            said = [*self._said_by(row, a), *self._said_by(row, b)]
            sides = [any(_backs(witness, claim) for witness in said) for claim in (a, b)]
            if sides[0] != sides[1]:
                votes[sides[1]].append(row)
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
        matched = self._matches.get((claim.row, row)) or self._matches.get((row, claim.row))
        return matched.counterparts(claim) if matched else []

    def _opens(self, claim: Claim) -> bool:
        return any(claim.value.start == c.value.start for c in self._versions[claim.row].opening)


def _backs(witness: Claim, claim: Claim) -> bool:
    has_as_much = bool(witness.value.amounts) >= bool(claim.value.amounts)
    return has_as_much and agree(witness.value, claim.value)


def _closeness(conflict: Conflict) -> float:
    features = conflict.features
    return sum(features.get(name, 0) for name in ("similarity", "margin", "surroundings"))
