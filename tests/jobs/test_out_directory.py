"""What a job does to `--out`: it resumes, refuses or replaces, and never loses anything."""

import shutil

import pandas as pd
import pytest

from polydrift import jobs
from polydrift.storage.location import Location
from tests.corpus import QUICK, contents, generated, save, table


@pytest.fixture
def out(small_run, tmp_path):
    return shutil.copytree(small_run, tmp_path / "run")


def test_the_same_request_is_already_done(source, out):
    before = contents(out)
    outcome = jobs.run(source, out, scheduler="tcp://127.0.0.1:1", shards=3, **QUICK)
    assert outcome.rows["scores"] == len(table(out))
    assert contents(out) == before


def test_other_settings_are_refused_by_name(source, out, client):
    before = contents(out)
    with pytest.raises(jobs.InputError, match=r"--seed was 0, now 4.*--overwrite"):
        jobs.run(source, out, client=client, shards=3, seed=4, **QUICK)
    assert contents(out) == before


def test_changed_input_is_refused_by_name(client, tmp_path):
    source = tmp_path / "a.csv"
    source.write_text("doc_id,lang,text\n1,en,cat\n")
    jobs.ingest(source, tmp_path / "run", client=client)
    source.write_text("doc_id,lang,text\n1,en,dog\n")
    with pytest.raises(jobs.InputError, match=r"a\.csv has changed"):
        jobs.ingest(source, tmp_path / "run", client=client)


def test_overwrite_removes_only_what_polydrift_wrote(source, out, client):
    (out / "notes.txt").write_text("mine")
    (out / "scores" / "_mine.txt").write_text("mine")
    jobs.ingest(source, out, client=client, overwrite=True)
    others = {name for name in contents(out) if not name.startswith("views/")}
    assert others == {"_manifest.json", "notes.txt", "scores/_mine.txt"}


def test_a_failed_overwrite_keeps_the_earlier_run(out, client, tmp_path):
    before = contents(out)
    lonely = save(generated()[0].drop_duplicates("doc_id"), tmp_path / "lonely.parquet")
    with pytest.raises(jobs.InputError, match="No document is aligned"):
        jobs.run(lonely, out, client=client, overwrite=True)
    assert contents(out) == before


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_directory_of_other_things_is_left_alone(source, client, tmp_path, overwrite):
    (tmp_path / "views").mkdir()
    (tmp_path / "views" / "part-00000.parquet").write_text("mine")
    with pytest.raises(jobs.InputError, match="views"):
        jobs.ingest(source, tmp_path, client=client, overwrite=overwrite)
    assert contents(tmp_path) == {"views/part-00000.parquet": b"mine"}


def test_a_run_is_never_replaced_by_a_job_that_reads_it(out, client):
    with pytest.raises(jobs.InputError, match="holds this job's input"):
        jobs.run(out, out, client=client, overwrite=True)


def test_a_failure_while_publishing_hides_the_run_until_it_is_resumed(
    source, small_run, client, tmp_path, monkeypatch
):
    move = Location.move

    def move_until_scores(file, target):
        if target.parent.name == "scores":
            raise OSError("the disk is gone")
        move(file, target)

    monkeypatch.setattr(Location, "move", move_until_scores)
    with pytest.raises(OSError, match="disk is gone"):
        jobs.run(source, tmp_path, client=client, shards=3, **QUICK)
    with pytest.raises(jobs.InputError, match="unfinished"):
        jobs.top(tmp_path)
    assert jobs.status(tmp_path).state == "stopped"
    with pytest.raises(jobs.InputError, match="--shards was 3, now 2"):
        jobs.run(source, tmp_path, client=client, shards=2, **QUICK)

    monkeypatch.undo()
    jobs.run(source, tmp_path, client=client, shards=3, **QUICK)
    pd.testing.assert_frame_equal(table(tmp_path), table(small_run))
    assert jobs.status(tmp_path).state == "done"
    assert not (tmp_path / "_work").exists()


def test_a_refused_month_shows_as_failed_until_it_is_mended(small_run, source, client, tmp_path):
    shutil.copytree(small_run, tmp_path / "20260101")
    series, out = tmp_path / "{date}", tmp_path / "20260201"
    lonely = save(generated()[0].drop_duplicates("doc_id"), tmp_path / "lonely.parquet")
    with pytest.raises(jobs.InputError) as refusal:
        jobs.run(lonely, out, client=client)
    assert (jobs.status(series).state, jobs.status(series).error) == ("failed", str(refusal.value))
    for _ in range(2):
        jobs.run(source, out, client=client, init_from=series, **QUICK)
        assert jobs.status(series).state == "done"
    assert not (out / "_work").exists()
    assert jobs.topics(series) == jobs.topics(out) != jobs.topics(small_run)


def test_the_demo_writes_into_nothing_but_its_own(out, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "report.html").write_text("mine")
    before = contents(tmp_path)
    for folder in (out, tmp_path / "mine"):
        with pytest.raises(jobs.InputError, match="holds"):
            jobs.demo(folder)
    assert contents(tmp_path) == before
