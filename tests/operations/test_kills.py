"""The whole job killed, stopped and stalled."""

import json
import random
import re
import signal
from itertools import chain

import psutil
import pytest

from polydrift import jobs
from polydrift.pipeline.runs import lease
from tests.corpus import COMMAND, polydrift
from tests.operations.processes import Process, polling, wait_until
from tests.operations.runs import FLAGS, SETTINGS, is_whole, tables
from tests.operations.tripwire import RiggedJob


def rigged(dumps, out, **rigging):
    return RiggedJob(["run", dumps, "--workers=1", *FLAGS], out, **rigging)


@pytest.fixture(scope="module")
def moments(dumps, undisturbed, tmp_path_factory):
    """Every moment at which a job changes its directory, by stage and in order."""
    folder = tmp_path_factory.mktemp("moments")
    with rigged(dumps, folder / "run", journal=folder / "journal") as job:
        job.ends_with(0)
    stages, stage = {}, "clean up"
    for moment in reversed((folder / "journal").read_text().splitlines()):
        if marker := re.search(r"rename .*/done/([^/]+)/", moment):
            stage = marker[1].replace("-", " ")
        elif "/checkpoints/" in moment:
            stage = "sample"
        elif moment == "os.rename _manifest.json":
            stage = "manifest"
        elif "_work" not in moment:
            stage = "publish"
        elif moment.endswith("request.json"):
            stage = "start"
        stages.setdefault(stage, []).insert(0, moment)
    return dict(reversed(stages.items()))


@pytest.mark.timeout(900)
def test_a_job_killed_in_every_stage_ends_with_the_same_tables(
    dumps, undisturbed, moments, tmp_path
):
    timed = json.loads((undisturbed / "_manifest.json").read_text())["timings"]
    stages = {name for name in timed if name != "total" and " within " not in name}
    assert moments.keys() >= {*stages, "start", "sample", "publish", "manifest", "clean up"}
    rng = random.Random(0)
    in_order = list(chain(*moments.values()))
    chosen = sorted((rng.choice(options) for options in moments.values()), key=in_order.index)

    def kill_again_and_again(half):
        out = tmp_path / str(half)
        with polling(lambda: is_whole(out)) as seen:
            for moment in chosen[half::2]:
                with rigged(dumps, out, moment=moment, signal=signal.SIGKILL) as job:
                    job.ends_with(-signal.SIGKILL)
                assert jobs.status(out).state == ("done" if is_whole(out) else "stopped")
            with rigged(dumps, out) as job:
                job.ends_with(0)
        assert (seen[0], seen[-1]) == (False, True)
        assert tables(out) == tables(undisturbed)

    kill_again_and_again(0)
    kill_again_and_again(1)


def test_overwrite_after_a_kill_in_cleaning_up(dumps, undisturbed, moments, client, tmp_path):
    """The stages' files have moved into place by then, so none may count as done."""
    with rigged(dumps, tmp_path, moment=moments["clean up"][0], signal=signal.SIGKILL) as job:
        job.ends_with(-signal.SIGKILL)
    jobs.run(dumps, tmp_path, client=client, overwrite=True, **SETTINGS)
    assert tables(tmp_path) == tables(undisturbed)


def test_a_stalled_job_leaves_its_successors_run_alone(
    dumps, moments, client, tmp_path, monkeypatch
):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.2)
    with rigged(dumps, tmp_path, moment=moments["sample"][0], signal=signal.SIGSTOP) as job:
        job.while_alive(lambda: psutil.Process(job.pid).status() == psutil.STATUS_STOPPED)
        jobs.ingest(dumps, tmp_path, client=client, overwrite=True)
        successors = tables(tmp_path)
        job.signal_all(signal.SIGCONT)
        assert "error: Another job took over" in job.ends_with(1)
    assert jobs.status(tmp_path).outcome.rows.keys() == {"views"}
    assert {n: data for n, data in tables(tmp_path).items() if "_work" not in n} == successors


def long_job(dumps, out):
    return Process(*COMMAND, "run", dumps, "--out", out, "--workers=1", *FLAGS, "--sweeps=8000")


def is_sampling(out):
    status = (out / "_work").exists() and list(out.glob("_work/leases/*.json")) and jobs.status(out)
    return status and status.state == "running" and "tokens/s" in status.step.detail


def stop(job, send):
    """Signal a job, and wait until it and every process that it started have ended."""
    family = psutil.Process(job.pid).children(recursive=True)
    assert family
    send()

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: job.poll() is not None and all(map(has_ended, family)))


def test_signals_leave_no_process_and_block_no_successor(dumps, tmp_path):
    with long_job(dumps, tmp_path) as job:
        job.while_alive(lambda: is_sampling(tmp_path) and list(tmp_path.rglob("trace.json")))
        assert re.search("running on .* at sample", polydrift("status", tmp_path).stdout)
        with long_job(dumps, tmp_path) as second:
            assert f"error: Another job (process {job.pid} " in second.ends_with(1)
        stop(job, job.kill)
    status = json.loads(polydrift("status", tmp_path, "--json").stdout)
    assert (status["state"], status["step"]["stage"]) == ("stopped", "sample")

    for number in (signal.SIGTERM, signal.SIGINT):
        with long_job(dumps, tmp_path) as job:
            job.while_alive(lambda: is_sampling(tmp_path))
            # A terminal sends Ctrl-C to the workers too.
            send = job.signal_all if number == signal.SIGINT else job.send_signal
            stop(job, lambda send=send, number=number: send(number))
            output = job.ends_with(128 + number)
        assert "Going on from the checkpoint" in output
        assert "Waiting" not in output
        assert output.endswith("error: Stopped. Run the same command again to go on.\n")
        assert "Traceback" not in output
        assert not (tmp_path / "_work" / "leases").exists()
    assert len(list(tmp_path.rglob("trace.json"))) <= 3


def test_ctrl_c_while_the_workers_start_is_quiet(dumps, tmp_path):
    def is_importing():
        children = psutil.Process(job.pid).children()
        return any(child.cpu_times().user > 0.1 for child in children)

    with long_job(dumps, tmp_path) as job:
        job.while_alive(is_importing)
        stop(job, lambda: job.signal_all(signal.SIGINT))
        assert job.ends_with(130) == "error: Stopped. Run the same command again to go on.\n"
