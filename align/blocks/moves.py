"""Blocks that stand elsewhere in the translation, as in a list sorted by its translated names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from polydrift.align.blocks.band import longest_rising
from polydrift.align.blocks.pairing import Bead, Pairing
from polydrift.align.blocks.skeleton import Skeleton
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.blocks import heading_id

# A block has moved if it scores this much more elsewhere. Its neighbours need only score more.
_MOVED = 5.0
# A block that has no partner needs only score more with another such within so many steps.
_NEARBY = 4
_MOST_PAIRS_TRIED = 1_000_000


def with_moves(pairing: Pairing) -> tuple[list[Bead], list[Bead]]:
    """Return the path, in which a moved block is a gap, and the pairs of moved blocks."""
    path = _by_heading_ids(pairing) or pairing.path
    pairs = _with_single_moves(pairing, path)
    if pairs is None and path is pairing.path:
        return path, []
    pairs = sorted(filter(all, pairs or path), key=lambda bead: bead.source.start)
    in_order = [pairs[n] for n in longest_rising([bead.translation.start for bead in pairs])]
    sizes = len(pairing.source), len(pairing.translation)
    path, i, j = [], 0, 0
    for s, t in [*in_order, Bead(*(range(n, n) for n in sizes))]:
        path += [Bead(range(n, n + 1), range(j, j)) for n in range(i, s.start)]
        path += [Bead(s[:0], range(n, n + 1)) for n in range(j, t.start)]
        path.append(Bead(s, t))
        i, j = s.stop, t.stop
    kept = set(in_order)
    return path[:-1], [bead for bead in pairs if bead not in kept]


def _by_heading_ids(pairing: Pairing) -> list[Bead]:
    """Where sections carry the source's ids in another order, return each aligned by itself."""
    ours, theirs = map(_heading_ids, (pairing.source, pairing.translation))
    shared = [key for key in ours if key in theirs]
    if shared == [key for key in theirs if key in ours]:
        return []
    sections = []
    for starts, skeleton in (ours, pairing.source), (theirs, pairing.translation):
        cuts = [0, *sorted(starts[key] for key in shared), len(skeleton)]
        ends = dict(pairwise(cuts[1:]))
        sections.append([range(cuts[1]), *(range(starts[k], ends[starts[k]]) for k in shared)])
    return [
        bead for both in zip(*sections, strict=True) for bead in pairing.path_within(Bead(*both))
    ]


def _heading_ids(skeleton: Skeleton) -> dict[str, int]:
    """Return the ids that one heading alone has, with its number."""
    ids = [(heading_id(b), n) for n, b in enumerate(skeleton.blocks) if b.level]
    counts = Counter(key for key, _ in ids)
    return {key: n for key, n in ids if counts[key] == 1}


def _with_single_moves(pairing: Pairing, path: Sequence[Bead]) -> list[Bead] | None:
    """Return the beads with blocks paired anew that fit better elsewhere, or None if none does."""
    source, translation = pairing.source, pairing.translation
    doubtful = [
        (step, bead)
        for step, bead in enumerate(path)
        if not all(bead) or source.keys_of(bead.source) != translation.keys_of(bead.translation)
    ]
    rows, columns = (np.array([n for _, b in doubtful for n in b[s]], np.int64) for s in (0, 1))
    if not 0 < len(rows) * len(columns) <= _MOST_PAIRS_TRIED:
        return None
    # They are rounded so that equal blocks tie, as the heads of two tables do, and the first wins.
    scores = pairing.scores(rows, columns).round(6)
    here, there = (np.array([step for step, b in doubtful for _ in b[s]]) for s in (0, 1))
    # What each block scores where it is.
    at_present = np.where(here[:, None] == there, scores, 0)
    gains = scores - np.maximum(at_present.max(1)[:, None], at_present.max(0)).clip(0)
    is_missing, is_extra = ~np.isin(here, there)[:, None], ~np.isin(there, here)
    # Of several like code blocks, the path takes the one that leaves the fewest gaps.
    is_left_over = np.where(
        source.is_code[rows, None], is_missing | is_extra, is_missing & is_extra
    )
    is_near = is_left_over & (np.abs(here[:, None] - there) <= _NEARBY)
    if not (moved := dict(_best_first(gains, gains > _MOVED * ~is_near, rows, columns))):
        return None
    taken = set(moved.values())
    kept = [
        b for b in path if moved.keys().isdisjoint(b.source) and taken.isdisjoint(b.translation)
    ]
    return kept + [Bead(range(i, i + 1), range(j, j + 1)) for i, j in moved.items()]


def _best_first(
    gains: Floats, is_seed: Ints, rows: Ints, columns: Ints
) -> Iterator[tuple[int, int]]:
    seeds = np.argwhere(is_seed)
    for seed in seeds[np.argsort(-gains[is_seed], kind="stable")].tolist():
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
