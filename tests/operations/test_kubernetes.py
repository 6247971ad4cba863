"""The manifests against the schemas, and their containers' commands as processes on loopback."""

import re
import subprocess
from contextlib import ExitStack
from dataclasses import replace

import pytest
import yaml

from polydrift import jobs
from polydrift.jobs.demo.dump_writer import write_dump
from polydrift.jobs.demo.wiki import generate_wiki
from polydrift.storage.location import Location
from tests import mirror, needs
from tests.operations.processes import LOOPBACK, ROOT, Process, free_port
from tests.operations.runs import FLAGS


@pytest.fixture(scope="module")
def resources():
    build = [needs.program("kubectl"), "kustomize", ROOT / "deploy" / "kubernetes"]
    return list(yaml.safe_load_all(subprocess.check_output(build)))


def test_the_manifests_fit_the_schemas(resources):
    needs.module("kubernetes_validate")
    from kubernetes_validate import validate

    [monthly] = [resource["spec"] for resource in resources if resource["kind"] == "CronJob"]
    assert monthly["jobTemplate"]["spec"]["activeDeadlineSeconds"] < 28 * 24 * 3600
    [variables] = [resource["data"] for resource in resources if resource["kind"] == "ConfigMap"]
    assert set(re.findall(r"\$\((\w+)\)", str(monthly))) == variables.keys()
    for resource in resources:
        validate(resource, "1.34", strict=True)


def commands(resources, kind):
    """Each container's command by its name, in the order in which they start."""
    found = {}
    for spec in (resource["spec"] for resource in resources if resource["kind"] == kind):
        pod = spec.get("jobTemplate", {"spec": spec})["spec"]["template"]["spec"]
        for container in pod.get("initContainers", []) + pod["containers"]:
            found[container["name"]] = container["command"] + container.get("args", [])
    return found


def two_months():
    """Each month's pages, and what `diff` is to say of each document that it lists."""
    wiki = generate_wiki(200)
    pages = {lang: {p.wikidata_id: p for p in pages} for lang, pages in wiki.pages.items()}
    sound = [
        d for d in pages["en"] if d in pages["de"] and d in pages["es"] and d not in wiki.faults
    ]

    def headings(doc_id):
        return set(re.findall("== (.*) ==", pages["en"][doc_id].wikitext))

    donor, *rest = sound
    mended, replaced, relinked, polished = [d for d in rest if not headings(d) & headings(donor)][
        :4
    ]
    first, second = ({lang: dict(pages[lang]) for lang in pages} for _ in range(2))
    wrong = pages["de"][donor].wikitext
    first["de"][mended] = replace(pages["de"][mended], wikitext=wrong)
    second["de"][replaced] = replace(pages["de"][replaced], wikitext=wrong)
    for doc_id, other in ((donor, relinked), (relinked, donor)):
        second["es"][doc_id] = replace(pages["es"][doc_id], wikidata_id=other)
    page = pages["en"][polished]
    second["en"][polished] = replace(page, wikitext=page.wikitext + " So it is said.")
    news = dict.fromkeys((replaced, donor, relinked), "drifted") | {mended: "mended"}
    return {"20260101": first, "20260201": second}, news


@pytest.mark.timeout(900)
def test_two_months_of_the_cron_job_over_tls(resources, store, tmp_path):
    needs.program("openssl")
    for folder in ("tls", "strangers"):
        Process(ROOT / "deploy" / "certificates.sh", tmp_path / folder).ends_with(0)
    port, lake = free_port(), "s3://lake/monthly"
    local = {"$(WIKIS)": "de,en,es", "$(LAKE)": lake, "polydrift-scheduler": "127.0.0.1"}
    local["$(CONTACT)"] = "ops@example.org"
    months, news = two_months()

    with ExitStack() as stack, mirror.serve() as server:

        def start(command, *flags):
            for name, value in (local | {"8786": str(port)}).items():
                command = [word.replace(name, value) for word in command]
            env = store.variables | {"XDG_CACHE_HOME": str(tmp_path)}
            return stack.enter_context(Process(*command, *flags, env=env, cwd=tmp_path))

        for command in commands(resources, "Deployment").values():
            start(command, *LOOPBACK)
        steps = commands(resources, "CronJob")
        flags = {"fetch": ["--mirror", server.url, "--max-age=99999"], "run": FLAGS, "publish": []}
        assert list(steps) == list(flags)
        for date, wikis in months.items():
            for lang, pages in wikis.items():
                write_dump(Location.of(tmp_path / date), lang, date, list(pages.values()))
            server.publish_folder(tmp_path / date)
            for name, command in steps.items():
                start(command, *flags[name]).ends_with(0)

        assert "ops@example.org" in server.requests[0].headers["User-Agent"]

        stranger = ["--tls-cert=strangers/tls.crt", "--tls-key=strangers/tls.key"]
        refused = start(steps["run"], *stranger, "--cluster-timeout=3", f"--out={lake}/stranger")
        assert "Dask scheduler at tls://" in refused.ends_with(1)

    storage = {"storage_options": store.options}
    changes = jobs.diff(f"{lake}/runs/{{previous}}", f"{lake}/runs/{{date}}", **storage)
    assert {change.doc_id: change.change for change in changes} == news
    first, second = (
        jobs.status(f"{lake}/runs/{date}", **storage).outcome.update for date in months
    )
    assert "no earlier run" in first.fitted_because
    assert second.kept > 10 * second.measured
    for date in months:
        again = jobs.publish(f"{lake}/runs/{date}", f"{lake}/scores", **storage)
        assert (again.dump_date, again.appended, again.version) == (date, False, 2)
