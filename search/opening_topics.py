"""The topics of a view's opening, read from its own words alone.

The sampler draws a document's views together, so that each leans to its partners' topics, and a
wrong one partly hides. Here a word stands for the topics of the *other* documents that use it. The
subject's name is left out, since namesakes share it.
"""

import numpy as np

from polydrift.align.glossary import KEYWORDS, UNIT, Glossary, WordPairs, Worths, paired, weigh
from polydrift.kernels import sparse
from polydrift.kernels.arrays import Ints
from polydrift.kernels.guided import Guided, guided, ranges_of
from polydrift.kernels.sparse_rows import (
    Rows,
    compact,
    heaviest,
    ranks,
    row_numbers,
    rows_of,
    summed,
    where,
)
from polydrift.search.signatures import LENGTH, name_and_rest
from polydrift.text.documents import FOLDS
from polydrift.text.spelling import HASH_BITS, N_CHANNELS, Form, forms

# Topics travel in a signature, as anchors of the last channel.
_FIRST_TOPIC = (N_CHANNELS - 1) << HASH_BITS
_TOPICS_A_WORD, _TOPICS_A_VIEW = 8, 48
# It is added to a word's weight in all views, so that a word of one view counts for little.
_PRIOR_WEIGHT = 0.2


def learn_word_topics(bags: Rows, topics: Rows, folds: Ints, worths: Worths) -> WordPairs:
    """Return the topics that go with each keyword, as its translations, for each fold.

    `bags` are of some views in one language, and `topics` are those of their documents.
    """
    stems = _stems(bags)
    distinct, counts = np.unique(stems.indices, return_counts=True)
    repeated = guided(distinct[counts > 1])
    keywords, stems = compact(_keywords(stems, repeated, guided(worths.anchor), worths))
    shares, numbers = compact(topics)
    keywords, shares, found = _unit(keywords), _unit(shares, power=1), []
    for fold in range(FOLDS):
        own, theirs = keywords[folds != fold], shares[folds != fold]
        together, weights = (own.T @ theirs).tocoo(), own.sum(axis=0)
        word, topic = together.row, together.col
        excess = together.data - weights[word] * theirs.sum(axis=0)[topic] / max(own.shape[0], 1)
        scales = (weights[word] + _PRIOR_WEIGHT) * (theirs.power(2).sum(axis=0)[topic] + 1)
        strength = (10 * UNIT * excess / np.sqrt(scales)).astype(np.int32)
        kept = np.flatnonzero(strength > 0)
        kept = kept[ranks(word[kept], strength[kept]) < _TOPICS_A_WORD]
        kept = kept[np.lexsort((topic[kept], word[kept]))]
        found.append(
            (np.full(len(kept), fold), stems[word[kept]], numbers[topic[kept]], strength[kept])
        )
    return WordPairs(*(np.concatenate(c).astype(np.int32) for c in zip(*found, strict=True)))


def opening_topics(bags: Rows, folds: Ints, known: Glossary) -> Rows:
    """Return a vector of length `LENGTH` for each view in one language, or an empty one.

    The word pairs that are `known` are those of `learn_word_topics`.
    """
    keywords = _keywords(_stems(bags), known.paired_stems, known.anchors, known.worths)
    (starts, entries, found), word_topics = paired(keywords, folds, known), known.word_pairs
    weights = keywords.data[entries] * word_topics.strength[found] // UNIT + 1
    topics = summed(starts, _FIRST_TOPIC + word_topics.translation[found], weights)
    topics = _unit(heaviest(topics, _TOPICS_A_VIEW))
    return rows_of(topics.indptr, topics.indices, LENGTH * topics.data)


def anchors_and_topics(signed: Rows) -> tuple[Rows, Rows]:
    """Return stored signatures in their two parts."""
    is_topic = signed.indices >= _FIRST_TOPIC
    return where(signed, ~is_topic), where(signed, is_topic)


def _stems(bags: Rows) -> Rows:
    """Return those that have nothing to do with the name."""
    return name_and_rest(where(bags, forms(bags.indices) == Form.STEM))[1]


def _keywords(stems: Rows, wanted: Guided, anchors: Guided, worths: Worths) -> Rows:
    """Return the heaviest of the wanted stems."""
    first, last = ranges_of(wanted, stems.indices)
    return heaviest(weigh(where(stems, last > first), anchors, worths.rarity), KEYWORDS)


def _unit(rows: Rows, power: int = 2) -> Rows:
    numbers, values = row_numbers(rows), rows.data.astype(float)
    lengths = np.bincount(numbers, values**power) ** (1 / power)
    return sparse.csr_array((values / lengths[numbers], rows.indices, rows.indptr), rows.shape)
