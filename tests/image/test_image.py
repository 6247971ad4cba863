"""The image that deploy/Dockerfile builds. `.ci/image` builds it, and then runs these tests."""

import json
import re
import shutil
from contextlib import ExitStack, closing

import corpora
import pyarrow.parquet as pq
import pytest

from polydrift.jobs.demo.dump_writer import write_dump
from polydrift.jobs.demo.wiki import generate_wiki
from polydrift.storage.location import Location
from tests import mirror, needs
from tests.corpus import QUICK, generated, save, table
from tests.git import DE, EN, FLAGS, NEW_EN, Repository
from tests.image.containers import Image
from tests.operations.compose import Compose
from tests.operations.processes import Process, Store
from tests.operations.runs import tables

# numba then names each file that it loads from its cache.
TRACED = {"NUMBA_DEBUG_CACHE": "1"}
# The C library's own exp and log round differently with FMA, whichever kernels call them.
WITHOUT_FMA = {"GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX,-AVX2,-FMA"}
# An emulator would not follow a run into other processes.
IN_ONE_PROCESS = f"""import sys, distributed
from polydrift import jobs
with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
    jobs.run("/mnt/views.parquet", sys.argv[1], client=client, **{QUICK})
"""
# A second or two is nothing to the jobs that compile these: `evaluate`, and a model of gigabytes.
LEFT_OUT = {"estimates._held_out", "slices._copy_rows"}
TARGETS = re.compile(rb"generic|x86-64-v3")


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    with closing(Image("polydrift", tmp_path_factory.mktemp("containers"))) as image:
        yield image


@pytest.fixture
def shared(tmp_path):
    """A folder that root owns, and in which any user may write."""
    (folder := tmp_path / "shared").mkdir()
    folder.chmod(0o777)
    return folder


def test_it_prints_its_help_and_is_not_root(image):
    assert "Usage: polydrift" in image.run(*image.config["Cmd"])
    assert image.run("id", "--user") == "10001\n"


def test_the_services_run_the_demo_with_read_only_roots(image, shared, tmp_path):
    image.run("polydrift", "demo", "--workers=1", "--out=/mnt/demo", shared=shared)
    assert image.compiled() == []
    top = image.run("polydrift", "top", "/mnt/demo", "--limit=999", "--json", shared=shared)
    with ExitStack() as stack:
        compose = Compose(tmp_path, stack, image)
        compose.up("demo")
        assert "planted faults" in compose.running["demo"].ends_with(0)
        assert compose.top() == json.loads(top)
        publish = "polydrift", "publish", "s3://polydrift/demo", "s3://polydrift/lake"
        compose.run("demo", publish).ends_with(0)
        assert "Traceback" not in "".join(service.output for service in compose.running.values())


def test_it_fetches_into_a_bucket_with_a_read_only_root(image, tmp_path):
    write_dump(Location.of(tmp_path / "dumps"), "de", "20260101", generate_wiki(50).pages["de"])
    (tmp_path / "store").mkdir()
    store = Store(tmp_path / "store")
    with store.server, mirror.serve() as server:
        server.publish_folder(tmp_path / "dumps")
        fetch = "polydrift", "fetch", "de", "--out=s3://lake/dumps", f"--mirror={server.url}"
        env = store.variables | {"AWS_EC2_METADATA_DISABLED": "true"}
        with Process(*image.command(fetch, env, read_only=True)) as process:
            process.ends_with(0)
        [pages] = (tmp_path / "dumps").rglob("*pages-articles*.xml.bz2")
        [fetched] = store.fs.glob(f"lake/dumps/**/{pages.name}")
        assert store.fs.cat_file(fetched) == pages.read_bytes()


@pytest.mark.parametrize(
    "options", [{}, {"user": "4711", "read_only": True}], ids=["as built", "as a stranger"]
)
def test_it_reads_the_history_of_another_users_checkout(image, shared, options):
    site = Repository(shared / "site")
    site.commit({"en/a.md": EN, "de/a.md": DE})
    site.commit({"en/a.md": EN.replace("every night", "once an hour") + "\n" + NEW_EN})

    def run(*arguments, status=0):
        command = "polydrift", *arguments, *FLAGS
        return image.run(*command, status=status, shared=shared, **options)

    assert "Rotation pauses" in run("check", "/mnt/site", "--since=HEAD~", status=3)
    run("run", "/mnt/site", "--history", "--workers=1", "--out=/mnt/run")
    assert "source_changed" in set(table(shared / "run", "differences")["check"])
    assert image.compiled() == []


def test_real_input_waits_for_no_compiler(image, shared, data):
    corpora.write_site("otel", shared / "site", 15)
    pq.write_table(corpora.aligned("fulltext", documents=40), shared / "articles.parquet")
    for source in ["/mnt/site", *FLAGS], ["/mnt/articles.parquet"]:
        run = "polydrift", "run", *source, "--out=/mnt/run", "--overwrite", "--workers=1"
        image.run(*run, shared=shared)
        image.run("polydrift", "report", "/mnt/run", "--out=/mnt/report.html", shared=shared)
    image.run("polydrift", "check", "/mnt/site", *FLAGS, "--all", status=3, shared=shared)
    assert image.compiled() == []


def test_it_holds_every_kernel_for_both_targets(image):
    sources = image.root.glob("opt/polydrift/lib/*/site-packages/polydrift/**/*.py")
    kernels = {
        f"{file.stem}.{name}"
        for file in sources
        for name in re.findall(r"^@compiled\ndef (\w+)", file.read_text(), re.MULTILINE)
    }
    assert len(kernels) > 10
    held = {
        index.name.partition("-")[0]
        for index in image.root.glob("var/cache/polydrift/*/*.nbi")
        if len(set(TARGETS.findall(index.read_bytes()))) == 2
    }
    assert kernels - held <= LEFT_OUT


@pytest.mark.timeout(900)
def test_a_cpu_without_avx_loads_other_kernels_and_writes_the_same_tables(image, shared):
    shutil.copy(needs.program("qemu-x86_64-static"), shared / "qemu")
    save(generated(100)[0], shared / "views.parquet")

    def loaded(name, *emulator):
        python = "/opt/polydrift/bin/python", "-c", IN_ONE_PROCESS, f"/mnt/{name}"
        env = TRACED | WITHOUT_FMA
        output = image.run(*emulator, *python, env=env, read_only=True, shared=shared)
        return set(re.findall(r"data loaded from '(.*?)'", output))

    new, old = loaded("new"), loaded("old", "/mnt/qemu", "-cpu", "Nehalem")
    assert len(new) == len(old) > 10
    assert new.isdisjoint(old)
    assert tables(shared / "old") == tables(shared / "new")
