"""`diff` and `check`."""

import json

import pandas as pd
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from polydrift import jobs
from polydrift.jobs.cli import app
from tests.corpus import assert_refused, generated, polydrift, save, table
from tests.made_runs import as_format_1, found, made_run

PAGE = {
    "en": "Start.\n\nPort 80.\n\nAdded.\n\nLater.",
    "es": "Inicio.\n\nPuerto 8080.",
    "ja": "開始。\n\nポート80。\n\n追加。\n\n後で。",
}
STALE = found("a", "es", "missing", 0.9, None, "Added.\n\nLater.")
PORT = found("a", "es", "changed", 0.9, "8080", "80")
LINK = found("a", "es", "changed", 0.9, "/old", "/new")
ENGLISH = found("a", "ja", "untranslated", 0.8, "Start.")
SUBJECT = found("a", "es", "different_subject", 0.9, "Inicio.", "Start.")
NEW_PARAGRAPH = {"en": "New.\n\n" + PAGE["en"]}
ELSEWHERE = {lang: "!\n\n" + text for lang, text in PAGE.items()}


def unsure(difference, confidence):
    return difference | {"confidence": confidence, "flagged": confidence >= 0.5}


# The differences before, the edits, the differences after, and what `diff` says with which of them.
CASES = {
    "a second language": ([STALE], {"ja": PAGE["en"]}, [STALE, ENGLISH], ("drifted", [ENGLISH])),
    "a second place": (
        [STALE],
        NEW_PARAGRAPH,
        [STALE, second := found("a", "es", "missing", 0.6, None, "New.")],
        ("drifted", [second]),
    ),
    "a deleted paragraph": (
        [STALE],
        {"es": "Puerto 8080."},
        [STALE, deleted := found("a", "es", "missing", 0.6, None, "Start.")],
        ("drifted", [deleted]),
    ),
    "a number cut short": (
        [],
        {"es": "Inicio.\n\nPuerto 808"},
        [cut := found("a", "es", "changed", 0.9, "808", "80")],
        ("drifted", [cut]),
    ),
    "a link": ([STALE], {"en": PAGE["en"] + "<!--/new"}, [STALE, LINK], ("drifted", [LINK])),
    "a link taken from its words": (
        [],
        {"es": PAGE["es"] + "<!--"},
        [unlinked := found("a", "es", "changed", 0.9, "Inicio.", "/start")],
        ("drifted", [unlinked]),
    ),
    "a section with code": (
        [STALE],
        NEW_PARAGRAPH,
        [
            STALE,
            coded := found(
                "a", "es", "missing", 0.9, None, "New. run()", reference_start=0, reference_end=4
            ),
        ],
        ("drifted", [coded]),
    ),
    "a hint that leaps": ([unsure(LINK, 0.3)], ELSEWHERE, [LINK], ("drifted", [LINK])),
    "noise": ([], {}, [STALE], None),
    "noise the other way": ([STALE], {}, [], None),
    "noise beside another language's edit": ([], {"ja": "。"}, [STALE], None),
    "noise beside an edit elsewhere": ([], ELSEWHERE, [PORT, STALE], None),
    "noise beside an edit of the source": ([], NEW_PARAGRAPH, [STALE], None),
    "a hint that tips over": ([unsure(LINK, 0.45)], ELSEWHERE, [unsure(LINK, 0.55)], None),
    "a hint that an edit takes past the cut-off": (
        [unsure(LINK, 0.3)],
        ELSEWHERE,
        [unsure(LINK, 0.55)],
        ("drifted", [LINK]),
    ),
    "old differences": ([STALE, LINK, PORT], ELSEWHERE, [STALE, LINK, PORT], None),
    "a wrong subject, edited": (
        [SUBJECT],
        {"es": "Otro."},
        [found("a", "es", "different_subject", 0.9, "Otro.", "Start.")],
        None,
    ),
    "worse": ([unsure(LINK, 0.6)], ELSEWHERE, [LINK], ("worse", [])),
    "half a gap filled": (
        [STALE],
        {"es": PAGE["es"] + "\n\nAñadido."},
        [found("a", "es", "missing", 0.9, None, "Later.")],
        ("improved", [STALE]),
    ),
    "mended": ([PORT], {"es": "Inicio.\n\nPuerto 80."}, [], ("mended", [PORT])),
}


def edited(tmp_path, before, edits, after, source_lang="en"):
    page = {lang: text for lang, text in (PAGE | edits).items() if text}
    old = made_run(tmp_path / "old", {"a": PAGE}, before, source_lang)
    return old, made_run(tmp_path / "new", {"a": page}, after, source_lang)


def told(changes):
    return [(c.change, [d.difference_id for d in c.differences]) for c in changes]


@pytest.mark.parametrize("case", CASES)
def test_news_is_what_an_edit_brought_about(case, tmp_path):
    *story, news = CASES[case]
    old, new = edited(tmp_path, *story)
    expected = [(news[0], [d["difference_id"] for d in news[1]])] if news else []
    assert told(jobs.diff(old, new)) == expected
    assert told(jobs.check(new, baseline=old)) == [e for e in expected if e[0] == "drifted"]


@pytest.mark.parametrize(
    ("case", "fails"),
    [
        ("a second language", True),
        ("a second place", True),
        ("a section with code", True),
        ("a number cut short", True),
        ("noise", False),
        ("noise beside an edit elsewhere", False),
        ("old differences", False),
        ("a wrong subject, edited", False),
    ],
)
def test_a_baseline_of_format_1(case, fails, tmp_path):
    old, new = edited(tmp_path, *CASES[case][:3])
    assert bool(jobs.check(new, baseline=as_format_1(old, tmp_path / "1"))) == fails


def test_two_runs_of_format_1_are_compared_by_version(tmp_path):
    runs = edited(tmp_path, [STALE], ELSEWHERE, [STALE, ENGLISH])
    [change] = jobs.diff(*(as_format_1(run, run / "1") for run in runs))
    assert (change.change, [d.lang for d in change.differences]) == ("drifted", ["ja"])


def test_a_revision_that_two_releases_read_differently_is_no_edit(undisturbed, tmp_path):
    old = as_format_1(undisturbed, tmp_path / "old")

    def rewrite(**columns):
        for file in (old / "views").iterdir():
            pq.read_table(file).to_pandas().assign(**columns).to_parquet(file)

    for file in (old / "scores").iterdir():
        pd.read_parquet(file).assign(flagged=False).to_parquet(file)
    rewrite(text="Other.", text_hash="other")
    assert jobs.diff(old, undisturbed) == []
    rewrite(revision_id=-1)
    assert len(jobs.diff(old, undisturbed)) == table(undisturbed).flagged.sum()


def test_the_gate_names_what_is_new_and_not_the_worst(tmp_path):
    old, new = edited(tmp_path, *CASES["a second language"][:3])
    result = polydrift("check", new, "--baseline", old, "--json")
    [change] = json.loads(result.stdout)
    assert result.returncode == 3
    assert (change["kind"], change["outlier_lang"]) == ("untranslated", "ja")
    assert (change["changed_langs"], change["differences"][0]["file"]) == (["ja"], "ja/a.md")
    assert CliRunner().invoke(app, ["check", str(new), "--baseline", str(new)]).exit_code == 0
    assert len(jobs.check(new)[0].differences) == 2
    assert_refused(polydrift("check", new, "--baseline", tmp_path), "is no polydrift run")


def test_a_real_run_fails_on_a_second_fault_in_one_document(small_run, client, tmp_path):
    views = generated()[0]
    versions = table(small_run, "view_scores").query("flagged and lang == 'es'")
    doc_id = next(d for d in versions.doc_id if (views.doc_id == d).sum() == 3)
    own = views.doc_id == doc_id
    views.loc[own & (views.lang == "de"), "text"] = views.text[own & (views.lang == "en")].item()
    source = save(views, tmp_path / "views.parquet")
    jobs.score(source, tmp_path / "new", model=small_run, client=client, sweeps=20)
    assert len(jobs.check(small_run)) == table(small_run).flagged.sum()
    [change] = jobs.check(tmp_path / "new", baseline=small_run)
    assert (change.doc_id, change.kind, change.outlier_lang) == (doc_id, "untranslated", "de")


def test_changes_come_by_direction_and_the_worst_first(tmp_path):
    names = {"mended": (0.9, 0), "worse": (0.6, 0.99), "slight": (0, 0.6), "grave": (0, 0.9)}
    runs = [
        made_run(
            tmp_path / str(month),
            dict.fromkeys(names, page),
            [found(d, "es", "changed", p[month], "/a", "/b") for d, p in names.items() if p[month]],
        )
        for month, page in enumerate([PAGE, ELSEWHERE])
    ]
    assert [change.doc_id for change in jobs.diff(*runs)] == ["grave", "slight", "worse", "mended"]


@pytest.mark.parametrize(("source_lang", "expected"), [("en", []), (None, ["mended"])])
def test_in_translations_a_lost_view_mends_nothing(tmp_path, source_lang, expected):
    runs = edited(tmp_path, [SUBJECT], {"es": None}, [], source_lang)
    assert [change.change for change in jobs.diff(*runs)] == expected


def test_absent_and_orphan_pages_fail_only_when_asked(tmp_path):
    pages = {"a": PAGE, "old": {"en": "Old."}}
    before = [found("old", "es", "absent", 1.0)]
    old = made_run(tmp_path / "old", pages, before)
    pages |= {"old": {"en": "Edited."}, "new": {"en": "New."}, "stray": {"es": "Suelto."}}
    after = [*before, found("new", "es", "absent", 1.0), found("stray", "es", "orphan", 1.0)]
    new = made_run(tmp_path / "new", pages, after)
    for baseline in (old, as_format_1(old, tmp_path / "1")):
        for fail_on, doc_ids in {
            "": [],
            "absent": ["new"],
            "orphan,absent": ["new", "stray"],
        }.items():
            assert [
                c.doc_id for c in jobs.check(new, baseline=baseline, fail_on=fail_on)
            ] == doc_ids


def test_a_difference_that_recurs_is_shown_once_with_its_count(tmp_path):
    pages = {f"p{n}": PAGE for n in range(30)}
    footers = [found(doc_id, "es", "missing", 0.9, None, "Later.") for doc_id in pages]
    run = made_run(tmp_path / "run", pages, [*footers, found("p7", "ja", "extra", 0.7, "\x1b[2J")])
    printed = CliRunner().invoke(app, ["check", str(run)]).stdout
    assert printed.count("en/p0.md:7: Later.") == printed.count("missing (0.90)") == 1
    assert "The same in 30 places" in printed
    assert "28 more drifted only by a difference that recurs" in printed
    assert "ja/p7.md: \\x1b[2J" in printed
    assert len(jobs.check(run)) == 30


def test_an_edit_within_a_code_block_is_an_edit(client, tmp_path):
    for lang, version in ("en", 1), ("de", 2), ("fi", 1):
        (tmp_path / f"a.{lang}.md").write_text(f"Same\n\n```\ntool=={version}\n```\n")
    jobs.ingest(tmp_path, tmp_path / "run", pattern="{path}.{lang}.md", client=client)
    hashes = pd.read_parquet(tmp_path / "run/views").set_index("lang")["text_hash"]
    assert hashes["fi"] == hashes["en"] != hashes["de"]
