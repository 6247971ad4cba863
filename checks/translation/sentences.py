"""Sentences and clauses within paired blocks that are omitted, added or replaced."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from polydrift.align.blocks.aligned import Aligned, aligned_documents
from polydrift.align.blocks.pairing import Bead
from polydrift.align.equivalence import (
    ADDED,
    FAULTS,
    OMITTED,
    REPLACED,
    TABLES,
    Judgement,
    Segment,
    judge,
)
from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.align.passages import learn_matches
from polydrift.checks.interface import LISTED, Check, Checker, Evidence, Finding, Measure
from polydrift.checks.translation import CHANGED, EXTRA, MISSING
from polydrift.text.blocks import CODE
from polydrift.text.documents import Documents, Pair, Place, View
from polydrift.text.quoting import quoted

# Usual matches are learned from so many bytes of a language.
_SAMPLE_BYTES = 1_000_000
# In characters. On a page, a shorter source is a label or a lead-in, which translators spell out.
_SHORTEST = 20
# A longer text with no line break is a page, whose sentences are paired first.
_LONGEST = 600


class Unit(NamedTuple):
    """Paired blocks, or two texts of one paragraph each."""

    page: Aligned
    # None for two whole texts.
    bead: Bead | None
    segment: Segment


class Sentences(Checker):
    name = TABLES
    checks = (
        Check(OMITTED, *MISSING, "A block leaves out a sentence or clause of its source."),
        Check(ADDED, *EXTRA, "A block has a sentence or clause that its source lacks."),
        Check(REPLACED, *CHANGED, "Part or all of a block says something else than its source."),
    )
    # The log odds of a version's likeliest fault of each kind, for those who filter by one.
    measures = tuple(Measure(f"{fault}_log_odds") for fault in FAULTS)

    def applies(self, options: Options) -> bool:
        return options.source_lang is not None or options.pairs

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        return learn_matches(lang, pairs, knowledge, _SAMPLE_BYTES)

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        by_lang: defaultdict[str, list[Unit]] = defaultdict(list)
        for pages in documents.shared(aligned_documents, knowledge):
            for page in pages:
                by_lang[page.lang] += units_of(page)
        row_of = {view: row for row, view in enumerate(documents.views)}
        worst, findings = np.full((len(documents), len(FAULTS)), np.nan), []
        for lang, units in ((lang, units) for lang, units in by_lang.items() if units):
            langs = units[0].page.source_lang, lang
            judgement = judge([unit.segment for unit in units], langs, knowledge)
            rows = np.array([row_of[unit.page.pair.view] for unit in units])
            np.fmax.at(worst, rows, judgement.log_odds.T)
            is_alone = np.array([unit.segment.n_on_page == 1 for unit in units])
            is_wanted = is_alone | (judgement.log_odds.max(axis=0) >= LISTED)
            wanted = np.flatnonzero(is_wanted).tolist()
            findings += [_finding(units[n], judgement, n) for n in wanted]
        names = (measure.name for measure in self.measures)
        return Evidence(dict(zip(names, worst.T, strict=True)), findings=findings)


def units_of(page: Aligned) -> list[Unit]:
    """Return a page's pairs of prose, but for copies, which are another check's."""
    texts = [(bead, a, b) for bead, a, b in _texts(page) if a and b and a != b]
    if len(texts) > 1:
        texts = [(bead, a, b) for bead, a, b in texts if len(a) >= _SHORTEST]
    facts = page.pair.view.fold, page.pairing.proportion, len(texts)
    return [Unit(page, bead, Segment(a, b, *facts)) for bead, a, b in texts]


def _texts(page: Aligned) -> Iterator[tuple[Bead | None, str, str]]:
    views, (source, translation) = (page.pair.reference, page.pair.view), page.skeletons
    # Such texts stand for each other, however their sentences were paired.
    if all(_is_one_paragraph(view) for view in views):
        yield None, views[0].blocks[0].text, views[1].blocks[0].text
        return
    for bead in page.prose_pairs:
        if source.text(bead.source).strip() and translation.text(bead.translation).strip():
            yield bead, source.quotation(bead.source), translation.quotation(bead.translation)


def _places(unit: Unit) -> tuple[Place, Place]:
    view, reference, _ = unit.page.pair
    if unit.bead is None:
        return reference.place_of_blocks(0, 0), view.place_of_blocks(0, 0)
    return unit.page.places(unit.bead)


def _is_one_paragraph(view: View) -> bool:
    return len(view.blocks) == 1 and view.blocks[0].kind != CODE and len(view.text) <= _LONGEST


def _finding(unit: Unit, judgement: Judgement, n: int) -> Finding:
    fault = FAULTS[judgement.log_odds[:, n].argmax()]
    there, here = (
        place._replace(spans=((int(own.starts[n]), int(own.ends[n])),))
        if own.evidence[n] > 0 and fault != unmarked
        else place
        for place, own, unmarked in zip(
            _places(unit), judgement.stretches, (ADDED, OMITTED), strict=True
        )
    )
    pair = unit.page.pair
    finding = Finding.at(pair, fault, _message(fault, pair, there, here), here, there)
    if unit.segment.n_on_page > 1:
        # Other checks weigh the same lengths, so on a page its hints are not to add to theirs.
        return replace(finding, log_odds=float(judgement.log_odds[:, n].max()), yields=True)
    features = {name: float(x) for name, own in judgement.features.items() if (x := own[n]) == x}
    return replace(finding, features=features, yields=True)


def _message(fault: str, pair: Pair, there: Place, here: Place) -> str:
    version, source = f"The {pair.view.lang} version", f"the {pair.reference.lang} source"
    lost, gained = (
        quoted(place.marked[0]) if place.spans else f"part of {quoted(place.text or '')}"
        for place in (there, here)
    )
    if fault == OMITTED:
        return f"{version} seems to leave out {lost}, which {source} has. Translate it."
    if fault == ADDED:
        return f"{version} seems to add {gained}, which {source} does not have. Remove it."
    return f"{version} seems to say {gained} where {source} says {lost}. Review it."
