import numpy as np
import pytest

from polydrift.align.blocks.band import FURTHEST, MARGIN, band
from polydrift.align.blocks.pairing import Bead, align
from polydrift.align.blocks.viterbi import Strand
from polydrift.text.blocks import PARAGRAPH, Block


@pytest.mark.parametrize("has_landmarks", [True, False])
def test_a_long_cut_is_found_in_a_long_page(has_landmarks):
    lengths = np.random.default_rng(0).integers(3, 60, 2500)

    def page(word):
        texts = (word * n + f"{k}" * (has_landmarks and k % 9 == 0) for k, n in enumerate(lengths))
        return [Block(PARAGRAPH, text, 0, 0) for text in texts]

    translation = page("omega ")
    del translation[700:1000]
    gaps = [bead for bead in align(page("alpha "), translation) if not all(bead)]
    # Blocks 699 and 999 have 59 and 51 words, so either may be the one that is left.
    assert gaps in [
        [Bead(range(n, n + 1), range(at, at)) for n in range(at, at + 300)] for at in (699, 700)
    ]


@pytest.mark.parametrize(("n", "m"), [(20_000, 20_000), (20_000, 60), (60, 20_000)])
def test_the_band_is_connected_and_grows_with_the_length_only(n, m):
    def strand(size):
        none = np.zeros(size + 1, np.int64)
        return Strand(none[1:], np.ones(size), none, none[:0], np.zeros(size))

    low, high = band(strand(n), strand(m), 0)
    assert (low[0], high[-1]) == (0, m)
    assert (low[1:] <= high[:-1]).all()
    assert (high - low).sum() <= 2 * (FURTHEST + MARGIN) * n + 3 * m
