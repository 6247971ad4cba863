"""The pairs of fields that may correspond, and how alike the two are, in many boxes at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

from polydrift.align.fields.facts import Box
from polydrift.align.fields.terms import (
    LONGEST_VALUE,
    Idf,
    Postings,
    hash_of,
    name_terms,
    shared_terms,
)
from polydrift.kernels import sparse
from polydrift.kernels.arrays import Floats, Ints, starts_of
from polydrift.kernels.sparse_rows import Rows, look_up, spread

# Any two fields are candidates if they are at most so many rows from the same relative place.
_BAND = 6


class Dictionary(NamedTuple):
    """Learned pairs of hashes, sorted, each with a weight from 0 to 1."""

    terms: Ints
    reference_terms: Ints
    weights: Floats

    def inverse(self) -> "Dictionary":
        order = np.lexsort((self.terms, self.reference_terms))
        return Dictionary(self.reference_terms[order], self.terms[order], self.weights[order])


NO_DICTIONARY = Dictionary(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


class Boxes:
    """The fields of many boxes of one language, numbered through."""

    def __init__(self, boxes: Sequence[Box]) -> None:
        facts = [fact for box in boxes for fact in box]
        self.sizes = np.array([len(box) for box in boxes], np.int64)
        self.starts = starts_of(self.sizes)
        self.box, fields = spread(self.starts[:-1], self.starts[1:])
        self.place = (fields - self.starts[self.box] + 0.5) / self.sizes[self.box]
        self.keys = np.array([hash_of(fact.key) for fact in facts], np.int64)
        names = [name_terms(fact.field.name) for fact in facts]
        values = [fact.terms for fact in facts]
        self.name_spelling, self.name_words, self.spelling, self.words = (
            Postings.of([terms[n] for terms in texts], self.box)
            for texts in (names, values)
            for n in (0, 1)
        )
        texts = [anyascii(fact.field.value[:LONGEST_VALUE]).replace(" ", "") for fact in facts]
        lengths = np.array([len(text) for text in texts])
        self.log_length = np.log1p(lengths)
        self.digit_share = np.sqrt([sum(map(str.isdigit, text)) for text in texts] / (lengths + 1))

    def __len__(self) -> int:
        return len(self.box)


class Candidates:
    """Pairs of a field of `own` and one of the box of `other` that faces it, as `i` and `j`."""

    def __init__(self, own: Boxes, other: Boxes, known_keys: Dictionary, idf: Idf) -> None:
        """They share a term, lie in like places, or have keys that were paired elsewhere."""
        self.own, self.other = own, other
        self._weighted = own.spelling.weighted(idf), other.spelling.weighted(idf)
        self._spelling = shared_terms(*self._weighted)
        self._name_spelling = shared_terms(own.name_spelling, other.name_spelling)
        keys = [Postings.of(side.keys[:, None].tolist(), side.box) for side in (own, other)]
        known = shared_terms(keys[0].translated(*known_keys), keys[1])
        pairs = (self._spelling + self._name_spelling + known + self._band()).tocoo()
        self.i, self.j = pairs.row.astype(np.int64), pairs.col.astype(np.int64)
        order = np.lexsort((self.j, self.i))
        self.i, self.j = self.i[order], self.j[order]
        self.key_pairs = own.keys[self.i] << 31 | other.keys[self.j]

    def _band(self) -> Rows:
        own, other = self.own, self.other
        first, end = other.starts[own.box], other.starts[own.box + 1]
        middle = first + (own.place * (end - first)).astype(np.int64)
        i, j = spread(np.maximum(middle - _BAND, first), np.minimum(middle + _BAND + 1, end))
        return sparse.csr_array((np.ones(len(i)), (i, j)), (len(own), len(other)))

    @cached_property
    def likeness(self) -> dict[str, Floats]:
        """The features that need nothing learned."""
        own, other, i, j = self.own, self.other, self.i, self.j
        shared, (ours, theirs) = self._at(self._spelling), self._weighted
        smaller = np.minimum(ours.sizes()[i], theirs.sizes()[j])
        return {
            "spelling": self._cosines(shared, ours, theirs, 3),
            "containment": np.sqrt(shared / (smaller + 6)),
            "name_spelling": self._cosines(
                self._at(self._name_spelling), own.name_spelling, other.name_spelling, 1
            ),
            "place_gap": abs(own.place[i] - other.place[j]),
            "length_gap": abs(own.log_length[i] - other.log_length[j]),
            "digits_gap": abs(own.digit_share[i] - other.digit_share[j]),
        }

    def translation(self, own: Postings, other: Postings, dictionary: Dictionary) -> Floats:
        """Return how far the words of each pair translate each other, from 0 to about 1."""
        forth = shared_terms(own.translated(*dictionary), other)
        back = shared_terms(own, other.translated(*dictionary.inverse()))
        return self._cosines(np.minimum(self._at(forth), self._at(back)), own, other, 0.5)

    def neighbours(self, values: NDArray[Any], step: int) -> Floats:
        """Return the values of the pairs that lie so many rows further in both boxes."""
        cells, moved = self.i << 31 | self.j, (self.i + step) << 31 | (self.j + step)
        box = np.append(self.own.box, -1)
        return np.where(box[self.i + step] == box[self.i], look_up(cells, values, moved, 0.0), 0.0)

    def best_rivals(self, scores: Floats) -> tuple[Floats, Floats]:
        """Return the best score that either field has in another pair, or 0."""
        return _best_other(scores, self.i), _best_other(scores, self.j)

    def linked(self, scores: Floats, least: float) -> NDArray[np.bool_]:
        """Return the pairs that competitive linking takes: the best first, each field once."""
        order = np.flatnonzero(scores > least)
        order = order[np.argsort(-scores[order], kind="stable")]
        taken, ours, theirs = np.zeros(len(scores), bool), set[int](), set[int]()
        for n, i, j in zip(
            *(a.tolist() for a in (order, self.i[order], self.j[order])), strict=True
        ):
            if i not in ours and j not in theirs:
                taken[n] = True
                ours.add(i)
                theirs.add(j)
        return taken

    def _at(self, matrix: Rows) -> Floats:
        matrix.sort_indices()
        found = matrix.tocoo()
        cells = found.row.astype(np.int64) << 31 | found.col
        return look_up(cells, found.data, self.i << 31 | self.j, 0.0)

    def _cosines(self, shared: Floats, own: Postings, other: Postings, damping: float) -> Floats:
        """`damping` is added to either size, so that short texts say little."""
        sizes = (own.sizes()[self.i] + damping) * (other.sizes()[self.j] + damping)
        return np.asarray(shared / np.sqrt(sizes))


def _best_other(scores: Floats, groups: Ints) -> Floats:
    best, second = np.zeros((2, groups.max(initial=0) + 1))
    np.maximum.at(best, groups, scores)
    is_best = scores == best[groups]
    is_alone = is_best & (np.bincount(groups, is_best)[groups] == 1)
    np.maximum.at(second, groups[~is_alone], scores[~is_alone])
    return np.asarray(np.where(is_alone, second[groups], best[groups]))
