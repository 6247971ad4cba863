"""Blocks that stand elsewhere in the translation, as in a list sorted by its translated names."""

from collections.abc import Iterator

import numpy as np

from polydrift.align.blocks.pairing import Bead, Pairing
from polydrift.kernels.arrays import Floats, Ints

# A block has moved if it scores this much more elsewhere. Its neighbours need only score more.
_MOVED = 5.0
_MOST_PAIRS_TRIED = 1_000_000


def with_moves(pairing: Pairing) -> tuple[list[Bead], list[Bead]]:
    """The path, in which a moved block is a gap, and the pairs of moved blocks."""
    source, translation = pairing.source, pairing.translation
    doubtful = [
        bead
        for bead in pairing.path
        if not all(bead) or source.literals(bead.source) != translation.literals(bead.translation)
    ]
    rows, columns = (np.array([n for b in doubtful for n in b[side]], np.int64) for side in (0, 1))
    if not 0 < len(rows) * len(columns) <= _MOST_PAIRS_TRIED:
        return pairing.path, []
    scores = pairing.scores(rows, columns)
    # What each block scores where it is.
    here, there = (np.repeat(range(len(doubtful)), [len(b[s]) for b in doubtful]) for s in (0, 1))
    at_present = np.where(here[:, None] == there, scores, 0)
    gains = scores - np.maximum(at_present.max(1)[:, None], at_present.max(0)).clip(0)
    moved = dict(_best_first(gains, rows, columns))
    taken, path = set(moved.values()), []
    for s, t in pairing.path:
        if moved.keys().isdisjoint(s) and taken.isdisjoint(t):
            path.append(Bead(s, t))
        else:
            path += [Bead(range(i, i + 1), t[:0]) for i in s]
            path += [Bead(s[len(s) :], range(j, j + 1)) for j in t]
    return path, [Bead(range(i, i + 1), range(j, j + 1)) for i, j in sorted(moved.items())]


def _best_first(gains: Floats, rows: Ints, columns: Ints) -> Iterator[tuple[int, int]]:
    seeds = np.argwhere(gains > _MOVED)
    for seed in seeds[np.argsort(-gains[gains > _MOVED], kind="stable")].tolist():
        waiting = [seed]
        while waiting:
            a, b = waiting.pop()
            if gains[a, b] > 0:
                yield int(rows[a]), int(columns[b])
                gains[a, :] = gains[:, b] = 0
                waiting += [
                    (a + step, b + step)
                    for step in (-1, 1)
                    if 0 <= a + step < len(rows) and 0 <= b + step < len(columns)
                    if rows[a + step] - rows[a] == step == columns[b + step] - columns[b]
                ]
