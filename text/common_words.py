"""Telling languages apart by their commonest words, as a corpus itself shows them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from polydrift.text.languages import base_language

COMMON_WORDS = 300
# About the share of the last of those in running text.
_RARE = 2e-4
# The share of their common words' occurrences that close languages have alike. It is 0.79 for
# English and Simple English, and at most 0.22 for any other two of the test corpora.
_CLOSE = 0.35
_SAME_LANGUAGE = {"simple": "en", "nb": "no"}


class Language(NamedTuple):
    """A unigram model: the log of each common word's frequency over that of a rare one."""

    code: str
    scores: dict[str, float]
    typical: float  # the mean score of a word of running text
    shares: Mapping[str, float]

    @classmethod
    def of(cls, code: str, frequencies: Mapping[str, float]) -> "Language":
        scores = {word: math.log1p(share / _RARE) for word, share in frequencies.items()}
        typical = sum(frequencies[word] * scores[word] for word in scores)
        return cls(code, scores, typical, frequencies)

    def score(self, words: Sequence[str]) -> float:
        return sum(map(self.scores.get, words, repeat(0.0)))

    def is_close_to(self, other: "Language") -> bool:
        """Whether a text in the one may well pass for the other, as with Arabic and Egyptian."""
        alike = sum(min(share, other.shares.get(word, 0)) for word, share in self.shares.items())
        return alike > _CLOSE * max(sum(self.shares.values()), sum(other.shares.values()))


def common_scores(languages: Sequence[Language]) -> tuple[pa.Array, Any]:
    """The words that are common in any of some languages, and a sparse matrix of their scores in
    each. Its last row is empty, and stands for all other words."""
    words = [word for language in languages for word in language.scores]
    coded = pa.array(words, pa.string()).dictionary_encode()
    columns = np.repeat(np.arange(len(languages)), [len(own.scores) for own in languages])
    scores = [score for language in languages for score in language.scores.values()]
    shape = len(coded.dictionary) + 1, len(languages)
    return coded.dictionary, sparse.csr_array((scores, (coded.indices.to_numpy(), columns)), shape)


def common_words(texts: Sequence[Sequence[str]]) -> dict[str, float]:
    """The shares of the commonest words of some tokenized texts."""
    counts: Counter[str] = Counter()
    holders: Counter[str] = Counter()
    for words in texts:
        counts.update(words)
        holders.update(set(words))
    # The words of one or two texts are their subject's, not their language's.
    spread = (word for word, n in holders.items() if n >= min(3, len(texts)))
    ranked = sorted((-counts[word], word) for word in spread if not word[0].isdigit())
    total = counts.total()
    return {word: -n / total for n, word in ranked[:COMMON_WORDS]}


def same_language(a: str, b: str) -> bool:
    """Whether two codes name varieties of one language, such as `pt` and `pt_BR`."""
    bases = {base_language(code) for code in (a, b)}
    return len({_SAME_LANGUAGE.get(base, base) for base in bases}) == 1
