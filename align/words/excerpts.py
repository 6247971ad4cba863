"""As much of an article as a run reads by default: the work is bounded, whatever its length."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np

from polydrift.align.glossary import Glossary
from polydrift.align.words.links import Side, side
from polydrift.kernels.arrays import Ints, starts_of
from polydrift.text.link_anchors import LinkAnchors
from polydrift.text.sentences import sentences
from polydrift.text.stems import Stemmed, first_bytes, stemmed

# A text of up to so many bytes is read in sentences. Of a longer one, some pieces are read.
_BYTES, _MOST_SENTENCES = 4000, 64
_PIECES, _PIECE_CHARACTERS, _LONGEST_WORD = 18, 240, 12

Spans = list[tuple[int, int]]


class Excerpt(NamedTuple):
    text: str
    # The first may be the title, without a qualifier such as "(river)".
    sentences: Spans
    # For each of the others, the characters of the article that it stands for.
    spans: Spans


def whole(text: str) -> Excerpt:
    """Return all of a text, with no title."""
    spans = sentences(text)
    return Excerpt(text, spans, spans)


def excerpt(title: str, text: str) -> Excerpt:
    """Return the title, and all of a short text or evenly spaced pieces of a long one."""
    name = title.partition(" (")[0][:_PIECE_CHARACTERS]
    if len(text) <= _BYTES and len(first_bytes(text, _BYTES)) == len(text):
        spans, shift = sentences(text), len(name) + 1
        if len(spans) <= _MOST_SENTENCES:
            shifted = [(0, len(name)), *((start + shift, end + shift) for start, end in spans)]
            return Excerpt(f"{name}\n{text}", shifted, spans)
    cuts = [len(text) * n // _PIECES for n in range(1, _PIECES)]
    # A cut moves past the next space, if the script has any.
    cuts = [max(cut, text.find(" ", cut, cut + _LONGEST_WORD) + 1) for cut in cuts]
    spans = list(pairwise([0, *cuts, len(text)]))
    lines = [name, *(text[start : min(end, start + _PIECE_CHARACTERS)] for start, end in spans)]
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    return Excerpt("\n".join(lines), [(start, end - 1) for start, end in pairwise(starts)], spans)


class Together(NamedTuple):
    """Many excerpts as one text. A call of a kernel takes longer than its work on a short one."""

    text: str
    words: Stemmed
    wikilinks: LinkAnchors
    folds: Ints

    @classmethod
    def of(
        cls, excerpts: Sequence[Excerpt], wikilinks: Sequence[LinkAnchors], folds: Sequence[int]
    ) -> "Together":
        """Each excerpt comes with the links of its article, and the fold of its document."""
        sizes = [len(own.sentences) for own in excerpts]
        shifts = starts_of([len(own.text) + 1 for own in excerpts])[:-1].repeat(sizes)
        edges = chain.from_iterable(span for own in excerpts for span in own.sentences)
        spans = np.fromiter(edges, np.int64).reshape(-1, 2) + shifts[:, None]
        text = "\n".join(own.text for own in excerpts)
        words = stemmed(text, spans, starts_of(sizes))
        moved = [
            links.moved([start for start, _ in own.spans], spans[end - len(own.spans) : end])
            for own, links, end in zip(excerpts, wikilinks, accumulate(sizes), strict=True)
            if len(links.anchors)
        ]
        return cls(text, words, LinkAnchors.joined(moved), np.array(folds, np.int64))

    def side(self, glossary: Glossary, is_close: bool = False) -> Side:
        """Return them, ready to be matched."""
        return side(self.words, glossary, self.folds, is_close, self.wikilinks)
