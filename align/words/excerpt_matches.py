"""The excerpts of many views, each read once, and matched with their references'."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from polydrift.align.knowledge import Knowledge
from polydrift.align.words.excerpts import Excerpt, Together, excerpt
from polydrift.align.words.links import Side, firmest, word_links
from polydrift.align.words.stretches import Stretches, strangest_stretches
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.documents import Documents, Pair, View


class Excerpts(NamedTuple):
    """Those of some views in one language."""

    rows: Ints
    excerpts: list[Excerpt]
    folds: Ints
    side: Side

    @classmethod
    def of(cls, views: Sequence[View], rows: Sequence[int], knowledge: Knowledge) -> "Excerpts":
        own = [views[row] for row in rows]
        excerpts = [excerpt(view.title, view.text) for view in own]
        read = Together.of(excerpts, [v.wikilinks for v in own], [v.fold for v in own])
        return cls(np.array(rows), excerpts, read.folds, read.side(knowledge.glossary(own[0].lang)))


def excerpts_by_lang(documents: Documents, knowledge: Knowledge) -> dict[str, Excerpts]:
    """Return those of the views that have a reference."""
    by_lang = documents.by_lang(np.flatnonzero(documents.references >= 0))
    return {lang: Excerpts.of(documents.views, rows, knowledge) for lang, rows in by_lang.items()}


def stretch_measures(documents: Documents, knowledge: Knowledge) -> dict[str, Floats]:
    """Return what is measured of each view's strangest stretch, by name."""
    names, read = Stretches._fields[2:], documents.shared(excerpts_by_lang, knowledge)
    found, groups = np.full((len(names), len(documents)), np.nan), defaultdict(list)
    for rows, pair in documents.distinct_pairs():
        groups[pair.view.lang, pair.reference.lang].append(rows[0])
    for (lang, other_lang), group in groups.items():
        own, other, references = read[lang], read[other_lang], documents.references[group]
        ours, theirs = own.rows.searchsorted(group), other.rows.searchsorted(references)
        is_mutual = documents.references[references] == group
        stretches = _stretches(own, other, ours, theirs, is_mutual)
        found[:, group], found[:, references[is_mutual]] = (both[2:] for both in stretches)
    return dict(zip(names, found, strict=True))


def digression_span(pair: Pair, knowledge: Knowledge) -> tuple[int, int] | None:
    """The characters of the view's strangest stretch. A text of one sentence has none.

    In a long text they are right to an eighteenth of it, and need not end with a sentence.
    """
    own, other = (Excerpts.of(pair[:2], [row], knowledge) for row in (0, 1))
    only, [spans] = np.zeros(1, np.int64), (own.spans for own in own.excerpts)
    [first], [last] = _stretches(own, other, only, only, only > 0)[0][:2]
    return None if np.isnan(first) else (spans[int(first) - 1][0], spans[int(last) - 1][1])


def _stretches(
    own: Excerpts, other: Excerpts, ours: Ints, theirs: Ints, is_mutual: Ints
) -> tuple[Stretches, Stretches]:
    """Return those of `ours`, each beside one of `theirs`, and those of `theirs` where mutual."""
    partners = np.full(len(own.rows), -1)
    partners[ours] = theirs
    ones = (np.ones(len(excerpts.side.rarities)) for excerpts in (own, other))
    found = firmest(word_links(own.side, other.side, partners), *ones)
    n_ours, n_theirs = own.side.text.text_lengths[ours], other.side.text.text_lengths[theirs]
    return (
        strangest_stretches(own.side, found[0], ours, n_theirs),
        strangest_stretches(other.side, found[1], theirs[is_mutual], n_ours[is_mutual]),
    )
