from polydrift import jobs
from polydrift.pipeline.runs.run import read_manifest
from polydrift.storage.location import Location
from tests.corpus import QUICK


def test_the_forecast_is_of_the_order_of_the_run(source, small_run):
    manifest = read_manifest(Location.of(small_run))
    forecast = jobs.dry_run(source, workers=2, shards=3, **QUICK)
    assert forecast.shards == manifest.fact("shards")
    assert 1 / 3 < forecast.tokens / manifest.fact("tokens") < 3


def test_more_workers_trade_time_for_traffic(source):
    one, four = (jobs.dry_run(source, workers=n, shards=8, sweeps=10**5) for n in (1, 4))
    assert four.seconds < one.seconds
    assert four.round_traffic_bytes > one.round_traffic_bytes == 0
