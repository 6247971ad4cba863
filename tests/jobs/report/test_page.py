"""The page in Chromium and Firefox."""

import csv
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path
from shutil import copytree, rmtree
from threading import Thread
from urllib.parse import quote

import pytest
from markdown_it import MarkdownIt
from selenium.webdriver import Keys

from polydrift import jobs
from tests.corpus import table
from tests.jobs.report import manual
from tests.jobs.report.browser import NARROW, WIDE, one_browser

REPOSITORY = "https://git.example/manual/blob/main"
INSTALL = "#queue/guide/install?version=de"
PATHS, OPEN = "#entries .path", ".byline .path"
CURRENT = ".difference[aria-current] .message"
both_sizes = pytest.mark.parametrize("size", [WIDE, NARROW], ids=["wide", "narrow"])


@pytest.fixture(scope="module")
def files(awkward, site, articles, client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name, words in {"en": "telescope 2\nharvest -2", "de": "teleskop 2\nernte -2"}.items():
        (folder / f"{name}.txt").write_text(words.replace(" ", "\t"))
    lexicons = [f"{lang}={folder / lang}.txt" for lang in ("en", "de")]
    jobs.tone(awkward.before, folder / "tone", lexicon=lexicons, method="count", client=client)
    jobs.report(site.run, folder / "site.html", since=site.earlier, repo_url=REPOSITORY)
    jobs.report(articles.run, folder / "articles.html", limit=1)
    jobs.report(site.run, folder / "empty.html", min_tokens=10**9)
    with pytest.MonkeyPatch.context() as patch:
        # So few titles are then sorted on disk, and fill many pages.
        for name in ("_SORTED_AT_ONCE", "_PAGE"):
            patch.setattr(import_module("polydrift.jobs.report.title_index"), name, 40)
        whole = jobs.report(awkward.before, folder / "a <b>#1", tone=folder / "tone", limit=40)
    jobs.report(site.run, folder / "cut.html", limit=1)
    return {file.stem: file for file in folder.glob("*.html")} | {"awkward": Path(whole.out)}


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))


def faults_of_install(site):
    differences = table(site.run, "differences").query("flagged and doc_id == 'guide/install'")
    return [message.replace("`", "") for message in differences.message]


@both_sizes
def test_a_language_has_its_own_lists_and_the_address_keeps_them(page, files, site, size):
    page.open(files["site"], size=size)
    page.choose("#lang", "de")
    # What is new since the earlier run leads.
    german = [row["file"] for row in jobs.top(site.run, lang="de")]
    page.expect(PATHS, sorted(german, key=lambda file: file != "de/limits.md"))
    page.click("#lists a", "Orphans")
    page.expect(PATHS, ["de/old.md"])
    page.click("#lists a", "Absent")
    page.expect(PATHS, ["en/new.md"])
    page.choose("#lang", "ar")
    page.press("/", "INSTALL guide", Keys.ENTER)
    page.expect(PATHS, ["en/guide/install.md"])
    page.click("#entries a")
    page.reload()
    page.expect(".message", "This page has no ar version")
    page.click(".chip", "German")
    page.expect(OPEN, ["de/guide/install.md"])
    page.driver.back()
    page.expect(OPEN, ["en/guide/install.md"])
    page.press(Keys.ESCAPE)
    page.expect("#filters :is(#lang, #q)", ["ar", "INSTALL guide"], "value")
    page.expect("#lists [aria-current]", ["3Absent"])


@both_sizes
def test_a_translation_stands_block_against_block_with_its_very_words_marked(
    page, files, site, size
):
    page.open(files["site"], INSTALL, size)
    messages = faults_of_install(site)
    page.expect(".message", messages)
    page.expect(".side.reference mark", ["30 seconds", "--verbose", "security guide", "port 4317"])
    page.expect(".side.own mark", ["60 Sekunden", "--debug", "Sicherheitshinweise", "listen 55680"])
    page.expect(".quote mark", ["https://example.org/security", "https://example.org/safe%20use"])
    page.expect(".link-text", ["on “security guide”", "on “Sicherheitshinweise”"])
    page.expect(".own .code .differs", ["11agent start --listen 55680"])
    page.expect(".row:has(.own.empty) .differs .heading", ["Certificates"])
    page.expect(".row:has(.level-1) .prose", ["Install the agent", "Den Agenten installieren"])
    lines = [f"{REPOSITORY}/de/guide/install.md?plain=1#L{line}" for line in (3, 5, 7, 11, 32)]
    page.expect(".about a", lines, "href")
    assert not page.is_in_sight(".profile")

    for message in messages[1:]:
        page.press("p")
        page.expect(CURRENT, [message])
        assert page.is_in_sight(CURRENT)
    page.press("p", shift=True)
    page.reload()
    page.expect(CURRENT, [messages[-2]])
    assert page.is_in_sight(CURRENT)

    page.expect(".own .item", ["Prüfe, ob Schritt 112 beendet ist."])
    page.click("button.fold", "with nothing flagged")
    cells = page.read(".own .cells", "children.length")
    assert (cells, len(page.read(".own .item"))) == ([3, 3, 3], 12)
    page.expect(".own .cells:not(.head) > :nth-child(2)", ["", "45"])
    assert page.run("return document.documentElement.scrollWidth") <= size[0]


@one_browser
def test_a_filter_on_a_kind_opens_on_it_and_the_address_holds_the_difference(page, files, site):
    differences = table(site.run, "differences").query("flagged and doc_id == 'guide/install'")
    [missing] = differences.query("kind == 'missing'").difference_id
    page.open(files["site"], "#queue?lang=de")
    page.choose("#kind", "missing")
    page.expect(".difference[aria-current] .tag", ["Missing"])
    assert page.is_in_sight(CURRENT)
    assert page.driver.current_url.endswith(f"at={missing}")
    page.click(".message", "--debug")
    [clicked] = differences.query("check == 'inline_code'").difference_id
    assert page.driver.current_url.endswith(f"at={clicked}")


@one_browser
def test_a_search_says_where_else_it_has_matches(page, files):
    page.open(files["site"], "#queue?lang=ar&q=guide/install")
    page.expect(PATHS, [])
    page.expect(".elsewhere a", ["To fix in other languages (1)", "Absent (1)"])
    page.click(".elsewhere a", "Absent")
    page.expect(".alone .heading", "Certificates")


@one_browser
def test_any_document_is_found_by_any_title_and_opens_whole(page, files, awkward):
    views = table(awkward.before, "views").sort_values("title")
    page.open(files["awkward"])
    titles = [*views.title[::40], *awkward.titles.values()]
    for title in titles:
        page.run("location.hash = `#queue?q=${encodeURIComponent(arguments[0])}`", title)
        page.expect(".titles a", title)
    view = views.query("lang == 'es' and doc_id.str.startswith('Q')").iloc[-1]
    page.open(files["awkward"], f"#queue?list=orphans&q={quote(view.title.upper())}")
    page.click(".titles a", view.doc_id)
    page.click(".chip", "Spanish")
    assert " ".join(page.read("[data-lang=es] .prose")).split() == view.text.split()


def test_a_site_opens_from_a_host_and_names_a_file_that_is_missing(page, files, awkward, tmp_path):
    folder = copytree(files["awkward"].parent, tmp_path / "reports" / "may")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/reports/may/index.html"
        page.open(url, "#queue/007")
        page.expect("#document h2", [awkward.titles["007"]])
        rmtree(next(folder.glob("*/titles")))
        page.press("/", "a")
        page.expect("#missing", "titles/keys.js")
        server.shutdown()
    # Firefox says so in its console too.
    page.faults[:] = [fault for fault in page.faults if "titles/keys.js" not in fault]


@one_browser
def test_a_title_is_in_the_readers_language(page, files, awkward):
    views = table(awkward.before, "views").set_index(["doc_id", "lang"])
    for chosen, lang in ("", "en"), ("es", "es"):
        page.open(files["awkward"], f"#queue/{awkward.broken}?version=de&lang={chosen}")
        page.expect("#document h2", [views.title[awkward.broken, lang]])


@one_browser
def test_a_value_in_arabic_keeps_its_order_in_a_message(page, files, articles):
    page.open(files["articles"], f"#queue/{articles.doc_id}?version=es")
    page.expect(".message bdi[dir=rtl]", ["12 فبراير 1809", "3 مارس"])


def test_arabic_runs_from_the_right_and_its_code_from_the_left(page, files):
    page.open(files["site"], "#queue/limits?version=ar")
    page.expect(".cells mark", ["90", "45"])
    page.press("x")
    assert set(page.read(".own .prose", "dir")) == {"rtl"}
    assert set(page.read(".reference .prose, .own pre", "dir")) == {"ltr"}


@both_sizes
def test_independent_articles_show_values_gaps_and_the_suggestion(page, files, articles, size):
    page.open(files["articles"], f"#queue/{articles.doc_id}", size)
    page.expect(".difference .tag", ["Conflict", "Conflict", "Gap"])
    page.expect(".side mark", articles.years)
    page.expect(".quote mark", ["3,400", "1,200"])
    page.expect("[data-kind=gap] + .row .prose", [articles.section])
    page.click(".chip", "Spanish")
    page.expect(".suggestion", ["No other document fits this version better."])
    page.press(Keys.ESCAPE)
    page.click("#lists a", "Gaps")
    page.click("#entries a")
    page.expect(".difference[aria-current] .tag", ["Gap"])


def test_a_suggestion_topics_and_tone_lead_on(page, files, awkward):
    page.open(files["awkward"], f"#queue/{awkward.swapped[0]}")
    page.click(".suggestion a")
    page.expect(OPEN, [awkward.swapped[1]])
    page.expect(".profile h4", "Tone")
    page.click(".shares a")
    page.expect(".topic:focus h3", "Topic")
    page.driver.back()
    page.expect(OPEN, [awkward.swapped[1]])
    page.click("nav a", "Topics")
    page.find("#topic-search").send_keys("astronomie")
    page.expect(".topic", "astronomy")
    assert len(page.read(".topic")) < 4
    page.find("#topic-search").send_keys(Keys.BACKSPACE * 2)
    page.expect(".topic", [])
    page.click("nav a", "Overview")
    page.expect(".histogram, .trace", ["DIV"] * 4 + ["svg"] * 2, "tagName")
    assert len(page.read(".heat-map .heat")) == 6


def test_markup_stays_text_and_only_web_addresses_are_links(page, files, awkward):
    page.open(files["awkward"])
    for query, doc_id in {"da NANG": "'a/b #c%", "القَاهرة": "1e5", "</script>": "007"}.items():
        page.find("#q").clear()
        page.find("#q").send_keys(query)
        page.expect(OPEN, [doc_id])
        page.expect("#document h2", [awkward.titles[doc_id]])
    page.click(".chip", "English")
    page.click("button", "Whole text")
    page.expect(".prose", "𠮷 </script><b>bold</b>")
    assert page.run("return [window.ran, document.querySelector('img, b')]") == [None, None]
    addresses = set(page.read("a:not([href^='#'])", "href"))
    assert addresses == {"https://wiki.example/?oldid=1"}
    policy = page.run("return document.querySelector('[http-equiv]').content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    doc_id = "'a/b #c%"
    page.open(files["awkward"], f"#queue/{quote(doc_id, safe='')}")
    page.expect(OPEN, [doc_id])


@both_sizes
def test_a_note_and_undo_go_to_what_was_just_judged(page, files, site, size, tmp_path):
    page.open(files["site"], "#queue/limits?version=de&lang=de", size)
    [judged] = page.read(CURRENT)
    page.press("f")
    page.expect(OPEN, ["de/guide/install.md"])
    page.expect("#receipt", judged)
    assert page.is_in_sight("#receipt")
    page.press("n", '-for, "sure"', Keys.ENTER, "u")
    page.expect(CURRENT, [judged])
    page.expect(".difference [aria-pressed=true]", [])
    page.expect(".difference .note", ['-for, "sure"'], "value")

    page.press("r", "f")
    page.double_click(".difference[aria-current] button", "Real")
    page.reload()
    verdicts = ["false alarm", "real", None, None, None]
    page.expect(".difference", verdicts, "getAttribute('data-verdict')")
    file = page.export(tmp_path / "verdicts.csv")
    assert sorted((row["doc_id"], row["verdict"], row["note"]) for row in rows_of(file)) == [
        ("guide/install", "false alarm", ""),
        ("guide/install", "real", ""),
        ("limits", "real", '\'-for, "sure"'),
    ]
    left = jobs.top(site.run, differences=True, reviewed=file)
    assert len(left) == len(jobs.top(site.run, differences=True)) - 3
    assert ("limits", "ar") in [(row["doc_id"], row["lang"]) for row in left]
    page.click("button.clear")
    page.expect(".difference", [None, *verdicts[1:]], "getAttribute('data-verdict')")


def test_typing_in_a_menu_judges_nothing(page, files):
    page.open(files["site"], INSTALL)
    page.press("r")
    page.run("document.getElementById('lang').focus()")
    page.press("fr", "Portuguese")
    page.open(files["site"], INSTALL)
    page.expect(".difference", ["real", *[None] * 4], "getAttribute('data-verdict')")


@both_sizes
@one_browser
def test_a_key_judges_only_what_is_in_sight_and_has_no_verdict(page, files, size):
    def expect(first):
        page.expect(".difference", [first, *[None] * 4], "getAttribute('data-verdict')")

    page.open(files["site"], INSTALL, size)
    page.find(".profile")
    page.press("f")
    expect(None)
    assert page.is_in_sight(CURRENT)
    page.press("f")
    page.press("p", shift=True)
    page.press("r")
    page.expect("#toast", "judged already")
    expect("false alarm")
    page.press("c", "r")
    expect("real")


def test_keys_judge_a_whole_version_and_can_be_turned_off(page, files):
    page.open(files["site"], "#queue?lang=de")
    page.click("#export")
    page.expect("#toast", "Nothing to export")
    page.press("j")
    page.expect(OPEN, ["de/guide/install.md"])
    page.press("r", shift=True)
    page.expect("#receipt", "5 differences")
    page.expect("#filters select", ["de", "", "", ""], "value")
    page.expect("#judged", ["1 of 3 judged"])
    page.choose("#verdict", "real")
    page.expect(PATHS, ["de/guide/install.md"])
    page.choose("#verdict", "none")
    page.click("#show-keys")
    page.click("#single-keys")
    page.press(Keys.ESCAPE, "r")
    page.expect("#judged", ["0 of 2 judged"])


def test_a_verdict_from_an_earlier_release_holds_and_is_exported(page, files, site, tmp_path):
    [row] = [row for row in jobs.top(site.run) if row["doc_id"] == "limits"]
    page.open(files["site"])
    page.stored(f"polydrift:{row['fingerprint']}", {"verdict": "real", "note": ""})
    page.open(files["site"], "#queue?verdict=real&order=name")
    page.expect(PATHS, ["ar/limits.md", "de/limits.md"])
    left = jobs.top(site.run, reviewed=page.export(tmp_path / "verdicts.csv"))
    assert "limits" not in [row["doc_id"] for row in left]


def test_without_storage_verdicts_still_export(page, files, tmp_path):
    page.open(files["site"], INSTALL)
    page.expect("#unsaved", [])
    page.run("Storage.prototype.setItem = () => { throw new DOMException('full') }")
    page.press("f", "r")
    page.expect("#unsaved", "Export your verdicts")
    rows = rows_of(page.export(tmp_path / "verdicts.csv"))
    assert sorted(row["verdict"] for row in rows) == ["false alarm", "real"]


@both_sizes
def test_the_overview_has_each_languages_state_and_checklist(page, files, size):
    page.open(files["site"], INSTALL, size)
    page.press("f")
    page.click("nav a", "Overview")
    # Translated, flagged, absent and orphaned, each with its change.
    page.expect(".coverage td.number", ["11", "3", "1+1", "1", "9", "1+1", "3+1", "0"])
    page.expect(".coverage .edits", ["1 worse, 1 better", "1 worse"])
    assert page.run("return document.documentElement.scrollWidth") <= size[0]
    page.expect(
        ".worst",
        "German is in the worst state: 3 of its 12 pages are flagged (25%), with 7 differences",
    )
    page.click(".coverage thead button", "Absent")
    page.expect(".coverage tbody th a", ["Arabic", "German"])
    page.click(".coverage thead button", "Absent")
    page.expect(".coverage tbody th a", ["German", "Arabic"])

    page.click(".coverage tbody button")
    page.expect("#checklist-text", "German", "value")
    [text] = page.read("#checklist-text", "value")
    assert "Translated: 11. Flagged: 3. Absent: 1 (+1). Orphaned: 1." in text
    assert text.count("- [ ] ") == 3 + 6 + 1 + 1
    assert not {"@team", "#1"} & set(text.replace("\\", " ").split())
    tokens = [t for block in MarkdownIt().parse(text) for t in block.children or ()]
    assert {t.type for t in tokens} <= {
        "text",
        "link_open",
        "link_close",
        "strong_open",
        "strong_close",
    }
    assert f"de/{manual.AWKWARD}.md" in [t.content.replace("\u200b", "") for t in tokens]
    assert all(t.attrs["href"].startswith(REPOSITORY) for t in tokens if t.type == "link_open")

    page.press(Keys.ESCAPE)
    page.click("nav a", "Changes")
    page.click(".changes a")
    page.expect(".byline", "Newly drifted")


def test_what_the_page_does_not_hold_it_says(page, files):
    page.open(files["site"], "#queue/no/such%page")
    page.expect("#document", "This report holds no document no/such%page.")
    page.press("r")
    page.expect("#judged", ["0 of 4 judged"])
    page.open(files["cut"], INSTALL)
    page.expect("#list-end", "This file holds 1 document, and leaves out 12.")
    page.open(files["empty"])
    page.press("jrpuxn")
    page.expect("#document", "Nothing to fix")


def test_a_narrow_window_shows_one_pane_and_cuts_nothing(page, files, awkward):
    cut = """return seen("body *").filter((node) => !node.matches(".unseen, .unseen *, svg *") &&
        (node.scrollWidth > node.clientWidth + 1 && node.clientWidth ||
         node.getBoundingClientRect().right > innerWidth)).map((node) => node.outerHTML)"""
    page.open(files["awkward"], size=NARROW)
    page.press("r")
    page.expect("#judged", "0 of")
    page.expect("#document h2", [])
    assert page.run(cut) == []
    page.click("#entries a", "007")
    page.expect("#entries", [])
    assert page.run(cut) == []
    page.click("#back")
    page.expect("#entries a:focus .path", ["007"])
