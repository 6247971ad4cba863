"""Which words of two paired blocks have a counterpart in the other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.align.blocks.aligned import Aligned
from polydrift.align.blocks.counterparts import Sets
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled
from polydrift.text.stems import Stemmed


class Renderings(NamedTuple):
    """One version's words, in the order of `Aligned.prose_pairs`."""

    # The word at which each pair starts, and the end of the last.
    starts: Ints
    terms: Ints
    is_rendered: NDArray[np.bool_]
    # How likely a counterpart is in a block that has nothing to do with it.
    chances: Floats


def renderings(aligned: Aligned) -> tuple[Renderings, Renderings]:
    """Return those of the source's words, and of the translation's."""
    echoes = aligned.pairing.echoes
    ends = [(s.start, s.stop, t.start, t.stop) for s, t in aligned.prose_pairs]
    pairs = np.array(ends, np.int64).reshape(-1, 4)
    return (
        _renderings(aligned.source.words, pairs, echoes.in_translation),
        _renderings(aligned.translation.words, pairs.take([2, 3, 0, 1], 1), echoes.in_source),
    )


def _renderings(words: Stemmed, pairs: Ints, echoed: Sets) -> Renderings:
    n_terms = len(words.stems)
    starts, terms, is_rendered = _paired(words.sentence_starts, words.terms, n_terms, pairs, echoed)
    holders = np.bincount(echoed.members, minlength=n_terms)[terms]
    chances = (holders - is_rendered + 0.1) / (len(echoed.starts) + 1)
    return Renderings(starts, terms, is_rendered, np.maximum(chances, 0.01))


@compiled
def _paired(
    block_starts: Ints, words: Ints, n_terms: int, pairs: Ints, echoed: Sets
) -> tuple[Ints, Ints, NDArray[np.bool_]]:
    """Each row of `pairs` has a range of this version's blocks, and then one of the other's."""
    starts, last_pairs, n = np.zeros(len(pairs) + 1, np.int64), np.full(n_terms, -1), 0
    terms, is_rendered = np.empty(len(words), np.int64), np.empty(len(words), np.bool_)
    for pair in range(len(pairs)):
        for entry in range(echoed.starts[pairs[pair, 2]], echoed.starts[pairs[pair, 3]]):
            last_pairs[echoed.members[entry]] = pair
        for word in range(block_starts[pairs[pair, 0]], block_starts[pairs[pair, 1]]):
            terms[n], is_rendered[n] = words[word], last_pairs[words[word]] == pair
            n += 1
        starts[pair + 1] = n
    return starts, terms[:n], is_rendered[:n]
