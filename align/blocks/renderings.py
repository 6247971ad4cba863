"""Which words of two paired blocks have a counterpart in the other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.counterparts import Terms, TermSets
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.sparse_rows import row_numbers


class Renderings(NamedTuple):
    """For each word of one version."""

    # The number of its pair among `Aligned.prose_pairs`, or -1.
    pairs: Ints
    is_rendered: NDArray[np.bool_]
    # How likely a counterpart is in a block that has nothing to do with it.
    chances: Floats


def renderings(aligned: Aligned) -> tuple[Renderings, Renderings]:
    """Return those of the source's words, and of the translation's."""
    echoes = aligned.pairing.echoes
    ours, theirs = (
        _pair_numbers(len(skeleton), [bead[side] for bead in aligned.prose_pairs])
        for side, skeleton in enumerate((aligned.source, aligned.translation))
    )
    return (
        _renderings(echoes.source, ours, echoes.in_translation, theirs),
        _renderings(echoes.translation, theirs, echoes.in_source, ours),
    )


def _pair_numbers(n_blocks: int, pairs: Sequence[range]) -> Ints:
    numbers = [-1] * n_blocks
    for number, blocks in enumerate(pairs):
        numbers[blocks.start : blocks.stop] = [number] * len(blocks)
    return np.array(numbers, np.int64)


def _renderings(own: Terms, pairs: Ints, echoed: TermSets, other_pairs: Ints) -> Renderings:
    words = own.skeleton.words
    pairs = pairs[words.sentence_of_words]
    found = np.sort(other_pairs[row_numbers(echoed)] << 32 | echoed.indices)
    wanted = pairs << 32 | words.terms
    is_rendered = np.append(found, -1)[np.searchsorted(found, wanted)] == wanted
    holders = np.bincount(echoed.indices, minlength=len(words.stems))[words.terms]
    chances = (holders - is_rendered + 0.1) / (len(other_pairs) + 2)
    return Renderings(pairs, is_rendered & (pairs >= 0), chances.clip(0.01))
