"""A second look, by the encoder's network, at how the views at the top of the queue begin."""

from functools import cache

import numpy as np

from polydrift.align.embeddings.encoder import Encoder, Vectors, unit
from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import PRIORITY, Checker, Evidence, Measure
from polydrift.text.documents import Documents, View

_SUBJECT = ("misplaced", "subject", "namesake", "unrelated")
# From where a difference is listed, to where a second look would no longer unflag it.
_DOUBTFUL = 0.2, 0.95
# A first sentence has said what its subject is by then.
_PIECES = 48


class EmbeddedOpenings(Checker):
    name = "rereading"
    # Only the doubtful are read, so no norm of what is usual can be learned from them.
    measures = (
        # 1 for a view that was read. Its weight stands in for a bias, which would move the others.
        Measure("reread", _SUBJECT),
        # One minus the cosine of the first sentences of the view and its reference.
        Measure("definition_distance", _SUBJECT, sign=1),
    )
    needs_corpus = True
    reads = (PRIORITY, "skimmed")

    def applies(self, options: Options) -> bool:
        return options.encoder is not None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        priority, (low, high) = documents.measured[PRIORITY], _DOUBTFUL
        is_doubtful = (low <= priority) & (priority <= high) & (documents.measured["skimmed"] == 1)
        definition = cache(lambda view: _definition(view, knowledge.encoder()))
        distances = np.full(len(documents), np.nan)
        for row, pair in documents.pairs():
            if is_doubtful[row]:
                distances[row] = 1 - definition(pair.view) @ definition(pair.reference)
        reread = np.where(np.isnan(distances), np.nan, 1.0)
        return Evidence({"reread": reread, "definition_distance": distances})


def _definition(view: View, encoder: Encoder) -> Vectors:
    ids = encoder.pieces(view.first_sentence.text or "").ids[:_PIECES]
    return unit(encoder.in_context([ids]).mean(axis=0)) if len(ids) else encoder.table[0] * np.nan
