"""An update that is killed, whose earlier run is replaced, and that works in a bucket."""

import json
import shutil
import signal
from dataclasses import replace

import pytest

from polydrift import jobs
from polydrift.jobs.demo.dump_writer import write_dump
from polydrift.jobs.demo.wiki import generate_wiki
from polydrift.storage.location import Location
from tests.operations.rigging import at_step
from tests.operations.runs import SETTINGS, downloaded, is_whole, tables
from tests.operations.tripwire import RiggedJob

# Where an update does what a fit does not, and the moments between its last task and its manifest.
MOMENTS = (
    *("/wikitext/earlier/", "/done/clean-pages/", "/done/find-changes/"),
    *("/done/follow-suggestions/", "/touched/done/estimate/", "/touched/done/conclude/"),
    *("/done/keep-model/", "/out/scores/", "/done/merge/", "rename scores/", "rename _manifest"),
)


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    """The next month's dumps, in which some pages are edited and some are gone."""
    folder, wiki = tmp_path_factory.mktemp("later"), generate_wiki(200)
    for lang, pages in wiki.pages.items():
        pages = [replace(p, wikitext=p.wikitext + " 1999" * (p.page_id % 9 == 0)) for p in pages]
        write_dump(Location.of(folder), lang, "20260201", pages[3:])
    return folder


@pytest.fixture(scope="module")
def updated(later, undisturbed, client, tmp_path_factory):
    out = tmp_path_factory.mktemp("updated")
    assert jobs.run(later, out, update=undisturbed, client=client).update.kept > 150
    return out


def rigged(later, earlier, out, **rigging):
    arguments = ["run", later, "--workers=1", "--update", earlier, "--overwrite"]
    return RiggedJob(arguments, out, **rigging)


@pytest.mark.timeout(900)
def test_a_run_that_is_killed_while_it_updates_itself_ends_with_the_same_tables(
    later, undisturbed, updated, tmp_path
):
    out, journal = shutil.copytree(undisturbed, tmp_path / "run"), tmp_path / "journal"
    with rigged(later, out, out, journal=journal) as job:
        job.ends_with(0)
    assert tables(out) == tables(updated)
    moments = journal.read_text().splitlines()
    shutil.rmtree(out)
    shutil.copytree(undisturbed, out)
    for sign in MOMENTS:
        moment = next(
            m for m in moments if sign in m and ("/touched/" in m) <= (sign != "/out/scores/")
        )
        with rigged(later, out, out, moment=moment, signal=signal.SIGKILL) as job:
            job.ends_with(-signal.SIGKILL)
        assert is_whole(out) != sign.startswith("rename")
    with rigged(later, out, out) as job:
        job.ends_with(0)
    assert tables(out) == tables(updated)


def test_nothing_is_kept_of_an_earlier_run_that_is_replaced(
    later, undisturbed, updated, client, tmp_path
):
    def put(run):
        shutil.rmtree(old, ignore_errors=True)
        shutil.copytree(run, old)

    def stop():
        raise KeyboardInterrupt

    old, out = tmp_path / "old", tmp_path / "new"
    put(undisturbed)
    with (
        at_step("merge", 0, lambda: put(updated)),
        pytest.raises(jobs.InputError, match="while it was read"),
    ):
        jobs.run(later, out, update=old, client=client)
    put(undisturbed)
    with at_step("keep model", 0, stop), pytest.raises(KeyboardInterrupt):
        jobs.run(later, out, update=old, client=client)
    put(updated)
    assert jobs.run(later, out, update=old, client=client).update.measured == 0
    assert tables(out) == tables(updated)


def test_a_job_that_other_code_began_keeps_only_its_sampling(dumps, undisturbed, client, tmp_path):
    def stop():
        raise KeyboardInterrupt

    with at_step("glossary", 0, stop), pytest.raises(KeyboardInterrupt):
        jobs.run(dumps, tmp_path, client=client, **SETTINGS)
    [file] = tmp_path.glob("_work/*/request.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"code": "other"}))
    (file.parent / "out" / "scores" / "part-00000.parquet").write_text("what other code found")
    jobs.run(dumps, tmp_path, client=client, **SETTINGS)
    assert tables(tmp_path) == tables(undisturbed)
    assert "sample" not in json.loads((tmp_path / "_manifest.json").read_text())["timings"]


def test_a_series_in_a_bucket(store, later, undisturbed, updated, client, tmp_path):
    store.fs.put(f"{undisturbed}/", "lake/series/20260101/", recursive=True)
    settings = SETTINGS | {"client": client, "storage_options": store.options}
    series = "s3://lake/series/"
    outcome = jobs.run(later, series + "{date}", update=series + "{previous}", **settings)
    assert tables(downloaded(store, outcome.out, tmp_path)) == tables(updated)
