import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from polydrift.pipeline.execution.shuffle import bucket_of, buckets, key_hashes, scatter
from polydrift.storage.location import Location

SCHEMA = pa.schema({"key": pa.string(), "row": pa.int64()})


@given(st.lists(st.lists(st.text(max_size=3), max_size=20), max_size=4), st.integers(1, 7))
def test_each_bucket_gets_its_rows_in_order(tmp_path_factory, batches, n_buckets):
    folder = Location.of(tmp_path_factory.mktemp("spills"))
    tables = [pa.table([keys, list(range(len(keys)))], schema=SCHEMA) for keys in batches]
    spills = [
        scatter(table, bucket_of(table["key"], n_buckets), n_buckets, folder / str(n))
        for n, table in enumerate(tables)
    ]
    rows = [row for table in tables for row in table.to_pylist()]
    for bucket in buckets(spills, n_buckets, folder):
        own = [r for r in rows if bucket_of(pa.array([r["key"]]), n_buckets) == [bucket.index]]
        assert bucket.read(SCHEMA).to_pylist() == own


def test_stored_runs_can_rely_on_the_hash():
    assert key_hashes(pa.array(["123456789"])).tolist() == [0xCBF43926 * 2654435761 % 2**32]


def test_consecutive_ids_spread_evenly():
    for keys in (pa.array([f"Q{n}" for n in range(8000)]), pa.array(range(8000))):
        assert np.ptp(np.bincount(bucket_of(keys, 8))) < 200
