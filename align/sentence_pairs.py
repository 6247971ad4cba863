"""The sentences of two versions that may stand for each other."""

from collections.abc import Iterator

import numpy as np

from polydrift.align.blocks.aligned import aligner
from polydrift.align.knowledge import Knowledge
from polydrift.align.passages import close_match
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.text.documents import Pair

# The first character and the one after the last, in a view and then in its reference.
Extent = tuple[int, int, int, int]

# Log odds of being equivalent, to which the checks' add. A finding must be sure, but a pair for a
# corpus need only be doubtful to be left out. Two aligners that propose it speak for it.
_OF_TRANSLATIONS, _AGREEMENT = -1.0, 1.5
# Between independent articles most partners only share a subject. These are the log odds by their
# similarity, set by reading pairs of Simple English and Vietnamese.
_OF_ARTICLES = (0.0, 0.7), (-8.0, -1.0)


def sentence_pairs(pair: Pair, knowledge: Knowledge) -> dict[Extent, float]:
    """Return the pairs that the aligners propose, each with its log odds before it is checked.

    One goes by words alone, and skips freely. For translations, a second also goes by lengths and
    order, and so pairs sentences that share no known word. Their pairs may overlap.
    """
    own, other = texts = pair.view.words, pair.reference.words
    ours, theirs = own.spans.tolist(), other.spans.tolist()
    if pair.is_translation and len(ours) == len(theirs) == 1:
        return {(ours[0][0], ours[0][1], theirs[0][0], theirs[0][1]): _OF_TRANSLATIONS}
    partners, proposed = close_match(pair.view, pair.reference, texts, knowledge).partners, {}
    for here, there, similarities in _groups(partners):
        extent = (
            ours[min(here)][0],
            ours[max(here)][1],
            theirs[min(there)][0],
            theirs[max(there)][1],
        )
        of_articles = float(np.interp(similarities.mean(), *_OF_ARTICLES))
        proposed[extent] = _OF_TRANSLATIONS if pair.is_translation else of_articles
    if pair.is_translation and ours and theirs:
        page = aligner(knowledge, always_sentences=True)(pair)
        for source, place in map(page.places, page.prose_pairs):
            extent = place.start or 0, place.end or 0, source.start or 0, source.end or 0
            proposed[extent] = _OF_TRANSLATIONS + _AGREEMENT * (extent in proposed)
    return proposed


def _groups(partners: SentencePairs) -> Iterator[SentencePairs]:
    """Neighbours that share a partner are one side of a pair."""
    steps = np.abs(np.diff(partners.own)) + np.abs(np.diff(partners.other))
    for run in np.split(np.arange(len(partners.own)), np.flatnonzero(steps != 1) + 1):
        if len(run):
            yield SentencePairs(*(column[run] for column in partners))
