"""Workers, the scheduler, the store and the disk fail under a running job."""

import os
import signal
import subprocess
import threading
from collections import Counter
from contextlib import suppress

import pytest
from distributed import Event

from polydrift import jobs
from polydrift.pipeline.execution.cluster import Cluster
from polydrift.pipeline.runs import lease
from tests import needs
from tests.operations.processes import wait_until
from tests.operations.rigging import at_step, journal_rounds, pause_with_a_task_waiting
from tests.operations.runs import SETTINGS, downloaded, tables

pytestmark = pytest.mark.usefixtures("many_checkpoints")


@pytest.fixture
def run(dumps, cluster, tmp_path):
    def run(out=tmp_path / "run", **settings):
        return jobs.run(dumps, out, scheduler=cluster.address, **SETTINGS, **settings)

    return run


def test_a_cluster_without_workers(run, cluster):
    cluster.scale(0)
    with pytest.raises(jobs.ServiceError, match=r"has had no workers for 2 s \(--cluster-timeout"):
        run(cluster_timeout=2)


def test_workers_that_are_all_paused(run, cluster):
    cluster.scale(0)
    [worker] = cluster.add_workers(memory_limit="30MB")
    with worker:
        worker.while_alive(lambda: "Pausing worker" in worker.output)
        with pytest.raises(jobs.ServiceError, match="Every worker has been paused for lack of mem"):
            run(cluster_timeout=2)


def test_a_worker_of_another_version(run, cluster, tmp_path):
    (record := tmp_path / "polydrift-9.9.dist-info").mkdir()
    (record / "METADATA").write_text("Name: polydrift\nVersion: 9.9\n")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    cluster.scale(0)
    [worker] = cluster.add_workers(env={"PYTHONPATH": path, "PYTHONSAFEPATH": "1"})
    with worker, cluster.client() as client:
        with pytest.raises(jobs.ServiceError, match=r"worker at tcp.* has polydrift 9\.9, and"):
            run()
        # As if it had joined after the check at the start.
        tasks = Cluster(client, patience=60)
        with pytest.raises(jobs.ServiceError, match=r"has polydrift 9\.9, and"):
            tasks.gather([tasks.submit(abs, -1)])


def test_one_paused_worker_does_not_hang_the_others(cluster):
    cluster.scale(2)
    with cluster.client() as client:
        tasks = Cluster(client, patience=2)
        worker = tasks.workers()[0]["address"]
        pid = client.run(os.getpid)[worker]
        futures = [tasks.submit(pause_with_a_task_waiting, near=worker) for _ in range(2)]
        with pytest.raises(jobs.ServiceError, match=f"The worker at {worker} has been paused"):
            tasks.gather(futures)
    next(process for process in cluster.workers if process.pid == pid).destroy()


def test_workers_die_join_and_leave(run, cluster, undisturbed, tmp_path):
    cluster.scale(2)
    journal, first = tmp_path / "journal", list(cluster.workers)

    def rig():
        with cluster.client() as client:
            client.run(journal_rounds, journal, fatal_sweep=20)

    def join():
        cluster.add_workers()
        rig()

    def leave():
        [survivor] = [worker for worker in first if worker.poll() is None]
        survivor.terminate()

    rig()
    with at_step("sample", 30, join), at_step("sample", 45, leave):
        run()
    assert tables(tmp_path / "run") == tables(undisturbed)
    assert -signal.SIGKILL in [worker.wait() for worker in first]
    rounds = [tuple(map(int, line.split())) for line in journal.read_text().splitlines()]
    assert min(sweep for pid, sweep in rounds if pid == cluster.workers[-1].pid) < 45
    # Each loss costs at most the round since the last checkpoint.
    repeated = [sweep for sweep, n in Counter(s for _, s in rounds).items() if n > 3 and sweep]
    assert 1 <= len(repeated) <= 2
    assert min(repeated) > 20


def test_every_worker_is_lost_and_another_comes(run, cluster, undisturbed, tmp_path):
    def replace():
        cluster.scale(0)
        cluster.scale(1)

    cluster.scale(1)
    with at_step("sample", 30, replace):
        run()
    assert tables(tmp_path / "run") == tables(undisturbed)


def test_stranded_tasks_are_placed_on_a_busy_cluster_but_not_other_clients(cluster):
    cluster.scale(0)
    with cluster.client() as client, cluster.client() as other:

        def states():
            return client.run_on_scheduler(
                lambda dask_scheduler: {
                    key: task.state for key, task in dask_scheduler.tasks.items()
                }
            )

        gone, tasks, release = (
            "tcp://127.0.0.1:1",
            Cluster(client, patience=60),
            Event(client=other),
        )
        ours = tasks.submit(abs, -1, near=gone)
        theirs = other.submit(abs, -2, workers=[gone], allow_other_workers=True)
        long = other.submit(lambda event: event.wait(), release)
        wait_until(lambda: {ours.key, theirs.key, long.key} <= states().keys())
        cluster.scale(2)
        wait_until(
            lambda: any(w["metrics"]["task_counts"].get("executing") for w in tasks.workers())
        )
        assert tasks.gather([ours]) == [1]
        assert (states()[theirs.key], long.done()) == ("no-worker", False)
        release.set()
        long.result()


def test_the_store_goes_away(run, cluster, store, undisturbed, tmp_path, monkeypatch, caplog):
    cluster.scale(1)
    out = "s3://lake/outage"
    options = store.options | {"config_kwargs": {"retries": {"total_max_attempts": 1}}}

    def stall():
        store.server.signal_all(signal.SIGSTOP)
        threading.Timer(1, store.server.signal_all, [signal.SIGCONT]).start()

    try:
        with (
            at_step("sample", 5, stall),
            at_step("sample", 10, store.server.destroy),
            pytest.raises(jobs.ServiceError, match=f"The store of {out}.* failed: Could not conn"),
        ):
            run(out, storage_options=options)
    finally:
        store.server.destroy()
        store.start()
    # The job could not give its lease back.
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.2)
    caplog.set_level("INFO", "polydrift")
    run(out, storage_options=store.options)
    assert "Going on from the checkpoint" in caplog.text
    assert tables(downloaded(store, out, tmp_path / "copy")) == tables(undisturbed)
    logs = cluster.scheduler.output + cluster.workers[0].output + caplog.text
    assert "Compute Failed" in logs
    assert store.secret not in logs


def test_the_scheduler_restarts(run, cluster, undisturbed, tmp_path, caplog):
    def restart():
        cluster.close()
        cluster.start_scheduler()

    cluster.scale(1)
    with (
        at_step("sample", 30, restart),
        pytest.raises(jobs.ServiceError, match="connection to the Dask scheduler was lost"),
    ):
        run()
    status = jobs.status(tmp_path / "run")
    assert (status.state, status.error[:14]) == ("failed", "The connection")
    cluster.scale(1)
    caplog.set_level("INFO", "polydrift")
    run()
    assert "Going on from the checkpoint" in caplog.text
    assert tables(tmp_path / "run") == tables(undisturbed)


@pytest.fixture
def small_disk(tmp_path):
    mount = [needs.program("mount"), "-t", "tmpfs", "-o", "size=16m", "tmpfs", tmp_path]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        needs.missing("mounting a small disk needs root")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_the_disk_fills(dumps, client, undisturbed, small_disk):
    out, ballast = small_disk / "run", small_disk / "ballast"

    def fill():
        with suppress(OSError):
            ballast.write_bytes(bytes(16 << 20))

    for stage, done in [("read dumps", 0), ("sample", 30), ("conclude", 0)]:
        with (
            at_step(stage, done, fill),
            pytest.raises(jobs.ServiceError, match=f"The disk is full: cannot write {out}"),
        ):
            jobs.run(dumps, out, client=client, **SETTINGS)
        ballast.unlink()
    jobs.run(dumps, out, client=client, **SETTINGS)
    assert tables(out) == tables(undisturbed)
