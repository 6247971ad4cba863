"""Which differences are printed, where a document has more than anyone would read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from polydrift.scoring.differences import Difference

# Of one document.
MOST_SHOWN = 40
_CHECKS_NAMED = 6


class Abridged(NamedTuple):
    # Each group is one difference, with its recurrences.
    shown: list[list[Difference]]
    left_out: list[Difference]

    def notes(self) -> Iterator[str]:
        """Yield a line for each version that has more, and then one that says how to see them."""
        versions: dict[str, list[Difference]] = {}
        for d in self.left_out:
            versions.setdefault(d.file or f"{d.doc_id} ({d.lang})", []).append(d)
        for name, own in versions.items():
            checks = Counter(d.check for d in own).most_common()
            named = ", ".join(f"{check} {n:,}" for check, n in checks[:_CHECKS_NAMED])
            more = " and others" * (len(checks) > _CHECKS_NAMED)
            flagged = sum(d.flagged for d in own)
            yield f"{name}: {len(own):,} more, {flagged:,} of them flagged: {named}{more}."
        if versions:
            yield "To see them all, add --full."


def abridged(differences: Iterable[Difference], is_full: bool = False) -> Abridged:
    """Return the differences in their order, with at most so many of each document.

    The flagged come before the others. Among each, languages take turns, and so do a language's
    checks, so that thousands of absent entries do not hide one broken placeholder.
    """
    groups = recurrences(differences)
    if is_full:
        return Abridged(groups, [])
    firsts = [next((d for d in group if d.flagged), group[0]) for group in groups]
    order = sorted(range(len(groups)), key=lambda n: -firsts[n].confidence)
    for fields in ("doc_id", "lang", "check"), ("doc_id", "lang"):
        turns = _turns(order, firsts, ("flagged", *fields))
        order.sort(key=lambda n: (not firsts[n].flagged, turns[n]))
    ranks = _turns(order, firsts, ("doc_id",))
    return Abridged(
        [group for n, group in enumerate(groups) if ranks[n] < MOST_SHOWN],
        [d for n, group in enumerate(groups) if ranks[n] >= MOST_SHOWN for d in group],
    )


def _turns(order: list[int], found: list[Difference], fields: tuple[str, ...]) -> dict[int, int]:
    """Return for each how many stand before it that are alike in these fields."""
    seen, turns = Counter[object](), {}
    for n in order:
        key = tuple(getattr(found[n], field) for field in fields)
        turns[n], seen[key] = seen[key], seen[key] + 1
    return turns


def recurrences(differences: Iterable[Difference]) -> list[list[Difference]]:
    """Return the differences in groups that are one and the same, in the order of their firsts."""
    groups: dict[str, list[Difference]] = {}
    for difference in differences:
        is_quoted = difference.text or difference.reference_text
        key = difference.recurrence_id if is_quoted else difference.difference_id
        groups.setdefault(key, []).append(difference)
    return list(groups.values())
