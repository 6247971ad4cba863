"""Versions that are about different things: a wrong link, or another thing of the same name."""

import numpy as np

from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import Check, Checker, Evidence, Expectation, Finding, Measure
from polydrift.search.inverted_index import CHANCE_FIT
from polydrift.search.slices import CHANCE_FIT_OF_WORDS
from polydrift.text.documents import Documents

_BOTH = ("subject", "namesake")
_WRONG_LINKS = ("misplaced", *_BOTH)
_ALL = (*_BOTH, "digression")
# Half of the fit that a name of one word gives two texts.
_SHARED_NAME = 0.09
# The log odds of a `mismatch` of 0.12. Versions that fit still better are no surer for that.
_CLEAR_FIT = -2


class Subject(Checker):
    name = "subject"
    checks = tuple(
        Check(name, "different_subject", "different_subject", what, is_of_view=True, is_mutual=True)
        for name, what in {
            "misplaced": "Another document fits this version better than its own does.",
            "subject": "The versions do not agree in their names, numbers and terms.",
            "namesake": "The versions share little but a name.",
        }.items()
    )
    reads = (
        *("mismatch_log_odds", "fit", "name_fit", "rest_fit", "rival_fit", "n_figures"),
        *("may_be_odd", "suggested_doc_id", "divergence", "score"),
        *("has_words", "lists_meanings", "same_date"),
    )
    # Expectations are the medians and spreads of sound articles in the fitting corpora.
    measures = (
        Measure("misfit_as_is", ("misplaced",), sign=1),
        Measure("misfit", _WRONG_LINKS, Expectation(-1.4, 1.0, 0.2), sign=1),
        Measure("log_fit", _BOTH, sign=-1),
        Measure("log_name_fit", _BOTH),
        Measure("log_rival_fit", _BOTH, sign=1),
        Measure("rest_misfit", _BOTH, Expectation(2.5, 0.5, 0.1), sign=1),
        Measure("topic_gap", _ALL, Expectation(0.15, 0.1, 0.05), sign=1),
        # Texts with few numbers are mostly on general notions, which fit poorly when all is well.
        Measure("figures", _BOTH, sign=1),
        Measure("misfit_of_figures", _WRONG_LINKS, sign=1),
        Measure("split", _ALL, sign=1),
    )
    needs_corpus = True

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        given = documents.measured
        suspects = (given["has_words"] > 0) & ~documents.is_source & given["may_be_odd"]
        is_page = np.array([not view.is_catalogue for view in documents.views], bool)
        suspects &= is_page & (given["same_date"] != 1)
        # A list of meanings fits no article, and is reported as what it is.
        suspects &= given["lists_meanings"] + given["lists_meanings"][documents.references] == 0
        own = np.arcsinh(given["n_figures"])
        figures = np.minimum(own, documents.of_references(own))
        shares_name = given["name_fit"] >= _SHARED_NAME
        measures = {
            "misfit_as_is": given["mismatch_log_odds"],
            "misfit": given["mismatch_log_odds"],
            "log_fit": np.log(given["fit"] + CHANCE_FIT),
            "log_name_fit": np.log(given["name_fit"] + CHANCE_FIT),
            "log_rival_fit": np.log(given["rival_fit"] + CHANCE_FIT),
            "rest_misfit": -np.log(given["rest_fit"] + CHANCE_FIT_OF_WORDS),
            "topic_gap": np.sqrt(given["divergence"].clip(0)),
            "figures": figures,
            "misfit_of_figures": figures * np.maximum(given["mismatch_log_odds"], _CLEAR_FIT),
            "split": given["score"],
        }
        # Sites repeat themselves, so a translation is misplaced only if a page is clearly better.
        has_better = given["suggested_doc_id"].astype(bool)
        may_move = has_better | ~documents.is_source[documents.references]
        of_findings = {"misplaced": suspects & may_move, "subject": suspects}
        return Evidence(measures, of_findings | {"namesake": suspects & shares_name})

    def locate(self, check: str, documents: Documents, row: int, knowledge: Knowledge) -> Finding:
        pair = documents.pair(row)
        versions = f"The {pair.view.lang} and {pair.reference.lang} versions"
        better = documents.measured["suggested_doc_id"][row]
        message = (
            f"{versions} share little but a name."
            if check == "namesake"
            else f"{versions} do not agree in their names, numbers and terms."
        ) + (f" This one fits {better} better." if better else " Check that they belong together.")
        places = pair.view.first_sentence, pair.reference.first_sentence
        return Finding.at(pair, check, message, *places, identity=places[0].text)
