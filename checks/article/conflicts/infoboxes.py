"""Comparing the infoboxes of a document's versions, with what the corpus has shown of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import pyarrow as pa

from polydrift.align.fields.facts import Box, Fact, count_keys, read_box
from polydrift.align.fields.learning import learn_fields
from polydrift.align.fields.pairing import WEIGHTS, FieldModel, pair_fields
from polydrift.align.fields.stored import as_tables, from_tables
from polydrift.align.knowledge import Knowledge, Tables
from polydrift.checks.article.conflicts.field_agreement import (
    AGREEMENT,
    Agreement,
    Key,
    presumed,
    tally,
)
from polydrift.checks.article.conflicts.field_matches import FieldMatch, match_fields
from polydrift.checks.article.conflicts.field_values import UNKNOWN
from polydrift.checks.interface import HUBS
from polydrift.text.documents import Pair, View
from polydrift.text.fields import FIELDS, Field
from polydrift.text.wikilinks import Wikilink


def fields_of(view: View) -> list[Field]:
    """Return the fields of a view that have a name and a value."""
    return [
        Field(row["template"], row["name"], row["value"], [Wikilink(**k) for k in row["links"]])
        for row in view.column("fields", FIELDS) or ()
        if row and row["name"] and row["value"]
    ]


def read_boxes(views: Sequence[View], lang: str) -> tuple[list[Box], set[str]]:
    """Return the boxes of some views of one language, and the keys of its fields of counts."""
    fields = list(map(fields_of, views))
    counts = count_keys(chain(*fields), lang)
    return [read_box(own, lang, counts) for own in fields], counts


def learn_infoboxes(lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
    """Return what one language's boxes show beside those of larger languages."""
    views = {pair.view.doc_id: pair.view for pair in pairs}
    own, counts = read_boxes(list(views.values()), lang)
    boxes = dict(zip(views, own, strict=True))
    models, rows = {}, []
    for other in knowledge.langs[: knowledge.langs.index(lang)]:
        if references := [pair.reference for pair in pairs if pair.reference.lang == other]:
            theirs, _ = read_boxes(references, other)
            facing = [(boxes[v.doc_id], box) for v, box in zip(references, theirs, strict=True)]
            models[other] = learn_fields(facing)
            matches = _matches(facing, models[other], knowledge, (lang, other))
            agreements = tally(
                (box[match.field], match)
                for (box, _), own in zip(facing, matches, strict=True)
                for match in own
            )
            rows += [(other, *key, *agreement) for key, agreement in agreements.items()]
    named = [dict(zip(AGREEMENT.names, row, strict=True)) for row in rows]
    return as_tables(models) | {
        "agreement": pa.Table.from_pylist(named, AGREEMENT),
        "counts": pa.table({"field": pa.array(sorted(counts), pa.string())}),
    }


def _matches(
    facing: Sequence[tuple[Box, Box]], model: FieldModel, knowledge: Knowledge, langs: Sequence[str]
) -> list[list[FieldMatch]]:
    paired = pair_fields(facing, model, knowledge.weights[WEIGHTS])
    return [match_fields(*boxes, own, langs) for boxes, own in zip(facing, paired, strict=True)]


class Infobox(NamedTuple):
    """One version's fields, and how they stand to those of the versions that it is held against."""

    row: int
    view: View
    facts: Box
    # By field, in the order of the other versions' languages.
    counterparts: defaultdict[int, list[tuple["Infobox", FieldMatch]]]

    def matches(self) -> Iterator[tuple[Fact, "Infobox", FieldMatch]]:
        for n in sorted(self.counterparts):
            yield from ((self.facts[n], *found) for found in self.counterparts[n])


class InfoboxReader:
    """Reads and compares boxes with the tables that `learn_infoboxes` gave under `name`."""

    def __init__(self, name: str, knowledge: Knowledge) -> None:
        self._name, self._knowledge = name, knowledge
        self._counts, self._learned = cache(self._read_counts), cache(self._read_learned)

    def read(self, row: int, view: View) -> Infobox:
        """Return a view's box, as yet with no counterparts."""
        fields = fields_of(view)
        facts = read_box(fields, view.lang, self._counts(view.lang)) if fields else []
        return Infobox(row, view, facts, defaultdict(list))

    def compare(self, documents: Sequence[Sequence[Infobox]]) -> None:
        """Fill in the counterparts. A document's boxes come in the order of their languages."""
        by_langs: defaultdict[tuple[str, str], list[tuple[Infobox, Infobox]]] = defaultdict(list)
        for boxes in documents:
            for n, own in enumerate(boxes):
                for hub in boxes[: min(n, HUBS)]:
                    if own.facts and hub.facts:
                        by_langs[own.view.lang, hub.view.lang].append((own, hub))
        ranks = {lang: rank for rank, lang in enumerate(self._knowledge.langs)}
        for langs in sorted(by_langs, key=lambda langs: (ranks[langs[1]], ranks[langs[0]])):
            (model, agreements), pairs = self._learned(*langs), by_langs[langs]
            facing = [(own.facts, hub.facts) for own, hub in pairs]
            matches = _matches(facing, model, self._knowledge, langs)
            for (own, hub), found in zip(pairs, matches, strict=True):
                for match in found:
                    match = _judged(own.facts, hub.facts, match, agreements)
                    if match.is_tentative and match.outcome.status == UNKNOWN:
                        continue
                    own.counterparts[match.field].append((hub, match))
                    hub.counterparts[match.reference_field].append((own, match.reversed()))

    def _read_counts(self, lang: str) -> frozenset[str]:
        table = self._knowledge.learned(self._name, lang).get("counts")
        return frozenset(() if table is None else table["field"].to_pylist())

    def _read_learned(self, lang: str, other: str) -> tuple[FieldModel, dict[Key, Agreement]]:
        tables = self._knowledge.learned(self._name, lang)
        rows = (list(row.values()) for row in tables.get("agreement", _NO_AGREEMENT).to_pylist())
        agreements = {tuple(row[1:4]): Agreement(*row[4:]) for row in rows if row[0] == other}
        return from_tables(tables, other), agreements


_NO_AGREEMENT = AGREEMENT.empty_table()


def _judged(
    own: Box, other: Box, match: FieldMatch, agreements: Mapping[Key, Agreement]
) -> FieldMatch:
    """Return the match with no more than its fields' record bears out."""
    fact, reference = own[match.field], other[match.reference_field]
    agreement = agreements.get((*match.families, match.outcome.aspect), Agreement())
    if not agreements and fact.key == reference.key:
        agreement = presumed(fact, match.outcome)
    if not agreement.bears_out(match.outcome):
        return match._replace(outcome=match.outcome._replace(status=UNKNOWN))
    # A record of few boxes, or of many differences, leaves doubt that they are of one fact.
    record = agreement.agreeing / (agreement.agreeing + agreement.differing / 2 + 1)
    return match._replace(confidence=record)
