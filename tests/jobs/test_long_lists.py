"""What is printed stays readable however many faults a catalogue has, and tells of the rest."""

import json
import re

import pytest
from typer.testing import CliRunner

from polydrift import jobs
from polydrift.jobs.cli import app, sarif
from tests.git import Repository

N = 600
TREE = "--pattern", "{lang}/{path}.json", "--source-lang", "en"


def printed(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code in (0, 3), result.output
    return result.stdout


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each file is one line. German lacks nearly all, and French has one fault, at its end."""
    en = {f"key{n}": f"Open file {n} of {{name}}" for n in range(N)}
    en["link"] = f"See https://example.org/{'a' * 5000} {'and more ' * 500}"
    fr = {key: text.replace("Open file", "Ouvrir le fichier") for key, text in en.items()}
    de = {"key599": "Datei 599 öffnen", "link": "Siehe " + "und mehr " * 500}
    site = Repository(tmp_path_factory.mktemp("site"))
    files = {"en": en, "de": de, "fr": fr | {"key598": "Ouvrir le fichier 8 de {name}"}}
    site.commit({f"{lang}/app.json": json.dumps(entries) for lang, entries in files.items()})
    return site.folder


@pytest.fixture(scope="module")
def run(site, client, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    jobs.run(site, out, pattern=TREE[1], source_lang="en", client=client)
    return out


def assert_abridged(*command):
    short, full = printed(*command), printed(*command, "--full")
    assert len(short) < 20_000
    assert "add --full" in short
    assert "add --full" not in full
    # A rare fault is not lost among the common ones.
    assert "“key599” lacks the placeholder" in short
    shown, of_all = (text.count("is not in the file") for text in (short, full))
    assert shown + int(re.search(r"absent\\?_entry (\d+)", short)[1]) == N - 1
    return short, of_all


def test_compare(site):
    pair = site / "en/app.json", site / "de/app.json"
    assert assert_abridged("compare", *pair, "--langs", "en,de")[1] == N - 1


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_the_gate(site, form):
    short, of_all = assert_abridged("check", site, "--all", *TREE, "--format", form)
    assert "The fr entry “key598”" in short
    assert of_all == N - 1 or form == "markdown"


def test_an_annotation_of_a_file_that_is_one_line(site):
    short, _ = assert_abridged("check", site, "--all", *TREE, "--format", "github")
    assert "The fr entry “key598”" in short


def test_sarif_keeps_to_githubs_limit(site, monkeypatch):
    monkeypatch.setattr(sarif, "_MOST_RESULTS", 100)
    found = json.loads(printed("check", site, "--all", *TREE, "--json"))["differences"]
    [own] = json.loads(printed("check", site, "--all", *TREE, "--format", "sarif"))["runs"]
    [note] = own["invocations"][0]["toolExecutionNotifications"]
    assert len(own["results"]) == 100
    assert f"Left out: {len(found) - 100} " in note["message"]["text"]


@pytest.mark.parametrize(
    "command", ["explain RUN app", "check RUN", "checklist RUN", "top RUN --differences --lang de"]
)
def test_reading_a_run(run, command):
    words = [run if word == "RUN" else word for word in command.split()]
    assert assert_abridged(*words)[1] == N - 1
