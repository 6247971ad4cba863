"""Independent versions that give two values for one fact.

The values are found in the brackets that open a biography (`openings`), in `sentences` that say
the same but for a figure, and in the fields of `infoboxes`. The further versions of a document say
which value is the odd one.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import ClassVar

import pyarrow as pa

from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.checks.article.conflicts.conflict import (
    FIELD,
    OPENING,
    SENTENCE,
    Conflict,
    check_id,
    distinct,
)
from polydrift.checks.article.conflicts.facts_table import FACTS, fact_rows
from polydrift.checks.article.conflicts.field_conflicts import field_conflicts
from polydrift.checks.article.conflicts.figures import Figures
from polydrift.checks.article.conflicts.infoboxes import InfoboxReader, learn_infoboxes
from polydrift.checks.article.conflicts.sentences import Prospects, sentence_disputes
from polydrift.checks.article.conflicts.text_conflicts import TextComparison
from polydrift.checks.interface import IS_STRAY, Check, Checker, Evidence
from polydrift.text.documents import Documents, Pair, View

_WHERE = {OPENING: "The opening of a biography", SENTENCE: "A sentence", FIELD: "An infobox field"}
# Each step is taken for so many views before the next.
_VIEWS_AT_ONCE = 256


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
    tables: ClassVar[Mapping[str, pa.Schema]] = {"facts": FACTS}
    learns_from_fields = True

    def applies(self, options: Options) -> bool:
        return options.source_lang is None

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        return learn_infoboxes(lang, pairs, knowledge)

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        views, ranks = documents.views, {lang: n for n, lang in enumerate(knowledge.langs)}
        aligned = [
            sorted(rows, key=lambda row: ranks[views[row].lang])
            for rows in documents.rows()
            if len(rows) > 1
        ]
        # Between different subjects every figure differs, and that is no news.
        is_stray = (documents.measured[IS_STRAY] == 1).tolist()
        compared = [[row for row in rows if not is_stray[row]] for rows in aligned]

        reader = InfoboxReader(self.name, knowledge)
        box_of = {row: reader.read(row, views[row]) for row in chain(*aligned)}
        boxes = [[box_of[row] for row in rows] for rows in compared]
        reader.compare(boxes)
        facts = [
            fact
            for rows, own in zip(aligned, boxes, strict=True)
            for row in sorted(rows)
            for fact in fact_rows(box_of[row], () if is_stray[row] else own)
        ]
        findings = [
            conflict.finding()
            for own, in_text in zip(boxes, _text_conflicts(views, compared, knowledge), strict=True)
            for conflict in distinct(chain(field_conflicts(own), in_text))
        ]
        return Evidence(findings=findings, tables={"facts": pa.Table.from_pylist(facts, FACTS)})


def _text_conflicts(
    views: Sequence[View], documents: Sequence[Sequence[int]], knowledge: Knowledge
) -> Iterator[list[Conflict]]:
    """Yield those of each document, which is given as its rows."""
    prospects = Prospects(knowledge.weights[check_id(SENTENCE, True)])
    for _, batch in groupby(documents, lambda rows: min(rows, default=0) // _VIEWS_AT_ONCE):
        comparisons = [
            TextComparison([Figures(row, views[row], knowledge) for row in rows], prospects)
            for rows in batch
        ]
        pairs = [pair for own in comparisons for pair in own.pairs]
        in_sentences = iter(sentence_disputes(pairs, prospects))
        yield from (own.conflicts(in_sentences, knowledge.weights) for own in comparisons)
