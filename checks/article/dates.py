"""Pages on a year or a day. Each language lists other events there, and all are right."""

import numpy as np

from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import Checker, Evidence, Measure
from polydrift.text.documents import Documents, View
from polydrift.text.values import Value, agree, values


class Dates(Checker):
    name = "dates"
    measures = (Measure("same_date"),)

    def applies(self, options: Options) -> bool:
        return options.source_lang is None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        same = np.zeros(len(documents))
        for row, (view, reference, _) in documents.pairs():
            same[row] = _is_named_by(view, reference) or _is_named_by(reference, view)
        return Evidence({"same_date": same})


def _is_named_by(view: View, other: View) -> bool:
    """Whether one title is just a date or number, and the other has it, with no "(novel)"."""
    if "(" in other.title or not (own := _only_value(view)) or not (theirs := _only_value(other)):
        return False
    # A decade has one letter more: "1990s".
    is_whole = own.end - own.start >= len(view.title) - 1
    return is_whole and own.days == theirs.days and agree(own, theirs, exactly=True)


def _only_value(view: View) -> Value | None:
    found = values(view.title, view.lang)
    return found[0] if len(found) == 1 else None
