"""Versions that are about different things: a wrong link, or another thing of the same name."""

import numpy as np

from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import (
    HUBS,
    Check,
    Checker,
    Evidence,
    Expectation,
    Finding,
    Measure,
)
from polydrift.search.inverted_index import CHANCE_FIT
from polydrift.text.documents import Documents, Pair

# For each check, its description and what its message says of a version and the others.
_CHECKS = {
    "namesake": ("The versions share little but a name.", "shares little but a name with"),
    "unrelated": ("The versions are on unrelated topics.", "is on another topic than"),
    "misplaced": (
        "Another document fits this version better than its own does.",
        "has more names, numbers and terms in common with other documents than with",
    ),
    "subject": (
        "The versions do not agree in their names, numbers and terms.",
        "does not agree in its names, numbers and terms with",
    ),
}
# These two take no account of names, and differ only in whether the versions share one.
_BY_CONTENT = ("namesake", "unrelated")
_BY_TOPICS = (*_BY_CONTENT, "subject")
# Half of the fit that a name of one word gives two texts.
_SHARED_NAME = 0.09
# Beyond these, a candidate's log odds of being the right partner say no more.
_NO_PARTNER, _SURE = -8, 4
# An article names its subject within so many characters.
_NAMED_WITHIN = 1000


class Subject(Checker):
    name = "subject"
    checks = tuple(
        Check(name, "different_subject", "different_subject", what, is_of_view=True, is_mutual=True)
        for name, (what, _) in _CHECKS.items()
    )
    reads = (
        *("mismatch_log_odds", "name_fit", "rival_fit", "n_figures", "divergence"),
        *("mean_rest_misfit", "mean_opening_misfit", "may_be_odd"),
        *("candidate_log_odds", "suggested_doc_id"),
        *("has_words", "lists_meanings", "same_date"),
    )
    # Expectations are the medians and spreads of sound articles in the fitting corpora.
    measures = (
        Measure("misfit_as_is", ("misplaced",), sign=1),
        Measure("misfit", ("misplaced", "subject"), Expectation(-1.4, 1.0), sign=1),
        Measure("better_partner", ("misplaced",), sign=1),
        Measure("log_name_fit", ("subject",), sign=-1),
        Measure("log_rival_fit", _BY_TOPICS, sign=1),
        Measure("rest_misfit_as_is", _BY_CONTENT, sign=1),
        Measure("rest_misfit", _BY_TOPICS, Expectation(2.5, 0.5), sign=1),
        Measure("opening_misfit", _BY_CONTENT, Expectation(0.2, 0.15), sign=1),
        Measure("topic_gap", (*_CHECKS, "digression"), Expectation(0.12, 0.08), sign=1),
        # Texts with few numbers are mostly on general notions, which fit poorly when all is well.
        Measure("figures", _BY_TOPICS, sign=1),
    )
    needs_corpus = True

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        given = documents.measured
        suspects = (given["has_words"] > 0) & ~documents.is_source & given["may_be_odd"]
        is_page = np.array([not view.is_catalogue for view in documents.views], bool)
        suspects &= is_page & (given["same_date"] != 1)
        # A list of meanings fits no article, and is reported as what it is.
        suspects &= given["lists_meanings"] + given["lists_meanings"][documents.references] == 0
        figures = np.arcsinh(given["n_figures"])
        measures = {
            "misfit_as_is": given["mismatch_log_odds"],
            "misfit": given["mismatch_log_odds"],
            "better_partner": np.fmax(given["candidate_log_odds"], _NO_PARTNER).clip(max=_SURE),
            "log_name_fit": np.log(given["name_fit"] + CHANCE_FIT),
            "log_rival_fit": np.log(given["rival_fit"] + CHANCE_FIT),
            "rest_misfit_as_is": given["mean_rest_misfit"],
            "rest_misfit": given["mean_rest_misfit"],
            "opening_misfit": given["mean_opening_misfit"],
            "topic_gap": np.sqrt(given["divergence"].clip(0)),
            "figures": np.minimum(figures, documents.of_references(figures)),
        }
        shares_name = given["name_fit"] >= _SHARED_NAME
        for row in np.flatnonzero(suspects & ~shares_name).tolist():
            shares_name[row] = _have_one_name(documents.pair(row))
        # Sites repeat themselves, so a translation is misplaced only if a page is clearly better.
        may_move = given["suggested_doc_id"].astype(bool) | ~documents.is_translation
        return Evidence(
            measures,
            {
                # A translation is paired by its path, and so never by a name alone.
                "namesake": suspects & shares_name & ~documents.is_translation,
                "unrelated": suspects & ~shares_name,
                "misplaced": suspects & may_move,
                "subject": suspects,
            },
        )

    def locate(self, check: str, documents: Documents, row: int, knowledge: Knowledge) -> Finding:
        pair, better = documents.pair(row), documents.measured["suggested_doc_id"][row]
        siblings = [] if pair.is_translation else documents.siblings(row)
        langs = {pair.reference.lang, *(documents.views[other].lang for other in siblings)}
        *first, last = [lang for lang in knowledge.langs if lang in langs][:HUBS]
        others = f"{', '.join(first)} and {last} versions" if first else f"{last} version"
        message = f"The {pair.view.lang} version {_CHECKS[check][1]} the {others}. " + (
            f"It fits {better} better." if better else "Check that they belong together."
        )
        places = pair.view.first_sentence, pair.reference.first_sentence
        return Finding.at(pair, check, message, *places, identity=places[0].text)


def _have_one_name(pair: Pair) -> bool:
    """Return whether the titles are the same, but for a qualifier, and both texts use them."""
    views = pair.view, pair.reference
    name, other = (view.title.partition(" (")[0].casefold() for view in views)
    texts = (view.text[:_NAMED_WITHIN].casefold() for view in views)
    return bool(name) and name == other and all(name in text for text in texts)
