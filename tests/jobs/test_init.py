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
VERSIONED = "i18n/de/docusaurus-plugin-content-docs/version-1.0"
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
    "versioned docusaurus": (
        f"docs/a.md {DOCUSAURUS}/a.md versioned_docs/version-1.0/a.md {VERSIONED}/a.md",
        "README.md",
    ),
    "only a release is translated": (
        f"versioned_docs/version-1.0/a.md versioned_docs/version-2.0/a.md {VERSIONED}/a.md",
        "docs/a.md",
    ),
    "like names in two sections": (
        f"docs/a.md {DOCUSAURUS}/a.md blog/a.md i18n/de/docusaurus-plugin-content-blog/a.md",
        "README.md",
    ),
    "a repository for each": ("react.org/src/a.md de.react.org/src/a.md", "notes.md"),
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
    assert len({(view.doc_id, view.lang) for view in views}) == len(views)


SITES = {
    "mkdocs.yml": """
        theme: {name: material, language: en}
        markdown_extensions: [{emoji: {index: !!python/name:material.emoji.twemoji }}]
        plugins:
          - search
          - i18n:
              languages: [{locale: en}, {locale: de, default: true}]
    """,
    "old/mkdocs.yml": "plugins: {i18n: {default_language: de}}",
    "web/astro.config.mjs": """starlight({
        // defaultLocale: 'en',
        defaultLocale: 'root',
        locales: { en: { lang: 'en' }, root: { label: 'Deutsch', lang: 'de' } } })""",
    "astro.config.ts": "starlight({ defaultLocale: 'de', locales: { en: { lang: 'en' } } })",
    "docs/.vitepress/config.mts": "({ locales: { en: { lang: 'en' }, root: { lang: 'de' } } })",
    ".vitepress/config/index.ts": "({ lang: 'de', locales: { en: { lang: 'en' } } })",
    "docusaurus.config.js": "i18n: { defaultLocale: 'de', locales: ['de', 'en'] }",
    "_config.yml": "default_lang: de",
}


@pytest.mark.parametrize("name", SITES)
def test_each_generator_names_the_source_language(tmp_path, name):
    write(tmp_path, "docs/de/a.md docs/en/a.md")
    assert jobs.init(tmp_path).source_lang == "en"
    (Location.of(tmp_path) / name).write(SITES[name].encode())
    assert jobs.init(tmp_path, overwrite=True).source_lang == "de"


def test_hugo_gives_each_language_a_folder(tmp_path):
    write(tmp_path, "content/english/a.md content/deutsch/a.md")
    (tmp_path / "hugo.toml").write_text(
        "[languages.en]\ncontentDir = 'content/english'\n"
        "[languages.de]\ncontentDir = 'content/deutsch/'"
    )
    s = IngestSettings.load(config=jobs.init(tmp_path).file)
    [piece] = tree_pieces(Location.of(tmp_path), s.pattern, [], None, s.source_lang, s.root)
    assert [(view.doc_id, view.lang) for view in piece.views] == [("a", "de"), ("a", "en")]


def test_translations_that_cannot_be_read_are_named(tmp_path, caplog):
    write(tmp_path, "manual/en/a.adoc manual/de/a.adoc src/os/index.js src/index.js")
    with pytest.raises(jobs.InputError, match=r"manual/.* reads no \.adoc files"):
        jobs.init(tmp_path)
    write(tmp_path, "docs/en/a.md docs/de/a.md docs/de/lone.md")
    assert jobs.init(tmp_path).other_patterns == ["manual/{lang}/{path}.adoc"]
    assert "manual/{lang}/{path}.adoc looks like translations" in caplog.text
    assert "no source: 1, such as docs/de/lone.md" in caplog.text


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
