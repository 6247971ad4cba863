import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from polydrift.sampler.counts import add, tally
from polydrift.sampler.slices import joined, slice_of
from tests.sampler.naive import dense

ROWS, LARGEST = 4, 2**31 - 1
# Few places and values, so that entries meet, cancel and carry past 32 bits.
PLACES = st.tuples(st.integers(0, ROWS - 1), st.sampled_from([0, 1, 2, 9999]))
VALUES = st.sampled_from([sign * n for n in (1, 2, LARGEST, 10**10) for sign in (1, -1)])
TABLES = st.dictionaries(PLACES, VALUES)


def counts_of(table):
    rows, columns = np.array(list(table), np.uint16).reshape(-1, 2).T
    return tally(rows, columns, ROWS, np.array(list(table.values()), np.int64))


@given(TABLES, TABLES)
@example({(0, 1): LARGEST}, {(0, 1): 1})
@example({(3, 1): -LARGEST}, {(3, 1): -LARGEST})
@example({(0, 0): 2, (1, 2): 1}, {(0, 0): -2})
def test_tables_add_exactly_in_order_and_without_zeros(left, right):
    sums = {place: left.get(place, 0) + right.get(place, 0) for place in sorted(left | right)}
    total = add(counts_of(left), counts_of(right))
    rows = np.repeat(range(ROWS), np.diff(total.starts))
    found = zip(rows.tolist(), total.columns.tolist(), total.values.tolist(), strict=True)
    assert list(found) == [(*place, value) for place, value in sums.items() if value]


@given(TABLES, st.integers(1, ROWS + 2))
def test_slices_hold_every_nth_row_and_join_to_the_table(entries, n):
    table = counts_of(entries)
    slices = [slice_of(table, index, n) for index in range(n)]
    for index, part in enumerate(slices):
        assert np.array_equal(dense(part, 10_000), dense(table, 10_000)[index::n])
    np.testing.assert_equal(joined(slices), table)


def test_an_ordinary_count_takes_six_bytes():
    total = add(counts_of({(0, 1): 10**9}), counts_of({(0, 1): 10**9, (2, 9999): -1}))
    assert total.columns.nbytes + total.values.nbytes == 2 * 6
