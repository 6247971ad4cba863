"""Pairs of whole words that translate each other, counted where the glossary's stems align.

A Vietnamese syllable or a Chinese character is joined with the neighbours that it nearly always has
where it aligns with a word.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.align.words.competitive_linking import claims_in
from polydrift.align.words.match import Match
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.characters import HAN
from polydrift.text.stems import Stemmed

# Weaker sentences and links are often chance.
_LEAST_SIMILARITY, _LEAST_STRENGTH = 0.12, 0.45
# A pair must align in so many documents, and a neighbour must stand in this share of its uses.
_FEWEST_DOCUMENTS, _USUAL, _MOST_SYLLABLES = 3, 0.6, 4
# So many of the commonest words are joined with none.
_FUNCTION_WORDS = 12
# Sentences of independent articles share only a part, so a use with no partner counts for little.
_UNALIGNED, _MADE_UP_USES = 0.2, 1.0
_LEAST_PROBABILITY = 0.05
# Languages that put a space after each syllable.
_IN_SYLLABLES = {"vi"}


class Translation(NamedTuple):
    word: str
    reference_word: str
    # The share of the word's uses that this translates.
    probability: float


class _Text:
    """The words of one side of a match, each with the number of its partner, or -1."""

    def __init__(self, text: str, lang: str, words: Stemmed, paired: Ints, partners: Ints) -> None:
        self.text, self.starts, self.ends, self.partners = text, words.starts, words.ends, partners
        numbers: dict[str, int] = {}
        written = self.written(*np.tile(np.arange(len(partners)), (2, 1)))
        folded = {w: numbers.setdefault(w.casefold(), len(numbers)) for w in dict.fromkeys(written)}
        # Each word as a number, whatever its case.
        self.words = np.fromiter(map(folded.__getitem__, written), np.int64, len(written))
        self.in_pairs = np.flatnonzero(np.isin(words.sentence_of_words, paired))
        self.documents = words.text_of_terms[words.terms]
        self.is_syllable = (words.kinds[words.terms] == HAN) | (lang in _IN_SYLLABLES)
        commonest = np.argsort(-np.bincount(self.words), kind="stable")[:_FUNCTION_WORDS]
        self.is_function_word = np.isin(self.words, commonest)
        codes = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
        gaps = self.starts[1:] - self.ends[:-1]
        # Whether no more than a space parts each word from the next.
        self.runs_on = np.append(gaps <= (codes[self.ends[:-1]] == ord(" ")), False)

    def written(self, firsts: Ints, lasts: Ints) -> list[str]:
        """Return some runs of words as the text has them."""
        text, starts, ends = self.text, self.starts[firsts].tolist(), self.ends[lasts].tolist()
        return [text[start:end] for start, end in zip(starts, ends, strict=True)]

    def counts(self, firsts: Ints, lasts: Ints) -> Counter[str]:
        """Return how often runs of words like these stand in a paired sentence."""
        found: Counter[str] = Counter()
        for extra in range(_MOST_SYLLABLES):
            own, places = firsts[lasts - firsts == extra], self.in_pairs
            places = places[places + extra < len(self.words)]
            for step in range(extra + 1):
                places = places[np.isin(self.words[places + step], self.words[own + step])]
            found.update(map(str.casefold, self.written(places, places + extra)))
        return found


def word_translations(
    match: Match, texts: tuple[str, str], langs: tuple[str, str]
) -> list[Translation]:
    """Return the translations of the words of many documents' own texts, which `match` joins."""
    own, other = sides = _texts(match, texts, langs)
    ours = np.flatnonzero(own.partners >= 0)
    theirs = own.partners[ours]
    pairs = np.unique(own.words[ours] << 32 | other.words[theirs], return_inverse=True)[1]
    n_documents = np.bincount(np.unique(pairs << 32 | own.documents[ours]) >> 32)
    # For each use of a pair of words, its first and last word on either side.
    runs = np.array([[ours, ours], [theirs, theirs]])
    is_kept = n_documents[pairs] >= _FEWEST_DOCUMENTS
    for text, ends in zip(sides, runs, strict=True):
        for step in 1, -1:
            _join(text, pairs, ends, step, is_kept)

    runs, found = runs[..., is_kept], defaultdict[tuple[str, str], list[tuple[str, str]]](list)
    for use in zip(own.written(*runs[0]), other.written(*runs[1]), strict=True):
        found[use[0].casefold(), use[1].casefold()].append(use)
    counts, translations = (own.counts(*runs[0]), other.counts(*runs[1])), []
    for pair, uses in sorted(found.items()):
        # The word that is used more shows how loosely the two belong together.
        rest = max(counts[0][pair[0]], counts[1][pair[1]], len(uses)) - len(uses)
        probability = len(uses) / (len(uses) + _UNALIGNED * rest + _MADE_UP_USES)
        is_of_words = pair[0] != pair[1] and not any(map(str.isdigit, "".join(pair)))
        if is_of_words and probability >= _LEAST_PROBABILITY:
            word, other_word = map(mode, zip(*uses, strict=True))
            translations.append(Translation(word, other_word, probability))
    return _shared_out(translations)


def _texts(match: Match, texts: tuple[str, str], langs: tuple[str, str]) -> tuple[_Text, _Text]:
    """Words are partners if each is the other's best."""
    is_clear = match.partners.similarity >= _LEAST_SIMILARITY
    pairs = SentencePairs(*(column[is_clear] for column in match.partners))
    claims, own, other = claims_in(match, pairs), match.own.text, match.other.text
    kept = claims.strengths >= _LEAST_STRENGTH
    ours, theirs, weights = claims.ours[kept], claims.theirs[kept], claims.weights[kept]
    forward = _choices(ours, theirs, weights, len(own.terms))
    backward = _choices(theirs, ours, weights, len(other.terms))
    mutual = [
        np.where(np.append(back, -1)[forth] == np.arange(len(forth)), forth, -1)
        for forth, back in ((forward, backward), (backward, forward))
    ]
    return (
        _Text(texts[0], langs[0], own, pairs.own, mutual[0]),
        _Text(texts[1], langs[1], other, pairs.other, mutual[1]),
    )


def _choices(words: Ints, wanted: Ints, weights: Floats, n_words: int) -> Ints:
    """Return each word's best partner, or -1."""
    order = np.lexsort((-weights, words))
    best = order[np.diff(words[order], prepend=-1) != 0]
    choices = np.full(n_words, -1)
    choices[words[best]] = wanted[best]
    return choices


def _join(text: _Text, pairs: Ints, ends: Ints, step: int, is_kept: NDArray[np.bool_]) -> None:
    """Lengthen the uses of each pair of words, one way, by the syllables that most of them have.

    The uses that lack those are no longer kept. None is, if the word is only a part of some longer
    expression, as "Prime" is.
    """
    uses, (first, last) = np.flatnonzero(is_kept), ends
    edge = last if step > 0 else first
    while len(uses):
        own, has_next = pairs[uses], text.runs_on[edge[uses] - (step < 0)]
        beside = edge[uses] + step * has_next
        keys = own << 32 | (text.words[beside] + 1) * has_next
        _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
        is_usual = has_next & ~text.is_function_word[beside]
        is_usual &= counts[kinds] >= _USUAL * np.bincount(own)[own]
        is_free = text.is_syllable[beside] & text.is_syllable[first[uses]]
        is_free &= is_usual & (text.partners[beside] < 0)
        n_usual, n_free = (np.bincount(own, flags)[own] for flags in (is_usual, is_free))
        has_room = last[uses] - first[uses] + 1 < _MOST_SYLLABLES
        grows = is_usual & (2 * n_free > n_usual) & has_room
        is_kept[uses] = grows | (n_usual == 0)
        uses = uses[grows]
        edge[uses] += step


def _shared_out(translations: Sequence[Translation]) -> list[Translation]:
    """Return them scaled so that one word's probabilities sum to at most 1."""
    totals: defaultdict[str, float] = defaultdict(float)
    for own in translations:
        totals[own.word.casefold()] += own.probability
    return [
        own._replace(probability=own.probability / max(totals[own.word.casefold()], 1))
        for own in translations
    ]
