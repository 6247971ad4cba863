"""A view as sentences with claims. Each is read only when it is asked for."""

from functools import cached_property

import numpy as np

from polydrift.signals.conflicts.claims import Claim, claims_in
from polydrift.signals.conflicts.infoboxes import Infobox, infobox_of
from polydrift.signals.conflicts.openings import opening_dates
from polydrift.signals.conflicts.order import FigureOrder
from polydrift.signals.documents import View
from polydrift.signals.matching.characters import DIGIT
from polydrift.signals.matching.links import Side, side
from polydrift.signals.matching.stems import stemmed
from polydrift.signals.signal import Knowledge


class Figures:
    """The figures of one view."""

    def __init__(self, row: int, view: View, knowledge: Knowledge) -> None:
        self.row, self.view, self._knowledge = row, view, knowledge
        self._claims: dict[int, list[Claim]] = {}

    @cached_property
    def opening(self) -> list[Claim]:
        return opening_dates(self.row, self.view)

    @cached_property
    def infobox(self) -> Infobox:
        return infobox_of(self.row, self.view)

    @cached_property
    def order(self) -> FigureOrder:
        return FigureOrder(self.view.text)

    @cached_property
    def side(self) -> Side:
        glossary = self._knowledge.glossary(self.view.lang)
        return side(stemmed(self.view.text), glossary, self.view.fold)

    @cached_property
    def digits(self) -> dict[int, set[int]]:
        """For each sentence that has digits, the stems of their runs."""
        text = self.side.text
        words = np.flatnonzero(text.kinds[text.terms] == DIGIT)
        sentences = np.searchsorted(text.sentence_starts, words, "right") - 1
        found: dict[int, set[int]] = {}
        for n, stem in zip(sentences.tolist(), text.stems[text.terms[words]].tolist(), strict=True):
            found.setdefault(n, set()).add(stem)
        return found

    @cached_property
    def all_digits(self) -> set[int]:
        return set().union(*self.digits.values())

    def claims(self, sentence: int) -> list[Claim]:
        if sentence not in self.digits:
            return []
        if sentence not in self._claims:
            start, end = self.side.text.spans[sentence].tolist()
            self._claims[sentence] = claims_in(self.view.text, start, end, self.row, self.view.lang)
        return self._claims[sentence]

    def sentence_at(self, character: int) -> int:
        return int(self.side.text.spans[:, 0].searchsorted(character, "right")) - 1

    def words_of(self, claim: Claim) -> tuple[int, int]:
        """The numbers of its first word and of the one after its last."""
        text = self.side.text
        first = text.ends.searchsorted(claim.value.start, "right")
        return int(first), int(text.starts.searchsorted(claim.value.end))
