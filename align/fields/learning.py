"""Learning two wikis' field names and words from their boxes, by turns, with no dictionary."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polydrift.align.fields.candidates import Boxes, Candidates, Dictionary
from polydrift.align.fields.facts import Box
from polydrift.align.fields.pairing import (
    ROUGHLY_PAIRED,
    FieldModel,
    KeyPairs,
    rough_scores,
    similarities,
    usual,
)
from polydrift.align.fields.terms import Idf, Postings
from polydrift.kernels import sparse
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.sparse_rows import ranks

_ROUNDS = 4
# The IDF from which a term has its full weight: about one field in a thousand holds it.
_RAREST = 7
# A name keeps so many partners, and a word so many translations.
_MOST_PARTNERS = 12
# Two words translate each other from this Dice coefficient, not counting their first meeting.
_LEAST_DICE = 0.1
# Names teach their words once they are paired in this share of the boxes that have both.
_SURELY_PAIRED = 0.3
_PAIRS_AT_ONCE = 20_000


def learn_fields(boxes: Sequence[tuple[Box, Box]]) -> FieldModel:
    """Return what some pairs of boxes show of which field is which, and which word."""
    own, other = (Boxes([pair[side] for pair in boxes]) for side in (0, 1))
    model = FieldModel(idf=_idf(own, other))
    for turn in range(_ROUNDS):
        candidates = Candidates(own, other, model.key_pairs.as_dictionary(), model.idf)
        found, tally = similarities(candidates, model), _Tally(candidates)
        unpaired = tally.key_pairs(found, np.zeros(len(candidates.i), bool))
        scores = rough_scores(candidates, found | usual(candidates, unpaired))
        paired = candidates.linked(scores, ROUGHLY_PAIRED)
        key_pairs = tally.key_pairs(found, paired)
        model = model._replace(key_pairs=_likeliest(key_pairs))
        if turn + 1 < _ROUNDS:
            sure = tally.first[key_pairs.paired > _SURELY_PAIRED]
            model = FieldModel(
                model.key_pairs,
                _dictionary(own.words, other.words, candidates.i[paired], candidates.j[paired]),
                _dictionary(
                    own.name_words, other.name_words, candidates.i[sure], candidates.j[sure]
                ),
                model.idf,
            )
    return model


def _idf(own: Boxes, other: Boxes) -> Idf:
    terms, counts = np.unique(np.r_[own.spelling.terms, other.spelling.terms], return_counts=True)
    weights = np.log((len(own) + len(other) + 1) / counts) / _RAREST
    is_common = (weights < 1) & (counts > 2)
    return Idf(terms[is_common], weights[is_common])


class _Tally:
    """The candidates, grouped by their pair of names."""

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        self._keys, self.first, self._group = np.unique(
            candidates.key_pairs, return_index=True, return_inverse=True
        )
        self._sides = [_Presence(candidates.own), _Presence(candidates.other)]
        self._names = [
            side.names[fields[self.first]]
            for side, fields in zip(self._sides, (candidates.i, candidates.j), strict=True)
        ]
        self._together = np.zeros(len(self._keys))
        for start in range(0, len(self._keys), _PAIRS_AT_ONCE):
            some = slice(start, start + _PAIRS_AT_ONCE)
            ours, theirs = (s.bits[n[some]] for s, n in zip(self._sides, self._names, strict=True))
            self._together[some] = np.bitwise_count(ours & theirs).sum(axis=1)
        # A box may have two fields of one name.
        self._together = np.maximum(self._together, np.bincount(self._group))

    def key_pairs(self, found: dict[str, Floats], paired: NDArray[np.bool_]) -> KeyPairs:
        """Every share has one more in its denominator, so that a single box says little."""
        together, (own, other), (ours, theirs) = self._together, self._sides, self._names
        similarity, prominence, n_paired = (
            np.bincount(self._group, column, len(together))
            for column in (found["similarity"], found["prominence"], paired)
        )
        own_boxes, other_boxes = own.counts[ours] + 1, other.counts[theirs] + 1
        return KeyPairs(
            self._keys,
            together,
            similarity / (together + 1),
            prominence / (together + 1),
            n_paired / (together + 1),
            n_paired / own_boxes,
            n_paired / other_boxes,
            np.bincount(ours, n_paired)[ours] / own_boxes,
            np.bincount(theirs, n_paired)[theirs] / other_boxes,
            2 * together / (own_boxes + other_boxes),
        )


class _Presence:
    """For each name, its number of fields, and a bit for each box that has it."""

    def __init__(self, boxes: Boxes) -> None:
        _, self.names, self.counts = np.unique(boxes.keys, return_inverse=True, return_counts=True)
        self.bits = np.zeros((len(self.counts), len(boxes.sizes) // 64 + 1), np.uint64)
        bit = np.uint64(1) << (boxes.box % 64).astype(np.uint64)
        np.bitwise_or.at(self.bits, (self.names, boxes.box // 64), bit)


def _likeliest(key_pairs: KeyPairs) -> KeyPairs:
    worth = key_pairs.paired + key_pairs.prominence + key_pairs.presence / 4
    kept = _is_among_best(key_pairs.keys >> 31, worth)
    return KeyPairs(*(column[kept] for column in key_pairs))


def _dictionary(own: Postings, other: Postings, i: Ints, j: Ints) -> Dictionary:
    """Return the words that meet in paired fields more than once, by their Dice coefficient."""
    (words, ours), (other_words, theirs) = _word_rows(own, i), _word_rows(other, j)
    met = sparse.coo_array(ours.T @ theirs)
    dice = 2 * (met.data - 1) / (ours.sum(axis=0)[met.row] + theirs.sum(axis=0)[met.col])
    order = np.flatnonzero(dice > _LEAST_DICE)
    order = order[np.lexsort((met.col[order], met.row[order]))]
    rows, columns, dice = met.row[order], met.col[order], dice[order]
    kept = _is_among_best(rows, dice) & _is_among_best(columns, dice)
    return Dictionary(words[rows[kept]], other_words[columns[kept]], dice[kept])


def _word_rows(postings: Postings, fields: Ints) -> tuple[Ints, Any]:
    words, columns = np.unique(postings.terms, return_inverse=True)
    return words, postings.matrix(columns, len(words))[fields]


def _is_among_best(groups: Ints, weights: Floats) -> NDArray[np.bool_]:
    return np.asarray(ranks(groups, (weights * 2**20).astype(np.int64)) < _MOST_PARTNERS)
