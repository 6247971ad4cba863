from dataclasses import replace

import pandas as pd
import pytest

from polydrift import jobs
from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.forecast import Rates, forecast, size
from polydrift.pipeline.forecast.drivers import Drivers
from polydrift.pipeline.runs.run import read_manifest
from polydrift.pipeline.settings.model import RunSettings
from polydrift.storage.location import Location
from tests.corpus import QUICK, generated


def size_of(source, **given):
    settings = RunSettings(**given)
    return size.size_of(find_corpus(source, settings), settings)


def test_the_forecast_is_of_the_order_of_the_run(source, small_run, client):
    manifest = read_manifest(Location.of(small_run))
    expected = jobs.dry_run(source, client=client, shards=3, **QUICK)
    assert (expected.shards, expected.workers) == (manifest.fact("shards"), 2)
    assert 1 / 1.5 < expected.tokens / manifest.fact("tokens") < 1.5


def test_more_workers_trade_time_for_traffic(source):
    one, four = (jobs.dry_run(source, workers=n, shards=8, sweeps=10**5) for n in (1, 4))
    assert four.seconds < one.seconds
    assert four.round_traffic_bytes > one.round_traffic_bytes == 0


@pytest.mark.parametrize("name", ["views.parquet", "views.jsonl.gz"])
def test_only_the_text_of_the_wanted_languages_counts(tmp_path, name):
    views = generated()[0].assign(padding=lambda rows: rows["text"])
    if name.endswith("parquet"):
        views.to_parquet(tmp_path / name)
    else:
        views.to_json(tmp_path / name, orient="records", lines=True)
    wanted = views.query("lang != 'es'")
    lengths = wanted["text"].str.encode("utf-8").str.len()
    found = size_of(tmp_path / name, langs="de,en")
    assert (found.views, found.langs) == (len(wanted), 2)
    assert found.text_bytes == pytest.approx(lengths.sum(), rel=0.01)
    paired = lengths[wanted.duplicated("doc_id", keep=False)]
    assert found.aligned == pytest.approx(paired.sum() / lengths.sum(), abs=0.005)


def test_a_large_corpus_is_judged_by_some_of_its_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(size, "_READ_BYTES", 200_000)
    monkeypatch.setattr(size, "_SAMPLE_BYTES", 50_000)
    texts = [f"{n} " + "the same words again " * 50 for n in range(200)]
    for file in range(20):
        rows = {"doc_id": [f"{file // 2}-{n}" for n in range(200)], "text": texts}
        pd.DataFrame(rows | {"lang": ["de", "en"][file % 2]}).to_parquet(
            tmp_path / f"{file}.parquet"
        )
    found = size_of(tmp_path)
    assert found.views == pytest.approx(4000, rel=0.05)
    assert (found.langs, found.aligned) == (2, 1)


def test_repeated_text_is_sized_decoded_and_keeps_its_frequent_words(tmp_path, monkeypatch):
    monkeypatch.setattr(size, "_SAMPLE_BYTES", 50_000)
    text = "quick brown foxes jump " * 50
    rows = {"doc_id": [f"d{n // 2}" for n in range(2000)], "lang": ["de", "en"] * 1000}
    pd.DataFrame(rows | {"text": text}).to_parquet(tmp_path / "views.parquet")
    found = size_of(tmp_path)
    assert found.text_bytes == pytest.approx(2000 * len(text), rel=0.01)
    assert found.tokens == pytest.approx(2000 * 200, rel=0.01)


def test_a_slower_machine_takes_longer_and_fast_spares_only_sampling():
    rates, drivers = Rates.fitted(), Drivers(size.Size.of_dumps(1e9, 2), RunSettings(), workers=8)
    usual, slow = (forecast(drivers, n * rates.probe_seconds, rates) for n in (1, 2))
    assert slow.seconds == pytest.approx(2 * usual.seconds, abs=1)
    fast = forecast(replace(drivers, settings=RunSettings(fast=True)), rates.probe_seconds, rates)
    paper = forecast(
        replace(drivers, settings=RunSettings(sweeps=1000)), rates.probe_seconds, rates
    )
    sampling = [cost.stage_seconds.pop("sample") for cost in (fast, usual, paper)]
    assert sampling[0] < sampling[1] < sampling[2] / 2
    assert fast.stage_seconds == usual.stage_seconds == paper.stage_seconds
