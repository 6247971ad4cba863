"""Two views compared by the vectors that their pieces have out of context."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from polydrift.align.embeddings.encoder import Encoder, Vectors, unit
from polydrift.align.embeddings.piece_frequencies import Usage
from polydrift.kernels.arrays import Ints
from polydrift.text.sentences import sentences
from polydrift.text.stems import first_bytes

# A text of up to so many bytes is read whole. Of a longer one, its opening and even excerpts.
_BYTES, _OPENING_BYTES, _EXCERPTS = 3000, 600, 12
# A text is cut evenly if it has fewer sentences, or more.
_FEWEST_UNITS, _MOST_UNITS = 4, 40
# The constants below were chosen on faults planted in the corpora of `benchmarks/fit_views.py`.
# A piece counts less by a factor of e every so many: for the name, and for the opening.
_NAME_PIECES, _OPENING_PIECES = 6, 30
# After so many bytes, pieces hardly count in the opening.
_GIST_BYTES = 400
# Unrelated pieces reach the first cosine by chance, and translations seldom pass the second.
_COSINES = 0.2, 0.7
# Less of a text than the first share says too little, and more than the second is the text itself.
_SHARES = 0.22, 0.5


class Skim(NamedTuple):
    vectors: Vectors
    weights: Vectors
    # The piece at which each sentence or excerpt starts, and the end of the last.
    cuts: Ints

    @classmethod
    def of(cls, text: str, encoder: Encoder, usage: Usage) -> "Skim":
        ids, cuts = sampled_pieces(text, encoder)
        return cls(encoder.table[ids] - usage.centre, usage.rarities[ids], cuts)

    def gist(self, pieces: float = np.inf) -> Vectors:
        fading = np.exp(-np.arange(len(self.weights), dtype=np.float32) / pieces)
        return unit((self.weights * fading) @ self.vectors)

    def opening(self) -> Vectors:
        return self.gist(_OPENING_PIECES)


class Distances(NamedTuple):
    """Of two views. Each is one minus a cosine."""

    name_distance: float
    opening_distance: float
    whole_distance: float


class Aside(NamedTuple):
    """The stretch of a view that lies farthest from its rest and from the other view."""

    aside_from_rest: float
    aside_from_other: float
    gist: Vectors


def opening_gist(text: str, encoder: Encoder, usage: Usage) -> Vectors:
    """Nearly `Skim.opening`, for a fraction of the work. It is 0 for a text of no pieces."""
    ids = encoder.pieces(first_bytes(text, _GIST_BYTES)).ids
    return Skim(encoder.table[ids] - usage.centre, usage.rarities[ids], ids[:0]).opening()


def sampled_pieces(text: str, encoder: Encoder) -> tuple[Ints, Ints]:
    """The ids of what is read of a text, and its `Skim.cuts`."""
    if len(first_bytes(text, _BYTES)) == len(text):
        starts = [start for start, _ in sentences(text)]
    else:
        opening = first_bytes(text, _OPENING_BYTES)
        places = np.linspace(len(opening), len(text), _EXCERPTS + 1).astype(int)
        size = (_BYTES - _OPENING_BYTES) // _EXCERPTS
        excerpts = [opening, *(first_bytes(text[at : at + size], size) for at in places[:-1])]
        starts = [0, *accumulate(len(excerpt) + 1 for excerpt in excerpts[:-1])]
        text = " ".join(excerpts)
    pieces = encoder.pieces(text)
    n = len(pieces.ids)
    cuts = np.append(np.searchsorted(pieces.ends, starts, "right"), [0, n])
    if len(starts) < _FEWEST_UNITS:
        cuts = np.append(cuts, np.linspace(0, n, 2 * _FEWEST_UNITS - 1).astype(int))
    elif len(starts) > _MOST_UNITS:
        cuts = np.linspace(0, n, _MOST_UNITS + 1).astype(int)
    return pieces.ids, np.unique(cuts)


def compared(own: Skim, other: Skim) -> tuple[Distances, Aside | None, Aside | None]:
    """Neither may be empty. The asides are the first view's and the second's."""
    matches = (unit(own.vectors) @ unit(other.vectors).T).clip(*_COSINES) - _COSINES[0]
    name, opening, whole = (
        float(1 - own.gist(pieces) @ other.gist(pieces))
        for pieces in (_NAME_PIECES, _OPENING_PIECES, np.inf)
    )
    return (
        Distances(name, opening, whole),
        _aside(own, other.gist(), matches.max(axis=1)),
        _aside(other, own.gist(), matches.max(axis=0)),
    )


def _aside(skim: Skim, other: Vectors, matches: Vectors) -> Aside | None:
    """`matches` has each piece's best in the other view. The first sentence is spared."""
    first, end = np.triu_indices(len(skim.cuts), 1)
    shares = (skim.cuts[end] - skim.cuts[first]) / skim.cuts[-1]
    is_allowed = (first > 0) & (shares > _SHARES[0]) & (shares < _SHARES[1])
    if not is_allowed.any():
        return None
    first, end = first[is_allowed], end[is_allowed]

    def inside_and_outside(values: Vectors) -> tuple[Vectors, Vectors]:
        sums = np.add.reduceat(values, skim.cuts[:-1]).cumsum(axis=0)
        inside = sums[end - 1] - sums[first - 1]
        return inside, sums[-1] - inside

    stretch, rest = map(unit, inside_and_outside(skim.vectors * skim.weights[:, None]))
    found, found_in_rest = np.divide(
        inside_and_outside(skim.weights * matches), inside_and_outside(skim.weights)
    )
    from_rest, from_other = 1 - (stretch * rest).sum(axis=1), 1 - stretch @ other
    rest_from_other = 1 - rest @ other
    best = np.argmax(from_rest + from_other - found - (rest_from_other - found_in_rest) / 2)
    return Aside(from_rest[best], from_other[best], stretch[best])
