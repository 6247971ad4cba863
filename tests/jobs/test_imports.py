"""A command loads no heavy library that it does not use, and a small input needs no compiler."""

import os
import subprocess
import sys

import pytest

from tests.git import DE, EN, FLAGS, NEW_EN, Repository

HEAVY = {"dask", "distributed", "httpx", "llvmlite", "matplotlib", "numba", "pandas", "scipy"}
MAIN = """
import atexit, sys
from polydrift.jobs.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""


@pytest.fixture
def loaded(tmp_path):
    """Gives the modules of a command that has no compiled kernel to be had."""

    def run(*arguments, status=0):
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels"), "POLYDRIFT_COMPILE": ""}
        command = [sys.executable, "-c", MAIN, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
        assert done.returncode == status, done.stderr
        modules = set(done.stderr.splitlines()[-1].split())
        assert "typer" in modules
        return modules

    return run


def test_help(loaded):
    assert not loaded("--help") & {*HEAVY, "numpy", "pyarrow", "fsspec"}


def test_compare_and_the_gate(loaded, tmp_path):
    site = Repository(tmp_path / "site")
    base = site.commit({"en/logs.md": EN, "de/logs.md": DE})
    site.write({"en/logs.md": f"{EN.replace('14', '30')}\n{NEW_EN}"})
    pair = site.folder / "en/logs.md", site.folder / "de/logs.md", "--langs", "en,de"
    modules = loaded("compare", *pair, status=3)
    assert not modules & {*HEAVY, "pyarrow.parquet", "polydrift.jobs.cli.run"}
    for which in ("--since", base), ("--all",):
        assert not loaded("check", site.folder, *which, *FLAGS, status=3) & HEAVY


def test_a_catalogue(loaded, data):
    file = data / "catalogues/po/missed.de.po"
    assert not loaded("compare", file, "--langs", "en,de", status=3) & HEAVY


@pytest.mark.parametrize("command", ["top", "status", "topics", "check", "diff"])
def test_reading_a_run(loaded, demo_run, command):
    runs = [demo_run] * (1 + (command == "diff"))
    assert not loaded(command, *runs, status=3 * (command == "check")) & HEAVY


def test_the_list_of_checks(loaded):
    assert not loaded("checks") & HEAVY


def test_arrow_still_makes_a_data_frame_after_pandas_was_hidden():
    code = (
        "from polydrift.jobs.cli.without_pandas import keep_arrow_from_importing_pandas as hide\n"
        "hide(); import pyarrow as pa\n"
        "print(pa.table(pa.table({'a': [1.0, None]}).to_pandas()).to_pydict())"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"{'a': [1.0, None]}\n"


def test_compare_with_a_model(loaded, demo_run, tmp_path):
    (tmp_path / "en.md").write_text(EN)
    (tmp_path / "de.md").write_text(DE.replace("14", "30"))
    pair = tmp_path / "en.md", tmp_path / "de.md", "--langs", "en,de"
    assert not loaded("compare", *pair, "--model", demo_run, status=3) & HEAVY
