"""Taking the links' markers out of many texts at once. A megabyte has thousands of links."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polydrift.ingest.wikitext.links import title_of
from polydrift.ingest.wikitext.markers import LINK_MARKS, TARGET
from polydrift.text.wikilinks import WIKILINKS

Ints = NDArray[Any]
# The markers follow one another in Unicode.
_TARGET, _LABEL, _END = range(len(LINK_MARKS))


class Unmarked:
    """Some texts, cut into pieces at each marker. Markers and targets are left out of `texts`."""

    def __init__(self, texts: Sequence[str]) -> None:
        _, offsets, data = pa.array([*texts, " "], pa.large_string()).buffers()
        starts = np.frombuffer(offsets, np.int64, len(texts) + 2)
        codes = np.frombuffer(data, np.uint8, starts[-1]) - np.uint8(ord(TARGET))
        places = np.flatnonzero(codes < len(LINK_MARKS))
        cuts = np.sort(np.concatenate([starts, places, places + 1]), kind="stable")
        self._pieces = pa.LargeStringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), data)
        # The piece with which each text begins, and the piece and the text of each marker.
        self._firsts = cuts.searchsorted(starts[:-1])
        self._markers = cuts.searchsorted(places, "right") - 1
        self._owners = starts.searchsorted(places, "right") - 1

        # A pass may have cut a link in two, so not every marker is followed by the next.
        kinds = np.append(codes[places], [_TARGET, _TARGET])
        goes_on = np.append(np.diff(self._owners) == 0, [False, False])
        opened = np.flatnonzero((kinds[:-2] == _TARGET) & (kinds[1:-1] == _LABEL))
        opened = opened[goes_on[opened]]
        self._opened = opened[(kinds[opened + 2] == _END) & goes_on[opened + 1]]
        self._is_kept = np.ones(len(self._pieces), bool)
        self._is_kept[self._markers] = self._is_kept[self._markers[opened + 1] - 1] = False

        lengths = np.asarray(pc.utf8_length(self._pieces))
        self._old, self._new = _starts(lengths), _starts(lengths * self._is_kept)
        kept = self._pieces.filter(self._is_kept).buffers()[2]
        bounds = pa.py_buffer(_starts(np.diff(cuts) * self._is_kept)[self._firsts])
        self.texts = pa.LargeStringArray.from_buffers(len(texts), bounds, kept).cast(pa.string())

    def moved(self, rows: Ints, offsets: Ints) -> Ints:
        """Return where some characters of the marked texts lie in the plain ones."""
        old = self._old[self._firsts[rows]] + offsets
        pieces = self._old.searchsorted(old, "right") - 1
        new = self._new[pieces] + (old - self._old[pieces]) * self._is_kept[pieces]
        return np.asarray(new - self._new[self._firsts[rows]], np.int32)

    def links(self, capitalizes: bool) -> pa.Array:
        """Return each text's `WIKILINKS`, of which no target's document is known yet."""
        labels, ends = (self._markers[self._opened + n] for n in (_LABEL, _END))
        is_shown = (self._new[ends] > self._new[labels]) & (
            self._old[labels] > self._old[labels - 1]
        )
        rows, labels, ends = (own[is_shown] for own in (self._owners[self._opened], labels, ends))
        targets = self._pieces.take(labels - 1).dictionary_encode()
        titles = [title_of(target, capitalizes) for target in targets.dictionary.to_pylist()]
        base = self._new[self._firsts[rows]]
        members = [
            pa.array(titles, pa.string()).take(targets.indices),
            *((self._new[pieces] - base).astype(np.int32) for pieces in (labels, ends)),
            pa.nulls(len(rows), pa.string()),
        ]
        links = pa.StructArray.from_arrays(members, fields=list(WIKILINKS.value_type))
        firsts = rows.searchsorted(np.arange(len(self._firsts))).astype(np.int32)
        return pa.ListArray.from_arrays(firsts, links)


def _starts(lengths: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
