"""`checklist`, and the one meaning of an empty translation."""

import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from polydrift import jobs
from polydrift.jobs.cli import app
from tests.git import DE, EN, TREE, Repository

ENGLISH = {"open": "Open", "hello": "Hello, {name}", "quit": "Quit", "save": "Save"}
GERMAN = {"open": "Öffnen", "hello": "Hallo, {nom}", "quit": ""}


def test_a_run_and_its_tree_give_pages_and_entries(tmp_path, client):
    site = Repository(tmp_path / "site")
    site.commit(
        {f"docs/en/{name}.md": EN for name in "abc"}
        | {"docs/de/a.md": DE, "docs/de/b.md": DE.replace("sind 14", "sind 41")}
        | {"ui/en.json": json.dumps(ENGLISH, indent=1), "ui/de.json": json.dumps(GERMAN, indent=1)}
    )
    jobs.run(site.folder, tmp_path / "run", config=jobs.init(site.folder).file, client=client)
    for target in tmp_path / "run", site.folder:
        printed = CliRunner().invoke(app, ["checklist", str(target), "--json"]).stdout
        [german] = json.loads(printed)["languages"]
        assert german["pages"] == {"total": 3, "current": 1, "to_update": 1, "untranslated": 1}
        assert german["entries"] == {"total": 4, "current": 1, "to_update": 1, "untranslated": 2}
        assert ' "hello": "Hallo, {nom}",' in [row["markup"] for row in german["differences"]]
    markdown = CliRunner().invoke(app, ["checklist", str(tmp_path / "run")]).stdout
    assert "| de | 4 | 1 | 1 | 2 |" in markdown
    assert "- [ ] **docs/de/b.md:9**" in markdown
    assert "- [ ] Translate **docs/en/c.md**." in markdown


@pytest.mark.parametrize(
    ("ending", "source", "empty"),
    [
        ("md", EN, ""),
        ("md", EN, "---\ntitle: Protokolle\n---\n"),
        ("json", json.dumps(ENGLISH), "{}"),
        ("json", json.dumps(ENGLISH), json.dumps(dict.fromkeys(ENGLISH, ""))),
    ],
    ids=["file", "front matter", "bundle", "entries"],
)
def test_an_empty_translation_means_the_same_everywhere(tmp_path, client, ending, source, empty):
    site, tree = Repository(tmp_path / "site"), TREE | {"pattern": "{lang}/{path}.{md,json}"}
    stubs = {"en/stub.md": "---\ntitle: Logs\n---\n", "de/stub.md": "---\ntitle: Protokolle\n---\n"}
    site.commit({f"en/a.{ending}": source, "en/b.md": EN, "de/b.md": DE} | stubs)
    site.write({f"de/a.{ending}": empty})
    jobs.run(site.folder, tmp_path / "run", client=client, **tree)
    rows = pd.read_parquet(tmp_path / "run/differences")
    pair = (site.folder / f"{lang}/a.{ending}" for lang in ("en", "de"))
    checks = jobs.compare(*pair, langs="en,de"), jobs.check_tree(site.folder, since="HEAD", **tree)
    assert set(zip(rows["kind"], rows["flagged"], strict=True)) == {("missing", True)}
    for check in checks:
        assert [(d.check, d.flagged) for d in check.differences] == [
            (c, True) for c in rows["check"]
        ]
