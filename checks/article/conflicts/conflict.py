"""Two values for one fact, wherever they were found: listing each once, and putting it in words."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from polydrift.checks.interface import Finding
from polydrift.text.documents import Pair, Place, View
from polydrift.text.quoting import quoted
from polydrift.text.values import Value
from polydrift.text.values.notation import cldr_language

OPENING, SENTENCE, FIELD = "opening", "sentence", "field"
# Even the surest conflict may be two true statements, and it ranks below a clear mislink.
# Sentences may match closely and still be of two facts, as a quarter of the surest were when read.
SUREST = {OPENING: 0.9, FIELD: 0.9, SENTENCE: 0.75}
# So many further versions are asked which value they give.
WITNESSES = 10


def check_id(source: str, is_settled: bool) -> str:
    """Return the id of the check for conflicts in one of OPENING, SENTENCE and FIELD."""
    return f"odd_{source}" if is_settled else f"disputed_{source}"


class Quote(NamedTuple):
    """What one version says: a sentence or a field, in which the value is the one span."""

    view: View
    place: Place
    # The value as a message gives it.
    written: str
    # None for a link, a code or an address.
    figure: Value | None
    # The name of its field, if it is in an infobox.
    field: str | None = None


class Conflict(NamedTuple):
    source: str
    log_odds: float
    # The two that were compared come first, and then the further versions that back each.
    # `ours` is never the longer.
    ours: Sequence[Quote]
    theirs: Sequence[Quote]

    @classmethod
    def of(cls, source: str, log_odds: float, *sides: Sequence[Quote]) -> "Conflict":
        """Return the conflict with the minority as `ours`."""
        return cls(source, log_odds, *sorted(sides, key=len))

    @property
    def is_settled(self) -> bool:
        return len(self.theirs) > len(self.ours)

    def finding(self) -> Finding:
        """Return it as a finding in the first version of `ours`."""
        own, other = self.ours[0], self.theirs[0]
        # Simple English reads the English version's date more easily than the Vietnamese one's.
        language = cldr_language(own.view.lang)
        familiar = (q for q in self.theirs if cldr_language(q.view.lang) == language != "root")
        advice = "This version is the odd one." if self.is_settled else "Check which is right."
        if own.field and other.field:
            names = f"{quoted(own.field)} in {own.view.lang}, and {quoted(other.field)}"
            advice = f"The field is {names} in {other.view.lang}. {advice}"
        message = (
            f"The {_saying(self.ours)} {own.written}, "
            f"and the {_saying(self.theirs)} {next(familiar, other).written}. {advice}"
        )
        return Finding.at(
            Pair(own.view, other.view, False),
            check_id(self.source, self.is_settled),
            message,
            own.place,
            other.place,
            log_odds=self.log_odds,
            identity="\n".join(f"{quote.place.text}\n{quote.written}" for quote in (own, other)),
        )


def distinct(conflicts: Iterable[Conflict]) -> Iterator[Conflict]:
    """Yield those of one document that say something new. Of two on one fact, the first stays.

    An odd version is told once of its value. A tie is told once, however many are on each side.
    """
    told: set[Hashable] = set()
    for conflict in conflicts:
        own, other = conflict.ours[0], conflict.theirs[0]
        ours, theirs = (
            {key for quote in side for key in _keys(quote, rival)}
            for side, rival in ((conflict.ours, other), (conflict.theirs, own))
        )
        if conflict.is_settled:
            ours, theirs = _keys(own, other), set()
        if told.isdisjoint(ours) or (theirs and told.isdisjoint(theirs)):
            told |= ours | theirs
            yield conflict


def _keys(quote: Quote, rival: Quote) -> set[Hashable]:
    """A value is known by its place, and by its size and its rival's, wherever those recur."""
    keys: set[Hashable] = {(quote.view.lang, quote.place)}
    if quote.figure and rival.figure:
        sizes = ((figure.amounts[:1], figure.days[:1]) for figure in (quote.figure, rival.figure))
        keys.add((quote.view.lang, *sizes))
    return keys


def _saying(quotes: Sequence[Quote]) -> str:
    *others, last = (quote.view.lang for quote in quotes)
    return f"{', '.join(others)} and {last} versions give" if others else f"{last} version gives"
