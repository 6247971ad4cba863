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
from polydrift.jobs.report.documents import fitted
from polydrift.jobs.report.excerpts import excerpt
from polydrift.jobs.report.html import size_of
from polydrift.jobs.report.topics import aligned_topics
from polydrift.pipeline.runs.run import Run
from polydrift.storage.location import Location
from tests.corpus import table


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
def test_an_excerpt_accounts_for_every_character(text, data, length):
    bounds = sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=6)))
    passages = data.draw(st.permutations(list(zip(bounds[::2], bounds[1::2], strict=False))))
    position, kept, marked = 0, 0, []
    for piece in excerpt(text, passages, length):
        if isinstance(piece, int):
            position += piece
            continue
        if isinstance(piece, dict):
            piece = piece["passage"]
            marked.append(position)
        assert text.startswith(piece, position)
        position, kept = position + len(piece), kept + len(piece)
    assert position == len(text)
    assert kept == len(text) if len(text) <= length else kept <= length + 8
    assert set(marked) <= {start for start, _ in passages}
    assert not passages or passages[0][0] in marked


@pytest.mark.parametrize("letter", ["a", "東", "<", "\x01"])
@pytest.mark.parametrize("n_langs", [2, 300])
def test_a_document_fits_its_share_and_keeps_its_outlier_and_passage(demo_run, letter, n_langs):
    row = jobs.top(demo_run, limit=1, kind="extra_content")[0]
    explanation = jobs.explain(demo_run, row["doc_id"])
    [odd] = [v for v in explanation.versions if v.lang == row["outlier_lang"]]
    passage = replace(odd.passages[0], start=90_000, end=90_100)
    odd = replace(odd, passages=[passage], n_characters=100_000, title=letter * 5000)
    versions = [*(replace(odd, lang=f"x{n}") for n in range(1, n_langs)), odd]
    texts = {version.lang: letter * 100_000 for version in versions}

    detail = fitted(replace(explanation, versions=versions), texts, 16_000, None)
    assert 8_000 < size_of(detail) < 16_000
    assert detail["shortened"]
    assert detail["versions"][0]["lang"] == odd.lang
    assert {"passage": letter * 100} in detail["versions"][0]["text"]


@pytest.mark.parametrize("room", [150_000, 1_700_000])
def test_the_data_keep_to_their_room(awkward, tmp_path, monkeypatch, room):
    monkeypatch.setattr(sys.modules["polydrift.jobs.report"], "_DATA_BYTES", room)
    report = jobs.report(awkward.before, tmp_path / "report.html")
    assert size_of(data_of(report.out)) <= room + 100
    assert (report.shortened == report.documents) == (room == 150_000)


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
