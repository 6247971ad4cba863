"""The page in a real Chromium. Any console message or request fails the test that caused it."""

import csv
import re
import sys
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from polydrift import jobs
from tests import needs
from tests.corpus import table

NO_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("denied", "SecurityError"); }
})"""


@pytest.fixture(scope="module")
def pages(awkward, site, client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name, words in {"en": "telescope 2\nharvest -2", "de": "teleskop 2\nernte -2"}.items():
        (folder / f"{name}.txt").write_text(words.replace(" ", "\t"))
    lexicons = [f"{lang}={folder / lang}.txt" for lang in ("en", "de")]
    jobs.tone(awkward.before, folder / "tone", lexicon=lexicons, method="count", client=client)
    jobs.report(awkward.before, folder / "before.html", tone=folder / "tone")
    jobs.report(awkward.after, folder / "after.html", since=awkward.before)
    jobs.report(site.run, folder / "site.html")
    jobs.report(awkward.before, folder / "empty.html", min_tokens=10**9)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys.modules["polydrift.jobs.report"], "_DATA_BYTES", 550_000)
        jobs.report(awkward.before, folder / "cut.html")
    return {file.stem: file.as_uri() for file in folder.glob("*.html")}


@pytest.fixture(scope="module")
def browser(pages):
    """It waits for `pages`, since Dask's client cannot start under Playwright's event loop."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=needs.program("chromium"))


@pytest.fixture
def page(browser, pages):
    with browser.new_context(viewport={"width": 1280, "height": 800}, offline=True) as context:
        page, faults = context.new_page(), []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.split("#")[0] in pages.values() or faults.append(r.url))
        page.goto(pages["before"])
        yield page
        assert not faults


def titles(page):
    return page.locator("#entries .title").all_text_contents()


def heading(page):
    return page.locator("#document h2")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def find(page, query):
    page.get_by_role("searchbox", name="Search documents").fill(query)
    page.keyboard.press("Enter")


def export(page, file):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export verdicts").click()
    download.value.save_as(file)
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))


def test_search_filters_and_order(page, awkward):
    rows = jobs.top(awkward.before, limit=500)
    assert titles(page) == [row["title"] for row in rows]
    for query, doc_id in {"da NANG": "'a/b #c%", "東京": "1e5", "القَاهرة": "1e5"}.items():
        find(page, query)
        assert titles(page) == [awkward.titles[doc_id]]
    find(page, "no such title")
    expect(page.locator("#document")).to_have_text("No document matches these filters.")

    find(page, "")
    page.locator("#lang").select_option("has:es")
    assert titles(page) == [row["title"] for row in rows if "es" in row["langs"]]
    page.locator("#lang").select_option("outlier:de")
    assert titles(page) == [row["title"] for row in rows if row["outlier_lang"] == "de"]
    page.locator("#lang").select_option("")
    page.locator("#kind").select_option(label="Untranslated")
    page.locator("#order").select_option(label="Length")
    kept = [row for row in rows if row["kind"] == "untranslated"]
    assert len(kept) > 1
    assert titles(page) == [row["title"] for row in sorted(kept, key=lambda r: -r["n_tokens"])]


def test_every_flagged_difference_is_listed_and_marked(page, pages, awkward):
    differences = table(awkward.before, "differences").query("flagged")
    assert set(differences.doc_id) == set(table(awkward.before).query("flagged").doc_id) != set()
    for doc_id, own in differences.groupby("doc_id"):
        page.goto(f"{pages['before']}#queue/{quote(doc_id, safe='')}")
        expect(page.locator(".byline code")).to_have_text(doc_id)
        listed = page.get_by_role("group", name="Flagged differences").locator("li > p")
        assert sorted(listed.all_text_contents()) == sorted(own.message)
        assert page.locator(".version.flagged").count() == own.lang.nunique()
        for difference in own.dropna(subset="text").itertuples():
            marks = page.locator(f".text p[lang={difference.lang}] mark").all_text_contents()
            assert "".join(difference.text.split()) in "".join("".join(marks).split())


def test_a_document_shows_its_versions_topics_and_tone(page, awkward):
    [row] = jobs.top(awkward.before, limit=1)
    explanation = jobs.explain(awkward.before, row["doc_id"])
    [odd] = [version for version in explanation.versions if version.flagged]
    page.locator("#entries a", has_text=row["title"]).click()
    expect(heading(page)).to_have_text(row["title"])
    expect(page.locator(".version")).to_have_count(row["n_views"])
    outlier = page.locator(".version.flagged")
    expect(outlier.locator("h3")).to_contain_text(row["kind"].replace("_", " ").capitalize())
    share = explanation.topics[0].shares[odd.lang]
    assert int(outlier.locator(".shares .number").first.inner_text()[:-1]) == pytest.approx(
        100 * share, abs=1
    )
    expect(page.get_by_role("heading", name="Tone").first).to_be_visible()
    expect(page.locator(".difference blockquote").first).to_be_in_viewport()
    outlier.get_by_role("button", name="marked").click()
    expect(outlier.locator("mark").first).to_be_focused()
    expect(outlier.locator("mark").first).to_be_in_viewport()
    press(page, "p")
    expect(page.locator("mark:focus")).to_be_in_viewport()

    outlier.locator(".shares a").first.click()
    expect(page.locator(f"#topic-{explanation.topics[0].topic}")).to_be_focused()
    page.go_back()
    expect(heading(page)).to_have_text(row["title"])


def test_a_suggestion_leads_to_the_document_that_fits(page, pages, awkward):
    page.goto(f"{pages['before']}#queue/{awkward.swapped[0]}")
    page.locator(".suggestion a").click()
    expect(page.locator(".byline code")).to_have_text(awkward.swapped[1])


def test_markup_stays_text_and_only_web_addresses_are_links(page, awkward):
    for doc_id, title in awkward.titles.items():
        page.locator("#entries a", has_text=title).click()
        expect(page.locator(".byline code")).to_have_text(doc_id)
        assert heading(page).text_content() == title
    find(page, "</script>")
    expect(page.get_by_role("group", name="English text")).to_contain_text(
        "𠮷 </script><b>bold</b>"
    )
    expect(page.locator(".text p[lang=en]").last).to_have_attribute("dir", "rtl")
    assert page.evaluate("window.ran") is None
    assert page.locator("img, b").count() == 0
    addresses = page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
    assert [a for a in addresses if not a.startswith("#")] == ["https://wiki.example/?oldid=1"]
    policy = page.locator("meta[http-equiv=Content-Security-Policy]").get_attribute("content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


def test_a_review_by_keyboard_is_kept_and_comes_back_to_top(page, pages, awkward, tmp_path):
    first, second = titles(page)[:2]
    press(page, "j", "ArrowDown", "k")
    expect(page.locator("#entries a:focus .title")).to_have_text(second)
    press(page, "r", "k", "u", "Home")
    expect(heading(page)).to_have_text(first)
    expect(page.locator("#judged")).to_contain_text("0 of")

    for query, key in {"</script>": "r", "=1+1": "f", "東京": "r"}.items():
        press(page, "/")
        page.keyboard.type(query)
        press(page, "Enter", key)
    press(page, "n")
    page.keyboard.type('-for, "sure"')
    page.reload()
    page.locator("#verdict").select_option("real")
    assert set(titles(page)) == {awkward.titles["007"], awkward.titles["1e5"]}
    rows = export(page, tmp_path / "verdicts.csv")
    assert {row["doc_id"]: (row["verdict"], row["note"]) for row in rows} == {
        "007": ("real", ""),
        "'=1+1": ("false alarm", ""),
        "1e5": ("real", '\'-for, "sure"'),
    }
    assert "'" + awkward.titles["=1+1"] in [row["title"] for row in rows]
    left = jobs.top(awkward.before, limit=500, reviewed=tmp_path / "verdicts.csv")
    assert {row["doc_id"] for row in left} & set(awkward.titles) == {"'a/b #c%"}

    page.goto(pages["after"])
    page.locator("#verdict").select_option("real")
    assert titles(page) == [awkward.titles["1e5"]]


def test_verdicts_on_a_version_and_a_difference_come_back_to_top(page, pages, site, tmp_path):
    page.goto(f"{pages['site']}#queue/{site.doc_id}")
    expect(page.locator(".version.flagged h3 .tag")).to_have_text(
        ["Changed content", "Untranslated"]
    )
    expect(page.locator(".version.flagged").first).to_contain_text(f"de/{site.doc_id}.md")
    expect(page.locator(".difference").first).to_contain_text(f"de/{site.doc_id}.md:7")
    expect(page.locator(".quote mark")).to_have_text(["run --new", "run --old"])

    def left():
        export(page, file := tmp_path / "verdicts.csv")
        return [d["check"] for d in jobs.top(site.run, differences=True, reviewed=file)]

    page.get_by_label("Verdict on this difference").first.select_option("false alarm")
    assert left() == ["untranslated", "link"]
    page.get_by_label("Verdict on the Spanish version").select_option("real")
    assert left() == ["link"]
    expect(page.locator("#judged")).to_contain_text("0 of")
    page.reload()
    page.get_by_label("Verdict on this difference").last.select_option("real")
    expect(page.locator("#judged")).to_contain_text("1 of")
    assert left() == []


def test_single_keys_can_be_turned_off(page):
    press(page, "?")
    page.get_by_label("Use single-key shortcuts").uncheck()
    press(page, "Escape", "r")
    expect(page.locator("#judged")).to_contain_text("0 of")


def test_without_storage_verdicts_still_export(page, tmp_path):
    expect(page.get_by_role("alert")).to_be_hidden()
    page.add_init_script(NO_STORAGE)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Export your verdicts")
    page.get_by_role("button", name="False alarm").click()
    press(page, "r")
    rows = export(page, tmp_path / "verdicts.csv")
    assert [row["verdict"] for row in rows] == ["false alarm", "real"]


def test_the_overview_and_the_topics(page):
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".histogram")).to_have_count(4)
    expect(page.locator(".heat-map td.heat")).to_have_count(6)
    expect(page.locator(".trace")).to_have_count(2)
    expect(page.get_by_role("row", name=re.compile("one view"))).to_be_visible()

    page.get_by_role("link", name="Topics").click()
    page.get_by_role("searchbox", name="Search topics").fill("astronomie")
    found = page.locator(".topic:visible")
    assert 0 < found.count() < 4
    expect(found.first).to_contain_text("astronomy")
    title = found.first.get_by_role("link").first.text_content()
    found.first.get_by_role("link").first.click()
    expect(heading(page)).to_have_text(title)


def test_changes_since_an_earlier_run(page, pages, awkward):
    page.goto(pages["after"])
    expect(page.locator(".byline")).to_contain_text(f"Newly drifted{awkward.broken}")
    page.get_by_role("link", name="Changes").click()
    expect(page.locator(".card", has_text="Mended")).to_contain_text(awkward.titles["=1+1"])


def test_a_cut_text_and_an_empty_queue_say_so(page, pages):
    page.goto(pages["cut"])
    find(page, "1e5")
    expect(page.locator(".cut").first).to_contain_text("characters cut")
    page.goto(pages["empty"])
    press(page, "j", "r", "p")
    expect(page.locator("#document")).to_have_text("No document is left.")


def test_a_narrow_window_shows_one_pane_and_never_scrolls_sideways(page, awkward):
    page.set_viewport_size({"width": 360, "height": 700})
    expect(heading(page)).to_be_hidden()
    press(page, "r")
    expect(page.locator("#judged")).to_contain_text("0 of")
    page.locator("#entries a", has_text=awkward.titles["007"]).click()
    expect(page.locator("#entries")).to_be_hidden()
    for link in ("Back to the queue", "Overview", "Topics", "Queue"):
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.get_by_role("link", name=link, exact=True).click()
    expect(page.locator("#entries")).to_be_visible()
