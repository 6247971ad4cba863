"""The kernels that follow terms through blocks, beside the same in Python's sets."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from polydrift.align.blocks.counterparts import Sets
from polydrift.align.blocks.pair_scores import _telling
from polydrift.align.blocks.renderings import _paired

SIZE = 6
LISTS = st.lists(st.lists(st.integers(0, SIZE - 1)), min_size=SIZE, max_size=SIZE)


def packed(lists):
    entries = [(owner, member) for owner, own in enumerate(lists) for member in own]
    return Sets.of(*np.array(entries, np.int64).reshape(-1, 2).T, len(lists))


def unpacked(starts, members):
    return [own.tolist() for own in np.split(members, starts[1:-1])]


@given(LISTS, LISTS)
def test_sets_through_links_are_unions(blocks, links):
    found = unpacked(*packed(blocks).through(packed(links)))
    assert list(map(sorted, found)) == [
        sorted({t for m in own for t in links[m]}) for own in blocks
    ]


@given(LISTS, LISTS)
def test_a_block_keeps_its_telling_keys_and_the_losses_of_all(terms, literals):
    keys = np.arange(SIZE)
    *kept, totals = _telling(packed(terms), packed(literals), keys % 2 == 0, keys / 4)
    blocks = [a + b for a, b in zip(terms, literals, strict=True)]
    assert unpacked(*kept) == [[key for key in own if key % 2 == 0] for own in blocks]
    assert totals.tolist() == [sum(own) / 4 for own in blocks]


@given(LISTS, LISTS)
def test_a_word_is_rendered_if_a_partner_of_its_block_echoes_it(blocks, echoed):
    pairs = [(0, 1, 3, 5), (4, 6, 0, 1), (1, 2, 2, 3)]
    starts, words = packed(blocks)
    found = _paired(
        starts.astype(np.int32), words.astype(np.int32), SIZE, np.array(pairs), packed(echoed)
    )
    terms = [[term for own in blocks[a:b] for term in own] for a, b, _, _ in pairs]
    assert unpacked(found[0], found[1]) == terms
    assert unpacked(found[0], found[2]) == [
        [any(term in other for other in echoed[c:d]) for term in own]
        for own, (_, _, c, d) in zip(terms, pairs, strict=True)
    ]
