"""`accept`, and the lock in every command that finds differences."""

import json
import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from polydrift import jobs
from polydrift.align.knowledge import Options
from polydrift.align.revisions.acceptance import Acceptance
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.trees import TreeFile, tree_views
from polydrift.ingest.trees.formats import read_content
from polydrift.jobs.cli import app
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.text.documents import Documents, Place
from tests.catalogues import po
from tests.git import DE, EN, FLAGS, NEW_DE, NEW_EN, TREE, Repository

HOURLY, LOCAL = EN.replace("every night", "every hour"), DE.replace("sind 14", "sind 30")


@pytest.fixture
def site(tmp_path):
    repository = Repository(tmp_path / "site")
    repository.commit(
        {f"{lang}/{n}.md": own for n in "ab" for lang, own in (("en", EN), ("de", DE))}
    )
    return repository


def flagged(site, **settings):
    check = jobs.check_tree(site.folder, **TREE | (settings or {"all": True}))
    return [(d.file, d.check, d.line) for d in check.differences if d.flagged]


def documents(pages, lines):
    files = zip(("en", "de"), map("\n\n".join, pages), strict=True)
    rows = [(TreeFile(lang, "a", lang), "", read_content(own, ".md")) for lang, own in files]
    return Documents.of(tree_views(rows, {rows[1][0]: lines}), blocks_of, ["en", "de"], "en")


def accept(site, *arguments):
    return CliRunner().invoke(app, ["accept", str(site.folder), *map(str, arguments), *FLAGS])


def test_every_command_honours_it_until_either_side_changes(site, client, tmp_path):
    def outcomes(name):
        pair = site.folder / "en/a.md", site.folder / "de/a.md"
        jobs.run(site.folder, tmp_path / name, history=True, client=client, **TREE)
        rows = pd.read_parquet(tmp_path / name / "differences")
        gate = flagged(site, since="HEAD")
        return {jobs.compare(*pair, langs="en,de").flagged, rows["flagged"].any(), bool(gate)}

    site.write({"de/a.md": LOCAL, "en/a.md": HOURLY})
    assert outcomes("before") == {True}
    assert accept(site, "de/a.md").exit_code == 0
    assert outcomes("after") == {False}
    site.write({"de/a.md": LOCAL.replace("Prüfen Sie", "Prüfe").replace("Zahl der", "Zahl\nder")})
    assert flagged(site) == []
    site.write({"de/a.md": LOCAL.replace("Voreingestellt", "Üblich")})
    assert flagged(site) == flagged(site, since="HEAD") == [("de/a.md", "number", 9)]
    site.write({"de/a.md": LOCAL, "en/a.md": HOURLY.replace("default", "usual number")})
    assert ("de/a.md", "number", 9) in flagged(site)


@pytest.mark.parametrize(
    ("edit", "update", "expected"),
    [
        (("every night", "every hour"), ("Nacht", "Stunde"), ("lock_changed", 5)),
        (("Rotating", "Deleting"), ("rotieren", "löschen"), ("lock_changed", 1)),
        (
            ("- Look at the free space.\n", ""),
            ("- Prüfen Sie den freien Platz.\n", ""),
            ("extra", 19),
        ),
        (("## Trou", NEW_EN + "## Trou"), ("## Fehl", NEW_DE + "## Fehl"), ("missing", 16)),
    ],
)
def test_the_lock_finds_later_edits_with_no_git(site, edit, update, expected):
    shutil.rmtree(site.folder / ".git")
    assert jobs.accept(site.folder, **TREE).translations == 2
    site.write({"en/a.md": EN.replace(*edit), "en/b.md": EN.replace("night, so", "**night**,\nso")})
    [found] = jobs.check_tree(site.folder, all=True, disable="missing,extra", **TREE).differences
    assert expected in ((found.check, found.line), (found.kind, found.line))
    assert len(flagged(site)) == 1
    site.write({"de/a.md": DE.replace(*update)})
    assert flagged(site) == []


def test_one_difference_may_be_accepted_alone(site):
    site.commit({"en/a.md": HOURLY, "de/a.md": LOCAL})
    assert accept(site, "de/a.md:5").exit_code == 0
    assert flagged(site) == [("de/a.md", "number", 9)]
    assert "Nothing is flagged at de/a.md:19" in accept(site, "de/a.md:19").stderr
    assert "de/c.md is no translation" in accept(site, "de/c.md").stderr


def test_blocks_that_change_places_are_not_accepted():
    english, german = ["One.", "Two.", "Three."], ["Eins.", "Zwei.", "Drei."]
    lines = Acceptance(documents((english, german), "").pair(1), "").with_all()
    pair = documents((english, ["Zwei.", "Eins.", "Drei."]), lines).pair(1)
    places = [pair.view.place_of_blocks(n, n) for n in range(3)]
    assert [Acceptance(pair, lines).covers(own, Place()) for own in places] == [False, False, True]


@pytest.mark.parametrize("with_run", [False, True])
def test_a_table_of_verdicts_is_accepted(site, client, tmp_path, with_run):
    site.commit({"de/a.md": LOCAL, "de/b.md": LOCAL, "en/c.md": EN, "de/c.md": LOCAL})
    jobs.run(site.folder, tmp_path / "run", client=client, **TREE)
    rows = {row["doc_id"]: row for row in jobs.top(tmp_path / "run", differences=True)}
    versions = {row["doc_id"]: row for row in jobs.top(tmp_path / "run", lang="de")}
    (tmp_path / "verdicts.csv").write_text(
        "doc_id,lang,verdict,difference_id,fingerprint\n"
        f"a,de,false alarm,{rows['a']['difference_id']},\n"
        f"b,de,real,{rows['b']['difference_id']},\n"
        f"c,de,false alarm,,{versions['c']['fingerprint']}\n"
    )
    result = accept(
        site, "--reviewed", tmp_path / "verdicts.csv", *["--run", tmp_path / "run"] * with_run
    )
    assert "Accepted differences: 2." in result.stdout
    assert flagged(site) == [("de/b.md", "number", 9)]


@pytest.mark.parametrize("has_lock", [False, True])
def test_two_branches_that_accept_different_pages_merge(site, has_lock):
    site.commit({"de/a.md": LOCAL, "de/b.md": LOCAL, "en/c.md": EN, "de/c.md": DE})
    if has_lock:
        accept(site, "de/c.md")
        site.commit({})
    for name in "ab":
        site.git("switch", "--create", name, "main")
        accept(site, f"de/{name}.md")
        # GitHub merges without this file's rule.
        site.commit({".gitattributes": None} if has_lock else {})
    site.git("merge", "--no-edit", "a")
    assert flagged(site) == []


def test_entries_are_accepted_by_their_keys(tmp_path):
    english, german = {"a": "Every night", "b": "Hi, {name}"}, {"a": "Jede Nacht", "b": "Hallo"}
    site, tree = Repository(tmp_path), {"pattern": ["{lang}.json", "{lang}/{path}.po"], "all": True}
    site.write({"en.json": json.dumps(english), "de.json": json.dumps(german)})
    site.write({"de/x.po": po(("Hi, %s", "Hallo"), ("Open", "Öffnen"))})
    assert len(flagged(site, **tree)) == 2
    jobs.accept(tmp_path, pattern=tree["pattern"], source_lang="en")
    site.write({"de.json": json.dumps(dict(reversed(german.items())))})
    assert flagged(site, **tree) == []
    site.write({"en.json": json.dumps(english | {"a": "Every hour"})})
    site.write({"de/x.po": po(("Hi, %s", "Hallo"), ("Open %s", "Öffnen"))})
    assert [check for _, check, _ in flagged(site, **tree)] == ["lock_changed", "placeholder"]


def test_each_language_of_one_file_is_accepted_by_itself(tmp_path):
    texts = {"en": "Hi, %@", "de": "Hallo", "fr": "Salut"}
    units = {lang: {"stringUnit": {"state": "translated", "value": texts[lang]}} for lang in texts}
    site, tree = Repository(tmp_path), {"pattern": "{path}.xcstrings", "default_lang": "en"}
    catalogue = {"sourceLanguage": "en", "strings": {"hi": {"localizations": units}}}
    site.write({"a.xcstrings": json.dumps(catalogue, indent=1)})
    for lang, left in ("de", 1), ("fr", 0):
        jobs.accept(tmp_path, langs=lang, source_lang="en", **tree)
        assert len(flagged(site, all=True, **tree)) == left


def test_the_format_stays_as_it_is(site):
    """Teams have committed such lines, and a new digest would make all of them lapse."""
    page = "---\ntitle: {}\n---\n\nSee `a` and [b](/c), 1.5!\n\n|x|y|\n|-|-|\n\n    run  it\n"
    site.write({"en/a b.md": page.format("Logs"), "de/a b.md": page.format("Protokolle")})
    accept(site, "en/a b.md")
    assert (site.folder / "polydrift.lock").read_text().split("\n\n")[1:] == [
        "de/a%20b.md Pnz7r8:wclRyC lspNCP:lspNCP yaL4cr:yaL4cr 8s_L_E:8s_L_E",
        "de/a.md",
        "de/b.md\n",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<<<<<<< HEAD", "a merge conflict"),
        ("de/a.md abc:d", "the line is damaged"),
        ("# polydrift lock, format 9.", "a later polydrift"),
    ],
)
def test_a_damaged_lock_is_refused(site, line, message):
    site.write({"polydrift.lock": f"\ufeff\r\n{line}\r\n"})
    with pytest.raises(jobs.InputError, match=f"polydrift.lock, line 2: {message}"):
        flagged(site)


PAGE = st.lists(st.sampled_from(["a 1", "b c", "a b c 2", "# a", "    a", "![](a)", "- c"]))


@given(PAGE, PAGE, PAGE, PAGE)
def test_a_whole_page_is_quiet_once_accepted_and_any_edit_can_be_judged(en, de, later_en, later_de):
    knowledge = nothing_learned(["en", "de"], Options("en"))
    lines = Acceptance(documents((en, de), "").pair(1), "").with_all()
    assert examine(documents((en, de), lines), knowledge).differences == []
    for found in examine(documents((later_en, later_de), lines), knowledge).differences:
        assert 1 <= (found.line or 1) <= 2 * len(later_de) + 1
