import json

import pytest
from typer.testing import CliRunner

from polydrift import jobs
from polydrift.ingest.trees import tree_pieces
from polydrift.jobs.cli import app
from polydrift.pipeline.settings.corpus import IngestSettings
from polydrift.storage.location import Location
from tests.git import DE, EN

DOCUSAURUS = "i18n/de/docusaurus-plugin-content-docs/current"
# Each has its files, and then those that are to be left alone.
LAYOUTS = {
    "folders": ("content/en/a.md content/de/a.md content/en/b/c.md", "README.md public/de/a.html"),
    "built too": ("en/a.md de/a.md", "site/en/a.html site/de/a.html site/de/b.html"),
    "suffixes": ("docs/a.md docs/a.de.md docs/b/c.md docs/b/c.de.md", "README.md"),
    "all suffixes": ("a.en.md a.de.md", "notes.txt"),
    "readme": ("README.md README_de.md", "setup.py"),
    "default at the top": ("docs/a.md docs/b.mdx docs/de/a.md", "node_modules/x/de/a.md"),
    "kernel": ("doc/a.rst doc/b/c.rst doc/translations/de_DE/b/c.rst", "README.rst"),
    "docusaurus": (f"docs/a.md docs/b.mdx {DOCUSAURUS}/a.md", "README.md i18n/de/code.json"),
    "sphinx": ("docs/locale/de/LC_MESSAGES/a/b.po", "docs/a/b.rst"),
    "django": ("a/locale/de/LC_MESSAGES/x.po b/c/locale/de/LC_MESSAGES/x.po", "README.md"),
    "gnu": ("po/de.po", "po/app.pot"),
    "xliff": ("src/messages.de.xlf", "angular.json"),
    "rails": ("config/locales/en.yml config/locales/de.yml", "config/database.yml"),
    "i18next and pages": ("ui/en/x.json ui/de/x.json docs/en/a.md docs/de/a.md", "package.json"),
}


def write(folder, names):
    for name in names.split():
        (Location.of(folder) / name).write((DE if "de" in name.lower() else EN).encode())


@pytest.mark.parametrize(("files", "others"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_settings_read_the_translations_and_nothing_else(tmp_path, files, others):
    write(tmp_path, f"{files} {others}")
    s = IngestSettings.load(config=jobs.init(tmp_path).file)
    pieces = tree_pieces(Location.of(tmp_path), s.pattern, [], s.default_lang, s.source_lang)
    views = [view for piece in pieces for view in piece.views]
    assert {view.path for view in views} == set(files.split())
    english = {view.doc_id for view in views if view.lang == "en"}
    assert {view.doc_id for view in views if view.lang.startswith("de")} <= english
    assert len({view.lang for view in views}) == 2


def test_the_site_names_its_main_language_or_the_user_does(tmp_path):
    (Location.of(tmp_path) / "content/a.md").write(DE.encode())
    write(tmp_path, "content/a.en.md")
    with pytest.raises(jobs.InputError, match="--source-lang"):
        jobs.init(tmp_path)
    (tmp_path / "hugo.toml").write_text("defaultContentLanguage = 'de'")
    result = CliRunner().invoke(app, ["init", str(tmp_path), "--json"])
    assert json.loads(result.stdout)["default_lang"] == "de"


def test_nothing_is_overwritten_or_guessed(tmp_path):
    write(tmp_path, "a.md docs/b.md")
    (tmp_path / "a_id.md").write_text("This is the number that you can use for it.")
    with pytest.raises(jobs.InputError, match="No files"):
        jobs.init(tmp_path)
    (tmp_path / "polydrift.toml").write_text("topics = 3")
    with pytest.raises(jobs.InputError, match="--overwrite"):
        jobs.init(tmp_path)
