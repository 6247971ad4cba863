"""`passages/`: how new each word of a version is beside another."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from polydrift.align.knowledge import Knowledge, Options, Tables
from polydrift.align.passages import TABLES, learn_matches, word_novelties
from polydrift.checks.interface import Checker, Evidence
from polydrift.kernels.arrays import Floats
from polydrift.text.documents import Documents, Pair, View
from polydrift.text.stems import Stemmed

PASSAGES = pa.schema(
    dict.fromkeys(("doc_id", "lang", "reference_lang"), pa.string())
    | {"start": pa.int64(), "end": pa.int64(), "novelty": pa.float64()}
)
# Usual matches are learned from so many bytes of a language, shared among its pairs.
_SAMPLE_BYTES = 5_000_000


class Passages(Checker):
    name = TABLES
    tables = {"passages": PASSAGES}  # noqa: RUF012

    def applies(self, options: Options) -> bool:
        return options.passages

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        return learn_matches(lang, pairs, knowledge, _SAMPLE_BYTES)

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        tables = [PASSAGES.empty_table()]
        for rows, pair in documents.distinct_pairs():
            judged = 2 if pair.is_translation else len(rows)
            views = pair.view, pair.reference
            sides = zip(views[:judged], views[::-1], word_novelties(pair, knowledge), strict=False)
            tables += [_rows(view, reference, *words) for view, reference, words in sides]
        return Evidence(tables={"passages": pa.concat_tables(tables).combine_chunks()})


def _rows(view: View, reference: View, text: Stemmed, novelty: Floats) -> pa.Table:
    """A span is a word with all that follows it up to the next. A text of no words is not new."""
    cuts = np.concatenate([[0], text.starts[1:], [len(view.text)]])
    names = [pa.repeat(name, len(cuts) - 1) for name in (view.doc_id, view.lang, reference.lang)]
    values = novelty if len(novelty) else np.zeros(1)
    return pa.table([*names, cuts[:-1], cuts[1:], values], schema=PASSAGES)
