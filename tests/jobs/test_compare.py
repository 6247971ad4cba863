import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from polydrift import jobs
from polydrift.jobs.cli import app
from tests.git import DE, EN, NEW_EN


@pytest.fixture
def pair(tmp_path):
    def write(source=EN, translation=DE, ending=".md"):
        files = tmp_path / f"source{ending}", tmp_path / f"translation{ending}"
        for file, text in zip(files, (source, translation), strict=True):
            file.write_text(text)
        return [str(file) for file in files]

    return write


def command(files, *flags):
    return CliRunner().invoke(app, ["compare", *files, "--langs", "en,de", *flags])


def test_a_faithful_pair_passes(pair):
    result = command(pair())
    assert (result.exit_code, result.stdout) == (0, "No difference found.\n")


def test_a_difference_is_shown_side_by_side(pair):
    result = command(pair(EN.replace("--keep 14", "--days 30")))
    assert result.exit_code == 3
    assert any(
        "--⟦days 30⟧" in line and "de:12" in line and "--⟦keep 14⟧" in line
        for line in result.stdout.splitlines()
    )


def test_json_has_both_places_and_a_rule_hides_it(pair):
    files = pair(f"{EN}\n{NEW_EN}")
    [row] = json.loads(command(files, "--json").stdout)["differences"]
    assert (row["kind"], row["reference_line"], row["line"]) == ("missing", 22, 20)
    assert [row["reference_file"], row["file"]] == files
    assert command(files, "--ignore", "backup").exit_code == 0


def test_each_case_of_the_corpus(data, pair):
    for line in (data / "drift/cases.jsonl").read_text().splitlines():
        case = json.loads(line)
        found = jobs.compare(*pair(case["source"], case["translation"]), langs=["en", case["lang"]])
        assert found.flagged == bool(case["expect"]), case["id"]
        assert not case["expect"] or any(
            case["expect"]["holds"] in f"{d.text} {d.reference_text}"
            for d in found.differences
            if d.flagged and d.kind == case["expect"]["kind"]
        ), case["id"]


def test_a_model_is_used_without_dask(pair, small_run):
    script = (
        "import sys; from polydrift import jobs;"
        f"print(jobs.compare(*sys.argv[1:], langs='en,de', model={str(small_run)!r}).flagged,"
        "'dask' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, *pair(f"{EN}\n{NEW_EN * 3}")])
    assert output.split() == [b"True", b"False"]
    with pytest.raises(jobs.InputError, match="but not sw"):
        jobs.compare(*pair(), langs="en,sw", model=small_run)


@pytest.mark.parametrize(
    ("files", "langs", "message"),
    [
        ({}, "en", "as in en,de"),
        ({"ending": ".pdf"}, "en,de", "ends in none of"),
        ({"source": "<!-- To do. -->"}, "en,de", "holds no text"),
    ],
)
def test_bad_input_is_named(pair, files, langs, message):
    with pytest.raises(jobs.InputError, match=message):
        jobs.compare(*pair(**files), langs=langs)


@pytest.mark.parametrize("case", ["front-matter-prose", "front-matter-broken"])
def test_front_matter_is_compared(data, tmp_path, case):
    lines = (data / "drift/pages.jsonl").read_text().splitlines()
    [page] = [page for page in map(json.loads, lines) if page["id"] == case]
    for name in "source", "translation":
        (tmp_path / f"{name}.md").write_text(page[name])
    files = tmp_path / "source.md", tmp_path / "translation.md"
    [found] = [d for d in jobs.compare(*files, langs=["en", page["lang"]]).differences if d.flagged]
    assert found.kind == page["expect"]["kind"]
    assert page["expect"]["holds"] in f"{found.text} {found.reference_text}"


def test_wiki_files_are_independent_articles(pair):
    born = "{{Infobox|name=Ada}}\n'''Ada Quill''' (%s 3 May %d – 9 June 1901) was a [[poet]]."
    ours, theirs = born % ("born", 1820), born % ("*", 1820) + "\n\nSie schrieb 12 Bücher."
    assert command(pair(ours, theirs, ".wiki")).exit_code == 0
    result = command(pair(ours, born % ("*", 1828), ".wiki"), "--json")
    assert {row["kind"] for row in json.loads(result.stdout)["differences"]} == {"conflict"}


@pytest.mark.parametrize(
    ("wikitext", "message"), [("#REDIRECT [[A]]", "is a redirect"), ("{{stub}}", "holds no text")]
)
def test_a_wiki_file_that_is_no_article_is_refused(pair, wikitext, message):
    with pytest.raises(jobs.InputError, match=message):
        jobs.compare(*pair("Text.", wikitext, ".wiki"), langs="en,de")


def test_wikitext_is_not_compared_with_a_page(pair):
    with pytest.raises(jobs.InputError, match="only with wikitext"):
        jobs.compare(pair()[0], pair(ending=".wiki")[1], langs="en,de")
