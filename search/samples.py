"""The words of passages from all over each view, which several checkers read."""

import numpy as np

from polydrift.search.slices import Sample, sample_of
from polydrift.text.documents import Documents


def sampled(documents: Documents) -> dict[str, tuple[list[int], Sample]]:
    """For each language, the rows of the views that are judged, and their passages."""
    judged = np.flatnonzero((documents.references >= 0) & ~documents.is_source)
    return {
        lang: (rows, sample_of(lang, [documents.views[row].prose for row in rows]))
        for lang, rows in documents.by_lang(judged).items()
    }
