"""Kernels that were compiled for a family of CPUs, as an image holds them."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

from tests import needs

KERNEL = """
from polydrift.kernels.compiled import compiled

@compiled
def double(x):
    return 2 * x

assert double(2) == 4
"""
# Not even root may write there.
READ_ONLY = "sh", "-c", 'mount --bind -o ro "$NUMBA_CACHE_DIR" "$NUMBA_CACHE_DIR" && "$@"', "sh"


def test_a_read_only_cache_gives_the_fastest_code_that_the_cpu_can_run(tmp_path):
    if platform.system() != "Linux" or os.geteuid():
        needs.missing("a read-only mount needs root on Linux")
    if " avx2" not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this CPU can run only one of the targets")
    (tmp_path / "kernel.py").write_text(KERNEL)

    def last_file(*wrapper, **numba):
        """Return what numba last did with a file of machine code, and that file's number."""
        numba |= {"CACHE_DIR": str(tmp_path / "cache"), "DEBUG_CACHE": "1"}
        env = os.environ | {f"NUMBA_{name}": value for name, value in numba.items()}
        command = [*wrapper, sys.executable, tmp_path / "kernel.py"]
        words = subprocess.check_output(command, env=env, text=True).splitlines()[-1].split()
        return words[2], int(words[-1].split(".")[-2])

    assert last_file(CPU_NAME="generic") == ("saved", 1)
    assert last_file(CPU_NAME="x86-64-v3", CPU_FEATURES="") == ("saved", 2)
    assert last_file("unshare", "--mount", *READ_ONLY) == ("loaded", 2)
    assert last_file("unshare", "--mount", *READ_ONLY, ENABLE_AVX="0") == ("loaded", 1)
