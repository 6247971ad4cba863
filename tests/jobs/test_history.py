"""`--history` on real repositories. Each stale history has a twin that is current."""

import json

import pandas as pd
import pytest

from polydrift import jobs
from polydrift.ingest.trees.git import Checkout
from tests.git import DE, EN, NEW_DE, NEW_EN, TREE, Repository

HOURLY, STUENDLICH = EN.replace("every night", "every hour"), DE.replace("Nacht", "Stunde")
STALE = [("source_changed", 5)]


def found(folder, **settings):
    check = jobs.check_tree(folder, all=True, **TREE | settings)
    return [(d.check, d.line) for d in check.differences]


@pytest.fixture
def site(tmp_path):
    repository = Repository(tmp_path / "site")
    repository.first = repository.commit({"docs/en/a.md": EN, "docs/de/a.md": DE})
    repository.docs = repository.folder / "docs"
    return repository


@pytest.mark.parametrize(
    "edit",
    [
        ("Prüfen Sie", "Kontrollieren Sie"),
        ("jede Nacht rotiert,", "*jede Nacht*\nrotiert,"),
        ("Die Protokolle", "Die Protokole"),
    ],
    ids=["another block", "form", "a typo"],
)
def test_each_block_is_dated_by_its_own_last_real_edit(site, edit):
    assert found(site.docs) == []
    site.commit({"docs/en/a.md": HOURLY})
    site.commit({"docs/de/a.md": DE.replace(*edit)})
    assert found(site.docs) == STALE
    site.write({"docs/de/a.md": DE.replace(*edit).replace("Nacht", "Stunde")})
    assert found(site.docs) == []
    site.commit({})
    assert found(site.docs) == []


def test_a_link_that_is_mended_in_every_language_leaves_a_rewording_open(site):
    reworded = EN.replace("are compressed", "are deleted for good after a while")
    site.commit({"docs/en/a.md": reworded})
    moved = [text.replace("/formats", "/archives") for text in (reworded, DE)]
    site.commit({"docs/en/a.md": moved[0], "docs/de/a.md": moved[1]})
    assert found(site.docs) == [("source_changed", 15)]
    site.commit({"docs/de/a.md": moved[1].replace("komprimiert", "bald endgültig gelöscht")})
    assert found(site.docs) == []


def test_edits_stay_open_across_later_updates(site):
    longer = f"{HOURLY}- Restart.\n"
    site.commit({"docs/en/a.md": longer})
    site.commit({"docs/de/a.md": STUENDLICH})
    site.commit({"docs/en/a.md": longer.replace("Settings", "Limits")})
    site.commit({"docs/de/a.md": (german := STUENDLICH.replace("Einstellungen", "Grenzen"))})
    [(_, line)] = found(site.docs)
    assert line == 20
    site.commit({"docs/de/a.md": f"{german}- Starten Sie neu.\n"})
    assert found(site.docs) == []


def test_history_takes_nothing_away(site):
    site.commit({"docs/en/b.md": EN, "docs/de/b.md": DE[: DE.index("## Fehlersuche")]})
    assert [check for check, _ in found(site.docs)] == ["missing"]


def test_what_both_show_is_listed_once(site):
    site.commit({"docs/en/a.md": EN.replace("is 14", "is 30") + f"\n## Backups\n\n{NEW_EN}"})
    assert [check for check, _ in found(site.docs)] == ["number", "missing"]


@pytest.mark.parametrize(("german", "expected"), [(DE, STALE), (STUENDLICH, [])])
def test_renames_are_followed_from_outside_the_tree(site, german, expected):
    site.commit({"docs/en/a.md": HOURLY})
    site.commit({"docs/de/a.md": german})
    site.git("mv", "docs", "content")
    site.commit({})
    moved = {"web/en/b.mdx": HOURLY, "web/de/b.mdx": german.replace("Prüfen", "Kontrollieren")}
    site.commit({"content/en/a.md": None, "content/de/a.md": None} | moved)
    assert found(site.folder / "web", pattern="{lang}/{path}.mdx") == expected


@pytest.mark.parametrize("how", ["merge", "rebase", "squash", "squash and forget"])
@pytest.mark.parametrize("has_seen", [False, True])
def test_a_branch_is_held_against_the_source_that_it_saw(site, how, has_seen):
    site.commit({"docs/en/b.md": EN})
    if has_seen:
        site.commit({"docs/en/b.md": HOURLY})
    site.git("switch", "--create", "topic")
    site.commit({"docs/de/b.md": STUENDLICH if has_seen else DE})
    site.git("switch", "main")
    site.commit({"docs/en/b.md": HOURLY})
    if how == "rebase":
        site.git("cherry-pick", "topic")
    else:
        site.git("merge", "--no-edit", "--no-ff" if how == "merge" else "--squash", "topic")
    if "squash" in how:
        site.git("commit", "--no-edit")
    if "forget" in how:
        site.git("branch", "-D", "topic")
        site.git("reflog", "expire", "--expire=all", "--all")
        site.git("gc", "--prune=all", "--quiet")
    assert found(site.docs) == ([] if has_seen else STALE)


@pytest.mark.parametrize("has_seen", [False, True])
def test_a_squash_with_no_trace_is_dated_by_what_it_lacks(site, has_seen):
    site.commit({"docs/en/b.md": EN})
    site.commit({"docs/en/b.md": HOURLY.replace("is 14", "is 30")})
    german = STUENDLICH.replace("sind 14", "sind 30") if has_seen else DE
    site.commit({"docs/de/b.md": german}, "Translate a page (#12)")
    assert found(site.docs) == ([] if has_seen else [*STALE, ("number", 9)])


def test_two_branches_that_edit_one_translation(site):
    site.commit({"docs/en/a.md": HOURLY.replace("Troubleshooting", "Repairs")})
    site.git("switch", "--create", "topic")
    site.commit({"docs/de/a.md": DE.replace("Fehlersuche", "Reparaturen")})
    site.git("switch", "main")
    site.commit({"docs/de/a.md": DE.replace("Voreingestellt", "Üblich")})
    site.git("merge", "--no-edit", "topic")
    assert found(site.docs) == STALE


def test_named_commits_are_passed_over(site):
    site.commit({"docs/en/a.md": HOURLY})
    bulk = site.commit({"docs/de/a.md": DE.replace("Platte", "Festplatte")}, "Unify terms [bulk]")
    assert found(site.docs) == []
    for named in "[BULK]", bulk[:9]:
        assert found(site.docs, history_skip=named) == STALE
    polished = HOURLY.replace("Look at", "Inspect") + "- Stay calm.\n"
    site.commit({"docs/en/a.md": polished}, "Polish [lunaria-ignore]")
    assert not {"source_changed", "source_added"} & {check for check, _ in found(site.docs)}
    assert found(site.docs, history_skip="other")[0] == ("source_changed", 19)
    site.commit({"docs/en/a.md": polished.replace("Settings", "Limits")})
    assert found(site.docs)[0] == ("source_changed", 7)


def test_a_recorded_commit_comes_first(site, caplog):
    def recording(commit, entry="source_commit: {} # checked"):
        return {"docs/de/a.md": DE.replace("---\n", f"---\n{entry.format(commit)}\n", 1)}

    second = site.commit({"docs/en/a.md": HOURLY})
    site.commit(recording(site.first[:10]))
    assert found(site.docs) == [("source_changed", 6)]
    site.commit(recording(second, "l10n:\n  from: '{}'"))
    assert found(site.docs, history_key="l10n.from") == []
    for unknown in ("0" * 40, "main"):
        site.commit(recording(unknown))
        caplog.clear()
        assert found(site.docs) == []
        assert "record no commit" in caplog.text


def test_a_translation_in_another_repository_is_dated_by_the_clock(tmp_path):
    english, german = Repository(tmp_path / "en"), Repository(tmp_path / "de")
    english.commit({"a.md": EN})
    german.commit({"a.md": DE})
    english.commit({"a.md": HOURLY})
    german.commit({"a.md": f"{DE}\n<!-- Geprüft. -->\n"})
    assert found(tmp_path) == STALE
    german.commit({"a.md": STUENDLICH})
    assert found(tmp_path) == []


def test_each_entry_is_dated_by_its_own_last_edit(tmp_path):
    english, german = {"a": "Every night", "b": "Open"}, {"a": "Jede Nacht", "b": "Auf"}
    site = Repository(tmp_path)
    site.commit({"en.json": json.dumps(english), "de.json": json.dumps(german)})
    site.commit({"en.json": json.dumps(english | {"a": "Every hour"})})
    site.commit({"de.json": json.dumps(german | {"b": "Öffnen"})})
    assert found(tmp_path, pattern="{lang}.json") == [("outdated_entry", 1)]
    site.commit({"de.json": json.dumps({"a": "Jede Stunde", "b": "Öffnen"})})
    assert found(tmp_path, pattern="{lang}.json") == []


def test_only_the_history_of_the_trees_files_is_read(site, monkeypatch):
    site.commit({"src/main.c": "int x;", "CHANGES.md": "None.", "docs/en/a.png": "An image."})
    seen, touches = [], Checkout.touches

    def recorded(*arguments):
        seen.extend(own := list(touches(*arguments)))
        return own

    monkeypatch.setattr(Checkout, "touches", recorded)
    found(site.folder, pattern="docs/{lang}/{path}.md")
    assert {touch.path for touch in seen} == {"docs/en/a.md", "docs/de/a.md"}


def test_what_history_cannot_serve_is_refused(site, tmp_path):
    site.commit({})
    site.git("clone", "--depth=1", site.folder.as_uri(), tmp_path / "shallow")
    with pytest.raises(jobs.InputError, match="shallow clone"):
        jobs.run(tmp_path / "shallow/docs", tmp_path / "run", history=True, **TREE)
    with pytest.raises(jobs.InputError, match="needs --pattern and --source-lang"):
        jobs.run(site.folder, tmp_path / "run", history=True)


def test_history_is_part_of_the_run(site, client, tmp_path):
    longer = {"docs/en/b.md": f"{EN}\n{NEW_EN}", "docs/de/b.md": f"{DE}\n{NEW_DE}"}
    site.commit({"docs/en/a.md": HOURLY} | longer)
    site.write({"docs/en/c.md": EN, "docs/de/c.md": DE[: DE.index("## Fehlersuche")]})
    settings = {"history": True, "client": client, **TREE}
    jobs.run(site.docs, tmp_path / "run", **settings)
    flagged = pd.read_parquet(tmp_path / "run/differences").query("flagged")
    assert sorted(zip(flagged["file"], flagged["check"], strict=True)) == [
        ("de/a.md", "source_changed"),
        ("de/c.md", "missing"),
    ]
    views = pd.read_parquet(tmp_path / "run/views").set_index("file")
    assert views.at["de/a.md", "base_commit"] == site.first
    site.commit({})
    with pytest.raises(jobs.InputError, match=r"\(git history\) has changed"):
        jobs.run(site.docs, tmp_path / "run", **settings)
