"""How much each view says. It finds no fault, but what is usual depends on it."""

import re
import zlib

import numpy as np

from polydrift.align.knowledge import Knowledge
from polydrift.checks.interface import Checker, Evidence, Expectation, Measure
from polydrift.text.documents import Documents, View
from polydrift.text.scripts import UNSPACED
from polydrift.text.words import WORD

# By definition: fewer than three words, or this many characters without them, name no subject.
_THREE_WORDS = re.compile(rf"(?:[\W_]*+(?:[{UNSPACED}]{{1,2}}+|{WORD.pattern}|\d++)){{3}}")
_LOOKED_AT = 200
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
        rows = np.flatnonzero(documents.references >= 0)
        views = [documents.views[row] for row in rows.tolist()]
        own[rows] = np.log(list(map(bulk, views)))
        has_words[rows] = [bool(_THREE_WORDS.match(view.prose, 0, _LOOKED_AT)) for view in views]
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
