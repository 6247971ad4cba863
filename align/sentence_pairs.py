"""The sentences of two versions that stand for each other."""

from collections.abc import Iterator

import numpy as np

from polydrift.align.knowledge import Knowledge
from polydrift.align.passages import close_match
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.text.documents import Pair
from polydrift.text.stems import stemmed

Span = tuple[int, int]


def sentence_pairs(pair: Pair, knowledge: Knowledge) -> list[tuple[Span, Span]]:
    """Return the characters of the view, and of its reference, of each pair of sentences."""
    own, other = texts = stemmed(pair.view.text), stemmed(pair.reference.text)
    if own.n_sentences == other.n_sentences == 1:
        groups = [(range(1), range(1))]
    else:
        groups = list(_groups(close_match(pair.view, pair.reference, texts, knowledge).partners))
    return [
        ((own.spans[a[0], 0], own.spans[a[-1], 1]), (other.spans[b[0], 0], other.spans[b[-1], 1]))
        for a, b in groups
    ]


def _groups(partners: SentencePairs) -> Iterator[tuple[range, range]]:
    """Neighbours that share a partner are one side of a pair."""
    steps = np.abs(np.diff(partners.own)) + np.abs(np.diff(partners.other))
    for run in np.split(np.arange(len(partners.own)), np.flatnonzero(steps != 1) + 1):
        if len(run):
            own, other = partners.own[run], partners.other[run]
            yield range(own.min(), own.max() + 1), range(other.min(), other.max() + 1)
