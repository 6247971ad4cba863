"""The most similar texts within one language, by tf-idf cosine."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polydrift.text.scripts import UNSPACED

# Thai, Lao, Burmese, Khmer, kana and Han put no space between words: pairs of letters stand in.
_WORD = re.compile(rf"[^\W{UNSPACED}]+")
_LETTER_PAIR = re.compile(rf"(?=([{UNSPACED}]{{2}}))")
# Candidates are found through words in at most this many texts, which bounds a query's cost.
MAX_POSTINGS = 500
CANDIDATES = 30


class Neighbours:
    """An index of texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        ids: defaultdict[str, int] = defaultdict(count().__next__)
        words, counts, starts = array("i"), array("f"), [0]
        for text in texts:
            bag = Counter(_WORD.findall(text.lower()) + _LETTER_PAIR.findall(text))
            words.extend(map(ids.__getitem__, bag))
            counts.extend(bag.values())
            starts.append(len(words))
        holders = np.bincount(words, minlength=len(ids))
        weights = (1 + np.log(counts)) * np.log((1 + len(texts)) / holders)[words]
        vectors = sparse.csr_array((weights, words, starts), shape=(len(texts), len(ids)))
        norms = np.sqrt(vectors.power(2).sum(axis=1))
        self._vectors = sparse.diags_array(1 / np.maximum(norms, 1e-12)) @ vectors
        rare = sparse.diags_array((holders <= MAX_POSTINGS).astype(float))
        self._postings = (self._vectors @ rare).T.tocsr()

    def of(self, text: int) -> NDArray[np.int64]:
        """The indexes of the texts most like this one, the closest first."""
        query = self._vectors[[text]]
        found = query @ self._postings
        others = found.indices[np.argsort(-found.data, kind="stable")[: CANDIDATES + 1]]
        others = others[others != text].astype(np.int64)
        cosines = (self._vectors[others] @ query.T).toarray().ravel()
        return np.asarray(others[np.argsort(-cosines, kind="stable")])
