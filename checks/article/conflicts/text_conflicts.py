"""The conflicts among the texts of one document, and which side the other versions take."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import log, tanh

from polydrift.align.words.match import Match
from polydrift.checks.article.conflicts.claims import Claim, Dispute
from polydrift.checks.article.conflicts.conflict import (
    OPENING,
    SENTENCE,
    SUREST,
    WITNESSES,
    Conflict,
    Quote,
    check_id,
)
from polydrift.checks.article.conflicts.figures import Figures
from polydrift.checks.article.conflicts.openings import opening_disputes
from polydrift.checks.article.conflicts.sentences import Prospects, said_instead
from polydrift.checks.interface import HUBS
from polydrift.kernels.logistic import Coefficients, log_odds_of
from polydrift.text.numerals import Numerals
from polydrift.text.values import agree


class TextComparison:
    """The versions come in the order of their languages' sizes."""

    def __init__(self, versions: Sequence[Figures], prospects: Prospects) -> None:
        self._versions, self._prospects = {own.row: own for own in versions}, prospects
        self._matches: dict[tuple[int, int], Match] = {}
        # In many languages, one claim is in many disputes, before the same witnesses.
        self._said: dict[tuple[int, Claim], list[Claim]] = {}
        self._quotes: dict[Claim, Quote] = {}
        self.pairs = [
            (own, hub) for n, own in enumerate(versions) for hub in versions[: min(n, HUBS)]
        ]

    def conflicts(
        self, in_sentences: Iterator[list[Dispute]], weights: Mapping[str, Coefficients]
    ) -> list[Conflict]:
        """Return them all, the likeliest first. It takes the `sentence_disputes` of its `pairs`."""
        conflicts = []
        for source, dispute in self.disputes(in_sentences):
            log_odds = log_odds_of(weights[check_id(source, True)], dispute.features)
            sides = self._put_to_the_vote(source, dispute)
            conflicts.append(Conflict.of(source, _bounded(log_odds, SUREST[source]), *sides))
        return sorted(conflicts, key=lambda conflict: -conflict.log_odds)

    def disputes(self, in_sentences: Iterator[list[Dispute]]) -> Iterator[tuple[str, Dispute]]:
        """Yield each with its source."""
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
        for dispute in in_sentences:
            a, b, features = dispute
            if not (self._opens(a) and self._opens(b)):
                given = {self._gives(row, a) + self._gives(row, b) for row in self._witnesses(a, b)}
                features |= {"third_gives_one": 1 in given, "third_gives_both": 2 in given}
                if self._prospects.lead(features) >= 0:
                    yield SENTENCE, dispute

    def _witnesses(self, a: Claim, b: Claim) -> list[int]:
        return list(islice((r for r in self._versions if r not in (a.row, b.row)), WITNESSES))

    def _gives(self, row: int, claim: Claim) -> bool:
        """Return whether a further version has the claim's long numerals anywhere."""
        return self._versions[row].numerals.holds(Numerals(claim.written))

    def _put_to_the_vote(self, source: str, dispute: Dispute) -> list[list[Quote]]:
        """Return either claim with those of the further versions that back it alone."""
        a, b, _ = dispute
        sides = [[self._quote(a)], [self._quote(b)]]
        for row in self._witnesses(a, b):
            if source != SENTENCE or self._gives(row, a) or self._gives(row, b):
                said = [*self._said_by(row, a), *self._said_by(row, b)]
                ours, theirs = ([own for own in said if _backs(own, claim)] for claim in (a, b))
                if bool(ours) != bool(theirs):
                    sides[bool(theirs)].append(self._quote((ours + theirs)[0]))
        return sides

    def _said_by(self, row: int, claim: Claim) -> list[Claim]:
        """Return what a further version gives in the place of a claim."""
        own, witness = self._versions[claim.row], self._versions[row]
        if self._opens(claim) and witness.opening:
            return witness.opening
        if (row, claim) not in self._said:
            match = self._matches.setdefault((own.row, row), Match(own.side, witness.side))
            self._said[row, claim] = said_instead(claim, own, witness, match)
        return self._said[row, claim]

    def _opens(self, claim: Claim) -> bool:
        return any(claim.value.start == c.value.start for c in self._versions[claim.row].opening)

    def _quote(self, claim: Claim) -> Quote:
        if claim not in self._quotes:
            view, end = self._versions[claim.row].view, claim.value.end - claim.span[0]
            spans = ((end - len(claim.written), end),)
            place = view.place_of_span(*claim.span)._replace(spans=spans)
            self._quotes[claim] = Quote(view, place, claim.written, claim.value)
        return self._quotes[claim]


def _backs(witness: Claim, claim: Claim) -> bool:
    has_as_much = bool(witness.value.amounts) >= bool(claim.value.amounts)
    return has_as_much and agree(witness.value, claim.value)


def _bounded(log_odds: float, surest: float) -> float:
    """Return log odds that approach the confidence `surest`. Even odds stay even."""
    most = log(surest / (1 - surest))
    return most * tanh(log_odds / most) if log_odds > 0 else log_odds
