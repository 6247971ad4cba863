"""What the encoder's network finds of each sentence and word of a text in another."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from polydrift.align.embeddings.encoder import Encoder, Vectors, unit
from polydrift.align.words.match import Match
from polydrift.align.words.novelty import Support
from polydrift.align.words.sentence_path import Bars, partners
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.stems import stemmed

# Of the mean of the encoder's cosine and the glossary's similarity: halfway between their own bars.
_BARS = Bars(in_order=0.16, moved=0.5)
# A sentence's words are sought in so many of the other text's, beside the glossary's candidates.
_NEAREST = 4
_SENTENCES_AT_ONCE = 256


class Encoded(NamedTuple):
    """Unit vectors for the sentences and words of a `stemmed` text."""

    sentences: Vectors
    words: Vectors


def encoded_supports(
    match: Match, texts: tuple[str, str], encoder: Encoder
) -> tuple[Support, Support]:
    """For the words of either text of a match, as `novelty.supports` gives them by the glossary."""
    own, other = (_encoded(text, encoder) for text in texts)
    candidates = _candidates(own.sentences, other.sentences, match.candidates)
    chosen = partners(candidates, match.own.text, match.other.text, _BARS)
    starts = match.own.text.sentence_starts, match.other.text.sentence_starts
    here, anywhere = (_found_in(pairs, own, other, *starts) for pairs in (chosen, candidates))
    turned = SentencePairs(chosen.other, chosen.own, chosen.similarity)
    return Support(chosen, here[0], anywhere[0]), Support(turned, here[1], anywhere[1])


# A reference is asked for again with each of its document's other views.
@lru_cache(maxsize=3)
def _encoded(text: str, encoder: Encoder) -> Encoded:
    words = stemmed(text)
    pieces = [encoder.pieces(text[start:end]) for start, end in words.spans.tolist()]
    vectors = encoder.in_context([sentence.ids for sentence in pieces])
    sizes = np.array([len(sentence.ids) for sentence in pieces], np.int64)
    shifts = np.repeat(words.spans[:, 0], sizes)
    starts = np.concatenate([shifts[:0], *(sentence.starts for sentence in pieces)]) + shifts
    ends = np.concatenate([shifts[:0], *(sentence.ends for sentence in pieces)]) + shifts
    sums = np.vstack([np.zeros(vectors.shape[1]), vectors]).cumsum(axis=0)

    def pooled(first: Ints, end: Ints) -> Vectors:
        return unit((sums[end] - sums[first]).astype(np.float32))

    return Encoded(
        pooled(sizes.cumsum() - sizes, sizes.cumsum()),
        pooled(np.searchsorted(ends, words.starts, "right"), np.searchsorted(starts, words.ends)),
    )


def _candidates(own: Vectors, other: Vectors, by_glossary: SentencePairs) -> SentencePairs:
    n = max(len(other), 1)
    (rows, columns), (back_columns, back_rows) = _nearest(own, other), _nearest(other, own)
    known = by_glossary.own.astype(np.int64) * n + by_glossary.other
    cells = np.unique(np.concatenate([rows * n + columns, back_rows * n + back_columns, known]))
    rows, columns = (numbers.astype(np.int32) for numbers in np.divmod(cells, n))
    similarities = np.einsum("ij,ij->i", own[rows], other[columns]).clip(0, 1).astype(np.float64)
    similarities[np.searchsorted(cells, known)] += by_glossary.similarity
    return SentencePairs(rows, columns, similarities / 2)


def _nearest(own: Vectors, other: Vectors) -> tuple[Ints, Ints]:
    """Each own sentence, beside each of its nearest."""
    nearest = np.zeros((len(own), min(_NEAREST, len(other))), np.int64)
    for first in range(0, len(own), _SENTENCES_AT_ONCE):
        rows = slice(first, first + _SENTENCES_AT_ONCE)
        nearest[rows] = np.argsort(-own[rows] @ other.T, kind="stable")[:, :_NEAREST]
    return np.repeat(np.arange(len(own)), nearest.shape[1]), nearest.ravel()


def _found_in(
    pairs: SentencePairs, own: Encoded, other: Encoded, own_starts: Ints, other_starts: Ints
) -> tuple[Floats, Floats]:
    """For each word of either text, its best cosine in a sentence paired with its own."""
    ours, theirs = np.zeros(len(own.words)), np.zeros(len(other.words))
    for row, column in zip(pairs.own.tolist(), pairs.other.tolist(), strict=True):
        here, there = slice(*own_starts[row : row + 2]), slice(*other_starts[column : column + 2])
        cosines = own.words[here] @ other.words[there].T
        ours[here] = np.maximum(ours[here], cosines.max(axis=1, initial=0))
        theirs[there] = np.maximum(theirs[there], cosines.max(axis=0, initial=0))
    return ours, theirs
