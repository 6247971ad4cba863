"""A second look, by the encoder's network, at how the views at the top of the queue begin."""

from functools import cache

import numpy as np

from polydrift.align.embeddings.encoder import Encoder, Vectors, unit
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import PRIORITY, Checker, Evidence, Measure
from polydrift.text.documents import Documents, View

_SUBJECT = ("misplaced", "subject", "namesake", "unrelated")
# Below this priority, a second look would seldom flag a view.
_WORTH_A_LOOK = 0.05
# An article has said what its subject is within so many pieces, and those within these characters.
_PIECES, _CHARACTERS = 48, 400


class EmbeddedOpenings(Checker):
    name = "rereading"
    # Only suspects are read, so no norm of what is usual can be learned from them.
    measures = (
        # 1 for a view that was read. Its weight stands in for a bias, which would move the others.
        Measure("reread", _SUBJECT),
        # One minus the cosine of the openings of the view and its reference.
        Measure("definition_distance", _SUBJECT, sign=1),
    )
    needs_corpus = True
    reads = (PRIORITY, "skimmed", "may_be_odd")

    def applies(self, options: Options) -> bool:
        """Translations are left to the reading of their paired blocks."""
        return options.encoder is not None and options.source_lang is None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        given = documents.measured
        is_read = (given[PRIORITY] >= _WORTH_A_LOOK) & (given["skimmed"] * given["may_be_odd"] == 1)
        definition = cache(lambda view: _definition(view, knowledge.encoder()))
        distances = np.full(len(documents), np.nan)
        for row, pair in documents.pairs():
            if is_read[row]:
                distances[row] = 1 - definition(pair.view) @ definition(pair.reference)
        reread = np.where(np.isnan(distances), np.nan, 1.0)
        return Evidence({"reread": reread, "definition_distance": distances})


def _definition(view: View, encoder: Encoder) -> Vectors:
    """Return what the opening says apart from the title's own pieces, which namesakes share."""
    ids = encoder.pieces(view.prose[:_CHARACTERS]).ids[:_PIECES]
    is_said = ~np.isin(ids, encoder.pieces(view.title.partition(" (")[0]).ids)
    if not is_said.any():
        return np.asarray(encoder.table[0] * np.nan)
    return unit(encoder.in_context([ids])[is_said].mean(axis=0))
