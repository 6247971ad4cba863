"""The ways in which versions are about different things, from what the search measured."""

import numpy as np
import pyarrow as pa
import pytest

from polydrift.align.knowledge import Options
from polydrift.checks.article.dates import Dates
from polydrift.checks.article.length import Length
from polydrift.checks.article.subject import Subject
from polydrift.checks.interface import Expectation
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.scoring.norms import learn_norm
from polydrift.search.inverted_index import mismatch_log_odds
from polydrift.text.documents import Documents

SOUND = {"fit": 0.4, "name_fit": 0.2, "rival_fit": 0.1, "divergence": 0.02, "n_figures": 5}
SOUND |= {"mean_rest_misfit": 1.6, "mean_opening_misfit": 0.1}
NO_WORDS_SHARED = {"fit": 0.03, "name_fit": 0.0, "mean_rest_misfit": 5.3}
OTHER_TOPICS = NO_WORDS_SHARED | {"divergence": 0.8, "mean_opening_misfit": 1.2}


def differences(options=None, suggested=None, titles=("", ""), start="Cream", **fits):
    options = options or Options()
    given = SOUND | fits | {"lists_meanings": 0.0, "same_date": 0.0, "may_be_odd": True}
    given["mismatch_log_odds"] = mismatch_log_odds(given["fit"], given["rival_fit"])
    given["candidate_log_odds"] = 3.0 if suggested else np.nan
    measured = {name: np.full(2, value) for name, value in given.items()}
    measured["suggested_doc_id"] = np.array([None, suggested], object)
    texts = [f"{start} is the fat of milk. " * 20, f"{start} war eine Rockband. " * 20]
    views = pa.table({"doc_id": ["a", "a"], "lang": ["en", "de"], "title": titles, "text": texts})
    documents = Documents.of(views, blocks_of, ["en", "de"], options.source_lang, measured)
    knowledge = nothing_learned(["en", "de"], options)
    found = examine(documents, knowledge, checkers=[Length(), Dates(), Subject()]).differences
    return [difference for difference in found if difference.lang == "de"]


def flags(*arguments, **given):
    return [found.check for found in differences(*arguments, **given) if found.flagged]


def test_versions_that_fit_each_other_best_are_not_flagged():
    assert flags() == []


def test_free_wording_on_one_topic_is_no_mislink():
    assert flags(**NO_WORDS_SHARED, n_figures=0, rival_fit=0.04) == []


@pytest.mark.parametrize(
    ("check", "words", "given"),
    [
        ("misplaced", "fits b better", {"fit": 0.05, "rival_fit": 0.6, "suggested": "b"}),
        ("unrelated", "another topic than the en version", OTHER_TOPICS),
        ("namesake", "little but a name", OTHER_TOPICS | {"fit": 0.2, "name_fit": 0.2}),
        ("namesake", "little but a name", OTHER_TOPICS | {"titles": ["Cream", "Cream (Band)"]}),
        ("unrelated", "another topic", OTHER_TOPICS | {"titles": ["Q7", "Q7"]}),
    ],
)
def test_each_check_flags_what_the_others_do_not(check, words, given):
    [found] = [difference for difference in differences(**given) if difference.flagged]
    assert found.check == check
    assert words in found.message


def test_a_translation_is_misplaced_only_if_another_page_is_suggested():
    fits = {"fit": 0.05, "rival_fit": 0.6}
    assert flags(Options("en"), "b", **fits) == ["misplaced"]
    assert flags(Options("en"), **fits) == []


@pytest.mark.parametrize(
    ("title", "start"),
    [("Q1051", "Q1051"), ("A380", "A380"), ("P53", "P53"), ("4X", "4X"), ("1051", "Cream")],
)
def test_an_id_or_a_model_is_no_date(title, start):
    assert flags(titles=[title, title], start=start, **OTHER_TOPICS)


@pytest.mark.parametrize("titles", [["1051", "1051"], ["March 3", "3. März"]])
def test_pages_on_one_date_are_passed_over_in_the_open(titles):
    given = OTHER_TOPICS | {"titles": titles, "start": "1051"}
    assert [(d.check, d.flagged) for d in differences(**given)] == [("date_page", False)]
    assert flags(Options(disable=("date_page",)), **given)


def test_close_translations_do_not_make_a_fault_of_a_freely_written_article():
    close, lengths = np.random.default_rng(0).normal(0.5, 0.05, 1000), np.ones(1000)
    free = Expectation(2.5, 0.5)
    centre, spread = learn_norm(close, lengths, free, sign=1).at(lengths[:1])
    assert (free.centre - centre) / spread <= 0.5
    assert learn_norm(close + 4, lengths, free, sign=1).centres == pytest.approx([4.5], abs=0.05)
