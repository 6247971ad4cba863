import json
import os
import shutil
import socket
import tomllib
from importlib.resources import files

import pandas as pd
import pytest
from typer.testing import CliRunner

from polydrift.jobs.cli import app
from polydrift.jobs.cli.output import printable
from tests.corpus import assert_refused, contents, generated, polydrift, save


def test_the_demo_finds_what_it_planted(demo_run):
    result = polydrift("demo", "--out", demo_run, "--json")
    demo = json.loads(result.stdout)
    assert demo["outcome"]["rows"]["scores"] >= 100
    assert demo["found"] >= 0.9 * len(demo["planted"])
    assert "already done" in result.stderr


def test_topics_are_aligned_across_languages(demo_run):
    themes = tomllib.loads(files("polydrift.jobs.demo").joinpath("words.toml").read_text("utf-8"))
    topics = json.loads(polydrift("topics", demo_run, "--words", "3", "--json").stdout)
    found = [
        theme
        for theme in themes["themes"]
        for topic in topics
        if all(
            set(topic["words"].get(lang, [""])) <= set(words.casefold().split())
            for lang, words in theme.items()
        )
    ]
    assert len({theme["en"] for theme in found}) >= 15


def test_progress_goes_to_standard_error_as_json_lines(source, client, tmp_path):
    flags = ["--scheduler", client.scheduler.address, "--topics", 4, "--sweeps", 12]
    result = polydrift("run", source, "--out", tmp_path, *flags, "--json", "--log-json")
    assert json.loads(result.stdout)["out"] == str(tmp_path)
    events = [json.loads(line) for line in result.stderr.splitlines()]
    sampled = [event for event in events if event.get("stage") == "sample"][-1]
    assert sampled["done"] == 12
    assert "tokens/s" in sampled["message"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["absent.xml.bz2"], r"absent\.xml\.bz2 does not exist"),
        (["--langs", "en,xx"], "xx, but the sources hold de, en, es"),
        (["--langs", "en"], "No document is aligned"),
        (["--topics", "1000000"], "--topics 1000000 is past the limit"),
        (["--source-lang", "fi"], "--source-lang is fi"),
    ],
)
def test_bad_input_gets_a_short_message_and_writes_no_run(source, client, tmp_path, flags, cause):
    out = tmp_path / "run"
    result = polydrift("run", source, *flags, "--out", out, "--scheduler", client.scheduler.address)
    assert_refused(result, cause)
    assert set(contents(out)) <= {"_work/failure.txt"}


def test_two_rows_for_one_view_are_named(client, tmp_path):
    views = generated()[0]
    source = save(pd.concat([views[:3], views[:1]]), tmp_path / "a.parquet")
    flags = ["--out", tmp_path / "run", "--scheduler", client.scheduler.address]
    assert_refused(polydrift("ingest", source, *flags), r"two views .*row 1 and .*row 4")


def test_an_unreachable_scheduler_is_status_1(source, tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        flags = ["--scheduler", address, "--cluster-timeout", 1]
        result = polydrift("run", source, "--out", tmp_path, *flags)
    assert_refused(result, f"Cannot reach the Dask scheduler at {address}", status=1)
    assert set(contents(tmp_path)) == {"_work/failure.txt"}


def test_a_directory_that_is_no_run_is_refused(tmp_path):
    assert_refused(polydrift("top", tmp_path), "is no polydrift run")


def test_escapes_and_direction_marks_are_shown_and_not_obeyed():
    assert printable("a\x1b[2J\x9b\u202eb\nc 東京") == "a\\x1b[2J\\x9b\\u202eb c 東京"


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_redirected_output_is_utf8_under_any_code_page(small_run, tmp_path, form):
    run = shutil.copytree(small_run, tmp_path / "東京")
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    result = polydrift("status", run, *form, env=legacy, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    assert "東京" in result.stdout


def test_a_flag_undoes_a_switch_in_the_settings_file(small_run, tmp_path):
    (config := tmp_path / "a.toml").write_text("differences = true")

    def top(*flags):
        return json.loads(CliRunner().invoke(app, ["top", str(small_run), "--json", *flags]).stdout)

    assert top(f"--config={config}") == top("--differences") != top()
    assert top(f"--config={config}", "--no-differences") == top()
