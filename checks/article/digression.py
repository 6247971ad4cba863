"""A part of an article that is about something else."""

import numpy as np

from polydrift.align.knowledge import Knowledge, Options
from polydrift.align.words.excerpt_matches import (
    digression_span,
    excerpts_by_lang,
    stretch_measures,
)
from polydrift.checks.interface import Check, Checker, Evidence, Expectation, Finding, Measure
from polydrift.kernels.arrays import Floats, Ints
from polydrift.search.slices import Slices, slices, straying
from polydrift.text.documents import Documents, Place, View


class Digression(Checker):
    name = "digression"
    checks = (
        Check(
            "digression",
            "extra",
            "extra_content",
            "A part of an article is about something else.",
            is_of_view=True,
        ),
    )
    reads = ("has_words", "same_date")
    # Expectations are the medians and spreads of sound articles in the fitting corpora. A
    # bound on the medians would hide digressions among close versions, and spares no false alarm.
    measures = tuple(
        Measure(name, ("digression",), Expectation(*usual, bounds_centre=False), "length", sign=1)
        for name, usual in {
            "straying": (0.8, 0.5),
            "stretch_odds": (-0.3, 0.9),
            "stretch_contrast": (0.7, 0.35),
            "stretch_cohesion": (0.0, 0.1),
        }.items()
    )
    needs_corpus = True

    def applies(self, options: Options) -> bool:
        """In a translation, aligning blocks finds what is extra."""
        return options.source_lang is None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        rows = np.flatnonzero(documents.references >= 0)
        strays = np.full(len(documents), np.nan)
        if len(rows):
            strays[rows] = _by_third(documents, rows, knowledge).max(axis=0)
        suspects = (documents.measured["has_words"] > 0) & (documents.measured["same_date"] != 1)
        measures = {"straying": strays} | stretch_measures(documents, knowledge)
        return Evidence(measures, {"digression": suspects})

    def locate(self, check: str, documents: Documents, row: int, knowledge: Knowledge) -> Finding:
        pair = documents.pair(row)
        span = digression_span(pair, knowledge) or (0, len(pair.view.text))
        place = _sentences_at(pair.view, *span)
        message = (
            f"This part of the {pair.view.lang} version seems to be about something else than "
            f"the rest of it and the {pair.reference.lang} version. Check that it belongs here."
        )
        return Finding.at(pair, check, message, place, Place())


def _by_third(documents: Documents, rows: Ints, knowledge: Knowledge) -> Floats:
    """`straying` for the views of some whole documents."""
    read = documents.shared(excerpts_by_lang, knowledge)
    sliced = [slices(own.side.text, own.folds, knowledge.glossary(n)) for n, own in read.items()]
    order = np.argsort(np.concatenate([own.rows for own in read.values()]))
    return straying(
        Slices.stacked(sliced, order), np.searchsorted(rows, documents.references[rows])
    )


def _sentences_at(view: View, start: int, end: int) -> Place:
    """The sentences whose middles lie in a stretch of the text, or else that stretch."""
    inside = [span for span in view.words.spans.tolist() if start <= sum(span) / 2 <= end]
    return view.place_of_span(*((inside[0][0], inside[-1][1]) if inside else (start, end)))
