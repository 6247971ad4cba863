"""The framework, with a checker made for the purpose."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from scipy.special import expit

from polydrift.align import passages
from polydrift.align.fields import pairing
from polydrift.align.knowledge import Options
from polydrift.checks.interface import Check, Checker, Evidence, Finding, Measure
from polydrift.checks.registry import all_checkers
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.scoring.features import feature_names
from polydrift.scoring.weights import by_check, shipped_weights
from polydrift.search.partners import PARTNER
from polydrift.text.documents import Documents, Place


class Shouting(Checker):
    """Each line in capitals is a finding, the likelier the more signs it ends in."""

    name = "shouting"
    checks = (
        Check("shout", "changed", "changed_content", "A line is in capitals."),
        Check("question", "missing", None, "A line asks something."),
    )

    def measure(self, documents, knowledge):
        findings = [
            Finding.at(
                pair,
                "question" if "?" in block.text else "shout",
                f"Calm down: {block.text}",
                pair.view.place_of_blocks(n, n),
                Place(),
                {
                    "signs": block.text.count("!"),
                    "is_titled": bool(pair.view.title),
                    "unknown": np.nan,
                },
            )
            for _, pair in documents.pairs()
            for n, block in enumerate(pair.view.blocks)
            if block.text.isupper()
        ]
        return Evidence(findings=findings)


WEIGHTS = {
    "shout": {"bias": -3.5, "signs": 1.0, "is_titled": 2.0, "unknown": 5.0},
    "question": {"bias": 4.0},
}


def examined(*lines, title="", ignore=(), doc_id="page", others=()):
    rows = [("en", "Calm.", ""), ("de", "\n".join(lines), title)]
    views = pa.Table.from_pylist(
        [{"doc_id": doc_id, "lang": k, "text": text, "title": name} for k, text, name in rows]
    )
    found = examine(
        Documents.of(views, blocks_of, ["en", "de"], "en"),
        replace(nothing_learned(["en", "de"], Options("en", ignore=ignore)), weights=WEIGHTS),
        [Shouting(), *others],
    )
    assert found.versions[0].priority is None
    return found.versions[1], found.differences


def test_an_estimate_is_weighed_by_its_features():
    version, [difference] = examined("Ruhig.", "LAUT!!", title="Titel")
    assert difference.confidence == version.priority == pytest.approx(expit(0.5))
    assert (difference.flagged, difference.line, difference.start) == (True, 2, 7)
    assert (version.kind, version.message) == ("changed_content", "Calm down: LAUT!!")


def test_a_hint_is_listed_and_a_mere_trace_is_not():
    version, differences = examined("LAUT!!!", "LEISE!")
    assert [(d.text, d.flagged) for d in differences] == [("LAUT!!!", False)]
    assert version.kind == "consistent"
    assert version.priority == pytest.approx(expit(np.log(np.exp(-0.5) + np.exp(-2.5) / 2)))


def test_hints_that_together_flag_a_version_leave_a_flagged_difference():
    version, differences = examined("EINS!!!", "ZWEI!!!", "DREI!!!")
    assert version.priority > 0.5
    assert [d.flagged for d in differences] == [True, False, False]


def test_a_known_edit_takes_no_flag_from_the_hints():
    class Edits(Checker):
        name, knows_edits = "edits", True
        checks = (Check("edit", "missing", "missing_content", "The source was edited."),)

        def measure(self, documents, knowledge):
            found = Finding.at(documents.pair(1), "edit", "Edited.", Place(), Place(), log_odds=5)
            return Evidence(findings=[found])

    _, differences = examined("EINS!!!", "ZWEI!!!", "DREI!!!", others=[Edits()])
    assert [d.check for d in differences if d.flagged] == ["edit", "shout"]


def test_what_is_only_listed_raises_no_priority_however_sure():
    version, [difference] = examined("WAS?")
    assert difference.confidence > 0.9
    assert (difference.flagged, version.cause) == (False, None)


def test_what_a_rule_ignores_counts_for_nothing():
    version, differences = examined("FUSSZEILE!!!!!", "LAUT!!!", ignore=("^FUSS",))
    assert [d.text for d in differences] == ["LAUT!!!"]
    assert version.priority == pytest.approx(expit(-0.5))


def test_an_id_follows_its_own_text_and_nothing_else():
    _, [alone] = examined("LAUT!!!!")
    _, [other, moved, twin] = examined("Neu.", "ANDERS!!!!", "LAUT!!!!", "LAUT!!!!")
    _, [elsewhere] = examined("LAUT!!!!", doc_id="other page")
    assert moved.difference_id == alone.difference_id
    assert len({d.difference_id for d in (alone, other, twin, elsewhere)}) == 4
    assert alone.recurrence_id == elsewhere.recurrence_id != other.recurrence_id


def test_names_are_unique_and_weights_are_of_known_measures():
    checks = [check for checker in all_checkers() for check in checker.checks]
    ids = [check.id for check in checks]
    measures = [measure for checker in all_checkers() for measure in checker.measures]
    assert len(set(ids)) == len(ids)
    assert len({measure.name for measure in measures}) == len(measures)
    assert {name for measure in measures for name in measure.bears_on} <= set(ids)
    weights = by_check(shipped_weights())
    aligners = {passages.LEARNED, passages.UNLEARNED, passages.ENCODED, pairing.WEIGHTS}
    assert set(weights) <= {*ids, *aligners, PARTNER}
    assert all(fitted.fitted_on for fitted in shipped_weights().values())
    for check in checks:
        if check.is_of_view:
            known = {n for m in measures if check.id in m.bears_on for n in feature_names(m)}
            assert set(weights.get(check.id, ())) <= {"bias", *known}


def test_a_checker_runs_after_those_that_it_reads_and_sees_nothing_else():
    seen = {}

    class Reader(Checker):
        reads = ("size", "unknown")

        def measure(self, documents, knowledge):
            seen.update(documents.measured)
            return Evidence()

    class Sizes(Checker):
        measures = (Measure("size"), Measure("private"))

        def measure(self, documents, knowledge):
            return Evidence({"size": np.array([1.0, 2.0]), "private": np.zeros(2)})

    views = pa.table({"doc_id": ["a", "a"], "lang": ["en", "de"], "text": ["One.", "Eins."]})
    documents = Documents.of(views, blocks_of, ["en", "de"], "en")
    examine(documents, nothing_learned(["en", "de"], Options("en")), [Reader(), Sizes()])
    assert list(seen) == ["size", "unknown"]
    assert seen["size"].tolist() == [1, 2]
    assert np.isnan(seen["unknown"]).all()
