"""Pages on a year or a day. Each language lists other events there, and all are right."""

import re

import numpy as np

from polydrift.align.knowledge import Knowledge, Options
from polydrift.checks.interface import HINT, Check, Checker, Evidence, Finding, Measure
from polydrift.text.documents import Documents, Place, View
from polydrift.text.values import values

# A year or a decade, as in "1990", "1990s" and "1990年".
_YEAR = re.compile(r"([12]?\d{3})[^\W\d]?")
_OPENING_CHARACTERS = 100


class Dates(Checker):
    name = "dates"
    checks = (
        Check(
            "date_page",
            "different_subject",
            None,
            "The versions are on one year or day, so their subjects are not compared. "
            "Disable it to compare them.",
        ),
    )
    measures = (Measure("same_date"),)
    needs_corpus = True

    def applies(self, options: Options) -> bool:
        return options.source_lang is None

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        same, findings = np.zeros(len(documents)), []
        message = "Both pages are on this date, so their subjects were not compared."
        for rows, pair in documents.distinct_pairs():
            is_on = not knowledge.options.is_disabled("date_page", pair.view.lang)
            if is_on and (date := _date_of(pair.view)) and date == _date_of(pair.reference):
                same[rows], titles = 1, (Place(pair.view.title), Place(pair.reference.title))
                findings.append(Finding.at(pair, "date_page", message, *titles, log_odds=HINT))
        return Evidence({"same_date": same}, findings=findings)


def _date_of(view: View) -> object:
    """Return the year or the day that is the whole title, if any.

    A number may as well be an id or a model's name, so the text must open with it.
    """
    title = view.title
    if year := _YEAR.fullmatch(title):
        return year[1] in view.text[:_OPENING_CHARACTERS] and int(year[1])
    found = values(title, view.lang) if re.search(r"\d", title) else []
    return len(found) == 1 and found[0].end - found[0].start == len(title) and found[0].days
