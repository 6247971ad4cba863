import json
import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from polydrift import jobs
from tests import needs
from tests.corpus import contents, polydrift, table
from tests.made_runs import as_format_1, made_run
from tests.operations.processes import polling

needs.module("deltalake")
from deltalake import CommitProperties, DeltaTable, Transaction, write_deltalake  # noqa: E402

SUFFIXES = {"scores": "", "view_scores": "_versions", "differences": "_differences"}


def read(lake, options=None):
    return DeltaTable(lake, storage_options=options).to_pyarrow_dataset().to_table()


def test_a_run_is_appended_once_with_its_id_and_date(undisturbed, tmp_path):
    lake = tmp_path / "the lake" / "scores"
    first = json.loads(polydrift("publish", undisturbed, lake, "--corpus=wiki", "--json").stdout)
    again = jobs.publish(undisturbed, lake)
    assert (first["appended"], again.appended, again.version) == (True, False, first["version"])
    assert (len(first["appended_beside"]), again.appended_beside) == (3, [])
    manifest = json.loads((undisturbed / "_manifest.json").read_text())
    assert len(read(again.facts_table)) == len(table(undisturbed, "facts")) > 0
    pages = table(undisturbed, "views").set_index(["doc_id", "lang"])
    for name, suffix in SUFFIXES.items():
        rows = read(f"{lake}{suffix}").to_pandas()
        assert set(rows.pop("run_id")) == {manifest["run_id"]}
        assert set(rows.pop("dump_date")) == {"20260101"}
        assert set(rows.pop("finished")) == {pd.Timestamp(manifest["finished"])}
        assert set(rows.pop("corpus")) == {"wiki"}
        assert set(rows.pop("run_url")) == {str(undisturbed)}
        for side in ("", "reference_") if name == "differences" else ():
            views = pages.loc[list(zip(rows["doc_id"], rows[f"{side}lang"], strict=True))]
            for column in ("title", "url", "revision_id"):
                assert rows.pop(side + column).tolist() == views[column].tolist()
        pd.testing.assert_frame_equal(rows, table(undisturbed, name), check_exact=True)


def test_a_table_and_a_run_of_format_1_gain_what_they_lack(undisturbed, tmp_path, caplog):
    old, lake = as_format_1(undisturbed, tmp_path / "old"), tmp_path / "scores"
    run_id, scores = jobs.status(old).outcome.run_id, pq.read_table(old / "scores")
    once = CommitProperties(app_transactions=[Transaction(f"polydrift-{run_id}", 1)])
    write_deltalake(
        lake, scores.add_column(0, "run_id", [[run_id] * len(scores)]), commit_properties=once
    )
    with caplog.at_level("WARNING", "polydrift"):
        done = jobs.publish(old, lake, corpus="wiki")
    assert (done.appended, len(done.appended_beside)) == (False, 2)
    assert "under another --corpus, or none" in caplog.text
    flagged = set(scores.filter(scores["flagged"])["doc_id"].to_pylist())
    assert set(read(done.differences_table)["doc_id"].to_pylist()) == flagged
    assert len(read(done.versions_table)) == sum(scores["n_views"].to_pylist())

    sound = made_run(tmp_path / "sound", {"a": {"en": "One.", "de": "Eins."}})
    assert [len(jobs.publish(sound, lake, corpus="site").appended_beside) for _ in "12"] == [2, 0]
    assert Counter(read(lake)["corpus"].to_pylist()) == {None: len(scores), "site": 1}


def test_a_whole_bucket_keeps_all_three_tables(small_run, store):
    store.fs.mkdir("whole")
    first, again = (
        jobs.publish(small_run, "s3://whole", storage_options=store.options) for _ in "12"
    )
    assert (first.appended, first.versions_table) == (True, "s3://whole/_versions")
    assert (again.appended, again.appended_beside) == (False, [])


@pytest.mark.parametrize("kind", ["local", "s3"])
def test_racing_jobs_append_each_run_once_and_whole(
    kind, undisturbed, small_run, tmp_path, request
):
    storage, reading, folder = {}, None, tmp_path
    if kind == "s3":
        store = request.getfixturevalue("store")
        storage, folder = store.options, "s3://lake/races"
        reading = store.variables | {"AWS_REGION": "us-east-1", "AWS_ALLOW_HTTP": "true"}
    runs = [undisturbed, small_run] * 3
    sizes = {done.run_id: done.rows["scores"] for done in (jobs.status(r).outcome for r in runs)}
    start = threading.Barrier(len(runs))

    def publish(run):
        start.wait()
        return jobs.publish(run, lake, storage_options=storage)

    def look():
        if not DeltaTable.is_deltatable(lake, reading):
            return {}
        ids = read(lake, reading)
        return Counter(ids["run_id"].to_pylist())

    for attempt in range(3):
        lake = f"{folder}/{attempt}"
        with polling(look) as seen, ThreadPoolExecutor(len(runs)) as threads:
            results = list(threads.map(publish, runs))
        assert sorted(result.run_id for result in results if result.appended) == sorted(sizes)
        assert all(counts.items() <= sizes.items() for counts in seen)
        assert seen[-1] == sizes
        for suffix in SUFFIXES.values():
            assert DeltaTable(lake + suffix, storage_options=reading).version() == 2


@pytest.mark.parametrize("damaged", SUFFIXES)
def test_a_run_that_fails_halfway_is_not_among_the_scores(undisturbed, tmp_path, damaged):
    run, lake = shutil.copytree(undisturbed, tmp_path / "run"), tmp_path / "lake"
    manifest = json.loads((run / "_manifest.json").read_text())
    manifest["tables"][damaged]["files"].append(f"{damaged}/lost.parquet")
    (run / "_manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(jobs.InputError, match=r"damaged: cannot read .*lost\.parquet"):
        jobs.publish(run, lake)
    assert len(read(lake)) == 0
    assert jobs.publish(undisturbed, lake).appended
    for name, suffix in SUFFIXES.items():
        assert len(read(f"{lake}{suffix}")) == len(table(undisturbed, name))


def test_other_things_are_left_alone(undisturbed, tmp_path):
    write_deltalake(tmp_path / "sales", pa.table({"price": [1]}))
    (tmp_path / "file").write_text("mine")
    before = contents(tmp_path)
    causes = {"sales": "is not polydrift's", "file": "no Delta table", "": "no Delta table"}
    for name, cause in causes.items():
        with pytest.raises(jobs.InputError, match=cause):
            jobs.publish(undisturbed, tmp_path / name)
    assert contents(tmp_path) == before


def test_dates_name_the_newest_runs(undisturbed, small_run, tmp_path):
    newest, previous = (tmp_path / f"de-{name}" / "run" for name in ("{date}", "{previous}"))
    with pytest.raises(jobs.InputError, match="No run matches"):
        jobs.publish(newest, tmp_path / "lake")
    shutil.copytree(undisturbed, tmp_path / "de-20260201" / "run")
    with pytest.raises(jobs.InputError, match="Fewer than two runs"):
        jobs.diff(previous, newest)
    shutil.copytree(small_run, tmp_path / "de-20251201" / "run")
    shutil.copytree(small_run, tmp_path / "fi-20260401" / "run")
    (work := tmp_path / "de-20260301" / "run" / "_work" / "a").mkdir(parents=True)
    shutil.copy(small_run / "_manifest.json", work / "request.json")
    assert jobs.publish(newest, tmp_path / "lake").run.endswith("de-20260201/run")
    assert jobs.publish(previous, tmp_path / "lake").run.endswith("de-20251201/run")
    assert jobs.status(newest).state == "stopped"
