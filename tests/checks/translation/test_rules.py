"""What is certain is flagged however long the page is, and says which characters differ."""

import json

import pytest

from polydrift import jobs
from tests.checks.translation.pages import differences, flagged, found_in, site
from tests.checks.translation.test_findings import GERMAN, SOURCE, edited


def marked(text, spans):
    return [text[span["start"] : span["end"]] for span in spans]


def padded(text, n_blocks, sentence):
    return text + "".join(f"\n{sentence} `step_{n}`{'.' * (1 + n % 7)}\n" for n in range(n_blocks))


@pytest.mark.parametrize(
    ("old", "new", "check", "lost", "gained"),
    [
        ("90 Tagen", "40 Tagen", "number", "90 days", "40 Tagen"),
        ("--bits`", "--bytes`", "inline_code", "keys new --bits", "keys new --bytes"),
        ("/docs/keys/#new", "/docs/io.html", "link", "/docs/keys/#new", "/docs/io.html"),
        ("--out /etc", "--into /etc", "code_line", "out", "into"),
    ],
)
def test_a_change_is_as_sure_on_a_long_page_as_on_a_short_one(old, new, check, lost, gained):
    [short], [long] = (
        flagged(
            en=padded(SOURCE, n, "Then go on with"),
            de=padded(edited(GERMAN, old, new), n, "Weiter geht es mit"),
        )
        for n in (5, 200)
    )
    assert (long.check, long.confidence) == (check, short.confidence)
    assert lost.startswith(*marked(long.reference_text, long.lost))
    assert gained.startswith(*marked(long.text, long.gained))


@pytest.mark.parametrize("cells", [("10", "250"), ("`true`", "`false`")])
def test_two_cells_of_a_row_are_swapped(cells):
    table = "| Name | A | B |\n|-|-|-|\n| size | {} | {} |\n| depth | 1 | 2 |\n"
    source = f"{SOURCE}\n{table.format(*cells)}"
    assert flagged(en=source, de=f"{GERMAN}\n{table.format(*cells)}") == []
    [found] = flagged(en=source, de=f"{GERMAN}\n{table.format(*cells[::-1])}")
    assert marked(found.reference_text, found.lost) == [cell.strip("`") for cell in cells]


def test_a_chinese_date_with_spaces_is_one_value():
    source = "# News\n\nIt was released on November 18, 2022, after a long wait.\n"
    chinese = "# 新闻\n\n经过漫长的等待，它于 2022 年 11 月 {} 日发布。\n"
    assert differences(en=source, zh=chinese.format(18)) == []
    [found] = flagged(en=source, zh=chinese.format(28))
    assert marked(found.text, found.gained) == ["2022 年 11 月 28 日"]


def test_one_of_two_equal_figures_changes():
    source = edited(SOURCE, "before then", "before the 90 days are over")
    [found] = flagged(en=source, de=edited(GERMAN, "vorher", "vor Ablauf der 60 Tage"))
    assert found.lost[0]["start"] == found.reference_text.rindex("90")


@pytest.mark.parametrize(
    ("english", "german"),
    [
        ("from 9 am to 5 pm", "von 9 bis 17 Uhr"),
        ("in version 2.4.0", "in Version 2.4"),
        ("at a rate of .5", "mit einer Rate von 0,5"),
        ("in steps 2,3 and 4", "in den Schritten 2, 3 und 4"),
        ("at `−5°`", "bei `-5°`"),
        ("as `<Key>`", "als `<Key />`"),
        ("on `myserver.org`", "auf `meinserver.org`"),
        ("in `keys/en/`", "in `keys/de/`"),
        ("with [help](/faq)", "mit [Hilfe](/faq-de)"),
        ("with [help](https://help.example.com/a)", "mit [Hilfe](https://hilfe.example.de/b)"),
    ],
)
def test_another_form_or_a_localised_example_is_not_flagged(english, german):
    source = edited(SOURCE, "before then", f"before then {english}")
    assert flagged(en=source, de=edited(GERMAN, "vorher", f"vorher {german}")) == []


def test_a_path_that_is_stale_on_many_pages_is_one_flood_and_no_habit():
    def page(text, host, n):
        text = edited(text, "/docs/keys/#new", f"https://{host}/{n}")
        return edited(text, "# make the key", f"# keys/{host[0]}.sh")

    pages = {
        f"p{n}": {"en": page(SOURCE, "new.org/docs", n), "de": page(GERMAN, "old.org", n)}
        for n in range(12)
    }
    found = found_in(site(pages), learns=True)
    assert [(d.check, d.flagged) for d in found] == [("link", True), ("code_line", True)] * 12
    assert len({d.recurrence_id for d in found}) == 2


def test_a_site_states_its_rewrites():
    views = site({"a": {"en": SOURCE, "de": edited(GERMAN, "/docs/keys/", "/manual/keys/")}})
    assert [d.check for d in found_in(views, link_rewrites=("/blog/=/manual/",))] == ["link"]
    assert found_in(views, link_rewrites=("/docs/=/manual/",)) == []


def test_sections_that_carry_the_sources_ids_may_stand_in_any_order():
    names = {"Apple": "Apfel", "Pear": "Birne", "Cherry": "Kirsche", "Plum tree": "Zwetschge"}
    source = "".join(f"## {name}\n\nIt grows on a tree in the garden.\n\n" for name in names)
    sections = [
        f"## {own} {{#{name.lower().replace(' ', '-')}}}\n\nSie wächst im Garten am Baum.\n\n"
        for name, own in names.items()
    ]
    assert differences(en=source, de="".join(sections[::-1])) == []
    [found] = flagged(en=source, de="".join(sections[:0:-1]))
    assert found.message == "The de version lacks the section “Apple”. Translate it."


def test_of_two_like_code_blocks_the_one_that_is_gone_is_missing():
    code = "```\n{} KEYS=on\nkeys run --port 80 --name dice --log console --trace console\n```\n\n"
    unix, windows = code.format("export"), code.format("set")
    source = f"## Start\n\nUnix:\n\n{unix}Windows:\n\n{windows}## End\n"
    found = differences(en=source, de=f"## Start\n\n{unix}## Ende\n")
    assert {d.check for d in found} == {"missing"}
    assert [d.reference_text.split()[:2] for d in found if d.flagged] == [["Windows:", "set"]]


def test_text_that_the_source_includes_is_not_extra():
    more = "\nJeder Wechsel wird in das Protokoll geschrieben, wo ihn Prüfer nachlesen können.\n"
    assert [d.check for d in flagged(en=SOURCE, de=GERMAN + more)] == ["extra"]
    assert differences(en=SOURCE + '\n{{% include "audit.md" %}}\n', de=GERMAN + more) == []


def test_an_original_left_above_its_translation_is_what_has_to_go():
    original, translation = (text.split("\n\n")[6] for text in (SOURCE, GERMAN))
    [found] = flagged(en=SOURCE, de=edited(GERMAN, translation, f"{original}\n\n{translation}"))
    assert found.text == original


def compared(folder, source, translation, lang="de", ending="md", **settings):
    files = [folder / f"{name}.{ending}" for name in ("source", "translation")]
    for file, text in zip(files, (source, translation), strict=True):
        file.write_text(text)
    return [
        d for d in jobs.compare(*files, langs=["en", lang], **settings).differences if d.flagged
    ]


@pytest.mark.parametrize(
    ("disable", "left"),
    [("link", ["number"]), ("LINK:DE, number", []), (["link:fr"], ["number", "link"])],
)
def test_checks_are_turned_off_for_all_languages_or_for_one(tmp_path, disable, left):
    german = edited(edited(GERMAN, "90", "40"), "/docs/keys/", "/docs/locks/")
    assert [d.check for d in compared(tmp_path, SOURCE, german, disable=disable)] == left


def test_an_unknown_check_is_refused_with_the_nearest_id(tmp_path):
    assert "link" in {check.id for check in jobs.checks()}
    with pytest.raises(jobs.InputError, match=r"no check 'links'\. Try 'link'"):
        compared(tmp_path, SOURCE, GERMAN, disable="links")


def test_the_pages_that_stand_for_faults_on_real_sites(data, tmp_path):
    for case in map(json.loads, (data / "drift" / "pages.jsonl").read_text().splitlines()):
        found = compared(tmp_path, case["source"], case["translation"], case["lang"], case["ext"])
        if expected := case["expect"]:
            quotes = [
                f"{d.text} {d.reference_text} {d.section}"
                for d in found
                if d.kind in expected["kind"]
            ]
            assert any(expected["holds"] in quote for quote in quotes), case["id"]
        else:
            assert found == [], case["id"]


def test_a_cards_text_may_follow_its_title_on_the_same_line():
    card = '\n{{{{< card title="{}" >}}}}{}{}{{{{< /card >}}}}\n'
    source = card.format("Support for many languages", "\n", "Use the one that you like best.")
    german = card.format("Viele Sprachen sind dabei", "", "Nehmen Sie die, die Sie mögen.")
    assert differences(en=SOURCE + source, de=GERMAN + german) == []
