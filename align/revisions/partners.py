"""Where in a translation each edit of its source belongs, and whether it was edited there too."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from polydrift.align.blocks.pairing import Bead, align
from polydrift.align.revisions.diff import Fate, Step, part, revision
from polydrift.text.blocks import Block


class Revised(NamedTuple):
    """A file's blocks at an earlier revision, and today."""

    old: Sequence[Block]
    new: Sequence[Block]


class Partner(NamedTuple):
    step: Step
    # The blocks of today's translation for it. If there are none, this is where they belong.
    blocks: range
    # Whether they were edited, added or removed.
    is_edited: bool


def partners(source: Revised, steps: Sequence[Step], translation: Revised) -> Iterator[Partner]:
    """One for each step that is an edit.

    The earlier revisions are aligned, since they said the same. What is new has to lie between
    the translations of its unchanged neighbours, and is aligned there alone.
    """
    then = _Earlier(source.old, translation)
    for is_kept, run in groupby(steps, lambda step: step.fate == Fate.KEPT):
        if is_kept:
            continue
        edits = list(run)
        new = range(edits[0].new.start, edits[-1].new.stop)
        window = then.window(range(edits[0].old.start, edits[-1].old.stop))
        free = [n for n in window if n in then.edited or n in then.spare]
        candidates = [translation.new[n] for n in free]
        now = _by_source(align(part(source.new, new), candidates)) if free else []
        position = window.start
        for step in edits:
            found = now[step.new.start - new.start] if step.new and free else range(0)
            own = range(free[found.start], free[found[-1]] + 1) if found else range(0)
            is_edited = not then.edited.isdisjoint(own)
            if step.old and not is_edited:
                own, is_edited = then.partner(step.old)
            elif not own:
                own = range(position, position)
            position = max(position, own.stop)
            yield Partner(step, own, is_edited)


class _Earlier:
    """The alignment of the earlier revisions, carried over to today's translation."""

    def __init__(self, source: Sequence[Block], translation: Revised) -> None:
        matches = align(source, translation.old)
        self._partners = _by_source(matches)
        self._translated = [n for n, own in enumerate(self._partners) if own]
        self._steps: list[Step] = []
        self._size = len(translation.new)
        # Today's blocks that differ from the earlier ones, and those that stood for nothing.
        self.edited: set[int] = set()
        for step in revision(*translation):
            self._steps += [step] * len(step.old)
            self.edited.update(() if step.fate == Fate.KEPT else step.new)
        extra = (n for match in matches if not match.source for n in match.translation)
        self.spare = {new for old in extra for new in self._steps[old].new}

    def partner(self, source: range) -> tuple[range, bool]:
        start, stop = self._partners[source.start].start, self._partners[source[-1]].stop
        if steps := self._steps[start:stop]:
            is_edited = any(step.fate != Fate.KEPT for step in steps)
            return range(steps[0].new.start, steps[-1].new.stop), is_edited
        return range(self._after(start), self._after(start)), False

    def window(self, source: range) -> range:
        """Today's blocks between those for the nearest translated neighbours."""
        before, after = (bisect_left(self._translated, n) for n in (source.start, source.stop))
        start = self._partners[self._translated[before - 1]].stop if before else 0
        is_last = after == len(self._translated)
        stop = len(self._steps) if is_last else self._partners[self._translated[after]].start
        # One block of the translation may stand for the blocks on both sides.
        start, stop = min(start, stop), max(start, stop)
        end = self._steps[stop].new.start if stop < len(self._steps) else self._size
        return range(self._after(start), max(end, self._after(start)))

    def _after(self, count: int) -> int:
        """Where the first so many blocks of the earlier translation end today."""
        return self._steps[count - 1].new.stop if count else 0


def _by_source(matches: Sequence[Bead]) -> list[range]:
    return [match.translation for match in matches for _ in match.source]
