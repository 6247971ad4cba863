"""The project as users get it: built, and installed outside the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests import needs

ROOT = Path(__file__).parent.parent
FOLDERS = ("ingest", "jobs", "lexicon", "pipeline", "sampler", "storage", "text")
FOLDERS += ("align", "checks", "kernels", "scoring", "search")


def run(*command, stream="stdout", **options):
    clean = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
    result = subprocess.run(command, capture_output=True, text=True, env=clean, **options)
    assert result.returncode == 0, result.stderr
    return getattr(result, stream)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a source distribution, so that nothing stale in `build/` can hide a gap."""
    folder = tmp_path_factory.mktemp("dist")
    run(needs.program("uv"), "build", "--out-dir", folder, ROOT)
    [built] = folder.glob("*.whl")
    return built


def test_the_wheel_holds_every_source_file_and_no_other(wheel):
    sources = {
        f"polydrift/{file.relative_to(ROOT)}"
        for folder in FOLDERS
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    names = zipfile.ZipFile(wheel).namelist()
    assert {name for name in names if name.startswith("polydrift/")} == sources


def test_the_demo_runs_from_the_wheel_with_no_extras(wheel, tmp_path):
    uv, environment = needs.program("uv"), tmp_path / "environment"
    run(uv, "venv", environment, cwd=tmp_path)
    pins = ROOT / "constraints.txt"
    run(uv, "pip", "install", "--python", environment, "--constraints", pins, wheel, cwd=tmp_path)
    printed = run(environment / "bin" / "polydrift", "demo", cwd=tmp_path)
    assert "planted faults" in printed
    assert (tmp_path / "polydrift-demo" / "report.html").exists()

    quick = "--documents=40", "--topics=3", "--compare-topics=3", "--sweeps=4", "--workers=1"
    evaluate = environment / "bin" / "polydrift", "evaluate", "polydrift-demo", "--out=e", *quick
    first, *_ = run(*evaluate, cwd=tmp_path, stream="stderr").splitlines()
    assert first.endswith('pip install ".[plots]"')
    written = {path.name for path in (tmp_path / "e").iterdir()}
    assert "detection" in written
    assert "plots" not in written


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize(
    "platform", ["x86_64-manylinux_2_28", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"]
)
def test_the_pinned_versions_install_without_a_compiler(python, platform):
    resolved = run(
        *(needs.program("uv"), "pip", "compile", "pyproject.toml", "--only-binary", ":all:"),
        *("--constraints", "constraints.txt", "--python", sys.executable),
        *("--python-version", python, "--python-platform", platform),
        # Its makers publish no wheel for 3.14, as docs/dumps.md says.
        *(["--no-binary", "mwparserfromhell"] if python == "3.14" else []),
        *(f"--extra={extra}" for extra in ("delta", "plots", "s3", "stem", "xlsx")),
        cwd=ROOT,
    )
    assert "numba==" in resolved
