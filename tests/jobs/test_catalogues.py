"""Catalogues through `run`, `compare` and `check`."""

import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from polydrift import jobs
from polydrift.jobs.cli import app
from tests.catalogues import PO, android, po, unit, xcstrings, xliff
from tests.git import Repository

IN_PO = [("missing", 12), ("changed", 17), ("changed", 26)]
EN = {"open": "Open", "night": "Logs are rotated every night.", "hello": "Hello, {name}"}
DE = {"open": "Öffnen", "night": "Protokolle rotieren jede Nacht.", "hello": "Hallo, {name}"}


def bundle(messages):
    return json.dumps(messages, indent=1)


def places(differences):
    return [(d.file, d.line, d.check) for d in differences if d.flagged]


def test_compare_takes_one_bilingual_file(tmp_path):
    (file := tmp_path / "de.po").write_text(PO)
    result = CliRunner().invoke(app, ["compare", str(file), "--langs", "en,de", "--json"])
    rows = json.loads(result.stdout)["differences"]
    assert (result.exit_code, [(row["kind"], row["line"]) for row in rows]) == (3, IN_PO)
    assert [(row["reference_file"], row["section"]) for row in rows[2:]] == [(str(file), "status")]


def test_compare_aligns_bundles_by_key(tmp_path):
    (tmp_path / "en.json").write_text(bundle(EN))
    (tmp_path / "de.yml").write_text("de:\n  hello: Hallo, {name}\n  open: Öffnen\n  old: Alt\n")
    found = jobs.compare(tmp_path / "en.json", tmp_path / "de.yml", langs="en,de").differences
    assert [(d.kind, d.section, d.line, d.reference_line) for d in found] == [
        ("missing", "night", 4, 3),
        ("extra", "old", 4, None),
    ]
    (tmp_path / "de.yml").write_text("de:\n")
    found = jobs.compare(tmp_path / "en.json", tmp_path / "de.yml", langs="en,de").differences
    assert [d.section for d in found] == list(EN)


def test_a_template_shows_what_a_file_has_missed(tmp_path):
    (tmp_path / "en.xlf").write_text(xliff("2.0", ("a", "Save all", ""), ("b", "Quit", "")))
    (tmp_path / "de.xlf").write_text(xliff("2.0", ("a", "Save", "Sichern")))
    found = jobs.compare(tmp_path / "en.xlf", tmp_path / "de.xlf", langs="en,de").differences
    assert [(d.check, d.line) for d in found] == [("outdated_entry", 3), ("absent_entry", 4)]


def test_a_run_holds_each_file_against_its_own_strings(tmp_path, client):
    site = Repository(tmp_path / "site")
    site.write({"de/logs.po": PO, "fr/logs.po": po(("Rotating logs", ""), ("Only here", ""))})
    tree = {"pattern": "{lang}/{path}.po", "client": client}
    with pytest.raises(jobs.InputError, match=r"de/logs.po is a catalogue.*--source-lang"):
        jobs.run(site.folder, tmp_path / "run", **tree)
    jobs.ingest(site.folder, tmp_path / "views", source_lang="en", **tree)
    outcome = jobs.run(tmp_path / "views", tmp_path / "run", source_lang="en", client=client)
    assert (outcome.langs, outcome.left_out) == ({"de": 1, "en": 1, "fr": 1}, {})
    assert outcome.warnings == jobs.topics(tmp_path / "run") == []
    rows = pd.read_parquet(tmp_path / "run/differences")
    assert list(zip(rows.kind, rows.line, strict=True)) == [*IN_PO, ("missing", 1), ("missing", 4)]
    assert rows.flagged.all()
    assert rows.file.equals(rows.reference_file)
    english = pd.read_parquet(tmp_path / "run/views").set_index("lang").text["en"]
    for row in rows[:-1].itertuples():
        assert english[int(row.reference_start) : int(row.reference_end)] == row.reference_text
    assert jobs.check(tmp_path / "run")


def test_history_finds_an_edited_source_string(tmp_path, client):
    site = Repository(tmp_path / "site")
    site.commit({"en.json": bundle(EN), "de.json": bundle(DE | {"open": ""})})
    site.commit({"en.json": bundle(EN | {"night": "Logs are rotated every hour."})})
    tree = {"pattern": "{lang}.json", "source_lang": "en", "client": client}
    jobs.run(site.folder, tmp_path / "run", history=True, **tree)
    rows = pd.read_parquet(tmp_path / "run/differences")
    assert list(zip(rows.check, rows.line, strict=True)) == [
        ("empty_entry", 2),
        ("outdated_entry", 3),
    ]


def test_the_gate_on_bundles(tmp_path):
    site = Repository(tmp_path)
    site.commit({"ui/en.json": bundle(EN), "ui/de.json": bundle(DE | {"open": ""})})

    def found():
        check = jobs.check_tree(tmp_path, since="HEAD", pattern="ui/{lang}.json", source_lang="en")
        return places(check.differences)

    site.write({"ui/en.json": json.dumps(EN, sort_keys=True)})
    assert found() == []
    site.write({"ui/en.json": bundle(EN | {"night": "Logs are rotated every hour.", "new": "New"})})
    assert found() == [("ui/de.json", 3, "outdated_entry"), ("ui/de.json", 5, "absent_entry")]
    site.write({"ui/de.json": bundle(DE | {"night": "Stündlich.", "hello": "Hallo", "new": "Neu"})})
    assert found() == [("ui/de.json", 4, "placeholder")]
    site.write({"ui/de.json": "{}"})
    assert found() == [("ui/de.json", 1, "absent_entry")] * 4


def test_the_gate_on_bilingual_files(tmp_path):
    site = Repository(tmp_path)
    site.commit({"de/logs.po": PO, "fr/logs.po": PO})

    def found():
        check = jobs.check_tree(
            tmp_path, since="HEAD", pattern="{lang}/{path}.po", source_lang="en"
        )
        return places(check.differences), len(check.differences)

    site.write({"de/logs.po": "\n\n" + PO})
    assert found() == ([], 0)
    site.write({"fr/logs.po": PO + "\n" + po(("New", ""))})
    assert found() == ([("fr/logs.po", 39, "empty_entry")], 1)
    site.write({"fr/logs.po": PO, "de/logs.po": None})
    assert found() == ([], 1)


def string(text):
    return android(f'<string name="hi">{text}</string>')


APPS = {
    "android": {
        "app/res/values/strings.xml": string("Hi %1$s"),
        "app/res/values/colors.xml": android('<color name="red">#f00</color>'),
        "app/res/values-night/colors.xml": android('<color name="red">#800</color>'),
        "app/res/values-pt-rBR/strings.xml": string("Oi %1$s"),
        "app/res/values-b+sr+Latn/strings.xml": string("Zdravo %1$s"),
        "app/res/values-de/strings.xml": string("Hallo"),
        "core/src/res/values/strings.xml": string("Open"),
        "core/src/res/values-de/strings.xml": string("Öffnen"),
    },
    "apple": {
        f"App/{lang}.lproj/Localizable.strings": f'"hi" = "{text}";'
        for lang, text in {"en": "Hi %@", "pt-BR": "Oi %@", "sr-Latn": "Ej %@", "de": "Tag"}.items()
    },
    "xcode": {
        "App/Localizable.xcstrings": xcstrings(
            {"Hi %@": {"de": unit("Hallo"), "pt-BR": unit("Oi %@"), "sr-Latn": unit("Ej %@")}}
        )
    },
    "java": {
        f"src/messages{lang}.properties": f"hi = {text}"
        for lang, text in {
            "": "Hi {0}",
            "_pt_BR": "Oi {0}",
            "_sr_Latn": "Ej {0}",
            "_de": "Tag",
        }.items()
    },
    "fluent": {
        f"l10n/{lang}/main.ftl": f"hi = {text}"
        for lang, text in {
            "en": "Hi {$a}",
            "pt-BR": "Oi {$a}",
            "sr-Latn": "Ej {$a}",
            "de": "Tag",
        }.items()
    },
}


@pytest.mark.parametrize("app", APPS)
def test_init_finds_an_apps_catalogues(app, tmp_path):
    Repository(tmp_path).commit(APPS[app])
    setup = jobs.init(tmp_path)
    assert (setup.source_lang, list(setup.langs)) == ("en", ["de", "en", "pt-br", "sr-latn"])
    found = jobs.check_tree(tmp_path, config=setup.file, all=True)
    assert [(d.lang, d.check) for d in found.differences] == [("de", "placeholder")]


def test_one_file_with_every_language_is_run_gated_and_accepted(tmp_path, client):
    site, tree = Repository(tmp_path / "site"), {"pattern": "{path}.xcstrings", "source_lang": "en"}
    strings = {"Hi %@": {"de": unit("Hallo"), "fr": unit("Salut")}}
    site.commit({"ui.xcstrings": xcstrings(strings)})
    jobs.run(site.folder, tmp_path / "run", client=client, **tree)
    assert pd.read_parquet(tmp_path / "run/differences").lang.tolist() == ["de", "fr"]
    jobs.accept(site.folder, **tree)
    assert jobs.check_tree(site.folder, all=True, **tree).differences == []
    site.write({"ui.xcstrings": xcstrings(strings | {"Open": {"de": unit("Öffnen")}})})
    found = jobs.check_tree(site.folder, since="HEAD", **tree).differences
    assert [(d.lang, d.check) for d in found] == [("fr", "absent_entry")]


def test_a_regions_file_takes_what_it_lacks_from_its_languages(tmp_path):
    texts = {"": "a=Open\nb=Bag", "_de": "a=Auf\nb=Tüte", "_de_AT": "b=Sackerl", "_fr_CA": "b=Sac"}
    Repository(tmp_path).commit({f"ui{lang}.properties": text for lang, text in texts.items()})
    found = jobs.check_tree(tmp_path, config=jobs.init(tmp_path).file, all=True).differences
    assert [(d.lang, d.check) for d in found] == [("fr-ca", "absent_entry")]
