import json
import shutil
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from polydrift import jobs
from polydrift.ingest.structure import blocks_in
from polydrift.jobs.report.facing import keyed
from polydrift.jobs.report.places import Locator
from polydrift.jobs.report.recurrences import recurrence_counts
from polydrift.pipeline.runs.run import Run
from polydrift.pipeline.settings.reading import ReportSettings
from polydrift.storage.location import Location
from polydrift.text.blocks import ENTRY, Block
from polydrift.text.documents import Pair, Place
from tests.corpus import table
from tests.jobs.report import manual
from tests.jobs.report.contents import Contents
from tests.made_runs import as_format_1, found, made_run, with_differences

SINGLE_FILE = import_module("polydrift.jobs.report.single_file")
STATIC_SITE = import_module("polydrift.jobs.report.static_site")


@pytest.fixture(scope="module")
def demo_site(demo_run, tmp_path_factory):
    return Contents(jobs.report(demo_run, tmp_path_factory.mktemp("demo-site")).out)


def test_the_overview_equals_what_pandas_counts(demo_run, demo_site):
    run, scores, pairs = demo_site.header["run"], table(demo_run), table(demo_run, "pair_scores")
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


def test_typical_documents_are_those_with_most_of_a_topic(demo_run, demo_site):
    views = table(demo_run, "view_scores").explode("topics").dropna(subset="topics")
    views["topic"], shares = (views.topics.str[name] for name in ("topic", "share"))
    views["fit"] = shares.astype(float) * views.n_tokens / (views.n_tokens + 50)
    for topic in demo_site.chunks["topics"]["topics"]:
        fits = views[views.topic == topic["topic"]].groupby("doc_id").fit.max()
        assert [fits[own["doc_id"]] for own in topic["typical"]] == list(fits.nlargest(5))


def assert_whole(contents, run):
    views = table(run, "views")
    for view in views[views.doc_id.isin(contents.documents)].itertuples():
        blocks = contents.documents[view.doc_id]["texts"][view.lang]
        assert " ".join(block[1] for block in blocks).split() == view.text.split()


def test_a_site_holds_every_document_whole(demo_run, demo_site):
    assert demo_site.documents.keys() == set(table(demo_run, "views").doc_id)
    assert_whole(demo_site, demo_run)
    flagged = table(demo_run, "view_scores").query("flagged").set_index(["doc_id", "lang"]).priority
    assert list(flagged[demo_site.listed("flagged")]) == sorted(flagged, reverse=True)
    for row in jobs.top(demo_run):
        assert demo_site.documents[row["doc_id"]]["fingerprints"][0] == row["fingerprint"]


def test_a_full_file_holds_the_worst_documents_whole(demo_run, tmp_path, monkeypatch):
    monkeypatch.setattr(SINGLE_FILE, "_ROOM", 60_000)
    report = jobs.report(demo_run, tmp_path / "report.html")
    contents = Contents(report.out)
    worst = [row["doc_id"] for row in jobs.top(demo_run, limit=report.documents)]
    assert (contents.header["held"], contents.documents.keys()) == (worst, set(worst))
    assert report.left_out == table(demo_run, "views").doc_id.nunique() - len(worst) > 0
    assert_whole(contents, demo_run)
    typical = [own["doc_id"] for t in contents.chunks["topics"]["topics"] for own in t["typical"]]
    assert set() < set(typical) <= set(worst)


def test_a_list_that_is_cut_short_is_whole_in_each_language_that_fits(site, tmp_path):
    contents = Contents(jobs.report(site.run, tmp_path, limit=3).out)
    flagged = contents.header["lists"]["flagged"]
    assert (flagged["totals"], len(contents.listed("flagged"))) == ({"de": 3, "ar": 1}, 3)
    assert [entry["file"] for entry in contents.chunks[flagged["chunks"]["de"]]] == [
        row["file"] for row in jobs.top(site.run, lang="de")
    ]


def test_workers_write_the_same_site(demo_run, tmp_path, monkeypatch):
    assert len(list((demo_run / "views").iterdir())) > 1
    alone = Contents(jobs.report(demo_run, tmp_path / "alone", limit=50).out)
    monkeypatch.setattr(STATIC_SITE, "_WORTH_WORKERS", 0)
    shared = Contents(jobs.report(demo_run, tmp_path / "shared", limit=50, workers=1).out)
    assert shared.header["lists"]["unflagged"]["chunks"]
    assert shared.header | {"folder": None} == alone.header | {"folder": None}
    assert shared.chunks == alone.chunks


def test_a_run_without_alignments_is_laid_out_alike(site, tmp_path):
    run = shutil.copytree(site.run, tmp_path / "run")
    manifest = json.loads((run / "_manifest.json").read_text())
    assert manifest["tables"].pop("alignments")["rows"] > 5
    (run / "_manifest.json").write_text(json.dumps(manifest))
    stored, anew = (Contents(jobs.report(own, tmp_path / "a.html").out) for own in (site.run, run))
    assert stored.documents == anew.documents


def test_gaps_come_by_worth(awkward, tmp_path):
    texts = table(awkward.before, "views").query("lang == 'en'").set_index("doc_id").text
    first, second = awkward.swapped
    gaps = [
        found(doc_id, "de", "missing", confidence, None, texts[doc_id][:size], check="gap")
        for doc_id, confidence, size in [(first, 0.9, 20), (first, 0.6, 90), (second, 0.5, 200)]
    ]
    run = with_differences(awkward.before, tmp_path / "run", gaps, source_lang=None)
    contents = Contents(jobs.report(run, tmp_path / "report.html", limit=2).out)
    assert contents.listed("gaps") == [(second, "de"), (first, "de")]
    assert [d["size"] for d in contents.versions[first, "de"]["differences"]] == [90, 20]


def test_a_site_replaces_an_earlier_one_and_nothing_else(site, tmp_path):
    manual.write(tmp_path, {"CNAME": "mine", "polydrift-data-notes/a.js": "mine"})
    jobs.report(site.earlier, tmp_path)
    report = jobs.report(site.run, tmp_path)
    contents = Contents(report.out)
    kept = {"CNAME", "polydrift-data-notes", "index.html", contents.header["folder"]}
    assert {child.name for child in tmp_path.iterdir()} == kept
    sizes = [file.stat().st_size for file in tmp_path.rglob("*") if file.is_file()]
    assert (report.size, report.left_out) == (sum(sizes) - 2 * len("mine"), 0)
    assert "new" in contents.documents

    Path(report.out).write_text("My home page")
    with pytest.raises(jobs.InputError, match="is no report, and would be lost"):
        jobs.report(site.run, tmp_path)
    with pytest.raises(jobs.InputError, match="is a run"):
        jobs.report(site.run, site.earlier)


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
    contents = Contents(jobs.report(site.run, tmp_path / "ar", lang="ar").out)
    expected = table(site.run, "differences").query("lang == 'ar'")
    assert {d["difference_id"] for d in contents.differences} == set(expected.difference_id)
    assert {lang for doc_id, lang in contents.versions if doc_id != "old"} == {"en", "ar"}
    assert {lang for own in contents.header["lists"].values() for lang in own["totals"]} == {"ar"}


def test_a_judged_difference_is_not_listed(site, tmp_path):
    judged, *rest = jobs.top(site.run, differences=True)
    absent, *others = jobs.top(site.run, gaps=True)
    rows = "".join(f",{row['difference_id']},real\n" for row in (judged, absent))
    (file := tmp_path / "v.csv").write_text(f"doc_id,difference_id,verdict\n{rows}")
    listed = Contents(jobs.report(site.run, tmp_path / "report.html", reviewed=file).out)
    assert {
        d["difference_id"] for d in listed.differences if d["flagged"] or d["kind"] == "absent"
    } == {d["difference_id"] for d in rest + others}


def test_a_run_of_format_1_is_reported(demo_run, tmp_path):
    old = as_format_1(demo_run, tmp_path / "old")
    contents = Contents(jobs.report(old, tmp_path / "old.html", limit=30).out)
    expected = [row for row in jobs.top(old, limit=30) if row["flagged"]]
    assert [e["own"][0]["message"] for e in contents.chunks["lists/flagged"]] == [
        row["finding"] for row in expected
    ]
    assert sum(row["flagged"] for row in contents.header["languages"]) == table(old).flagged.sum()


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


def test_what_is_new_comes_first_however_low_its_priority(awkward, tmp_path):
    report = jobs.report(awkward.after, tmp_path / "new.html", since=awkward.before, limit=2)
    contents = Contents(report.out)
    news = [(*name, v["change"]) for name, v in contents.versions.items() if "change" in v]
    assert news == [(awkward.broken, "de", "drifted")]
    assert contents.listed("flagged")[0] == (awkward.broken, "de")
    assert contents.header["since"]["counts"] == {"drifted": 1, "mended": 1}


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
    for url, cause in {
        "github.com/o/r": "no web address",
        "https://a:b@c.example": "password",
    }.items():
        with pytest.raises(jobs.InputError, match=f"--repo-url: .*{cause}"):
            jobs.report(demo_run, out, repo_url=url)
    assert not out.exists()
