"""Matching the excerpts of many pairs of views at once."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from polydrift.align.knowledge import Knowledge
from polydrift.align.words.excerpts import (
    Excerpt,
    excerpt,
    links_within,
    stemmed_together,
)
from polydrift.align.words.links import Side, firmest, side
from polydrift.align.words.match import Match
from polydrift.align.words.stretches import Stretches, strangest_stretches
from polydrift.kernels.arrays import Floats
from polydrift.text.documents import Documents, Pair, View


def stretch_measures(documents: Documents, knowledge: Knowledge) -> dict[str, Floats]:
    """Return what is measured of each view's strangest stretch, by name."""
    names = Stretches._fields[2:]
    found, groups = np.full((len(names), len(documents)), np.nan), defaultdict(list)
    for rows, pair in documents.distinct_pairs():
        groups[pair.view.lang, pair.reference.lang].append((rows[0], rows[-1], pair))
    for group in groups.values():
        firsts, lasts, pairs = map(list, zip(*group, strict=True))
        ours, theirs = _both_stretches(excerpt_match(pairs, knowledge)[1])
        # Where a pair has one row, the view's stretch replaces the reference's.
        found[:, lasts], found[:, firsts] = theirs[2:], ours[2:]
    return dict(zip(names, found, strict=True))


def digression_span(pair: Pair, knowledge: Knowledge) -> tuple[int, int] | None:
    """The characters of the view's strangest stretch. A text of one sentence has none.

    In a long text they are right to a sixteenth of it, and need not end with a sentence.
    """
    [own], match = excerpt_match([pair], knowledge)
    [first], [last] = _both_stretches(match)[0][:2]
    return None if np.isnan(first) else (own.spans[int(first) - 1][0], own.spans[int(last) - 1][1])


def excerpt_match(pairs: Sequence[Pair], knowledge: Knowledge) -> tuple[list[Excerpt], Match]:
    """The excerpts of the views of some pairs in the same two languages, and one match of all."""
    ours = [excerpt(pair.view.title, pair.view.text) for pair in pairs]
    theirs = [excerpt(pair.reference.title, pair.reference.text) for pair in pairs]
    folds = np.array([pair.view.fold for pair in pairs])

    def side_of(excerpts: list[Excerpt], views: list[View]) -> Side:
        text = stemmed_together(excerpts)
        links = links_within(excerpts, text, [view.wikilinks for view in views])
        return side(text, knowledge.glossary(views[0].lang), folds, wikilinks=links)

    own = side_of(ours, [pair.view for pair in pairs])
    other = side_of(theirs, [pair.reference for pair in pairs])
    return ours, Match(own, other)


def _both_stretches(match: Match) -> tuple[Stretches, Stretches]:
    """The views', and the references'."""
    own, other = sides = match.own, match.other
    found = firmest(match.links, np.ones(len(own.rarities)), np.ones(len(other.rarities)))
    n_words = [np.diff(s.text.sentence_starts[s.text.text_starts]) for s in sides]
    return (
        strangest_stretches(own, found[0], n_words[1]),
        strangest_stretches(other, found[1], n_words[0]),
    )
