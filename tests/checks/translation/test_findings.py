"""One pair alone, with nothing learned: each kind of difference, and what is none."""

import json
import random

import pytest

from tests.checks.translation.pages import differences, flagged

SOURCE = """# Rotate keys

Every key expires after 90 days. Rotate it before then, or clients will be refused.

## Create a key

Run `keys new --bits` on the primary, as [the key guide](/docs/keys/#new) describes.

```sh
# make the key
keys new --out /etc/keys
keys publish "Hello world"
```

## Retire the old key

Wait until every client has fetched the new key, which may take a whole day on large fleets.

- Revoke the old key.
- Delete its file.
"""
GERMAN = """# Schlüssel wechseln

Jeder Schlüssel läuft nach 90 Tagen ab. Wechseln Sie ihn vorher, sonst werden Clients abgewiesen.

## Schlüssel anlegen

Führen Sie `keys new --bits` auf dem Primärserver aus, wie [die Anleitung](/docs/keys/#new) zeigt.

```sh
# make the key
keys new --out /etc/keys
keys publish "Hello world"
```

## Alten Schlüssel stilllegen

Warten Sie, bis jeder Client den neuen Schlüssel geholt hat, was oft einen ganzen Tag dauert.

- Widerrufen Sie den alten Schlüssel.
- Löschen Sie seine Datei.
"""
WAIT, WARTEN = (text.split("\n\n")[6] for text in (SOURCE, GERMAN))
AUDIT = (
    "## Audit\n\nEach rotation is written to the log, where auditors can read it.\n\n- Open it.\n\n"
)


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "check", "line", "words"),
    [
        ("90 days", "60 days", "number", 3, "has 90 where the en source has 60"),
        ("--bits`", "--size`", "inline_code", 7, "where the en source has `keys new --size`"),
        ("--bits`", "--bits-per-key`", "inline_code", 7, "has `keys new --bits` where"),
        ("/docs/keys/", "/docs/secrets/", "link", 7, "has a link to /docs/secrets/#new"),
        ("--out /etc/keys", "--into /srv/keys", "code_line", 11, "--into /srv/keys"),
        ("its file.\n", "its file.\n- Tell the owners of all clients.\n", "missing", 20, "item"),
        (f"{WAIT}\n\n", "", "extra", 17, "does not have the paragraph “Warten Sie"),
    ],
)
def test_an_edit_of_the_source_is_one_difference_at_its_line(old, new, check, line, words):
    [found] = flagged(en=edited(SOURCE, old, new), de=GERMAN)
    assert (found.check, found.line) == (check, line)
    assert words in found.message


def test_a_missing_section_is_one_difference_that_says_where_it_belongs():
    [found] = differences(en=edited(SOURCE, "## Retire", f"{AUDIT}## Retire"), de=GERMAN)
    assert found.message == "The de version lacks the section “Audit”. Translate it."
    assert (found.reference_line, found.reference_last_line) == (15, 19)
    assert (found.line, found.text, found.section) == (14, None, "Rotate keys > Audit")


def test_a_copied_paragraph_is_untranslated_unless_the_languages_are_one():
    [found] = flagged(en=SOURCE, de=edited(GERMAN, WARTEN, WAIT))
    assert (found.kind, found.text, found.line) == ("untranslated", WAIT, 17)
    assert differences(**{"en": SOURCE, "en-gb": SOURCE}) == []


def test_sentences_added_to_a_paragraph_or_dropped_from_it():
    more = " Slow ones are listed on the dashboard. Restart those by hand. Never skip this step,"
    more += " since a client without the key loses all of its data. Ask for help if in doubt."
    [found] = differences(en=edited(SOURCE, WAIT, WAIT + more * 2), de=GERMAN)
    assert (found.check, found.kind, found.text) == ("shortened", "missing", WARTEN)
    [found] = differences(en=SOURCE, de=edited(GERMAN, WARTEN, WARTEN + more * 2))
    assert (found.check, found.kind) == ("lengthened", "extra")


@pytest.mark.parametrize("rest", ["", "…", "# Schlüssel wechseln\n"])
def test_a_version_reduced_to_almost_nothing_is_flagged(rest):
    assert {found.kind for found in flagged(en=SOURCE, de=rest)} == {"missing"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# make the key", "# den Schlüssel erzeugen"),
        ("Hello world", "Hallo schöne Welt"),
        ("keys new --out", "keys new \\\n  --out"),
        ("/docs/keys/#new", "/de/docs/keys#anlegen"),
        ("/docs/keys/#new", "../keys/index.de.md"),
        ("`keys new --bits`", "keys new --bits"),
        ("90 Tagen", "neunzig Tagen"),
        ("90 Tagen", "９０ Tagen"),
        ("ab. Wechseln", "ab.\n\nWechseln"),
        (WARTEN, f"<!--\n{WAIT}\n-->\n\n{WARTEN}"),
    ],
)
def test_what_translators_rightly_do_is_no_difference(old, new):
    assert differences(en=SOURCE, de=edited(GERMAN, old, new)) == []


def test_a_paragraph_may_become_a_list():
    english = "Now open the door of the server room, find the rack, pull out the blue cable, count"
    english += " to ten, put it back, and close the door."
    steps = ["Öffnen Sie die Tür des Serverraums.", "Suchen Sie das Rack.", "Zählen Sie bis zehn."]
    steps += ["Ziehen Sie das blaue Kabel.", "Stecken Sie es ein.", "Schließen Sie die Tür."]
    source = f"{SOURCE}\n## Cables\n\n{english}\n"
    translation = f"{GERMAN}\n## Kabel\n\nNun:\n\n- " + "\n- ".join(steps)
    assert differences(en=source, de=translation) == []


def test_sections_may_be_sorted_by_their_translated_names():
    def page(order, text):
        return "".join(f"## `{n}x`\n\n{text} `opt_{n}`, [{n}](/ref/{n}).\n\n" for n in order)

    source, text = page("abcdefgh", "It is set by"), "Es wird durch"
    assert differences(en=source, de=page("gbhdafce", text)) == []
    [found] = flagged(en=source, de=page("gbhdfce", text))
    assert "opt_a" in found.reference_text


def test_a_difference_keeps_its_id_when_other_places_are_edited():
    source = edited(edited(SOURCE, "## Retire", f"{AUDIT}## Retire"), "--bits`", "--size`")
    before = {found.difference_id for found in flagged(en=source, de=GERMAN)}
    source = edited(source, "Every key", "Keys are secret.\n\nEvery key")
    german = edited(GERMAN, "Jeder", "Schlüssel sind geheim.\n\nJeder")
    assert len(before) == 2
    assert {found.difference_id for found in flagged(en=source, de=german)} == before


def test_an_ignored_block_hides_no_neighbour():
    footer = "This page was generated from the schema, so please do not edit it by hand."
    real = "Finally, write the date of the rotation into the logbook of your team."
    by_rule = differences(("generated from",), en=f"{SOURCE}\n{real}\n\n{footer}\n", de=GERMAN)
    marked = f"{SOURCE}\n{real}\n\n<!-- polydrift: ignore -->\n{footer}\n"
    for [found] in by_rule, differences(en=marked, de=GERMAN):
        assert found.reference_text == real


def test_any_two_pages_give_places_that_lie_within_them():
    rng = random.Random(0)
    parts = [
        *SOURCE.split("\n\n"),
        *GERMAN.split("\n\n"),
        "![](a.png)",
        "```\n```",
        "| 1 |\n|-|",
        "…",
    ]
    for _ in range(60):
        pages = ["\n\n".join(rng.choices(parts, k=rng.choice([0, 1, 3, 12]))) for _ in range(2)]
        for found in differences(en=pages[0], de=pages[1]):
            assert 1 <= found.reference_line <= pages[0].count("\n") + 1
            assert 1 <= found.line <= pages[1].count("\n") + 1
            assert found.text or found.reference_text


def test_the_public_cases(data):
    cases = list(map(json.loads, (data / "drift" / "cases.jsonl").read_text().splitlines()))
    assert len(cases) == 20
    for case in cases:
        found = flagged(en=case["source"], **{case["lang"]: case["translation"]})
        assert [d.kind for d in found] == [case["expect"]["kind"]] if case["expect"] else not found
        assert all(case["expect"]["holds"] in f"{d.text} {d.reference_text}" for d in found)


@pytest.mark.parametrize(("revision", "n"), [("9bd13bd", 0), ("main", 0), ("v1.2", 1)])
def test_a_link_to_one_file_at_another_commit_is_the_same_link(revision, n):
    def linked(text, at):
        return edited(text, "/docs/keys/#new", f"https://example.org/keys/blob/{at}/keys.md")

    assert len(differences(en=linked(SOURCE, "9bd13bd7b3ec"), de=linked(GERMAN, revision))) == n
