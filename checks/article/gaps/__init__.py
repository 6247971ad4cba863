"""Between independent articles: the sections of one that another lacks.

A section is there if the other has a heading that the corpus pairs with its own (`headings`), or
if its content is matched anywhere (`passage_alignment`). `section_features` measures both, and this
lists the rest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.checks.article.gaps.headings import Headings, learn_headings
from polydrift.checks.article.gaps.outline import Outline
from polydrift.checks.article.gaps.section_features import Comparison
from polydrift.checks.article.gaps.sections import Section
from polydrift.checks.interface import IS_STRAY, Check, Checker, Evidence, Finding
from polydrift.kernels.logistic import Coefficients, expit, log_odds_of
from polydrift.text.blocks import HEADING
from polydrift.text.documents import Documents, Pair

# Limits, which keep the work linear in a document's views, and a stub's rows few.
MOST_REFERENCES, MOST_GAPS = 5, 20


class _Gap(NamedTuple):
    comparison: Comparison
    section: Section
    features: dict[str, float]
    chance: float


class Gaps(Checker):
    name = "gaps"
    checks = (Check("gap", "missing", None, "Another version has a section that this one lacks."),)
    reads = (IS_STRAY, "is_foreign")

    def applies(self, options: Options) -> bool:
        return options.source_lang is None

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        return learn_headings(lang, pairs, knowledge)

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        headings = cache(lambda lang: Headings.read(knowledge.learned(self.name, lang)))
        # A view on another subject, or in another language, neither lacks sections nor offers any.
        is_amiss = (documents.measured[IS_STRAY] == 1) | (documents.measured["is_foreign"] == 1)
        findings: list[Finding] = []
        for rows in documents.rows():
            views = [documents.views[row] for row in rows if not is_amiss[row]]
            if len(views) > 1 and any(b.kind == HEADING for view in views for b in view.blocks):
                outlines = [Outline(v, headings(v.lang), knowledge.glossary(v.lang)) for v in views]
                findings += _Document(outlines, knowledge.weights["gap"]).findings()
        return Evidence(findings=findings)


class _Document:
    def __init__(self, outlines: Sequence[Outline], weights: Coefficients) -> None:
        self._outlines = outlines
        offering = [outline for outline in outlines if outline.offered]
        offering.sort(key=lambda outline: -sum(section.size for section in outline.offered))
        self._references = offering[:MOST_REFERENCES]
        self._comparisons = {
            (reference, version): Comparison(reference, version)
            for reference in self._references
            for version in outlines
            if version is not reference
        }
        self._gaps = {pair: list(_likely(own, weights)) for pair, own in self._comparisons.items()}

    def findings(self) -> Iterator[Finding]:
        for version in self._outlines:
            gaps: list[_Gap] = []
            for reference in self._references:
                own = self._gaps.get((reference, version), [])
                gaps += [gap for gap in own if not self._repeats(gap, gaps)]
            gaps.sort(key=lambda gap: -gap.chance * gap.section.size)
            listed = list(map(_finding, gaps[:MOST_GAPS]))
            if unlisted := len(gaps) - len(listed):
                more = f" Further gaps, which are smaller and not listed: {unlisted:,}."
                listed[-1] = replace(listed[-1], message=listed[-1].message + more)
            yield from listed

    def _repeats(self, gap: _Gap, earlier: Sequence[_Gap]) -> bool:
        """Whether a longer reference has this section too, in a gap that is listed already."""
        for reference in self._references:
            listed = [g.section.blocks for g in earlier if g.comparison.reference is reference]
            pair = gap.comparison.reference, reference
            if listed and not any(gap.section.is_in(g.section) for g in self._gaps[pair]):
                counterpart = self._comparisons[pair].counterpart(gap.section)
                if counterpart is not None and any(counterpart in own for own in listed):
                    return True
        return False


def _likely(comparison: Comparison, weights: Coefficients) -> Iterator[_Gap]:
    """A gap is never flagged, so to list it is to claim it: it must be likelier than not.

    A section that is missing stands for its subsections.
    """
    last = None
    for section, features in comparison.doubtful():
        log_odds = log_odds_of(weights, features)
        if log_odds >= 0 and not (last and section.is_in(last)):
            last = section
            yield _Gap(comparison, section, features, float(expit(log_odds)))


def _finding(gap: _Gap) -> Finding:
    reference, blocks = gap.comparison.reference.view, gap.section.blocks
    there = reference.place_of_blocks(blocks.start, blocks.stop - 1)
    heading = reference.blocks[blocks.start].text.removesuffix(".")
    return Finding.at(
        Pair(gap.comparison.version.view, reference, False),
        "gap",
        f'The {reference.lang} version has a section "{heading}" that this one lacks.',
        gap.comparison.place_for(gap.section),
        there,
        gap.features,
        # Two articles that lack a history have two gaps, and not one that recurs.
        identity=f"{reference.doc_id}\n{reference.lang}\n{there.section}",
    )
