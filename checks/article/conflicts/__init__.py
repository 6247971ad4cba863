"""Independent versions that give two values for one fact.

The values are found in the brackets that open a biography (`openings`), in `sentences` that say
the same but for a figure, and in the fields of `infoboxes`. A `comparison` of all of a document's
versions says which value is the odd one.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from math import log, tanh

from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.checks.article.conflicts.claims import FIELD, OPENING, SENTENCE, Claim
from polydrift.checks.article.conflicts.comparison import Comparison, Conflict
from polydrift.checks.article.conflicts.figures import Figures
from polydrift.checks.article.conflicts.infoboxes import (
    Counterparts,
    counterparts_in,
    learn_counterparts,
)
from polydrift.checks.article.conflicts.sentences import Prospects, sentence_disputes
from polydrift.checks.interface import IS_STRAY, Check, Checker, Evidence, Finding
from polydrift.kernels.logistic import log_odds_of
from polydrift.text.documents import Documents, Pair, Place, View

# Even the surest conflict may be two true statements, and it ranks below a clear mislink.
# Sentences may match closely and still be of two facts, as a quarter of the surest were when read.
_SUREST = {OPENING: 0.9, FIELD: 0.9, SENTENCE: 0.75}
_WHERE = {OPENING: "The opening of a biography", SENTENCE: "A sentence", FIELD: "An infobox field"}
# Their words are held together, which takes some 50 MB for the longest articles.
_VIEWS_AT_ONCE = 64


def check_id(source: str, is_settled: bool) -> str:
    return f"odd_{source}" if is_settled else f"disputed_{source}"


class Conflicts(Checker):
    name = "conflicts"
    checks = tuple(
        Check(
            check_id(source, is_settled),
            "conflict",
            "conflicting_facts",
            f"{_WHERE[source]} gives another value than "
            + (
                "most versions do."
                if is_settled
                else "another version, and neither has a majority."
            ),
            is_mutual=not is_settled,
        )
        for source in (OPENING, SENTENCE, FIELD)
        for is_settled in (True, False)
    )
    reads = (IS_STRAY,)
    learns_from_fields = True

    def applies(self, options: Options) -> bool:
        return options.source_lang is None

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        counterparts = learn_counterparts(pairs)
        return {"fields": counterparts} if len(counterparts) else {}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        @cache
        def counterparts(lang: str, reference_lang: str) -> Counterparts:
            table = knowledge.learned(self.name, lang).get("fields")
            return {} if table is None else counterparts_in(table, reference_lang)

        prospects = Prospects(knowledge.weights[check_id(SENTENCE, True)])
        ranks = {lang: rank for rank, lang in enumerate(knowledge.langs)}
        # Between different subjects every figure differs, and that is no news.
        is_stray = (documents.measured[IS_STRAY] == 1).tolist()

        def comparison(rows: range) -> Comparison:
            versions = [Figures(r, documents.views[r], knowledge) for r in rows if not is_stray[r]]
            versions.sort(key=lambda version: ranks[version.view.lang])
            return Comparison(versions, counterparts, prospects)

        findings: list[Finding] = []
        for _, batch in groupby(documents.rows(), lambda rows: rows.start // _VIEWS_AT_ONCE):
            comparisons = [comparison(rows) for rows in batch if len(rows) > 1]
            pairs = [pair for own in comparisons for pair in own.pairs]
            in_sentences = iter(sentence_disputes(pairs, prospects))
            conflicts = [found for own in comparisons for found in own.conflicts(in_sentences)]
            findings += _findings(conflicts, documents.views, knowledge)
        return Evidence(findings=findings)


def _findings(
    conflicts: Sequence[Conflict], views: Sequence[View], knowledge: Knowledge
) -> Iterator[Finding]:
    for conflict in conflicts:
        a, b, features, backers, other_backers, source = conflict
        view, reference = views[a.row], views[b.row]
        ours, theirs = (
            _saying([views[row].lang for row in rows])
            for rows in ([a.row, *backers], [b.row, *other_backers])
        )
        advice = "This version is the odd one." if conflict.is_settled else "Check which is right."
        message = f"{ours} {a.written}, and the {theirs} {b.written}. {advice}"
        check = check_id(source, conflict.is_settled)
        weights = {"field_log_odds": 1.0} if source == FIELD else knowledge.weights[check]
        yield Finding.at(
            Pair(view, reference, False),
            check,
            f"The {message}",
            _place(a, view),
            _place(b, reference),
            features,
            # Long articles have dozens of faint ones, which say nothing when added up.
            _bounded(log_odds_of(weights, features), _SUREST[source]),
            identity=f"{a.context}\n{a.written}",
        )


def _bounded(log_odds: float, surest: float) -> float:
    """Return log odds that approach the confidence `surest`. Even odds stay even."""
    most = log(surest / (1 - surest))
    return most * tanh(log_odds / most) if log_odds > 0 else log_odds


def _saying(langs: Sequence[str]) -> str:
    if len(langs) == 1:
        return f"{langs[0]} version gives"
    return f"{', '.join(langs[:-1])} and {langs[-1]} versions give"


def _place(claim: Claim, view: View) -> Place:
    return (
        view.place_of_span(*claim.span) if claim.span else Place(claim.context, section="Infobox")
    )
