"""What the encoder finds of each piece of a segment in its partner, as in BERTScore."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from polydrift.align.embeddings.encoder import Encoder, Pieces, Vectors, unit
from polydrift.align.words.segment_matching import Stretches, strongest_stretches
from polydrift.kernels.arrays import Floats, starts_of
from polydrift.text.words import WORD

# A match runs from 0, as between unrelated texts, to 1. Below this, a piece counts as unmatched.
_MATCHED = 0.4
# So many pieces in a row are a phrase.
_PHRASE = 4
# A longer run of letters is mostly in a script without spaces.
_LONGEST_WORD = 20
_PAIRS_AT_ONCE, _PIECES_AT_ONCE = 500, 1024
# How well pieces match by chance differs between models, and is measured on these.
_UNRELATED = (
    "The ferry leaves the harbour twice a day, unless there is fog.",
    "Nach dem Update muss der Drucker neu eingerichtet werden.",
    "Les impôts ont augmenté de trois pour cent l'année dernière.",
    "Бабушка испекла пирог с яблоками и корицей.",
    "この寺は江戸時代に火事で焼けた。",
)


def encoded_features(
    pairs: Sequence[tuple[str, str]], encoder: Encoder
) -> tuple[dict[str, Floats], list[Stretches]]:
    """Return the features of some pairs of segments, and the unmatched stretches of either side."""
    pieces = [[encoder.pieces(text) for text in pair] for pair in pairs]
    matches: list[tuple[Floats, Floats]] = []
    for first in range(0, len(pairs), _PAIRS_AT_ONCE):
        ids = [own.ids for pair in pieces[first : first + _PAIRS_AT_ONCE] for own in pair]
        vectors = encoder.for_matching(ids)
        matches += map(_best_matches, vectors[::2], vectors[1::2])
    chance, features, stretches = _chance(encoder), dict[str, Floats](), []
    for side, name in enumerate(("lost", "gained")):
        own = [(pair[side] - chance) / (1 - chance) for pair in matches]
        found = _stretches(own, [pair[side] for pair in pieces])
        stretches.append(_of_whole_words(found, [pair[side] for pair in pairs]))
        features |= {
            f"{name}_pieces": np.log1p(found.evidence / _MATCHED),
            f"{name}_phrase": np.array([1 - _worst_mean(values, _PHRASE) for values in own]),
            f"{name}_in_all": np.array([1 - _worst_mean(values, len(values)) for values in own]),
        }
    return features, stretches


def _best_matches(own: Vectors, other: Vectors) -> tuple[Floats, Floats]:
    """Return each piece's greatest cosine with any piece of the other text."""
    own, other = unit(own.astype(np.float32)), unit(other.astype(np.float32))
    ours, theirs = np.zeros(len(own)), np.zeros(len(other))
    for first in range(0, len(own), _PIECES_AT_ONCE):
        cosines = own[first : first + _PIECES_AT_ONCE] @ other.T
        ours[first : first + _PIECES_AT_ONCE] = cosines.max(axis=1, initial=0)
        theirs = np.maximum(theirs, cosines.max(axis=0, initial=0))
    return ours, theirs


@cache
def _chance(encoder: Encoder) -> float:
    vectors = encoder.for_matching([encoder.pieces(text).ids for text in _UNRELATED])
    pairs = ((a, b) for a in vectors for b in vectors if a is not b)
    return min(float(np.mean([_best_matches(a, b)[0].mean() for a, b in pairs])), 0.99)


def _worst_mean(values: Floats, n: int) -> float:
    n = min(n, len(values))
    return float(np.convolve(values, np.ones(n) / n, "valid").min()) if n else 1.0


def _stretches(matches: Sequence[Floats], pieces: Sequence[Pieces]) -> Stretches:
    none = np.empty(0, np.int64)
    return strongest_stretches(
        _MATCHED - np.concatenate([np.empty(0), *matches]),
        starts_of([len(own) for own in matches]),
        np.concatenate([none, *(own.starts for own in pieces)]),
        np.concatenate([none, *(own.ends for own in pieces)]),
    )


def _of_whole_words(stretches: Stretches, texts: Sequence[str]) -> Stretches:
    """Return them widened to the words that they cut."""
    for n, text in enumerate(texts):
        for word in WORD.finditer(text):
            if len(word[0]) <= _LONGEST_WORD:
                if word.start() < stretches.starts[n] < word.end():
                    stretches.starts[n] = word.start()
                if word.start() < stretches.ends[n] < word.end():
                    stretches.ends[n] = word.end()
    return stretches
