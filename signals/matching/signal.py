"""What matching words adds to the findings of a wrong subject and of a digression."""

from collections.abc import Iterator

import numpy as np

from polydrift.signals.documents import Documents, Pair
from polydrift.signals.matching.excerpts import Excerpt, excerpt, opening_excerpt
from polydrift.signals.matching.match import Match
from polydrift.signals.matching.names import NameMisfits, name_misfits
from polydrift.signals.matching.stretches import Stretch, strangest_stretch
from polydrift.signals.norms import Expectation
from polydrift.signals.signal import Evidence, Knowledge, Measure, Signal

_SUBJECT, _DIGRESSION = ("subject",), ("digression",)
_OF_STRETCH = Stretch._fields[2:]


class Matching(Signal):
    name = "matching"
    # Expectations are the medians and spreads of sound articles in the fitting corpora.
    measures = (
        Measure("first_words_misfit", _SUBJECT, Expectation(1.0, 0.8, 0.3), sign=1),
        Measure("title_misfit", _SUBJECT, Expectation(1.2, 0.7, 0.3), sign=1),
        Measure("stretch_odds", _DIGRESSION, Expectation(-0.3, 0.9, 0.3), "length", sign=1),
        Measure("stretch_contrast", _DIGRESSION, Expectation(0.7, 0.4, 0.15), "length", sign=1),
        Measure("stretch_cohesion", _DIGRESSION, Expectation(0.0, 0.1, 0.1), "length", sign=1),
    )
    needs_corpus = True

    def measure(self, documents: Documents, knowledge: Knowledge) -> Evidence:
        of_names = np.full((len(documents), len(NameMisfits._fields)), np.nan)
        of_stretch = np.full((len(documents), len(_OF_STRETCH)), np.nan)
        for rows, pair in documents.distinct_pairs():
            _, match = _matched(pair, knowledge)
            of_names[rows] = name_misfits(match)
            if not pair.is_translation:
                for row, stretch in zip(rows, _stretches(match), strict=False):
                    of_stretch[row] = stretch[2:] if stretch else np.nan
        names, columns = (*NameMisfits._fields, *_OF_STRETCH), (*of_names.T, *of_stretch.T)
        return Evidence(dict(zip(names, columns, strict=True)))


def digression_span(pair: Pair, knowledge: Knowledge) -> tuple[int, int] | None:
    """The characters of the view's `strangest_stretch`. A text of one sentence has none.

    In a long text they are right to a sixteenth of it, and need not end with a sentence.
    """
    own, match = _matched(pair, knowledge)
    if stretch := next(_stretches(match)):
        return own.spans[stretch.first - 1][0], own.spans[stretch.last - 1][1]
    return None


def _matched(pair: Pair, knowledge: Knowledge) -> tuple[Excerpt, Match]:
    """In a translation, aligning blocks finds what is extra, and only the name is read here."""
    read = opening_excerpt if pair.is_translation else excerpt
    own, other = (read(view.title, view.text) for view in pair[:2])
    glossaries = knowledge.glossary(pair.view.lang), knowledge.glossary(pair.reference.lang)
    return own, Match.of(own.text, other.text, glossaries, pair.view.fold)


def _stretches(match: Match) -> Iterator[Stretch | None]:
    """The view's, and then the reference's."""
    found = match.links.best(match.links.firm, len(match.other.rarities))
    yield strangest_stretch(match.own, found[0], len(match.other.text.terms))
    yield strangest_stretch(match.other, found[1], len(match.own.text.terms))
