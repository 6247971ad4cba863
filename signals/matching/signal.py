"""What matching words adds to the findings of a wrong subject and of a digression."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from polydrift.signals.documents import Documents, Pair
from polydrift.signals.matching.excerpts import Excerpt, excerpt, opening_excerpt, stemmed_together
from polydrift.signals.matching.links import firmest, side
from polydrift.signals.matching.match import Match
from polydrift.signals.matching.names import NameMisfits, name_misfits
from polydrift.signals.matching.stretches import Stretches, strangest_stretches
from polydrift.signals.norms import Expectation
from polydrift.signals.signal import Evidence, Knowledge, Measure, Signal

_SUBJECT, _DIGRESSION = ("subject",), ("digression",)
_OF_STRETCH = Stretches._fields[2:]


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
        found = np.full((len(self.measures), len(documents)), np.nan)
        of_names, of_stretches = np.split(found, [len(NameMisfits._fields)])
        groups = defaultdict(list)
        for rows, pair in documents.distinct_pairs():
            groups[pair.view.lang, pair.reference.lang].append((rows[0], rows[-1], pair))
        for group in groups.values():
            firsts, lasts, pairs = map(list, zip(*group, strict=True))
            _, match = _matched(pairs, knowledge)
            of_names[:, firsts] = of_names[:, lasts] = name_misfits(match)
            if not pairs[0].is_translation:
                # Where a pair has one row, the view's stretch replaces the reference's.
                ours, theirs = _stretches(match)
                of_stretches[:, lasts], of_stretches[:, firsts] = theirs[2:], ours[2:]
        return Evidence(dict(zip((*NameMisfits._fields, *_OF_STRETCH), found, strict=True)))


def digression_span(pair: Pair, knowledge: Knowledge) -> tuple[int, int] | None:
    """The characters of the view's strangest stretch. A text of one sentence has none.

    In a long text they are right to a sixteenth of it, and need not end with a sentence.
    """
    [own], match = _matched([pair], knowledge)
    [first], [last] = _stretches(match)[0][:2]
    return None if np.isnan(first) else (own.spans[int(first) - 1][0], own.spans[int(last) - 1][1])


def _matched(pairs: Sequence[Pair], knowledge: Knowledge) -> tuple[list[Excerpt], Match]:
    """The excerpts of the views of some pairs in the same two languages, and one match of all.

    In a translation, aligning blocks finds what is extra, and only the name is read here.
    """
    read = opening_excerpt if pairs[0].is_translation else excerpt
    ours = [read(pair.view.title, pair.view.text) for pair in pairs]
    theirs = [read(pair.reference.title, pair.reference.text) for pair in pairs]
    folds = np.array([pair.view.fold for pair in pairs])
    own, other = (
        side(stemmed_together(excerpts), knowledge.glossary(view.lang), folds)
        for excerpts, view in ((ours, pairs[0].view), (theirs, pairs[0].reference))
    )
    return ours, Match(own, other)


def _stretches(match: Match) -> tuple[Stretches, Stretches]:
    """The views', and the references'."""
    own, other = sides = match.own, match.other
    found = firmest(match.links, np.ones(len(own.rarities)), np.ones(len(other.rarities)))
    n_words = [np.diff(s.text.sentence_starts[s.text.text_starts]) for s in sides]
    return (
        strangest_stretches(own, found[0], n_words[1]),
        strangest_stretches(other, found[1], n_words[0]),
    )
