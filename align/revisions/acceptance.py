"""Which blocks of a translation someone has accepted as right for which blocks of its source.

A lock holds no text, only a digest of six characters for each block. `AAAAAA:BBBBBB` says that the
block B translates A. Either side may have several blocks, or none. A line of such pairs is a whole
page in order. A pair after a `+` was accepted by itself.
"""

from base64 import urlsafe_b64encode
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from polydrift.align.blocks.pairing import Bead, align
from polydrift.align.revisions import form
from polydrift.align.revisions.diff import between, common, part
from polydrift.text.blocks import CODE, LINK, Block
from polydrift.text.documents import Documents, Pair, Place, View

# The kind of the block that stands for the title in a page's front matter.
TITLE = "title"
_DIGEST = 6


class _Accepted(NamedTuple):
    source: tuple[str, ...]
    translation: tuple[str, ...]

    def __str__(self) -> str:
        return ":".join(map("".join, self))


class Side:
    """One version as the lock sees it. A page's first block is its title."""

    def __init__(self, view: View, is_catalogue: bool) -> None:
        self.view, self.blocks = view, view.blocks
        if is_catalogue:
            strings = view.other_blocks("source_blocks") or view.blocks
            both = zip(self.blocks, strings, strict=True)
            self.digests = [_digest((b.kind, b.key or "", b.text, s.text)) for b, s in both]
        else:
            title = form.own_title(view.title, view.blocks)
            self.blocks = [Block(TITLE, title, 0, 0, int(bool(title))), *view.blocks]
            self.digests = [_digest(_facts(block)) for block in self.blocks]

    def at(self, place: Place) -> list[int]:
        """Return the blocks that a place lies in. The place where something is missing has none."""
        is_gap = place.text is None and place.last_line is None
        if is_gap or place.file not in (None, self.view.file):
            return []
        line, last_line, start, end = self._extents
        touched = np.ones(len(line), bool)
        if place.line:
            touched &= (line <= (place.last_line or place.line)) & (last_line >= place.line)
        if place.start is not None and place.end is not None:
            touched &= (start <= place.end) & (end >= place.start)
        return list(np.flatnonzero(touched).tolist())

    @cached_property
    def _extents(self) -> np.ndarray:
        rows = [(b.line or 0, b.last_line or b.line or 0, b.start, b.end) for b in self.blocks]
        return np.array(rows, np.int64).reshape(-1, 4).T.copy()


class Acceptance:
    """What the lines of a lock say of a translation and its source as they are today."""

    def __init__(self, pair: Pair, lines: str) -> None:
        self.pair, self.is_catalogue = pair, not pair.is_of_pages
        self.source = Side(pair.reference, self.is_catalogue)
        self.translation = Side(pair.view, self.is_catalogue)
        # A bilingual file with no template is held against its own strings alone.
        self._is_alone = pair.view.other_blocks("source_blocks") is not None and (
            pair.reference.other_blocks("source_blocks") is None
        )
        words = [line.split() for line in lines.split("\n")]
        pages = ([_parsed(word) for word in own if word[0] != "+"] for own in words)
        self._pages = list(filter(None, pages))
        self._singles = [_parsed(word[1:]) for own in words for word in own if word[0] == "+"]

    def covers(self, place: Place, reference_place: Place) -> bool:
        """Return whether every block of a difference is accepted, and has not changed since."""
        theirs, ours = self._blocks_at(place, reference_place)
        source, translation = self._sound
        return bool(theirs or ours) and source.issuperset(theirs) and translation.issuperset(ours)

    def with_all(self) -> str:
        """Return the line that accepts the whole translation."""
        if self.is_catalogue:
            beads = list(self._by_key())
        else:
            found = align(self.source.view.blocks, self.translation.view.blocks)
            shifted = (Bead(*(range(own.start + 1, own.stop + 1) for own in b)) for b in found)
            beads = [Bead(range(1), range(1)), *shifted]
        return " ".join(str(self._accepted(*bead)) for bead in beads)

    def with_places(self, places: Iterable[tuple[Place, Place]]) -> str:
        """Return the lines with some differences accepted too."""
        added = (self._accepted(*self._blocks_at(*own)) for own in places)
        singles = sorted({f"+{own}" for own in (*self._singles, *added) if any(own)})
        lines = [" ".join(map(str, page)) for page in self._pages] or [""]
        return "\n".join([" ".join([lines[0], *singles]).strip(), *lines[1:]])

    def lapses(self) -> Iterator[Bead]:
        """Yield the places where the source was edited since, and the translation was not.

        A bead with no translation is an addition, and one with no source a removal.
        """
        for page in self._pages:
            if self.is_catalogue:
                yield from self._lapsed_entries(page)
            elif all(page[0]):  # A page's line starts with its title, unless it was cut by hand.
                yield from self._lapsed(page)

    def _blocks_at(self, place: Place, reference_place: Place) -> tuple[list[int], list[int]]:
        return [] if self._is_alone else self.source.at(reference_place), self.translation.at(place)

    def _accepted(self, source: Iterable[int], translation: Iterable[int]) -> _Accepted:
        return _Accepted(
            tuple(self.source.digests[n] for n in source),
            tuple(self.translation.digests[n] for n in translation),
        )

    def _by_key(self) -> Iterator[Bead]:
        sources = {} if self._is_alone else {b.key: n for n, b in enumerate(self.source.blocks)}
        for n, entry in enumerate(self.translation.blocks):
            own = sources.pop(entry.key, None)
            yield Bead(range(0) if own is None else range(own, own + 1), range(n, n + 1))
        yield from (Bead(range(n, n + 1), range(0)) for n in sources.values())

    def _held(self, pairs: Iterable[_Accepted]) -> list[_Accepted]:
        """Those whose blocks are all still there, in any order."""
        theirs, ours = set(self.source.digests), set(self.translation.digests)
        return [p for p in pairs if theirs.issuperset(p.source) and ours.issuperset(p.translation)]

    @cached_property
    def _sound(self) -> list[set[int]]:
        """The blocks of each side that are in an accepted pair, of which nothing has changed."""
        sides = self.source.digests, self.translation.digests
        unordered = [own for page in self._pages for own in page] if self.is_catalogue else []
        held = self._held([*self._singles, *unordered])
        known = ({digest for own in held for digest in own[side]} for side in (0, 1))
        sound = [
            {n for n, d in enumerate(own) if d in k} for own, k in zip(sides, known, strict=True)
        ]
        for page in [] if self.is_catalogue else self._pages:
            beads, *then = _laid_out(page)
            kept = list(map(_surely_kept, then, sides))
            for bead in beads:
                now = [[kept[side].get(n) for n in bead[side]] for side in (0, 1)]
                if None not in now[0] + now[1]:
                    for side in 0, 1:
                        sound[side].update(kept[side][n] for n in bead[side])
        return sound

    def _lapsed_entries(self, page: Sequence[_Accepted]) -> Iterator[Bead]:
        then = {own.translation: own.source for own in page if all(own)}
        for bead in filter(all, self._by_key()):
            now = self._accepted(*bead)
            if then.get(now.translation, now.source) != now.source:
                yield bead

    def _lapsed(self, page: Sequence[_Accepted]) -> Iterator[Bead]:
        beads, old_source, old_translation = _laid_out(page)
        source, translation = self.source, self.translation
        partners = [bead.translation for bead in beads for _ in bead.source]
        kept = dict(common(old_translation, translation.digests))
        if old_source[0] != source.digests[0] and 0 in kept and source.blocks[0].text:
            yield Bead(range(1), range(1))
        unedited = set(kept.values())
        # For each place between the old translation's blocks, today's unedited ones around it.
        before = list(_carried(kept, range(len(old_translation)), 0))
        after = list(_carried(kept, reversed(range(len(old_translation))), len(translation.blocks)))
        after.reverse()
        same = common(old_source[1:], source.digests[1:])
        pairs = [(range(i + 1, i + 2), range(j + 1, j + 2)) for i, j in same]
        for gone, come in between(pairs, range(1, len(old_source)), range(1, len(source.blocks))):
            if not (gone or come):
                continue
            first = partners[gone.start].start if gone else partners[gone.start - 1].stop
            last = partners[gone[-1]].stop if gone else first
            window = range(before[first] + 1, max(after[last], before[first] + 1))
            if len(come) == len(gone) == len(window):
                found = [Bead(range(n, n + 1), range(n, n + 1)) for n in range(len(come))]
            else:
                found = align(part(source.blocks, come), part(translation.blocks, window))
            for theirs, ours in found:
                bead = Bead(come[theirs.start : theirs.stop], window[ours.start : ours.stop])
                if unedited.issuperset(bead.translation):
                    yield bead


def acceptances(documents: Documents) -> dict[tuple[str, str], Acceptance]:
    """Return what is accepted in each translation that a lock names, by document and language."""
    return {
        (view.doc_id, view.lang): Acceptance(documents.pair(row), lines)
        for row in np.flatnonzero(documents.is_translation).tolist()
        if (lines := (view := documents.views[row]).column("lock_lines", pa.string()))
    }


def _facts(block: Block) -> list[str]:
    """They are part of the lock's format: to change them makes every acceptance lapse."""
    return [form.substance(block), *form.literals([block], LINK), *form.literals([block], CODE)]


def _digest(facts: Iterable[str]) -> str:
    data = "\0".join(facts).encode(errors="surrogatepass")
    return urlsafe_b64encode(blake2b(data, digest_size=_DIGEST).digest()).decode()[:_DIGEST]


def _parsed(word: str) -> _Accepted:
    sides = word.split(":")
    return _Accepted(*(tuple(s[n : n + _DIGEST] for n in range(0, len(s), _DIGEST)) for s in sides))


def _laid_out(page: Sequence[_Accepted]) -> tuple[list[Bead], list[str], list[str]]:
    """The alignment of a page as it was accepted, and the digests of each of its sides."""
    beads: list[Bead] = []
    source: list[str] = []
    translation: list[str] = []
    for own in page:
        i, j = len(source), len(translation)
        source += own.source
        translation += own.translation
        beads.append(Bead(range(i, len(source)), range(j, len(translation))))
    return beads, source, translation


def _surely_kept(old: list[str], new: list[str]) -> dict[int, int]:
    """Of two blocks that changed places, a diff keeps either. Read backwards it keeps the other."""
    backwards = {(len(old) - 1 - i, len(new) - 1 - j) for i, j in common(old[::-1], new[::-1])}
    return dict(backwards.intersection(common(old, new)))


def _carried(kept: dict[int, int], order: Iterable[int], last: int) -> Iterator[int]:
    yield last
    for n in order:
        yield (last := kept.get(n, last))
