"""The exact difference between two revisions of one file, block by block."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel

from polydrift.align.revisions.form import cells, have_same_literals, substance
from polydrift.text.blocks import CODE, ROW, Block
from polydrift.text.words import TOKEN

# Two blocks with this share of their words in common are one that was edited. It only decides
# whether an edit is told as one change, or as a removal and an addition.
_ALIKE = 0.4
# So does this: a stretch of more blocks, none of them kept, is told as written anew.
_LONGEST_PAIRED = 1000
# Blocks are likened by so many characters at their start.
_LIKENED = 4000

T = TypeVar("T")
_Pair = tuple[range, range]


class Fate(Enum):
    KEPT = auto()
    CHANGED = auto()
    ADDED = auto()
    REMOVED = auto()
    MOVED_HERE = auto()
    MOVED_AWAY = auto()


class Step(NamedTuple):
    """What became of some blocks. An empty range lies where they are not."""

    fate: Fate
    old: range
    new: range


def revision(old: Sequence[Block], new: Sequence[Block]) -> list[Step]:
    """Return what became of every block of both, in order. One whose form changed is kept."""
    before, after = list(map(substance, old)), list(map(substance, new))
    steps: list[Step] = []
    pairs = [(range(i, i + 1), range(j, j + 1)) for i, j in common(before, after)]
    left = Counter(before) - Counter(before[i.start] for i, _ in pairs)
    moved = left & (Counter(after) - Counter(after[j.start] for _, j in pairs))
    for gone, come in between(pairs, range(len(old)), range(len(new))):
        ours = [i for i in gone if old[i].kind == ROW and before[i] not in moved]
        theirs = [j for j in come if new[j].kind == ROW and after[j] not in moved]
        pairs += _edited_rows(old, new, ours, theirs)
    pairs.sort(key=lambda pair: pair[0].start)
    for gone, come in between(pairs, range(len(old)), range(len(new))):
        if gone and come and max(len(gone), len(come)) <= _LONGEST_PAIRED:
            regrouped = _regrouped(before, after, gone, come)
            pairs += regrouped
            for rows, columns in between(regrouped, gone, come):
                ours = [i for i in rows if before[i] not in moved]
                pairs += _edited(old, new, ours, [j for j in columns if after[j] not in moved])
    pairs.sort(key=lambda pair: pair[0].start)
    away, here = moved.copy(), moved.copy()
    for n, (gone, come) in enumerate(between(pairs, range(len(old)), range(len(new)))):
        for i in gone:
            fate = Fate.MOVED_AWAY if _take(away, before[i]) else Fate.REMOVED
            steps.append(Step(fate, range(i, i + 1), come[:0]))
        for j in come:
            fate = Fate.MOVED_HERE if _take(here, after[j]) else Fate.ADDED
            steps.append(Step(fate, range(gone.stop, gone.stop), range(j, j + 1)))
        for rows, columns in pairs[n : n + 1]:
            is_kept = "".join(part(before, rows)) == "".join(part(after, columns))
            is_kept = is_kept and have_same_literals(part(old, rows), part(new, columns))
            steps.append(Step(Fate.KEPT if is_kept else Fate.CHANGED, rows, columns))
    return steps


def part(items: Sequence[T], chosen: range) -> Sequence[T]:
    """Return the items in a range."""
    return items[chosen.start : chosen.stop]


def _take(counts: Counter[str], key: str) -> bool:
    counts[key] -= 1
    return counts[key] >= 0


def common(before: list[str], after: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the places of a longest common subsequence."""
    # Without what only one side has, little is left to search.
    shared = set(before) & set(after)
    numbers = {key: n for n, key in enumerate(key for key in before if key in shared)}
    rows, columns = ([n for n, key in enumerate(own) if key in shared] for own in (before, after))
    codes = Indel.opcodes([numbers[before[i]] for i in rows], [numbers[after[j]] for j in columns])
    for i, j, size in codes.as_matching_blocks():
        yield from zip(rows[i : i + size], columns[j : j + size], strict=True)


def between(pairs: Sequence[_Pair], rows: range, columns: range) -> list[_Pair]:
    """Return what lies before each pair, and after the last."""
    starts = [(rows.start, columns.start), *((i.stop, j.stop) for i, j in pairs)]
    stops = [*((i.start, j.start) for i, j in pairs), (rows.stop, columns.stop)]
    return [(range(i, k), range(j, m)) for (i, j), (k, m) in zip(starts, stops, strict=True)]


def _regrouped(before: list[str], after: list[str], rows: range, columns: range) -> list[_Pair]:
    """The same words in other blocks, as when a paragraph is split or becomes a list."""
    ours, theirs = "".join(part(before, rows)), "".join(part(after, columns))
    if ours == theirs:
        return [(rows, columns)]
    splits = _splits(before, after, rows, columns)
    joins = [(i, j) for j, i in _splits(after, before, columns, rows)]
    found: list[_Pair] = []
    for i, j in sorted(splits + joins, key=lambda pair: pair[0].start):
        if not found or (found[-1][0].stop <= i.start and found[-1][1].stop <= j.start):
            found.append((i, j))
    return found


def _splits(wholes: list[str], pieces: list[str], rows: range, columns: range) -> list[_Pair]:
    joined = "".join(part(pieces, columns))
    edges = [0, *accumulate(map(len, part(pieces, columns)))]
    found = []
    for i in rows:
        start = joined.find(wholes[i])
        first, last = bisect_left(edges, start), bisect_left(edges, start + len(wholes[i]))
        if start >= 0 and (edges[first], edges[last]) == (start, start + len(wholes[i])):
            found.append((range(i, i + 1), columns[first:last]))
    return found


def _edited_rows(
    old: Sequence[Block], new: Sequence[Block], rows: list[int], columns: list[int]
) -> list[_Pair]:
    """Rows of a table are known by the column in which most of them have kept their cell."""
    if not (rows and columns):
        return []
    ours, theirs = [cells(old[i]) for i in rows], [cells(new[j]) for j in columns]
    # The first, second or last cell. A column that is added or removed shifts the first two.
    choices = (
        [["".join(own[n:][:1]) for own in side] for side, n in ((ours, i), (theirs, j))]
        for i, j in ((0, 0), (1, 1), (-1, -1), (0, 1), (1, 0))
    )
    before, after = max(choices, key=lambda keys: len(set(keys[0]) & set(keys[1]) - {""}))
    found = ((rows[i], columns[j]) for i, j in common(before, after) if before[i])
    return [(range(i, i + 1), range(j, j + 1)) for i, j in found]


def _words(block: Block) -> list[str]:
    return [own for own in TOKEN.findall(block.text[:_LIKENED].casefold()) if own[0].isalnum()]


def _edited(
    old: Sequence[Block], new: Sequence[Block], rows: list[int], columns: list[int]
) -> list[_Pair]:
    """The likest two blocks are paired, then the likest before them and after them, and so on."""
    ours = [_words(old[i]) for i in rows]
    theirs = [_words(new[j]) for j in columns]
    likeness = process.cdist(ours, theirs, scorer=Indel.normalized_similarity)
    is_code = np.array([old[i].kind == CODE for i in rows], bool)
    likeness[is_code[:, None] != np.array([new[j].kind == CODE for j in columns], bool)] = 0
    found, waiting = [], [(0, len(rows), 0, len(columns))]
    while waiting:
        top, bottom, left, right = waiting.pop()
        if not (within := likeness[top:bottom, left:right]).size:
            continue
        down, across = divmod(int(within.argmax()), right - left)
        i, j = rows[top + down], columns[left + across]
        if within[down, across] >= _ALIKE or (within.size == 1 and old[i].kind == new[j].kind):
            found.append((range(i, i + 1), range(j, j + 1)))
            waiting.append((top, top + down, left, left + across))
            waiting.append((top + down + 1, bottom, left + across + 1, right))
    return found
