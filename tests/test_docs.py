"""The manual against the product."""

import re
import shlex
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import typer
from typer.testing import CliRunner

from docs import generate_commands
from polydrift import jobs
from polydrift.align.knowledge import Options
from polydrift.checks import interface
from polydrift.ingest.structure import blocks_of
from polydrift.jobs.cli import app
from polydrift.jobs.demo.dump_writer import write_dump
from polydrift.jobs.demo.wiki import generate_wiki
from polydrift.pipeline.settings.signals import IgnoreSettings
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.storage.location import Location
from polydrift.text import documents
from tests.corpus import generated
from tests.git import Repository
from tests.mirror import serve

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def commands(page):
    script = "".join(blocks(page, "(?:sh|bash|console)")).replace("\\\n", " ")
    lines = re.findall(r"(?:^|uv run )polydrift ([^>|&;\n]*)", script, re.M)
    return [shlex.split(line, comments=True) for line in lines]


def follow(page, client, **more_flags):
    """Run a page's commands, with few sweeps and on the tests' cluster."""
    quick = ["--scheduler", client.scheduler.address, "--sweeps", "40"]
    more_flags |= {"run": [*quick, "--sync-every", "5"], "score": quick}
    for words in commands(ROOT / "docs" / page):
        result = CliRunner().invoke(app, words + more_flags.get(words[0], []))
        assert result.exit_code == 0, (words, result.output)
        assert result.stdout.strip()


def test_the_reference_is_current():
    assert generate_commands.PAGE.read_text() == generate_commands.page()
    assert generate_commands.CHECKS_PAGE.read_text() == generate_commands.checks_page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_lead_somewhere(page):
    known = typer.main.get_command(app).commands
    for name, *words in commands(page):
        assert name.startswith("-") or known[name].make_context(name, words).params
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_column_of_a_run_is_described(demo_run):
    sections = re.split(r"^## `", (ROOT / "docs" / "tables.md").read_text(), flags=re.M)
    for name in set(jobs.open_run(demo_run).tables) - {"evidence"}:
        [section] = [section for section in sections if section.startswith(f"{name}/")]
        assert [
            c for c in pq.read_table(demo_run / name).column_names if f"`{c}`" not in section
        ] == []


def test_the_guide_to_wikipedias(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = generate_wiki().pages
    for code, lang in (("fo", "de"), ("is", "es")):
        write_dump(Location.of("published"), code, "20260101", pages[lang])
    with serve() as mirror:
        mirror.publish_folder(tmp_path / "published")
        follow("wikipedia.md", client, fetch=["--mirror", mirror.url])
    assert (tmp_path / "report.html").exists()


def test_the_guide_to_translations(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    views = generated()[0]
    translated = views.groupby("doc_id").size().idxmax()
    for view in views.replace({"doc_id": {translated: "install"}}).itertuples():
        file = Path("site/content", view.lang, "guide", f"{view.doc_id}.md")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\ntitle: {view.title}\n---\n{view.text}")
    site = Repository(Path("site"))
    site.git("branch", "origin/main", site.commit({}))
    site.commit({"NOTICE": "An edit that leaves no translation behind."})
    follow("translations.md", client)
    Path("quiet.toml").write_text(blocks(ROOT / "docs" / "translations.md", "toml")[0])
    assert IgnoreSettings.load(config="quiet.toml").options("en").is_disabled("link", "de")
    assert (tmp_path / "runs" / "change" / "_manifest.json").exists()


def test_the_checker_that_the_architecture_page_adds_works():
    names = {**vars(interface), **vars(documents)}
    exec(blocks(ROOT / "docs" / "architecture.md", "python")[0], names)
    views = pa.table(
        {"doc_id": ["a", "a"], "lang": ["de", "en"], "text": ["Gut.\n\nTODO", "Good."]}
    )
    pages = documents.Documents.of(views, blocks_of, ["en", "de"], "en")
    knowledge = nothing_learned(["en", "de"], Options("en"))
    [found] = examine(pages, knowledge, checkers=[names["Notes"]()]).differences
    assert (found.lang, found.line, found.flagged) == ("de", 3, True)
