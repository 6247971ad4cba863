"""The three ways in which versions are about different things, from what the anchors measured."""

import numpy as np
import pyarrow as pa
import pytest

from polydrift.align.knowledge import Options
from polydrift.checks.article.length import Length
from polydrift.checks.article.subject import Subject
from polydrift.ingest.structure import blocks_of
from polydrift.scoring.examination import examine, nothing_learned
from polydrift.search.inverted_index import mismatch_log_odds
from polydrift.text.documents import Documents

SOUND = {"fit": 0.4, "name_fit": 0.2, "rest_fit": 0.2, "rival_fit": 0.1, "divergence": 0.02}
NOTHING_SHARED = {"fit": 0.0, "name_fit": 0.0, "rest_fit": 0.0, "divergence": 0.9}


def flags(source_lang=None, suggested=None, **fits):
    given = SOUND | fits | {"n_figures": 5, "score": 0.0, "lists_meanings": 0.0, "may_be_odd": True}
    given["mismatch_log_odds"] = mismatch_log_odds(given["fit"], given["rival_fit"])
    measured = {name: np.full(2, value) for name, value in given.items()}
    measured["suggested_doc_id"] = np.array([None, suggested], object)
    texts = ["Cream is the fat of milk. " * 20, "Cream war eine Rockband. " * 20]
    views = pa.table({"doc_id": ["a", "a"], "lang": ["en", "de"], "text": texts})
    documents = Documents.of(views, blocks_of, ["en", "de"], source_lang, measured)
    knowledge = nothing_learned(["en", "de"], Options(source_lang))
    found = examine(documents, knowledge, checkers=[Length(), Subject()]).differences
    return [(d.check, d.message) for d in found if d.flagged and d.lang == "de"]


def test_versions_that_fit_each_other_best_are_not_flagged():
    assert flags() == []


@pytest.mark.parametrize(
    ("check", "words", "fits"),
    [
        ("misplaced", "fits b better", {"fit": 0.1, "rival_fit": 0.5, "suggested": "b"}),
        ("subject", "do not agree", NOTHING_SHARED | {"source_lang": "en"}),
        ("namesake", "little but a name", NOTHING_SHARED | {"fit": 0.18, "name_fit": 0.18}),
    ],
)
def test_each_finding_flags_what_the_others_do_not(check, words, fits):
    [(found, message)] = flags(**fits)
    assert found == check
    assert words in message


def test_a_translation_is_misplaced_only_if_another_page_is_suggested():
    fits = {"fit": 0.1, "rival_fit": 0.5}
    assert [check for check, _ in flags("en", "b", **fits)] == ["misplaced"]
    assert flags("en", **fits) == []
