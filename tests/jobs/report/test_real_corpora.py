"""Reports of real corpora in a browser: every difference shows its text, and every link opens."""

from pathlib import Path

import pandas as pd
import pytest

from polydrift import jobs
from tests.corpus import table
from tests.jobs.report import manual
from tests.jobs.report.browser import NARROW, WIDE, one_browser

_WALK = (Path(__file__).parent / "walk.js").read_text()
# Opens each address, and returns those that show neither a document, a list nor a topic.
_FOLLOW = """const [addresses, done] = arguments, dead = [];
(async () => {
  for (const address of addresses) {
    if (new URL(address, location).href !== location.href) {
      location.hash = address;
      await new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
    }
    do await new Promise((resolve) => setTimeout(resolve));
    while (document.querySelector("[aria-busy]"));
    const wanted = address.startsWith("#queue/") ? ".comparison .line"
      : address.startsWith("#topics/") ? ".topic:focus" : "#list, .sheet h2";
    if (![...document.querySelectorAll(wanted)].some((own) => own.checkVisibility())) {
      dead.push(address);
    }
  }
})().then(() => done(dead));"""
_BIOGRAPHIES = ["Charles Darwin", "Ibn Saud", "Luca Pacioli", "Orhan", "Joel Brand"]


def expected_words(run):
    """For each difference and side, the start of its first mark or its text, and which it is."""

    def side(text, spans):
        if not isinstance(text, str):
            return "", False
        is_marked = spans is not None and len(spans) > 0
        text = text[spans[0]["start"] : spans[0]["end"]] if is_marked else text
        return "".join(text.strip().partition("\n")[0].split())[:12], is_marked

    differences = table(run, "differences")
    differences = differences.assign(**{n: differences.get(n) for n in ("lost", "gained")})
    return {
        d.difference_id: {
            "lang": d.lang,
            "sides": [("", False)] * 2
            if d.kind in ("absent", "orphan")
            else [side(d.reference_text, d.lost), side(d.text, d.gained)],
        }
        for d in differences.itertuples()
    }


def walk(page, file, run, size):
    """Return what is amiss, the ids of the differences that were shown, and the links."""
    page.open(file, size=size)
    found = page.driver.execute_async_script(_WALK, expected_words(run))
    # The address of a list's entry is the one that the walk has just been to.
    links = sorted({link.partition("list=")[0].rstrip("?&") for link in found["links"]})
    dead = page.driver.execute_async_script(_FOLLOW, links)
    return found["faults"] + dead, set(found["seen"]), links


@pytest.fixture(scope="module")
def documentation(data, client, tmp_path_factory):
    """Every tenth page of the OpenTelemetry site that has a stale translation."""
    folder, pages = tmp_path_factory.mktemp("otel"), pd.read_parquet(data / "drift/otel.parquet")
    stale = sorted(set(pages.path[pages.label == "stale"]))
    pages = pages[pages.path.isin(stale[::10])]
    files = {f"{page.lang}/{page.path}.md": page.markdown for page in pages.itertuples()}
    tree = manual.write(folder / "tree", files)
    settings = {"pattern": "{lang}/{path}.md", "source_lang": "en", "sweeps": 4, "topics": 4}
    jobs.run(tree, folder / "run", client=client, **settings)
    return folder / "run"


@pytest.fixture(scope="module")
def encyclopedia(data, client, tmp_path_factory):
    """Articles in six languages: some with real conflicts, and a few of the others."""
    folder = tmp_path_factory.mktemp("wikipedia")
    views = pd.read_parquet(data / "aligned/wiki_fulltext_multi.parquet")
    doc_ids = {*views.doc_id[views.title.isin(_BIOGRAPHIES)], *sorted(set(views.doc_id))[::200]}
    views[views.doc_id.isin(doc_ids)].to_parquet(folder / "views.parquet")
    jobs.run(folder / "views.parquet", folder / "run", client=client, sweeps=8, topics=5)
    return folder / "run"


@one_browser
@pytest.mark.parametrize(("out", "size"), [("site", WIDE), ("report.html", NARROW)])
@pytest.mark.parametrize("corpus", ["documentation", "encyclopedia"])
def test_every_difference_is_on_screen_and_every_link_opens(
    page, request, corpus, out, size, tmp_path
):
    run = request.getfixturevalue(corpus)
    faults, seen, links = walk(page, Path(jobs.report(run, tmp_path / out).out), run, size)
    listed = table(run, "differences").query("flagged or check in ('gap', 'absent', 'orphan')")
    assert faults == []
    assert seen >= set(listed.difference_id)
    assert listed.flagged.sum() >= 5
    assert len(links) > len(table(run))


@one_browser
def test_infoboxes_stand_side_by_side_and_a_conflict_is_in_both_languages(
    page, data, client, tmp_path
):
    countries = pd.read_parquet(data / "facts/countries.parquet")
    # Their openings hold the infoboxes.
    countries["wikitext"] = countries.wikitext.str.split("\n==", n=1).str[0]
    chosen = countries[countries.doc_id.isin(sorted(set(countries.doc_id))[::7])]
    chosen.to_parquet(tmp_path / "countries.parquet")
    run = tmp_path / "run"
    jobs.run(tmp_path / "countries.parquet", run, client=client, sweeps=4, topics=2)
    differences = table(run, "differences").query("flagged and check == 'disputed_field'")
    conflict, file = differences.iloc[0], Path(jobs.report(run, tmp_path / "report.html").out)
    values = [words for words, _ in expected_words(run)[conflict.difference_id]["sides"]]
    address = f"#queue/{conflict.doc_id}?at={conflict.difference_id}&version="

    page.open(file, address + conflict.lang, NARROW)
    assert _starts(page.read("[aria-current] .quote mark")) == values
    conflicting = table(run, "facts").query("doc_id == @conflict.doc_id and status == 'conflicts'")
    assert set(page.read(".facts [data-status=conflicts] > bdi")) == set(conflicting.value)
    assert set(page.read(".facts th")) == {"English", "Japanese"}
    assert page.run("return document.documentElement.scrollWidth") <= NARROW[0]
    page.press("r")

    page.open(file, address + conflict.reference_lang)
    assert _starts(page.read("[aria-current] .quote mark")) == values[::-1]
    page.expect(".difference[aria-current]", ["real"], "dataset.verdict")
    assert list(pd.read_csv(page.export(tmp_path / "v.csv")).difference_id) == [
        conflict.difference_id
    ]


def _starts(texts):
    return ["".join(text.split())[:12] for text in texts]
