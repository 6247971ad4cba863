"""Independent versions that give two values for one fact.

The values are found in the brackets that open a biography (`openings`), in `sentences` that say
the same but for a figure, and in the fields of `infoboxes`. A `comparison` of all of a document's
versions says which value is the odd one.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from polydrift.signals.conflicts.claims import FIELD, OPENING, SENTENCE, Claim
from polydrift.signals.conflicts.comparison import Comparison, Conflict
from polydrift.signals.conflicts.figures import Figures
from polydrift.signals.conflicts.infoboxes import (
    Counterparts,
    counterparts_in,
    learn_counterparts,
)
from polydrift.signals.conflicts.sentences import Prospects, sentence_disputes
from polydrift.signals.documents import Documents, Pair, Place, View
from polydrift.signals.signal import Clue, Evidence, Finding, Knowledge, Options, Signal, Tables
from polydrift.signals.weights import shipped_weights

# Even the surest conflict may be two true statements, and it ranks below a clear mislink.
# Sentences may match closely and still be of two facts, as a quarter of the surest were when read.
_SUREST = {OPENING: 0.9, FIELD: 0.9, SENTENCE: 0.75}
# Their words are held together, which takes some 50 MB for the longest articles.
_VIEWS_AT_ONCE = 64


def finding_name(source: str, is_settled: bool) -> str:
    return f"odd_{source}" if is_settled else f"disputed_{source}"


class Conflicts(Signal):
    name = "conflicts"
    findings = tuple(
        Finding(
            finding_name(source, is_settled),
            "conflict",
            "conflicting_facts",
            is_mutual=not is_settled,
            counted_by="field_log_odds" if source == FIELD else None,
            surest=_SUREST[source],
            # Long articles have dozens of faint ones, which say nothing when added up.
            counts_hints=False,
        )
        for source in (OPENING, SENTENCE, FIELD)
        for is_settled in (True, False)
    )
    rereads = True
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

        prospects = Prospects(shipped_weights()[self.name].findings[finding_name(SENTENCE, True)])
        ranks = {lang: rank for rank, lang in enumerate(knowledge.langs)}
        # Between different subjects every figure differs, and that is no news.
        is_stray = documents.measured["is_stray"].tolist()

        def comparison(rows: range) -> Comparison:
            versions = [Figures(r, documents.views[r], knowledge) for r in rows if not is_stray[r]]
            versions.sort(key=lambda version: ranks[version.view.lang])
            return Comparison(versions, counterparts, prospects)

        clues: list[Clue] = []
        for _, batch in groupby(documents.rows(), lambda rows: rows.start // _VIEWS_AT_ONCE):
            comparisons = [comparison(rows) for rows in batch if len(rows) > 1]
            pairs = [pair for own in comparisons for pair in own.pairs]
            in_sentences = iter(sentence_disputes(pairs, prospects))
            conflicts = [found for own in comparisons for found in own.conflicts(in_sentences)]
            clues += _clues(conflicts, documents.views)
        return Evidence(clues=clues)


def _clues(conflicts: Sequence[Conflict], views: Sequence[View]) -> Iterator[Clue]:
    for conflict in conflicts:
        a, b, features, backers, other_backers, source = conflict
        view, reference = views[a.row], views[b.row]
        ours, theirs = (
            _saying([views[row].lang for row in rows])
            for rows in ([a.row, *backers], [b.row, *other_backers])
        )
        advice = "This version is the odd one." if conflict.is_settled else "Check which is right."
        message = f"{ours} {a.written}, and the {theirs} {b.written}. {advice}"
        yield Clue.at(
            Pair(view, reference, False),
            finding_name(source, conflict.is_settled),
            f"The {message}",
            _place(a, view),
            _place(b, reference),
            features,
            identity=f"{a.context}\n{a.written}",
        )


def _saying(langs: Sequence[str]) -> str:
    if len(langs) == 1:
        return f"{langs[0]} version gives"
    return f"{', '.join(langs[:-1])} and {langs[-1]} versions give"


def _place(claim: Claim, view: View) -> Place:
    return (
        view.place_of_span(*claim.span) if claim.span else Place(claim.context, section="Infobox")
    )
