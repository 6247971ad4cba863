"""`top` by version, difference and gap, and the verdicts on each."""

import io
import logging

import pandas as pd
import pytest
from typer.testing import CliRunner

from polydrift import jobs
from polydrift.checks.registry import all_checkers
from polydrift.jobs.cli import app
from tests.made_runs import as_format_1, found, made_run

PAGE = {"en": "One.\n\nTwo and more.", "de": "Eins.", "ja": "一。"}
PAGES = dict.fromkeys("abc", PAGE)
DIFFERENCES = [
    found("a", "ja", "untranslated", 0.99, "One."),
    found("a", "de", "missing", 0.8, None, "Two and more."),
    found("a", "de", "changed", 0.6, "/old", "/new"),
    found("b", "de", "conflict", 0.7, "1", "2"),
    found("c", "de", "changed", 0.3, "Eins.", "One."),
]


@pytest.fixture
def run(tmp_path):
    return made_run(tmp_path / "run", PAGES, DIFFERENCES)


def printed(*words):
    result = CliRunner().invoke(app, ["top", *map(str, words)])
    assert result.exit_code == 0, result.output
    return result.stdout


def judged(run, file, row, *flags):
    """The spreadsheet of `top --csv`, with a verdict in one row."""
    sheet = pd.read_csv(io.StringIO(printed(run, "--csv", *flags)), dtype=str)
    sheet.loc[row, "verdict"] = "false alarm"
    sheet.to_csv(file, index=False)
    return file


def versions(run, **settings):
    rows = jobs.top(run, lang="de,ja", **settings)
    return [(row["doc_id"], row["lang"], row["kind"]) for row in rows]


def test_a_version_is_listed_also_where_another_is_worse(run, tmp_path):
    for own in (run, as_format_1(run, tmp_path / "old")):
        rows = jobs.top(own, lang="de")
        assert [(r["file"], r["priority"]) for r in rows] == [("de/a.md", 0.8), ("de/b.md", 0.7)]
    assert printed(run, "--lang", "de").splitlines()[1].split()[:3] == ["de", "de/a.md", "0.800"]
    assert versions(run, kind="conflicting_facts") == [("b", "de", "conflicting_facts")]
    assert versions(run, outlier_lang="de") == [("b", "de", "conflicting_facts")]
    with pytest.raises(jobs.InputError, match="--lang names fi, but the run has"):
        jobs.top(run, lang="fi")


def test_every_flagged_version_is_listed_unless_a_limit_is_given(tmp_path):
    pages = {f"p{n:02}": PAGE for n in range(45)}
    stale = [found(d, "de", "missing", 0.99 - n / 100, None, "One.") for n, d in enumerate(pages)]
    run = made_run(tmp_path / "run", pages, stale)
    assert [row["doc_id"] for row in jobs.top(run, lang="de")] == list(pages)
    assert [row["doc_id"] for row in jobs.top(run, lang="de", limit=5)] == list(pages)[:5]
    assert len(jobs.top(run)) == len(jobs.top(run, differences=True)) == 20


def test_differences_are_listed_the_surest_first(run):
    assert [d["confidence"] for d in jobs.top(run, differences=True)] == [0.99, 0.8, 0.7, 0.6]
    [link] = jobs.top(run, differences=True, lang="de", kind="changed_content")
    assert link["text"] == "/old"
    assert "en/a.md:3: Two and more." in printed(run, "--differences")


def test_every_finding_of_the_signals_is_found_by_its_kind(tmp_path):
    findings = [
        check for checker in all_checkers() for check in checker.checks if check.version_kind
    ]
    differences = [found("a", "de", f.kind, check=f.id) for f in findings]
    run = made_run(tmp_path / "run", PAGES, differences)
    for kind in {finding.version_kind for finding in findings}:
        listed = jobs.top(run, differences=True, lang="de", kind=kind)
        assert {d["check"] for d in listed} == {f.id for f in findings if f.version_kind == kind}


def test_gaps_are_ranked_by_confidence_and_size(tmp_path):
    pages = {"a": PAGE, "b": PAGE, "c": {"en": "Ten chars."}}
    differences = [
        found("a", "ja", "missing", 0.9, None, "One.", check="gap"),
        found("a", "de", "missing", 0.9, None, "Two and more.", check="gap"),
        found("b", "ja", "missing", 0.4, None, "Two and more.", check="gap"),
        found("b", "ja", "missing", 0.9, None, "One."),
        found("c", "ja", "absent", 1.0, None, "Ten chars."),
    ]
    run = made_run(tmp_path / "run", pages, differences)
    rows = jobs.top(run, gaps=True, lang="ja")
    assert [(row["doc_id"], row["size"]) for row in rows] == [("c", 10), ("b", 13), ("a", 4)]
    assert jobs.top(run, gaps=True, limit=1)[0]["lang"] == "de"
    file = judged(run, tmp_path / "verdicts.csv", 1, "--gaps")
    assert [row["doc_id"] for row in jobs.top(run, gaps=True, reviewed=file)] == ["a", "b", "a"]


def test_a_verdict_on_a_version_hides_it_alone_until_it_or_its_source_is_edited(run, tmp_path):
    file = judged(run, tmp_path / "verdicts.csv", 0, "--lang", "ja")
    assert versions(run, reviewed=file) == versions(run)[1:]
    worst = jobs.top(run, reviewed=file)[0]
    assert (worst["outlier_lang"], worst["kind"], worst["priority"]) == (
        "de",
        "missing_content",
        0.8,
    )
    for lang, is_back in {"de": False, "ja": True, "en": True}.items():
        later = made_run(tmp_path / lang, PAGES | {"a": PAGE | {lang: "Edited."}}, DIFFERENCES)
        assert (versions(later, reviewed=file) == versions(run)) == is_back


def test_a_verdict_on_a_version_leaves_its_gaps(tmp_path):
    gap = found("a", "ja", "missing", 0.9, None, "Two and more.", check="gap")
    run = made_run(tmp_path / "run", PAGES, [*DIFFERENCES, gap])
    file = judged(run, tmp_path / "verdicts.csv", 0, "--lang", "ja")
    assert [row["check"] for row in jobs.top(run, gaps=True, reviewed=file)] == ["gap"]


def test_a_verdict_on_a_difference_leaves_the_others(run, tmp_path):
    files = [judged(run, tmp_path / f"{row}.csv", row, "--differences") for row in (1, 3, 0)]
    assert versions(run, reviewed=files[:1])[1:] == [
        ("b", "de", "conflicting_facts"),
        ("a", "de", "changed_content"),
    ]
    assert ("a", "de") not in [version[:2] for version in versions(run, reviewed=files[:2])]
    assert [row["doc_id"] for row in jobs.top(run, reviewed=files[:2])] == ["a", "b", "c"]
    assert [row["doc_id"] for row in jobs.top(run, reviewed=files)] == ["b", "c"]


def test_a_typed_language_narrows_a_verdict(run, tmp_path):
    fingerprint = jobs.top(run)[0]["fingerprint"]
    for row in ("a,real, JA,", f"7,real,ja,{fingerprint}"):
        (file := tmp_path / "typed.csv").write_text(f"doc_id,verdict,Lang,fingerprint\n{row}\n")
        assert versions(run, reviewed=file) == versions(run)[1:]


def test_a_verdict_on_a_document_of_format_1_still_hides_all_of_it(run, tmp_path):
    old = as_format_1(run, tmp_path / "old")
    assert jobs.top(old)[0]["fingerprint"] != jobs.top(run)[0]["fingerprint"]
    file = judged(old, tmp_path / "verdicts.csv", 0)
    assert [row["doc_id"] for row in jobs.top(run, reviewed=file)] == ["b", "c"]
    assert [row["doc_id"] for row in jobs.top(run, differences=True, reviewed=file)] == ["b"]


@pytest.mark.parametrize(("n_posts", "is_flood"), [(60, True), (15, False)])
def test_a_flood_of_one_kind_does_not_bury_the_rest(tmp_path, caplog, n_posts, is_flood):
    posts = [found(f"p{n:02}", "ja", "untranslated", 0.99 - n / 1000) for n in range(n_posts)]
    stale = [found(f"s{n:02}", "de", "missing", 0.8 - n / 1000) for n in range(12)]
    plain = [difference["doc_id"] for difference in posts + stale]
    run = made_run(tmp_path / "run", dict.fromkeys([*plain, "sound"], PAGE), posts + stale)
    with caplog.at_level(logging.WARNING, "polydrift"):
        queue = [row["doc_id"] for row in jobs.top(run, limit=100)]
    assert ("60 flagged documents are untranslated" in caplog.text) == is_flood
    assert (queue != [*plain, "sound"]) == is_flood
    assert sorted(queue[:-1]) == plain
    assert sum(doc_id.startswith("s") for doc_id in queue[:20]) == (10 if is_flood else 5)
    assert [row["doc_id"] for row in jobs.top(run)] == queue[:20]
    both = jobs.top(run, limit=100, kind="untranslated,missing_content")
    assert [row["doc_id"] for row in both] == plain


def test_one_long_id_does_not_pad_the_other_rows(tmp_path):
    long = "x" * 300
    lines = printed(made_run(tmp_path / "run", PAGES | {long: PAGE}, DIFFERENCES)).splitlines()
    assert lines[-1].startswith(long)
    assert max(map(len, lines[:-1])) < 100


def test_a_flood_takes_one_place_in_the_list_and_is_counted_whole(tmp_path):
    pages = {f"p{n}": PAGES["a"] for n in range(30)}
    flood = [found(doc_id, "de", "changed", 0.9, "old.ts", "new.ts") for doc_id in pages]
    run = made_run(tmp_path / "run", pages, [*flood, found("p0", "de", "extra", 0.6, "Sonst")])
    printed = CliRunner().invoke(app, ["top", str(run), "--differences", "--limit=2"]).stdout
    assert "The same in 30 places" in printed
    assert "Sonst" in printed
