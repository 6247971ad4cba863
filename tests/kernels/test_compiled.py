"""A cache that cannot be used costs a compilation, and nothing else."""

import importlib
import shutil
import sys
import time

import numba
import pytest

import polydrift

KERNEL = """
from polydrift.kernels.compiled import compiled

@compiled
def double(x):
    return 2 * x
"""
PART = """
from polydrift.kernels.compiled import inlined

@inlined
def factor():
    return {}
"""


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    """Gives the kernel as a new process would. Its cache can lie in `__pycache__` alone."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    source = tmp_path / "kernel.py"
    source.write_text(KERNEL)
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(source))
    monkeypatch.syspath_prepend(tmp_path)

    def load():
        monkeypatch.delitem(sys.modules, "kernel", raising=False)
        return importlib.import_module("kernel").double

    return load


def test_no_folder_can_be_written(kernel, tmp_path):
    (tmp_path / "__pycache__").touch()  # which stops root too
    assert kernel()(2) == 4


def test_the_folder_is_lost_after_the_import(kernel, tmp_path):
    double = kernel()
    shutil.rmtree(tmp_path / "__pycache__")
    (tmp_path / "__pycache__").touch()
    assert double(2) == 4


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_cut_off_file_is_replaced(kernel, tmp_path, ending):
    kernel()(2)
    [file] = tmp_path.glob(f"__pycache__/*.{ending}")
    file.write_bytes(file.read_bytes()[:100])
    for hits in (0, 1):
        double = kernel()
        assert (double(2), double.dispatcher.stats.cache_hits.total()) == (4, hits)


def test_an_edit_to_an_imported_part_is_noticed(kernel, tmp_path, monkeypatch):
    monkeypatch.setattr(polydrift, "__path__", [*polydrift.__path__, str(tmp_path)])
    calling = KERNEL.replace("2 * x", "factor() * x")
    (tmp_path / "kernel.py").write_text(f"from polydrift.part import factor\n{calling}")
    for factor in (2, 30):
        (tmp_path / "part.py").write_text(PART.format(factor))
        monkeypatch.delitem(sys.modules, "polydrift.part", raising=False)
        assert kernel()(1) == factor


def test_old_code_is_not_stored_for_a_file_that_changed_after_its_import(kernel, tmp_path):
    old = kernel()
    time.sleep(0.02)  # a file's clock is coarse
    (tmp_path / "kernel.py").write_text(KERNEL.replace("2 * x", "30 * x"))
    assert (old(1), kernel()(1)) == (2, 30)
