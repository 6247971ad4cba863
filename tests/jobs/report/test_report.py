import json
import re
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift import jobs
from polydrift.ingest.structure import blocks_in
from polydrift.jobs.report.facing import keyed
from polydrift.jobs.report.html import size_of
from polydrift.jobs.report.places import Locator
from polydrift.jobs.report.recurrences import recurrence_counts
from polydrift.jobs.report.room import Claim, Room, Tier
from polydrift.jobs.report.topics import aligned_topics
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.reading import ReportSettings
from polydrift.storage.location import Location
from polydrift.text.blocks import ENTRY, Block
from polydrift.text.documents import Pair, Place
from tests.corpus import table
from tests.made_runs import as_format_1, found, made_run, with_differences


def data_of(file):
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(file).read_text("utf-8"))[1])


@pytest.fixture(scope="module")
def demo_data(demo_run):
    return data_of(demo_run / "report.html")


def test_the_overview_equals_what_pandas_counts(demo_run, demo_data):
    run, scores, pairs = demo_data["run"], table(demo_run), table(demo_run, "pair_scores")
    assert dict(run["kinds"]) == scores.kind.value_counts().to_dict()
    assert (run["documents"], run["flagged"]) == (len(scores), scores.flagged.sum())
    for measure, counts in run["histograms"].items():
        assert counts == list(np.histogram(scores[measure].dropna().clip(0), 20, (0, 1))[0])
    heat_map = run["heat_map"]
    for langs, rows in pairs.groupby(["lang_a", "lang_b"]):
        a, b = map(heat_map["langs"].index, langs)
        assert heat_map["documents"][b][a] == len(rows)
        for measure in ("divergence", "mismatch"):
            mean = pytest.approx(rows[measure].mean(), abs=1e-3)
            assert heat_map[measure][a][b] == heat_map[measure][b][a] == mean


def test_typical_documents_are_those_with_most_of_a_topic(demo_run, demo_data):
    views = table(demo_run, "view_scores").explode("topics").dropna(subset="topics")
    views["topic"], shares = (views.topics.str[name] for name in ("topic", "share"))
    views["fit"] = shares.astype(float) * views.n_tokens / (views.n_tokens + 50)
    for topic in demo_data["topics"]["topics"]:
        fits = views[views.topic == topic["topic"]].groupby("doc_id").fit.max()
        assert [fits[doc_id] for doc_id, _ in topic["typical"]] == list(fits.nlargest(5))


def texts_of(data):
    """By id and language, the blocks that the page holds, by number."""
    texts = {}
    for piece in data["blocks"]:
        blocks = {int(n): block[1] for n, block in piece["blocks"].items()}
        texts.setdefault((piece["doc_id"], piece["text"]), {}).update(blocks)
    return texts


def test_the_page_holds_the_queue_of_top_with_whole_texts(demo_run, demo_data):
    assert {d["fingerprints"][0] for d in demo_data["documents"] if d["is_queued"]} == {
        row["fingerprint"] for row in jobs.top(demo_run, limit=500)
    }
    views, texts = table(demo_run, "views").set_index(["doc_id", "lang"]), texts_of(demo_data)
    assert len(texts) == len(demo_data["versions"]) > 500
    for name, blocks in texts.items():
        assert " ".join(blocks[n] for n in sorted(blocks)).split() == views.text[name].split()


@given(
    st.lists(st.tuples(st.sampled_from(Tier), st.integers(0, 2), st.text("a<東", max_size=40))),
    st.integers(0, 600),
)
def test_room_goes_to_the_strongest_claims_in_whatever_order_they_come(offers, size):
    pieces = [
        (Claim(tier, turn, 0), {"doc_id": str(n), "text": text})
        for n, (tier, turn, text) in enumerate(offers)
    ]
    room = Room(size)
    for claim, record in pieces:
        room.offer(claim, "pieces", record)
    ordered = [record for _, record in sorted(pieces, key=lambda piece: piece[0])]
    fitting = (np.cumsum([size_of(record) + 1 for record in ordered]) <= size).sum()
    assert room.table("pieces") == ordered[:fitting]
    assert room.shortened == {record["doc_id"] for record in ordered[fitting:]}


def test_no_difference_gives_way_to_a_consistent_page(awkward, tmp_path, monkeypatch):
    views = table(awkward.before, "views").query("lang == 'de' and doc_id.str.startswith('Q')")
    paired = views[views.doc_id.isin(table(awkward.before).query("n_views == 3").doc_id)][:12]
    lasts = {view.doc_id: view.text.split("\n\n")[-1] for view in paired.itertuples()}
    many = [
        found(doc_id, "de", "extra", 0.9, last[n : n + 30])
        for doc_id, last in lasts.items()
        for n in range(0, 100, 10)
    ]
    run = with_differences(awkward.before, tmp_path / "run", many, source_lang=None)
    monkeypatch.setattr(sys.modules["polydrift.jobs.report"], "_DATA_BYTES", 130_000)
    report = jobs.report(run, tmp_path / "report.html")
    data = data_of(report.out)
    assert size_of(data) <= 130_000
    assert {d["difference_id"] for d in data["differences"]} == {d["difference_id"] for d in many}
    texts = texts_of(data)
    assert {doc_id for doc_id, _ in texts} == set(lasts)
    for layout in (own for own in data["layouts"] if own["lang"] == "de"):
        assert all(
            p[1]["from"][0] in texts[layout["doc_id"], "de"] for p in layout["places"].values()
        )
    assert report.shortened > 0


@pytest.mark.parametrize(
    "text", ["Wait 5 or 25.\n\nThen 5 more.", "Wait **5** or 25.\n\nThen *5* more."]
)
def test_spans_are_marked_in_the_blocks_that_hold_them(text):
    blocks = blocks_in(text)
    place = Place(text, 0, len(text), spans=((text.rindex("5"), text.rindex("5") + 1),))
    locator = Locator(blocks)
    *_, (block, start, end) = locator.marks(place, locator.extents(place))
    assert (blocks[block].text[:start], end - start) == ("Then ", 1)


def test_a_difference_that_recurs_is_counted(tmp_path):
    old = [found(doc_id, "de", "changed", text="config.ts") for doc_id in "aab"]
    others = [found("c", "de", "changed", 0.3, "config.ts"), found("c", "de", "extra", text="x")]
    pages = {doc_id: {"en": "One", "de": "config.ts x"} for doc_id in "abc"}
    run = Run.open(Location.of(made_run(tmp_path / "run", pages, old + others)))
    assert recurrence_counts(run) == {old[0]["recurrence_id"]: (3, 2)}


def test_the_entries_of_catalogues_face_each_other_by_key():
    def view(lang, **entries):
        blocks = [Block(ENTRY, text, 0, 0, key=key) for key, text in entries.items()]
        return SimpleNamespace(lang=lang, blocks=blocks, other_blocks=lambda _: None)

    pair = Pair(
        view("de", old="Alt", b="Zwei", a="Eins"), view("en", a="One", c="3", b="Two"), True
    )
    rows = [(list(row.source), list(row.translation)) for row in keyed(pair).rows]
    assert rows == [([0], [2]), ([1], []), ([2], [1]), ([], [0])]


def test_a_page_for_one_language_holds_its_work_alone(site, tmp_path):
    data = data_of(jobs.report(site.run, tmp_path / "ar.html", lang="ar").out)
    expected = table(site.run, "differences").query("lang == 'ar'")
    assert {d["difference_id"] for d in data["differences"]} == set(expected.difference_id)
    assert {version["lang"] for version in data["versions"]} == {"en", "ar"}


def test_a_judged_difference_is_not_listed(site, tmp_path):
    judged, *rest = jobs.top(site.run, differences=True)
    absent, *others = jobs.top(site.run, gaps=True)
    rows = "".join(f",{row['difference_id']},real\n" for row in (judged, absent))
    (file := tmp_path / "v.csv").write_text(f"doc_id,difference_id,verdict\n{rows}")
    listed = data_of(jobs.report(site.run, tmp_path / "report.html", reviewed=file).out)
    assert {
        d["difference_id"] for d in listed["differences"] if d["flagged"] or d["kind"] == "absent"
    } == {d["difference_id"] for d in rest + others}


def test_a_run_of_format_1_is_reported(demo_run, tmp_path):
    old = as_format_1(demo_run, tmp_path / "old")
    data = data_of(jobs.report(old, tmp_path / "old.html", limit=30).out)
    expected = [row for row in jobs.top(old, limit=30) if row["flagged"]]
    assert [d["message"] for d in data["differences"]] == [row["finding"] for row in expected]
    assert sum(row["flagged"] for row in data["languages"]) == table(old).flagged.sum()


@pytest.mark.parametrize(
    ("given", "folder"),
    [
        ("https://github.com/o/r.git", "https://github.com/o/r/blob/HEAD"),
        (" https://github.com/o/r/tree/main/tree/ ", "https://github.com/o/r/blob/main/tree"),
        ("https://gitlab.com/g/h/r", "https://gitlab.com/g/h/r/-/blob/HEAD"),
        ("https://git.example/g/r/-/tree/v1?ref_type=tags", "https://git.example/g/r/-/blob/v1"),
    ],
)
def test_a_repository_is_named_as_a_browser_shows_it(given, folder):
    assert ReportSettings.load(repo_url=given).repo_url == folder + "/{file}?plain=1#L{line}"


def test_topics_give_way_from_the_smallest(demo_run, demo_data):
    few = aligned_topics(Run.open(Location.of(demo_run)), 3000)
    order = [[topic["topic"] for topic in t["topics"]] for t in (few, demo_data["topics"])]
    assert size_of(few) <= 3000
    assert 0 < len(order[0]) < few["total"]
    assert order[0] == order[1][: len(order[0])]


def test_what_is_new_comes_first_however_low_its_priority(awkward, tmp_path):
    report = jobs.report(awkward.after, tmp_path / "new.html", since=awkward.before, limit=2)
    data = data_of(report.out)
    news = [(v["doc_id"], v["lang"], v["change"]) for v in data["versions"] if v["change"]]
    assert news == [(awkward.broken, "de", "drifted")]
    assert data["since"]["counts"] == {"drifted": 1, "mended": 1}


def test_what_is_no_run_or_no_page_is_refused(demo_run, tmp_path):
    out = tmp_path / "report.html"
    with pytest.raises(jobs.InputError, match="is no polydrift run"):
        jobs.report(tmp_path, out)
    (tmp_path / "_work").mkdir()
    with pytest.raises(jobs.InputError, match="is unfinished"):
        jobs.report(tmp_path, out)
    with pytest.raises(jobs.InputError, match="has no tone/"):
        jobs.report(demo_run, out, tone=demo_run)
    with pytest.raises(jobs.InputError, match=r"_manifest\.json is no \.html file"):
        jobs.report(demo_run, demo_run / "_manifest.json")
    with pytest.raises(jobs.InputError, match=r"--limit: .* 2000"):
        jobs.report(demo_run, out, limit=2001)
    for url, cause in {
        "github.com/o/r": "no web address",
        "https://a:b@c.example": "password",
    }.items():
        with pytest.raises(jobs.InputError, match=f"--repo-url: .*{cause}"):
            jobs.report(demo_run, out, repo_url=url)
    assert not out.exists()
