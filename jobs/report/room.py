"""The page's bytes, which go to what matters most, in whatever order it is offered."""

from enum import IntEnum, auto
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

from polydrift.jobs.report.html import Json, size_of


class Tier(IntEnum):
    """Nothing gets room until all of the tiers above it have theirs."""

    # The flagged differences, and the start of the text that each lies in.
    FLAGGED = auto()
    FLAGGED_PLACES = auto()
    # Gaps, absent pages and orphans.
    LISTED = auto()
    LONG_PLACES = auto()
    # Of flagged documents: their other versions' names, topics, and differences that are unflagged.
    DETAILS = auto()
    LISTED_PLACES = auto()
    # The rest of each flagged version and its reference.
    CONTEXT = auto()
    UNFLAGGED = auto()
    UNFLAGGED_PLACES = auto()
    UNFLAGGED_TEXT = auto()


class Claim(NamedTuple):
    """The less, the stronger. Within a tier, every document has a turn before any has another."""

    tier: Tier
    turn: int
    rank: int


class Room:
    def __init__(self, size: int) -> None:
        self._left, self._numbers = size, count()
        # The weakest on top, by its negated claim and number.
        self._held: list[tuple[tuple[int, ...], int, str, Json]] = []
        self._weakest: tuple[float, ...] = (inf,)
        # The documents of which something found no room.
        self.shortened: set[str] = set()

    def admits(self, claim: Claim, doc_id: str) -> bool:
        """Once a claim has given way, no later one that is as weak gets in, however small."""
        if claim >= self._weakest:
            self.shortened.add(doc_id)
        return claim < self._weakest

    def offer(self, claim: Claim, table: str, record: Json) -> None:
        if not self.admits(claim, record["doc_id"]):
            return
        size = size_of(record) + 1
        heappush(
            self._held, (tuple(-n for n in (*claim, next(self._numbers))), size, table, record)
        )
        self._left -= size
        while self._left < 0 and self._held:
            key, size, _, record = heappop(self._held)
            self._left += size
            self._weakest = tuple(-n for n in key[:-1])
            self.shortened.add(record["doc_id"])

    def table(self, name: str) -> list[Json]:
        """What has kept its room, the strongest first."""
        return [record for _, _, table, record in sorted(self._held, reverse=True) if table == name]
