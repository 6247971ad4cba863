"""Keeping a flood of one kind, such as old untranslated posts, from burying the rest of a queue."""

from collections import Counter, deque
from collections.abc import Collection, Iterator, Mapping, Sequence

from polydrift.pipeline.review.stored import Row
from polydrift.pipeline.settings.reading import SCREENFUL

# More of one kind than a reviewer gets through in a day.
_MANY = 10 * SCREENFUL


def flooding_kinds(flagged: Mapping[str, int]) -> set[str]:
    """From the number of flagged documents of each kind."""
    most = max(SCREENFUL, min(sum(flagged.values()) / 2, _MANY))
    return {kind for kind, count in flagged.items() if count > most}


def interleaved(rows: Sequence[Row], floods: Collection[str]) -> Iterator[Row]:
    """Past half a screen, a flood gets at most half of the places while other kinds are waiting."""
    waiting: dict[str, deque[int]] = {}
    for number, row in enumerate(rows):
        waiting.setdefault(row["kind"], deque()).append(number)
    taken: Counter[str] = Counter()
    for place in range(1, len(rows) + 1):
        allowed = max(SCREENFUL, place) // 2
        kind = min(
            (kind for kind in waiting if waiting[kind]),
            key=lambda kind: (kind in floods and taken[kind] >= allowed, waiting[kind][0]),
        )
        taken[kind] += 1
        yield rows[waiting[kind].popleft()]
