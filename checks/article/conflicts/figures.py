"""A view as sentences with claims. Each is read only when it is asked for."""

from functools import cached_property
from typing import NamedTuple

from polydrift.align.knowledge import Knowledge
from polydrift.align.words.links import Side, side
from polydrift.checks.article.conflicts.claims import Claim, claims_in, is_among
from polydrift.checks.article.conflicts.context_windows import Surroundings, placed
from polydrift.checks.article.conflicts.openings import opening_dates
from polydrift.text.documents import View
from polydrift.text.numerals import AMOUNT, START, Numerals


class Stated(NamedTuple):
    claim: Claim
    # All those of its sentence.
    among: list[Claim]


class Figures:
    """The figures of one view."""

    def __init__(self, row: int, view: View, knowledge: Knowledge) -> None:
        self.row, self.view, self._knowledge = row, view, knowledge
        self.opening, self.numerals = opening_dates(row, view), Numerals(view.text)
        self._claims: dict[int, list[Claim]] = {}

    @cached_property
    def side(self) -> Side:
        glossary = self._knowledge.glossary(self.view.lang)
        return side(self.view.words, glossary, self.view.fold, wikilinks=self.view.wikilinks)

    @cached_property
    def surroundings(self) -> Surroundings:
        text, table = self.side.text, self.numerals.table
        found = placed(table, text.terms, text.ends, text.sentence_starts, self.side.rarities)
        return Surroundings(table[AMOUNT], text.terms, *found)

    def claims(self, sentence: int) -> list[Claim]:
        if sentence not in self._claims:
            start, end = self.side.text.spans[sentence].tolist()
            self._claims[sentence] = claims_in(self.view.text, start, end, self.row, self.view.lang)
        return self._claims[sentence]

    def stated(self, numeral: int) -> Stated | None:
        """None if the numeral is part of no claim."""
        at = self.numerals.table.item(START, numeral)
        claims = self.claims(self.sentence_at(at))
        return next((Stated(c, claims) for c in claims if c.value.start <= at < c.value.end), None)

    def explains(self, opening: list[Claim]) -> bool:
        """Whether another version's only opening date also stands in this one's first sentence.

        Then it is of another event, as in "Orma (since 1996), once Vale (1802–1995)".
        """
        if len(self.opening) != 1 or len(opening) != 1:
            return False
        (own,), (other,) = self.opening, opening
        return is_among(other, self.claims(self.sentence_at(own.value.start)))

    def sentence_at(self, character: int) -> int:
        return int(self.side.text.spans[:, 0].searchsorted(character, "right")) - 1
