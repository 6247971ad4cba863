"""Refining a glossary on the sentences that it matches, and on the titles that wikilinks name."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from polydrift.align.glossary import UNIT, Glossary, WordPairs, Worths, empty_glossary
from polydrift.align.words.excerpts import Together, whole
from polydrift.align.words.ibm_model1 import Bitext, align_words
from polydrift.align.words.links import Side
from polydrift.align.words.match import Match
from polydrift.kernels.arrays import Ints
from polydrift.kernels.sparse_rows import ranks, spread
from polydrift.text.documents import FOLDS
from polydrift.text.link_anchors import NO_LINKS, LinkAnchors
from polydrift.text.stems import stemmed_texts

# There are two rounds. The first has only to improve the matching, and reads so many lessons.
_FIRST_LESSONS = 400
# Partners teach from this similarity, and up to so many words: the work is their lengths' product.
_LEAST_SIMILARITY, _LONGEST_SENTENCE = 0.05, 80
# Links of this strength guide the training, as a prior would.
_GUIDING = 0.5
# What a stem keeps. The figures of `benchmarks/passages.py` hardly move with these.
_LEAST_COUNT, _LEAST_STRENGTH, _TRANSLATIONS = 0.2, 0.25, 4
# Words that only share documents are often related, and no translations. Matching is best without
# them, and signatures are best with them at half their strength.
_OF_SEED = 0.5
# Added to the count of a pair's words, which a fold may leave at 0.
_PADDING = 0.1


class Lesson(NamedTuple):
    """One document: its text in the glossary's language, and in the one that it leads into."""

    own: str
    other: str
    fold: int
    own_links: LinkAnchors = NO_LINKS
    other_links: LinkAnchors = NO_LINKS


class TitlePair(NamedTuple):
    """What links call one document in those two languages, and that document's fold."""

    own: str
    other: str
    fold: int


class _Sentences(NamedTuple):
    own: Ints
    own_lengths: Ints
    other: Ints
    other_lengths: Ints
    # `FOLDS` for what guides the training, and counts for no fold.
    folds: Ints


def teach(
    seed: Glossary,
    lessons: Sequence[Lesson],
    other_worths: Worths,
    titles: Sequence[TitlePair] = (),
) -> WordPairs:
    """Return the seed's word pairs, joined with those that align in titles and sentences."""
    glossary, other = seed, replace(empty_glossary(), worths=other_worths)
    of_titles = [_title_sentences(titles)] if titles else []

    @cache
    def read(step: int) -> tuple[Together, Side]:
        own, theirs, folds, own_links, other_links = zip(*lessons[::step], strict=True)
        others = Together.of(list(map(whole, theirs)), other_links, folds)
        return Together.of(list(map(whole, own)), own_links, folds), others.side(other)

    for own, theirs in map(read, (-(-len(lessons) // _FIRST_LESSONS), 1) if lessons else ()):
        found = [*of_titles, _sentences(Match(own.side(glossary), theirs), own.folds)]
        aligned = _word_pairs(_Sentences(*map(np.concatenate, zip(*found, strict=True))))
        glossary = replace(seed, word_pairs=_joined(seed.word_pairs, aligned))
    return glossary.word_pairs


def _title_sentences(titles: Sequence[TitlePair]) -> _Sentences:
    """A qualifier, as in "Mercury (planet)", is seldom the same in two wikis."""
    *sides, folds = zip(*titles, strict=True)
    texts = [stemmed_texts([title.partition(" (")[0] for title in own]) for own in sides]
    lengths = np.array([np.diff(text.sentence_starts) for text in texts])
    is_kept = ((lengths > 0) & (lengths <= _LONGEST_SENTENCE)).all(axis=0)
    columns = []
    for text, length in zip(texts, lengths, strict=True):
        columns += [text.stems[text.terms][is_kept.repeat(length)], length[is_kept]]
    return _Sentences._make([*columns, np.array(folds)[is_kept]])


def _sentences(match: Match, folds: Ints) -> _Sentences:
    """The partners that have no other. The strong links follow, as sentences of one word."""
    own, other, pairs, links = match.own.text, match.other.text, match.partners, match.links
    lengths = np.diff(own.sentence_starts), np.diff(other.sentence_starts)
    is_clear = pairs.similarity >= _LEAST_SIMILARITY
    for sentences, length in zip(pairs[:2], lengths, strict=True):
        is_clear &= np.bincount(sentences)[sentences] == 1
        is_clear &= length[sentences] <= _LONGEST_SENTENCE
    is_strong = links.strengths >= _GUIDING
    ones, columns = np.ones(is_strong.sum(), np.int64), []
    for text, sentences, length, terms in zip(
        (own, other), pairs[:2], lengths, (links.sources, links.targets), strict=True
    ):
        starts, sizes = text.sentence_starts[sentences[is_clear]], length[sentences[is_clear]]
        words = spread(starts, starts + sizes)[1]
        columns += [
            text.stems[np.concatenate([text.terms[words], terms[is_strong]])],
            np.concatenate([sizes, ones]),
        ]
    of_sentences = folds.repeat(np.diff(own.text_starts))[pairs.own[is_clear]]
    return _Sentences._make([*columns, np.append(of_sentences, FOLDS * ones)])


def _word_pairs(sentences: _Sentences) -> WordPairs:
    """A fold's pairs are counted in the other folds' sentences.

    A pair has full strength if it aligns in half of its words' uses: synonyms share the rest.
    """
    stems, own = np.unique(sentences.own, return_inverse=True)
    translations, other = np.unique(sentences.other, return_inverse=True)
    starts = (np.append(0, np.cumsum(n)) for n in (sentences.own_lengths, sentences.other_lengths))
    bitext = Bitext(own, next(starts), other, next(starts))
    aligned = align_words(bitext, sentences.folds, FOLDS + 1, _LEAST_COUNT)
    own_folds = np.repeat(sentences.folds, sentences.own_lengths)
    other_folds = np.repeat(sentences.folds, sentences.other_lengths)
    found = []
    for fold in range(FOLDS):
        is_taught = ~np.isin(np.arange(FOLDS + 1), [fold, FOLDS])
        both = aligned.counts[:, is_taught].sum(axis=1)
        here = np.bincount(own, is_taught[own_folds])[aligned.own]
        there = np.bincount(other, is_taught[other_folds])[aligned.other]
        strength = np.minimum(1, np.sqrt(2 * both / (np.sqrt(here * there) + _PADDING)))
        rows = np.flatnonzero(strength >= _LEAST_STRENGTH)
        pairs = stems[aligned.own[rows]], translations[aligned.other[rows]]
        found.append((np.full(len(rows), fold), *pairs, UNIT * strength[rows]))
    return WordPairs(*(np.concatenate(c).astype(np.int32) for c in zip(*found, strict=True)))


def _joined(seed: WordPairs, aligned: WordPairs) -> WordPairs:
    """Each stem's strongest translations, by either account."""
    seed = seed._replace(strength=(seed.strength * _OF_SEED).astype(np.int32))
    pairs = WordPairs(*map(np.concatenate, zip(seed, aligned, strict=True)))
    stems = pairs.fold.astype(np.int64) << 28 | pairs.stem
    order = np.lexsort((-pairs.strength, stems << 28 | pairs.translation))
    order = order[np.diff((stems << 28 | pairs.translation)[order], prepend=-1) != 0]
    order = order[ranks(stems[order], pairs.strength[order]) < _TRANSLATIONS]
    return WordPairs(*(column[order] for column in pairs))
