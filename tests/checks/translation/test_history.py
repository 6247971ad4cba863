import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift.align.knowledge import Options
from polydrift.align.revisions.diff import Fate, revision
from polydrift.checks.translation.history import History
from polydrift.ingest.structure import blocks_of
from polydrift.ingest.trees import TreeFile, tree_views, with_revision
from polydrift.ingest.trees.formats import read_content
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.text.documents import Documents
from tests.git import DE, EN, NEW_DE, NEW_EN

TROUBLE, FEHLER = "## Troubleshooting", "## Fehlersuche"
OLD_FILES = "Old files are compressed. See [the formats](/docs/formats) for the choices.\n\n"
ALTE_DATEIEN = DE[DE.index("Alte") : DE.index(FEHLER)]


def differences(source, translation=DE, base=EN, earlier=DE, ignore=()):
    files = {"en": source, "de": translation}
    views = tree_views(
        [(TreeFile(lang, "a", lang), "", read_content(text, ".md")) for lang, text in files.items()]
    )
    for name, text in ("base", base), ("earlier", earlier):
        views = with_revision(views, name, [None, read_content(text, ".md")])
    documents = Documents.of(views, blocks_of, list(files), "en")
    knowledge = nothing_learned(list(files), Options("en", ignore=ignore))
    return examine(documents, knowledge, checkers=[History()]).differences


# The edit of the source; that of a translator who follows it; the kind, both lines and some words.
EDITS = {
    "paragraph": (
        (TROUBLE, NEW_EN + TROUBLE),
        (FEHLER, NEW_DE + FEHLER),
        "missing",
        16,
        17,
        "pauses",
    ),
    "item": (
        ("- Make", "- Restart.\n- Make"),
        ("- Stell", "- Neu starten.\n- Stell"),
        "missing",
        20,
        20,
        "Restart",
    ),
    "removal": ((OLD_FILES, ""), (ALTE_DATEIEN, ""), "extra", 15, 14, "Old files"),
    "wording": (
        ("every night", "every hour"),
        ("jede Nacht", "jede Stunde"),
        "changed",
        5,
        5,
        "every hour",
    ),
    "negation": (
        ("are compressed", "are not compressed"),
        ("n komp", "n nicht komp"),
        "changed",
        15,
        15,
        "not",
    ),
    "number": (("is 14", "is 1.4"), ("sind 14", "sind 1,4"), "changed", 9, 9, "1.4"),
    "inline code": (("`keep`", "`Keep`"), ("`keep`", "`Keep`"), "changed", 9, 9, "“Keep”"),
    "code": (("--keep", "-keep"), ("--keep", "-keep"), "changed", 11, 11, "rotate -keep"),
    "link": (
        ("/formats", "/archives"),
        ("/formats", "/archives"),
        "changed",
        15,
        15,
        "/docs/archives",
    ),
    "heading": (("Settings", "Limits"), ("Einstellungen", "Grenzen"), "changed", 7, 7, "Limits"),
    "title": (("Rotating", "Deleting"), ("rotieren", "löschen"), "changed", 1, 1, "Deleting logs"),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_named_until_it_is_followed(name):
    edit, update, *expected, words = EDITS[name]
    [found] = differences(EN.replace(*edit))
    assert [found.kind, found.line, found.reference_line] == expected
    assert found.flagged
    assert words in found.message
    assert differences(EN.replace(*edit), DE.replace(*update)) == []


@pytest.mark.parametrize("followed", ["paragraph", "wording", "code", "item"])
@pytest.mark.parametrize("left", ["number", "negation", "heading"])
def test_edits_are_cleared_one_by_one(followed, left):
    source = EN.replace(*EDITS[followed][0]).replace(*EDITS[left][0])
    [found] = differences(source, DE.replace(*EDITS[followed][1]))
    assert EDITS[left][-1] in found.message


@pytest.mark.parametrize(
    "edit",
    [
        ("night, so", "night,\nso"),
        ("every night,", "**Every** night"),
        ("the disk", "the `disk`"),
        ("want. The", "want.\n\nThe"),
        ("space.\n- Make", "space. Make"),
        ("\n- ", "\n1. "),
        ("## Settings", "### Settings {#settings}"),
        ("```sh\nlogs ", "~~~~bash\n\n  logs  ", "14\n```", "14\n~~~~"),
        ("(/docs/formats) for the choices.", "[f] for the choices.\n\n[f]: /docs/formats/"),
        ("---\n\nLogs", "weight: 2\n---\n\n<!-- To do. -->\n\nLogs"),
    ],
)
def test_an_edit_of_form_alone_is_cleared(edit):
    source = EN.replace(*edit[:2]).replace(*edit[-2:]) if edit[2:] else EN.replace(*edit)
    assert source != EN
    assert differences(source) == []


def test_a_translation_that_was_only_reformatted_has_not_followed():
    assert differences(EN.replace("night", "hour"), DE.replace("jede Nacht", "*jede*\nNacht"))


def test_an_edited_translation_that_keeps_the_old_literal_has_not_followed():
    assert differences(EN.replace("is 14", "is 30"), DE.replace("Voreingestellt", "Üblich"))


def test_a_translation_that_had_the_new_literal_already_is_cleared():
    assert differences(EN, base=EN.replace("is 14", "is 7").replace("--keep", "-k")) == []


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        (("is 14", "is 4 weeks' worth"), ("sind 14", "sind 4 Wochen")),
        (("is 14", "is 2.5"), ("sind 14", "sind 2,5")),
        (("/formats", "/archives"), ("/formats", "/archives")),
        ((TROUBLE, NEW_EN + TROUBLE), (FEHLER, NEW_DE + FEHLER)),
    ],
)
def test_a_source_that_was_corrected_to_match_its_translation_passes(source, translation):
    ahead = DE.replace(*translation)
    assert not any(d.flagged for d in differences(EN.replace(*source), ahead, earlier=ahead))
    assert any(d.flagged for d in differences(EN.replace(*source)))


def test_numbers_are_read_in_the_translations_language():
    old, new = (EN.replace("is 14", f"is {n}") for n in ("2", "2.5"))
    earlier = DE.replace("sind 14", "sind 2")
    assert differences(new, DE.replace("sind 14", "sind 2,5"), old, earlier) == []
    assert differences(new, earlier.replace("Voreingestellt", "Üblich"), old, earlier)


@pytest.mark.parametrize("link", ["library/os.html", "v2/library/io.html", "library/io.html#open"])
def test_every_part_of_a_link_counts(link):
    old, german = (text.replace("docs/formats", "library/io.html") for text in (EN, DE))
    new = old.replace("library/io.html", link)
    assert differences(new, german, old, german)[0].flagged
    assert differences(new, german.replace("library/io.html", link), old, german) == []


@pytest.mark.parametrize("edit", [("komprimiert", "komprimirt"), ("/de/docs", "/de/hilfe")])
def test_a_typo_or_a_link_does_not_follow_a_rewording(edit):
    assert differences(EN.replace("are compressed", "are deleted"), DE.replace(*edit))


def test_a_message_shows_where_long_addresses_differ():
    old, german = (text.replace("docs/", "docs/" + "reference/" * 9) for text in (EN, DE))
    [found] = differences(old.replace("/formats", "/archives"), german, old, german)
    assert "/formats” is now “…" in found.message
    assert "/archives”" in found.message


def test_what_was_lost_and_gained_is_marked():
    [found] = differences(EN.replace("want. The default is 14", "need. The default is 30"))
    assert [found.reference_text[s["start"] : s["end"]] for s in found.lost] == ["need", "30"]
    assert [found.text[s["start"] : s["end"]] for s in found.gained] == ["14"]


def table(header, row):
    rule = "|".join("-" * len(header.split("|")))
    return "\n".join([header, rule, *(row.format(n, n + 1) for n in range(1010))])


@pytest.mark.parametrize(
    ("header", "row", "told"),
    [
        ("Name|Size|Use", "`k{0}`|{1} MB|a file", "has changed in column 2, “Size”, in 1,010 rows"),
        ("Name|Size|Use", "`j{0}`|{0} MB|a file", "has changed in column 1, “Name”, in 1,010 rows"),
        ("Name|Use", "`k{0}`|a file", "has lost column 2 in 1,011 rows"),
        (
            "Id|Name|Size|Use",
            "x{1}|`k{0}`|{0} MB|a file",
            "has gained column 1, “Id”, in 1,011 rows",
        ),
    ],
)
def test_an_edit_of_one_column_is_one_difference(header, row, told):
    base = table("Name|Size|Use", "`k{0}`|{0} MB|a file")
    german = table("Name|Größe|Zweck", "`k{0}`|{0} MB|eine Datei")
    [found] = differences(table(header, row), german, base, german)
    assert told in found.message


def test_a_mark_that_moves_to_another_cell_is_an_edit():
    old, new = (f"|a|b|c|\n|-|-|-|\n|Linux|{cells}|" for cells in ("✓|", "|✓"))
    assert differences(new, old, old, old)


def test_spelling_is_listed_and_not_flagged():
    [found] = differences(EN, base=EN.replace("compressed", "compresed"))
    assert not found.flagged
    assert differences(EN, base=EN.replace("never", "ever"))[0].flagged


def test_a_new_block_does_not_clear_an_edit_of_its_neighbour():
    old, german = "Lists them all, or so.\n\n# A", "Führt sie auf.\n\n# A"
    added = "Exporters send their data to backends. For more on how to set them up, see `docs`.\n\n"
    translated = (
        "Exporter senden ihre Daten an Backends und andere Ziele. Mehr darüber, wie man sie "
        "einrichtet, steht in `docs`.\n\n"
    )
    source = old.replace(", or so", "").replace("# A", added + "# A")
    [found] = differences(source, german.replace("# A", translated + "# A"), old, german)
    assert (found.check, found.line) == ("source_changed", 1)


def test_a_new_section_is_one_difference():
    [found] = differences(EN.replace(TROUBLE, f"## Backups\n\n{NEW_EN}- Wait.\n\n{TROUBLE}"))
    assert (found.section, found.reference_line, found.reference_last_line) == ("Backups", 17, 21)


def test_a_move_is_one_difference():
    [found] = differences(EN.replace(OLD_FILES, "") + "\n" + OLD_FILES)
    assert "moved" in found.message
    assert not differences(
        EN.replace(OLD_FILES, "") + "\n" + OLD_FILES,
        DE.replace(ALTE_DATEIEN, "") + "\n" + ALTE_DATEIEN,
    )


def test_what_was_never_translated_need_not_be_removed():
    assert differences(EN, base=EN.replace(TROUBLE, NEW_EN + TROUBLE)) == []


def test_a_rule_hides_a_footer_and_not_its_neighbour():
    [found] = differences(f"{EN}\n{NEW_EN}Generated on 3 May.", ignore=("^Generated",))
    assert found.reference_text == NEW_EN.strip()


def test_a_comment_in_either_page_hides_an_edit():
    assert differences(f"{EN}\n<!-- polydrift: ignore -->\n{NEW_EN}") == []
    ignored = DE + "\n<!-- polydrift: ignore-page -->"
    assert differences(f"{EN}\n{NEW_EN}".replace("night", "day"), ignored, earlier=ignored) == []


PAGES = st.lists(st.sampled_from(["a", "b c", "a b c", "b d", "# a", "    a", "![](a)", "- c"]))


@given(PAGES, PAGES)
def test_a_revision_accounts_for_every_block_once(before, after):
    old, new = (read_content("\n\n".join(page), ".md").blocks for page in (before, after))
    steps = revision(old, new)
    assert [n for step in steps for n in step.old] == list(range(len(old)))
    assert [n for step in steps for n in step.new] == list(range(len(new)))
    assert {step.fate for step in revision(old, old)} <= {Fate.KEPT}


@given(PAGES, PAGES, PAGES, PAGES)
def test_any_four_revisions_can_be_judged(source, translation, base, earlier):
    texts = ["\n\n".join(page) for page in (source, translation, base, earlier)]
    for found in differences(*texts):
        assert 1 <= found.line <= texts[1].count("\n") + 1
