from unittest.mock import patch

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from polydrift.pipeline.execution import shuffle
from polydrift.pipeline.execution.shuffle import bucket_of, buckets, key_hashes, scatter
from polydrift.storage.location import Location

SCHEMA = pa.schema({"key": pa.string(), "bucket": pa.int64()})


class InPlace:
    """A job whose tasks run here."""

    def map(self, stage, function, items, *shared):
        return [function(item, *shared) for item in items]


def shuffled(tables, n_buckets, folder):
    spills = [
        scatter(table, bucket_of(table["key"], n_buckets), n_buckets, folder / str(n))
        for n, table in enumerate(tables)
    ]
    assert all(len(spill.offsets) <= shuffle.FAN_OUT + 1 for spill in spills)
    return buckets(InPlace(), spills, n_buckets, folder)


@given(
    st.lists(st.lists(st.text(max_size=3), max_size=20), max_size=4),
    st.integers(1, 11),
    st.sampled_from([2, 3, 64]),
    st.sampled_from([1, 1500, 2**20]),
)
def test_each_bucket_gets_its_rows_in_order(tmp_path_factory, batches, n_buckets, fan_out, size):
    folder = Location.of(tmp_path_factory.mktemp("spills"))
    tables = [pa.table([keys, list(range(len(keys)))], schema=SCHEMA) for keys in batches]
    rows = [row for table in tables for row in table.to_pylist()]
    with patch.multiple(shuffle, FAN_OUT=fan_out, _RELAYED_BYTES=size):
        found = shuffled(tables, n_buckets, folder)
    assert len(found) == n_buckets
    for bucket in found:
        own = [r for r in rows if bucket_of(pa.array([r["key"]]), n_buckets) == [bucket.index]]
        assert bucket.read(SCHEMA).to_pylist() == own


def test_blocks_grow_with_the_files_and_not_with_their_square(tmp_path, monkeypatch):
    monkeypatch.setattr(shuffle, "FAN_OUT", 6)
    table = pa.table({"key": np.arange(500)})
    found = shuffled([table] * 36, 36, Location.of(tmp_path))
    assert sum(len(bucket.read(table.schema)) for bucket in found) == 36 * 500
    assert sum(len(bucket.blocks) for bucket in found) <= 36 * 6


def test_stored_runs_can_rely_on_the_hash():
    assert key_hashes(pa.array(["123456789"])).tolist() == [0xCBF43926 * 2654435761 % 2**32]


def test_consecutive_ids_spread_evenly():
    for keys in (pa.array([f"Q{n}" for n in range(8000)]), pa.array(range(8000))):
        assert np.ptp(np.bincount(bucket_of(keys, 8))) < 200
