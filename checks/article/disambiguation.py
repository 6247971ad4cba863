"""A version that lists the meanings of a name, where another is an article on one of them.

Dumps mark such pages, and they never become views. In a table they show only by their shape: the
name, a few words and a colon, and then entries that repeat the name. Those few words ("may refer
to") are learned from the pages of that shape, so that they give away the others too.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.align.knowledge import Knowledge, Tables
from polydrift.checks.interface import Check, Checker, Evidence, Finding, Measure
from polydrift.text.documents import Documents, Pair, View
from polydrift.text.tokenizers import splitter

_LEAD_IN = re.compile(r"\s*([^\n]{1,200}?) ?[:：][ \t]*(?:\n|\Z)")
_BRACKETS = re.compile(r"\s*[(（][^()（）]*[)）]")
# These three were chosen by reading the pages that open with a colon in six Wikipedias.
_FORMULA_WORDS, _REPEATING_ENTRIES, _PAGES_OF_A_FORMULA = 4, 0.4, 2
# Its shape is counted and not estimated. Nine in ten such pages were what they seemed.
_LOG_ODDS = 2.2


class _Shape(NamedTuple):
    # The words between the name and the colon, if they are few.
    formula: str
    repeats_name: bool


class Disambiguation(Checker):
    name = "disambiguation"
    checks = (
        Check(
            "meanings",
            "different_subject",
            "disambiguation",
            "One version lists the meanings of a name, and another is an article on one of them.",
            is_of_view=True,
        ),
    )
    measures = (Measure("lists_meanings"),)
    needs_corpus = True

    def learn(self, lang: str, pairs: Sequence[Pair], knowledge: Knowledge) -> Tables:
        shapes = filter(None, (_shape(pair.view) for pair in pairs))
        counts = Counter(shape.formula for shape in shapes if shape.repeats_name and shape.formula)
        known = sorted(formula for formula, n in counts.items() if n >= _PAGES_OF_A_FORMULA)
        return {"formulas": pa.table({"formula": pa.array(known, pa.string())})}

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        lists = np.zeros(len(documents), bool)
        # A translation of such a page is rightly one too, and aligning its blocks judges it.
        for row, pair in documents.pairs():
            if not pair.is_translation and (shape := _shape(pair.view)):
                known = knowledge.learned(self.name, pair.view.lang).get("formulas")
                formulas = known["formula"].to_pylist() if known else []
                lists[row] = shape.repeats_name or shape.formula in formulas
        all_list = np.logical_and.reduceat(lists, documents.starts[:-1])
        suspects = lists & ~np.repeat(all_list, np.diff(documents.starts))
        findings = [_finding(documents, row, lists) for row in np.flatnonzero(suspects).tolist()]
        return Evidence({"lists_meanings": lists.astype(float)}, findings=findings)


def _finding(documents: Documents, row: int, lists: NDArray[np.bool_]) -> Finding:
    view = documents.views[row]
    article = next(documents.views[n] for n in documents.siblings(row) if not lists[n])
    message = (
        f"The {view.lang} version is a disambiguation page, and the {article.lang} version an "
        "article. Link the article to the meaning that it describes."
    )
    names = view.doc_id, view.lang, article.lang
    return Finding("meanings", *names, message, view.place_of_blocks(0, 0), log_odds=_LOG_ODDS)


def _shape(view: View) -> _Shape | None:
    text = view.text
    if not (lead_in := (":" in text or "：" in text) and _LEAD_IN.match(text)):
        return None
    name, line = (_BRACKETS.sub("", text).casefold() for text in (view.title, lead_in[1]))
    before, found, after = line.rpartition(name) if name else ("", "", "")
    split = splitter(view.lang)
    if not found or max(len(split(before)), len(split(after))) > _FORMULA_WORDS or "," in after:
        return None
    entries = [line for line in text[lead_in.end() :].casefold().split("\n") if line.strip()]
    repeating = sum(name in entry[: 2 * len(name) + len(line)] for entry in entries)
    return _Shape(" ".join(split(after)), repeating >= max(2, _REPEATING_ENTRIES * len(entries)))
