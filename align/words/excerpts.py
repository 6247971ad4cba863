"""As much of an article as a run reads by default: the work is bounded, whatever its length."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from polydrift.kernels.arrays import starts_of
from polydrift.text.link_anchors import LinkAnchors
from polydrift.text.sentences import sentences
from polydrift.text.stems import Stemmed, first_bytes, stemmed

# A text of up to so many bytes is read in sentences. Of a longer one, as much is read in pieces.
_BYTES, _PIECES = 4000, 16
_MOST_SENTENCES = 64
_PIECE_BYTES = _BYTES // _PIECES

Spans = list[tuple[int, int]]


class Excerpt(NamedTuple):
    text: str
    # The first is the title, without a qualifier such as "(river)".
    sentences: Spans
    # For each of the others, the characters of the article that it stands for.
    spans: Spans


def excerpt(title: str, text: str) -> Excerpt:
    name = first_bytes(title.partition(" (")[0], _PIECE_BYTES)
    if len(first_bytes(text, _BYTES)) == len(text):
        spans, shift = sentences(text), len(name) + 1
        if len(spans) <= _MOST_SENTENCES:
            shifted = [(0, len(name)), *((start + shift, end + shift) for start, end in spans)]
            return Excerpt(f"{name}\n{text}", shifted, spans)
    spans = list(pairwise(len(text) * n // _PIECES for n in range(_PIECES + 1)))
    lines = [name, *(first_bytes(text[start:end], _PIECE_BYTES) for start, end in spans)]
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    return Excerpt("\n".join(lines), [(start, end - 1) for start, end in pairwise(starts)], spans)


def stemmed_together(excerpts: Sequence[Excerpt]) -> Stemmed:
    """A call of a kernel takes longer than its work on one short text."""
    sizes = [len(own.sentences) for own in excerpts]
    shifts = starts_of([len(own.text) + 1 for own in excerpts])[:-1].repeat(sizes)
    spans = np.array([span for own in excerpts for span in own.sentences]) + shifts[:, None]
    return stemmed("\n".join(own.text for own in excerpts), spans, starts_of(sizes))


def links_within(
    excerpts: Sequence[Excerpt], text: Stemmed, wikilinks: Sequence[LinkAnchors]
) -> LinkAnchors:
    """Return the articles' links at their places in `text`, which is `stemmed_together`."""
    ranges = pairwise(text.text_starts.tolist())
    return LinkAnchors.joined(
        [
            links.moved([start for start, _ in own.spans], text.spans[title + 1 : end])
            for own, links, (title, end) in zip(excerpts, wikilinks, ranges, strict=True)
            if len(links.anchors)
        ]
    )
