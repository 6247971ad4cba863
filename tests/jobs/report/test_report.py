import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift import jobs
from polydrift.jobs.report.drafts import Drafts
from polydrift.jobs.report.excerpts import Mark, excerpt
from polydrift.jobs.report.html import size_of
from polydrift.jobs.report.topics import aligned_topics
from polydrift.pipeline.runs.run import Run
from polydrift.storage.location import Location
from tests.corpus import table
from tests.made_runs import as_format_1, found, with_differences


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


def test_the_page_holds_the_queue_of_top_with_whole_texts(demo_run, demo_data):
    texts = table(demo_run, "views").set_index(["doc_id", "lang"]).text.to_dict()
    assert [row["fingerprint"] for row in demo_data["queue"]] == [
        row["fingerprint"] for row in jobs.top(demo_run, limit=500)
    ]
    for row, detail in zip(demo_data["queue"], demo_data["details"], strict=True):
        for version in detail["versions"]:
            pieces = (p if isinstance(p, str) else p["passage"] for p in version["text"])
            assert "".join(pieces) == texts[row["doc_id"], version["lang"]]


@given(st.text("ab 𠮷\n", max_size=400), st.data(), st.integers(10, 500))
def test_an_excerpt_accounts_for_every_character_and_keeps_every_mark(text, data, length):
    offsets = st.integers(0, len(text))
    spans = data.draw(st.lists(st.tuples(offsets, offsets).map(sorted), max_size=6))
    marks = [Mark(start, end, "" if start < end else f"code {start}") for start, end in spans]
    position, kept, marked, quotes = 0, 0, set(), set()
    for piece in excerpt(text, marks, length):
        if isinstance(piece, int):
            position += piece
        elif isinstance(piece, dict) and "quote" in piece:
            quotes.add(piece["quote"])
        else:
            if isinstance(piece, dict):
                piece = piece["passage"]
                marked.update(range(position, position + len(piece)))
            assert text.startswith(piece, position)
            position, kept = position + len(piece), kept + len(piece)
    assert position == len(text)
    assert kept == len(text) if len(text) <= length else kept <= length + 22 * len(marks) + 2
    assert {s for s, e in spans if s < e} <= marked <= {n for span in spans for n in range(*span)}
    assert quotes == {mark.quote for mark in marks} - {""}


@pytest.mark.parametrize("letter", ["a", "東", "<", "\x01"])
@pytest.mark.parametrize("n_langs", [2, 300])
def test_a_document_fits_its_share_and_keeps_its_flagged_version(demo_run, letter, n_langs):
    row = jobs.top(demo_run, limit=1, kind="extra_content")[0]
    explanation = jobs.explain(demo_run, row["doc_id"])
    [odd] = [version for version in explanation.versions if version.flagged]
    odd = replace(odd, n_characters=100_000, title=letter * 5000)
    versions = [*(replace(odd, lang=f"x{n}", flagged=False) for n in range(1, n_langs)), odd]
    differences = [
        replace(explanation.differences[0], start=n, end=n + 3000, text=letter * 3000)
        for n in range(50_000, 90_000, 10_000)
    ]
    explanation = replace(explanation, versions=versions, differences=differences)
    texts = {version.lang: letter * 100_000 for version in versions}

    detail = Drafts(explanation, texts, {}, None).fitted(16_000)
    assert 8_000 < size_of(detail) < 16_000
    assert detail["shortened"]
    assert detail["versions"][0]["lang"] == odd.lang
    assert len(detail["differences"]) == 4
    assert sum(isinstance(piece, dict) for piece in detail["versions"][0]["text"]) == 4


def test_flagged_differences_get_room_before_any_text(awkward, tmp_path, monkeypatch):
    text = table(awkward.before, "views").set_index(["doc_id", "lang"]).text[awkward.broken, "de"]
    spans = [(n, n + 5) for n in range(0, 600, 10)]
    many = [found(awkward.broken, "de", "extra", 0.9, f"{a}", start=a, end=b) for a, b in spans]
    run = with_differences(awkward.before, tmp_path / "run", many)
    monkeypatch.setattr(sys.modules["polydrift.jobs.report"], "_DATA_BYTES", 400_000)
    first = data_of(jobs.report(run, tmp_path / "report.html").out)["details"][0]
    [german] = [version["text"] for version in first["versions"] if version["flagged"]]
    assert len(first["differences"]) == len(many)
    assert [p["passage"] for p in german if isinstance(p, dict)] == [text[a:b] for a, b in spans]


def test_a_judged_difference_is_not_listed(site, tmp_path):
    judged, *rest = jobs.top(site.run, differences=True)
    (file := tmp_path / "v.csv").write_text(
        f"doc_id,difference_id,verdict\n,{judged['difference_id']},real"
    )
    report = jobs.report(site.run, tmp_path / "report.html", reviewed=file, limit=1)
    [detail] = data_of(report.out)["details"]
    assert [d["message"] for d in detail["differences"]] == [d["message"] for d in rest]


def test_a_run_of_format_1_is_reported(demo_run, tmp_path):
    old = as_format_1(demo_run, tmp_path / "old")
    data = data_of(jobs.report(old, tmp_path / "old.html", limit=30).out)
    for row, detail in zip(data["queue"], data["details"], strict=True):
        assert [d["message"] for d in detail["differences"]] == [row["finding"]] * row["flagged"]


@pytest.mark.parametrize("room", [150_000, 1_700_000])
def test_the_data_keep_to_their_room(awkward, tmp_path, monkeypatch, room):
    monkeypatch.setattr(sys.modules["polydrift.jobs.report"], "_DATA_BYTES", room)
    report = jobs.report(awkward.before, tmp_path / "report.html")
    assert size_of(data_of(report.out)) <= room + 100
    sound = report.documents - table(awkward.before).flagged.sum()
    assert (report.shortened >= sound) == (room == 150_000)


def test_topics_give_way_from_the_smallest(demo_run, demo_data):
    few = aligned_topics(Run.open(Location.of(demo_run)), 3000)
    order = [[topic["topic"] for topic in t["topics"]] for t in (few, demo_data["topics"])]
    assert size_of(few) <= 3000
    assert 0 < len(order[0]) < few["total"]
    assert order[0] == order[1][: len(order[0])]


def test_what_is_new_comes_first_however_low_its_priority(awkward, tmp_path):
    report = jobs.report(awkward.after, tmp_path / "new.html", since=awkward.before, limit=2)
    data = data_of(report.out)
    assert (data["queue"][0]["doc_id"], data["queue"][0]["change"]) == (awkward.broken, "drifted")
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
    assert not out.exists()
