"""How much each view says. It finds no fault, but what is usual depends on it."""

import zlib

import numpy as np

from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import Checker, Evidence, Expectation, Measure
from polydrift.text.documents import Documents, View
from polydrift.text.tokenizers import split_all

# By definition: fewer words, or this many characters without them, name no subject.
_FEWEST_WORDS, _LOOKED_AT = 3, 200
# Nearly every text has them within this many, which are quicker to read.
_GLANCED_AT = 30
_COMPRESSED_BYTES = 4000


class Length(Checker):
    name = "length"
    measures = (
        # Logarithms of bulk: the view's, its reference's, and the lesser of the two.
        Measure("length"),
        Measure("reference_length"),
        Measure("shorter_length"),
        Measure("surplus", (), Expectation(0.0, 0.15), "reference_length"),
        # 1 if both the view and its reference have words to go by.
        Measure("has_words"),
    )

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        own, has_words = np.full(len(documents), np.nan), np.zeros(len(documents))
        for lang, rows in documents.by_lang(np.flatnonzero(documents.references >= 0)).items():
            own[rows] = np.log([bulk(documents.views[row]) for row in rows])
            for size in _GLANCED_AT, _LOOKED_AT:
                left = [row for row in rows if not has_words[row]]
                openings = split_all(lang, [documents.views[row].prose[:size] for row in left])
                has_words[left] = np.diff(openings.starts) >= _FEWEST_WORDS
        reference = documents.of_references(own)
        return Evidence(
            {
                "length": own,
                "reference_length": reference,
                "shorter_length": np.minimum(own, reference),
                "surplus": own - reference,
                "has_words": has_words * has_words[documents.references],
            }
        )


def bulk(view: View) -> int:
    """Compressed, a text has much the same size in any script."""
    data = view.prose.encode()
    head = data[:_COMPRESSED_BYTES]
    return len(zlib.compress(head, 1)) * max(len(data), 1) // max(len(head), 1)
