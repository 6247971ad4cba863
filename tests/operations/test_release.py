"""What the latest release stored, built by that release's own code, in the hands of this one."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pandas as pd
import pytest
from release import RELEASES, Release

from polydrift import jobs
from tests import needs
from tests.corpus import QUICK, generated, save, table


@pytest.fixture(scope="module", params=RELEASES.values())
def release(request, tmp_path_factory):
    """Starts that release's command."""
    needs.program("git")
    try:
        own = Release.checked_out(tmp_path_factory.mktemp("release"), request.param)
    except subprocess.CalledProcessError:
        needs.missing(f"this checkout's history lacks the commit {request.param}")

    def start(*arguments, **settings):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
        command = own.command(*arguments, *flags, "--workers=1")
        return subprocess.Popen(command, cwd=own.folder, start_new_session=True)

    return start


@pytest.fixture(scope="module")
def old(release, source, tmp_path_factory):
    out = tmp_path_factory.mktemp("old")
    assert release("run", source, out=out, **QUICK).wait() == 0
    assert json.loads((out / "_manifest.json").read_text())["format_version"] in RELEASES
    return out


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """The corpus with one more fault, and that document."""
    views, faults = generated()
    sizes = views.groupby("doc_id").size()
    doc_id = next(doc_id for doc_id in sizes.index[sizes == 3] if doc_id not in faults)
    views = views.set_index(["doc_id", "lang"])
    views.loc[(doc_id, "de"), "text"] = views.loc[(doc_id, "en"), "text"]
    return save(views.reset_index(), tmp_path_factory.mktemp("edited") / "views.parquet"), doc_id


def flagged(run):
    return set(table(run).query("flagged == True")["doc_id"])


def test_a_run_opens_in_every_reader(old, tmp_path):
    worst = jobs.top(old, limit=len(flagged(old)))
    assert {row["doc_id"] for row in worst} == flagged(old)
    assert jobs.explain(old, worst[0]["doc_id"]).scores["finding"] == worst[0]["finding"]
    assert len(jobs.topics(old)) == QUICK["topics"]
    assert jobs.status(old).state == "done"
    assert worst[0]["doc_id"] in Path(jobs.report(old, tmp_path / "report.html").out).read_text()
    assert jobs.publish(old, tmp_path / "delta").rows == len(table(old))


def test_compare_uses_a_model(old, edited, tmp_path):
    views = pd.read_parquet(edited[0])
    for view in views[views["doc_id"] == edited[1]].itertuples():
        (tmp_path / f"{view.lang}.txt").write_text(view.text)
    found = jobs.compare(tmp_path / "en.txt", tmp_path / "de.txt", langs="en,de", model=old)
    assert {d.kind for d in found.differences if d.flagged} == {"untranslated"}


def test_a_setting_that_the_release_lacked_counts_as_its_default(old, source, client):
    manifest = (old / "_manifest.json").read_bytes()
    assert jobs.run(source, old, client=client, **QUICK).run_id == json.loads(manifest)["run_id"]
    with pytest.raises(jobs.InputError, match="--ignore was unset, now footer"):
        jobs.run(source, old, client=client, ignore="footer", **QUICK)
    assert (old / "_manifest.json").read_bytes() == manifest


def test_a_model_scores_one_document_as_it_would_among_all(old, edited, client, tmp_path):
    source, doc_id = edited
    jobs.score(source, tmp_path / "all", model=old, client=client, sweeps=40)
    assert flagged(tmp_path / "all") == {doc_id, *generated()[1]}

    one = save(pd.read_parquet(source).query("doc_id == @doc_id"), tmp_path / "one.parquet")
    jobs.score(one, tmp_path / "one", model=old, client=client, sweeps=40)
    differences = table(tmp_path / "one", "differences").query("flagged")
    assert differences[["lang", "kind"]].to_numpy().tolist() == [["de", "untranslated"]]
    among_all = table(tmp_path / "all").set_index("doc_id").loc[doc_id, "priority"]
    assert table(tmp_path / "one")["priority"][0] == pytest.approx(among_all, abs=0.02)


def test_only_the_edit_is_news_in_a_run_that_trains_on_from_it(old, edited, client, tmp_path):
    source, doc_id = edited
    jobs.run(source, tmp_path, init_from=old, client=client, **QUICK)
    assert [(c.change, c.doc_id) for c in jobs.diff(old, tmp_path)] == [("drifted", doc_id)]
    assert [change.doc_id for change in jobs.check(tmp_path, baseline=old)] == [doc_id]


@pytest.mark.parametrize(
    "sign", ["done/read/0", "checkpoints/*/*.json", "done/learn-anchors/0"], ids=str
)
def test_an_unfinished_run_resumes(release, old, source, client, tmp_path, caplog, sign):
    # The default schedule of those releases is long enough for a checkpoint.
    settings = {"topics": QUICK["topics"]} if "checkpoints" in sign else QUICK
    process = release("run", source, out=tmp_path, **settings)
    while not list(tmp_path.glob(f"_work/*/{sign}")):
        assert process.poll() is None
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert not (tmp_path / "_manifest.json").exists()

    with caplog.at_level("INFO", "polydrift"):
        jobs.run(source, tmp_path, client=client, **settings)
    assert ("Going on from the checkpoint" in caplog.text) == ("checkpoints" in sign)
    manifest = jobs.open_run(tmp_path).manifest
    assert ("sample" in manifest["timings"]) == ("anchors" not in sign)
    assert manifest["trace"][-1]["sweep"] == settings.get("sweeps", 1000)
    assert "blocks" in table(tmp_path, "views")
    assert flagged(tmp_path) >= set(generated()[1])
    assert set(table(tmp_path, "differences").query("flagged")["doc_id"]) == flagged(tmp_path)
    assert not (tmp_path / "_work").exists()
