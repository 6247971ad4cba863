import shlex

from polydrift import jobs
from tests import mirror, needs
from tests.operations.processes import ROOT, Process
from tests.operations.runs import FLAGS, tables


def test_the_crontab_line_fetches_runs_and_publishes(dumps, undisturbed, client, tmp_path):
    needs.module("deltalake")
    *head, line = (ROOT / "deploy" / "crontab").read_text().splitlines()
    line = line.split(maxsplit=5)[5]
    [contact] = [entry.removeprefix("CONTACT=") for entry in head if entry.startswith("CONTACT=")]
    assert "%" not in line  # which cron reads as the end of the command
    fetch, run, publish = line.replace(" de fi ", " de en es ").split("&&")
    with mirror.serve() as server:
        server.publish_folder(dumps)
        flags = shlex.join([*FLAGS, "--scheduler", client.scheduler.address])
        fetch, variables = (
            f"{fetch} --mirror {server.url}",
            {"LAKE": str(tmp_path), "CONTACT": contact},
        )
        with Process("sh", "-c", fetch, env=variables) as job:
            assert "past --max-age" in job.ends_with(2)
        assert contact in server.requests[0].headers["User-Agent"]
        script = f"{fetch} --max-age 99999 && {run} {flags} && {publish}"
        with Process("sh", "-c", script, env=variables) as job:
            assert job.ends_with(0).splitlines()[-1].startswith("Appended")
    assert tables(tmp_path / "runs" / "20260101") == tables(undisturbed)
    assert not jobs.publish(tmp_path / "runs" / "20260101", tmp_path / "scores").appended
