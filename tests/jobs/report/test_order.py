"""Reordering by verdicts."""

import logging

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import average_precision_score

from polydrift import jobs
from polydrift.pipeline.review.refitting.trial import average_precisions
from tests.jobs.report.contents import Contents
from tests.made_runs import as_format_1, found, made_run, with_evidence

N_PAGES = 160
PAGES = {f"p{n:03}": {"en": "One.", "de": "Eins."} for n in range(N_PAGES)}
# The first half is judged.
JUDGED = list(PAGES)[: N_PAGES // 2]
IS_REAL = {doc_id: n % 2 == 0 for n, doc_id in enumerate(PAGES)}


def run_with(folder, check_of, confidence_of):
    differences = [
        found(d, "de", "changed", confidence_of(n), d, check=check_of(d))
        for n, d in enumerate(PAGES)
    ]
    return made_run(folder, PAGES, differences)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """The run is a little surer of links than of numbers, and it is the numbers that are real."""
    return run_with(
        tmp_path_factory.mktemp("order") / "run",
        lambda doc_id: "number" if IS_REAL[doc_id] else "link",
        lambda n: 0.7 + n % 2 / 10 + n % 7 / 100,
    )


def verdicts(run, file, doc_ids=JUDGED, **listing):
    sheet = pd.DataFrame(jobs.top(run, limit=N_PAGES, **listing)).query("doc_id in @doc_ids")
    sheet["verdict"] = sheet.doc_id.map(IS_REAL).map({True: "real", False: "false alarm"})
    sheet.filter(["doc_id", "lang", "difference_id", "fingerprint", "verdict"]).to_csv(file)
    return file


def are_real(run, **settings):
    return [IS_REAL[row["doc_id"]] for row in jobs.top(run, limit=N_PAGES, **settings)]


LISTINGS = [{}, {"lang": "de"}, {"differences": True}]
REAL_FIRST = [True] * 40 + [False] * 40


@pytest.mark.parametrize("judged", LISTINGS)
def test_verdicts_of_any_sort_reorder_every_list(run, tmp_path, caplog, judged):
    file = verdicts(run, tmp_path / "verdicts.csv", **judged)
    with caplog.at_level(logging.INFO, "polydrift"):
        for listing in LISTINGS:
            assert are_real(run, reviewed=file, **listing) == REAL_FIRST
    assert "Reordered by 80 verdicts" in caplog.text
    assert "to 1.000" in caplog.text
    assert are_real(run, reviewed=file, keep_order=True) == REAL_FIRST[::-1]
    stored = {row["doc_id"]: row["priority"] for row in jobs.top(run, limit=N_PAGES)}
    assert all(row["priority"] == stored[row["doc_id"]] for row in jobs.top(run, reviewed=file))


def test_a_measure_of_the_evidence_can_tell_them_apart(tmp_path):
    run = run_with(tmp_path / "run", lambda _: "link", lambda n: 0.7 + n % 2 / 100)
    names = {"doc_id": list(PAGES), "lang": ["de"] * N_PAGES}
    measures = {"telling": list(map(float, IS_REAL.values())), "unknown": [np.nan] * N_PAGES}
    with_evidence(run, pa.table(names | measures | {"wild": [np.inf, 1.0, 2.0, 3.0] * 40}))
    assert are_real(run, reviewed=verdicts(run, tmp_path / "verdicts.csv")) == REAL_FIRST


def test_verdicts_that_do_not_help_or_are_too_few_leave_the_order(run, tmp_path, caplog):
    right = run_with(tmp_path / "right", lambda _: "link", lambda n: 0.9 - n % 2 / 5)
    cases = {
        "Not reordered, since 80 verdicts did not clearly help": (right, JUDGED),
        "Too few verdicts to reorder by: 29": (run, JUDGED[:29]),
        "false alarms in 0": (run, JUDGED[::2]),
    }
    for account, (own, doc_ids) in cases.items():
        with caplog.at_level(logging.INFO, "polydrift"):
            rows = jobs.top(own, reviewed=verdicts(own, tmp_path / "verdicts.csv", doc_ids))
        assert account in caplog.text
        assert "refitted" not in rows[0]


def test_a_verdict_on_text_that_has_changed_teaches_nothing(run, tmp_path, caplog):
    edited = {doc_id: texts | {"de": "Neu."} for doc_id, texts in PAGES.items()}
    later = made_run(tmp_path / "later", edited)
    with caplog.at_level(logging.INFO, "polydrift"):
        jobs.top(later, reviewed=verdicts(run, tmp_path / "verdicts.csv", lang="de"))
    assert "Too few verdicts to reorder by: 0" in caplog.text


def test_the_report_and_a_run_of_format_1_are_reordered_too(demo_run, tmp_path):
    """These reviewers care for one language alone."""
    for run in demo_run, as_format_1(demo_run, tmp_path / "old"):
        sheet = pd.DataFrame(jobs.top(run, limit=300)).dropna(subset="outlier_lang")[::2]
        sheet["verdict"] = np.where(sheet.outlier_lang == "es", "real", "false alarm")
        sheet[["doc_id", "verdict", "fingerprint"]].to_csv(file := tmp_path / "verdicts.csv")
        contents = Contents(jobs.report(run, tmp_path / "page.html", reviewed=file, limit=10).out)
        assert contents.header["order"].startswith("Reordered by")
        rows = jobs.top(run, reviewed=file, limit=10)
        assert contents.documents.keys() == {row["doc_id"] for row in rows}
        best = max(contents.versions.values(), key=lambda version: version.get("refitted", 0))
        assert (best["lang"], best["refitted"]) == ("es", pytest.approx(rows[0]["refitted"]))


def test_average_precision_equals_scikit_learns():
    random = np.random.default_rng(0)
    is_real, scores = random.integers(0, 2, 60), random.integers(0, 9, 60).astype(float)
    counts = random.integers(0, 3, (5, 60))
    expected = [average_precision_score(is_real, scores, sample_weight=own) for own in counts]
    assert average_precisions(is_real, scores, counts) == pytest.approx(expected)
