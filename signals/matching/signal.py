"""What matching words adds to the findings of a wrong subject and of a digression."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from polydrift.signals.documents import Documents, Pair
from polydrift.signals.matching.excerpts import Excerpt, excerpt, opening_excerpt
from polydrift.signals.matching.links import firmest, side
from polydrift.signals.matching.match import Match
from polydrift.signals.matching.names import NameMisfits, name_misfits
from polydrift.signals.matching.stretches import Stretch, strangest_stretch
from polydrift.signals.norms import Expectation
from polydrift.signals.signal import Evidence, Knowledge, Measure, Signal

_SUBJECT, _DIGRESSION = ("subject",), ("digression",)
_OF_STRETCH = Stretch._fields[2:]
# Each step is taken for so many before the next, which keeps its code in the processor's cache.
_PAIRS_AT_ONCE = 50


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
        remaining = documents.distinct_pairs()
        while batch := list(islice(remaining, _PAIRS_AT_ONCE)):
            _, matches = _matched([pair for _, pair in batch], knowledge)
            for (rows, _), misfits in zip(batch, list(map(name_misfits, matches)), strict=True):
                of_names[rows[0]] = of_names[rows[-1]] = misfits
            for (rows, pair), match in zip(batch, matches, strict=True):
                if not pair.is_translation:
                    for row, stretch in zip(rows, _stretches(match), strict=False):
                        of_stretch[row] = stretch[2:] if stretch else np.nan
        names, columns = (*NameMisfits._fields, *_OF_STRETCH), (*of_names.T, *of_stretch.T)
        return Evidence(dict(zip(names, columns, strict=True)))


def digression_span(pair: Pair, knowledge: Knowledge) -> tuple[int, int] | None:
    """The characters of the view's `strangest_stretch`. A text of one sentence has none.

    In a long text they are right to a sixteenth of it, and need not end with a sentence.
    """
    [own], [match] = _matched([pair], knowledge)
    if stretch := next(_stretches(match)):
        return own.spans[stretch.first - 1][0], own.spans[stretch.last - 1][1]
    return None


def _matched(pairs: Sequence[Pair], knowledge: Knowledge) -> tuple[list[Excerpt], list[Match]]:
    """Each pair's match, and its view's excerpt.

    In a translation, aligning blocks finds what is extra, and only the name is read here.
    """
    views = dict.fromkeys((view, pair.is_translation) for pair in pairs for view in pair[:2])
    excerpts = {
        (view, is_brief): (opening_excerpt if is_brief else excerpt)(view.title, view.text)
        for view, is_brief in views
    }
    sides = {
        key: side(read.text, knowledge.glossary(key[0].lang), key[0].fold)
        for key, read in excerpts.items()
    }
    matches = [Match(sides[view, brief], sides[other, brief]) for view, other, brief in pairs]
    return [excerpts[view, brief] for view, _, brief in pairs], matches


def _stretches(match: Match) -> Iterator[Stretch | None]:
    """The view's, and then the reference's."""
    found = firmest(
        match.links, np.ones(len(match.own.rarities)), np.ones(len(match.other.rarities))
    )
    yield strangest_stretch(match.own, found[0], len(match.other.text.terms))
    yield strangest_stretch(match.other, found[1], len(match.own.text.terms))
