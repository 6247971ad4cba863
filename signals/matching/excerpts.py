"""As much of an article as a run reads by default: the work is bounded, whatever its length."""

from itertools import pairwise
from typing import NamedTuple

from polydrift.signals.matching.stems import Stemmed, first_bytes, stemmed, stemmed_texts
from polydrift.text.sentences import sentences

# A text of up to so many bytes is read in sentences. Of a longer one, as much is read in pieces.
_BYTES, _PIECES = 4000, 16
_MOST_SENTENCES = 64
_PIECE_BYTES = _BYTES // _PIECES


class Excerpt(NamedTuple):
    # Its first sentence is the title, without a qualifier such as "(river)".
    text: Stemmed
    # For each of the others, the characters of the article that it stands for.
    spans: list[tuple[int, int]]


def excerpt(title: str, text: str) -> Excerpt:
    name = first_bytes(title.partition(" (")[0], _PIECE_BYTES)
    if len(first_bytes(text, _BYTES)) == len(text):
        spans, shift = sentences(text), len(name) + 1
        if len(spans) <= _MOST_SENTENCES:
            shifted = [(0, len(name)), *((start + shift, end + shift) for start, end in spans)]
            return Excerpt(stemmed(f"{name}\n{text}", shifted), spans)
    spans = list(pairwise(len(text) * n // _PIECES for n in range(_PIECES + 1)))
    pieces = [first_bytes(text[start:end], _PIECE_BYTES) for start, end in spans]
    return Excerpt(stemmed_texts([name, *pieces]), spans)


def opening_excerpt(title: str, text: str) -> Excerpt:
    return excerpt(title, first_bytes(text, _PIECE_BYTES))
