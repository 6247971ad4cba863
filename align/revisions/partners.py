"""Where in a translation each edit of its source belongs, and whether it was followed there."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from polydrift.align.blocks.pairing import Bead, align
from polydrift.align.revisions.diff import Fate, Step, part, revision
from polydrift.align.revisions.form import literals
from polydrift.align.revisions.rewrite import Langs, Rewrite
from polydrift.text.blocks import CODE, Block


class Revised(NamedTuple):
    """A file's blocks at an earlier revision, and today."""

    old: Sequence[Block]
    new: Sequence[Block]


class Partner(NamedTuple):
    step: Step
    # The blocks of today's translation for it. If there are none, this is where they belong.
    blocks: range
    # For a step that changed some blocks, what it changed in them.
    rewrite: Rewrite | None


def unfollowed(
    source: Revised, steps: Sequence[Step], translation: Revised, langs: Langs
) -> list[Partner]:
    """Return the edits among a source's `steps` that its translation has not followed."""
    if all(step.fate == Fate.KEPT for step in steps):
        return []
    then, found = _Earlier(source.old, translation), []
    for step, blocks, is_edited in _partners(source, steps, translation, then):
        old, new = part(source.old, step.old), part(source.new, step.new)
        own = part(translation.new, blocks)
        rewrite = Rewrite(old, new, langs) if step.fate == Fate.CHANGED else None
        if not (rewrite and own):
            is_open = not is_edited and bool(own or new) and step.fate != Fate.MOVED_AWAY
        elif is_edited:
            is_open = not rewrite.is_followed_by(part(translation.old, then.earlier(blocks)), own)
        else:
            is_open = not rewrite.is_shown_by(own)
        found += [Partner(step, blocks, rewrite)] * is_open
    return found


def may_translate(source: Sequence[Block], translation: Sequence[Block], langs: Langs) -> bool:
    """Return whether blocks that were paired by their place also agree in kind and literals."""
    if source[0].kind != translation[0].kind:
        return False
    nothing = source[0]._replace(text="", literals=())
    if source[0].kind == CODE or literals(source, CODE) == literals(translation, CODE):
        return Rewrite([nothing], source, langs).has_new_literals_in(translation)
    return False


def _partners(
    source: Revised, steps: Sequence[Step], translation: Revised, then: "_Earlier"
) -> Iterator[tuple[Step, range, bool]]:
    """Yield each edit with today's blocks for it, and whether those were edited too.

    The earlier revisions are aligned, since they said the same. What is new has to lie between
    the translations of its unchanged neighbours, and is aligned there alone.
    """
    for is_kept, run in groupby(steps, lambda step: step.fate == Fate.KEPT):
        if is_kept:
            continue
        edits = list(run)
        new = range(edits[0].new.start, edits[-1].new.stop)
        window = then.window(range(edits[0].old.start, edits[-1].old.stop))
        free = [n for n in window if n in then.edited or n in then.spare]
        candidates = [translation.new[n] for n in free]
        now = _by_source(align(part(source.new, new), candidates)) if free else []
        position, sharers = window.start, Counter(now)
        for step in edits:
            found = now[step.new.start - new.start] if step.new and free else range(0)
            own = range(free[found.start], free[found[-1]] + 1) if found else range(0)
            is_edited = not then.edited.isdisjoint(own)
            before = then.partner(step.old) if step.old else None
            # A block that answers another edit too does not stand in for one that is still there.
            is_shared = is_edited and sharers[found] > len(step.new)
            if before and (not is_edited or (is_shared and before[0] and not before[1])):
                own, is_edited = before
            elif not own:
                own = range(position, position)
            position = max(position, own.stop)
            yield step, own, is_edited


class _Earlier:
    """The alignment of the earlier revisions, carried over to today's translation."""

    def __init__(self, source: Sequence[Block], translation: Revised) -> None:
        matches = align(source, translation.old)
        self._partners = _by_source(matches)
        self._translated = [n for n, own in enumerate(self._partners) if own]
        self._steps: list[Step] = []
        self._by_new: list[Step] = []
        self._size = len(translation.new)
        # Today's blocks that differ from the earlier ones, and those that stood for nothing.
        self.edited: set[int] = set()
        for step in revision(*translation):
            self._steps += [step] * len(step.old)
            self._by_new += [step] * len(step.new)
            self.edited.update(() if step.fate == Fate.KEPT else step.new)
        extra = (n for match in matches if not match.source for n in match.translation)
        self.spare = {new for old in extra for new in self._steps[old].new}

    def partner(self, source: range) -> tuple[range, bool]:
        start, stop = self._partners[source.start].start, self._partners[source[-1]].stop
        if steps := self._steps[start:stop]:
            is_edited = any(step.fate != Fate.KEPT for step in steps)
            return range(steps[0].new.start, steps[-1].new.stop), is_edited
        return range(self._after(start), self._after(start)), False

    def earlier(self, blocks: range) -> range:
        """What some of today's blocks were before."""
        return range(self._by_new[blocks.start].old.start, self._by_new[blocks[-1]].old.stop)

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
