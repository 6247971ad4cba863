"""Pairs of whole words that translate each other, counted where the glossary's stems align.

A Vietnamese syllable or a Chinese character is joined with the neighbours that it nearly always has
where it aligns with a word.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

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
        self.text, self.starts, self.ends = text, words.starts.tolist(), words.ends.tolist()
        self.words = [text[a:b].casefold() for a, b in zip(self.starts, self.ends, strict=True)]
        self.partners: list[int] = partners.tolist()
        self.paired = np.flatnonzero(np.isin(words.sentence_of_words, paired)).tolist()
        self.is_syllable = (words.kinds[words.terms] == HAN) | (lang in _IN_SYLLABLES)

    def beside(self, run: range, step: int) -> str | None:
        """Return the word before or after a run, if no more than a space parts them."""
        n = run.stop if step > 0 else run.start - 1
        if not 0 <= n < len(self.words):
            return None
        between = self.text[self.ends[min(n, n - step)] : self.starts[max(n, n - step)]]
        return self.words[n] if between in ("", " ") else None

    def may_join(self, run: range, step: int) -> bool:
        """Return whether what is beside a run is a syllable with no partner of its own."""
        n = run.stop if step > 0 else run.start - 1
        return bool(self.is_syllable[n] and self.is_syllable[run.start] and self.partners[n] < 0)

    def written(self, run: range) -> str:
        return self.text[self.starts[run.start] : self.ends[run.stop - 1]]


# A use of a pair of words: for either side, its text and the words in it.
_Use = list[tuple[_Text, range]]


def word_translations(
    matches: Iterable[tuple[Match, str, str]], langs: tuple[str, str]
) -> list[Translation]:
    """Return the translations of the words of the matches' own texts. Both texts come with each."""
    texts = [_texts(*match, langs) for match in matches]
    by_words: defaultdict[tuple[str, str], list[_Use]] = defaultdict(list)
    for own, other in texts:
        for n, m in enumerate(own.partners):
            if m >= 0:
                use = [(own, range(n, n + 1)), (other, range(m, m + 1))]
                by_words[own.words[n], other.words[m]].append(use)
    found: defaultdict[tuple[str, ...], list[_Use]] = defaultdict(list)
    function_words = [_function_words(own[side] for own in texts) for side in (0, 1)]
    for uses in by_words.values():
        if len({id(use[0][0]) for use in uses}) >= _FEWEST_DOCUMENTS:
            for use in _joined(uses, function_words):
                found[tuple(text.written(run).casefold() for text, run in use)].append(use)
    counts = [
        _counts([own[side] for own in texts], {pair[side] for pair in found}) for side in (0, 1)
    ]
    translations = []
    for pair, uses in sorted(found.items()):
        # The word that is used more shows how loosely the two belong together.
        rest = max(own[word] for own, word in zip(counts, pair, strict=True)) - len(uses)
        probability = len(uses) / (len(uses) + _UNALIGNED * rest + _MADE_UP_USES)
        is_of_words = pair[0] != pair[1] and not any(map(str.isdigit, "".join(pair)))
        if is_of_words and probability >= _LEAST_PROBABILITY:
            word, other_word = (_commonest(use[side] for use in uses) for side in (0, 1))
            translations.append(Translation(word, other_word, probability))
    return _shared_out(translations)


def _texts(match: Match, text: str, other_text: str, langs: tuple[str, str]) -> tuple[_Text, _Text]:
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
        _Text(text, langs[0], own, pairs.own, mutual[0]),
        _Text(other_text, langs[1], other, pairs.other, mutual[1]),
    )


def _choices(words: Ints, wanted: Ints, weights: Floats, n_words: int) -> Ints:
    """Return each word's best partner, or -1."""
    order = np.lexsort((-weights, words))
    best = order[np.diff(words[order], prepend=-1) != 0]
    choices = np.full(n_words, -1)
    choices[words[best]] = wanted[best]
    return choices


def _joined(uses: list[_Use], function_words: Sequence[set[str]]) -> list[_Use]:
    """Return the uses of one pair of words, with the syllables that most of them have.

    There are none if it is only a part of some longer expression, as "Prime" is.
    """
    for side, step in (0, 1), (0, -1), (1, 1), (1, -1):
        while True:
            beside = [use[side][0].beside(use[side][1], step) for use in uses]
            [(word, count)] = Counter(beside).most_common(1)
            if word is None or word in function_words[side] or count < _USUAL * len(uses):
                break
            uses = [use for use, own in zip(uses, beside, strict=True) if own == word]
            n_free = sum(use[side][0].may_join(use[side][1], step) for use in uses)
            if 2 * n_free <= len(uses) or len(uses[0][side][1]) == _MOST_SYLLABLES:
                return []
            for use in uses:
                text, run = use[side]
                use[side] = text, range(run.start - (step < 0), run.stop + (step > 0))
    return uses


def _function_words(texts: Iterable[_Text]) -> set[str]:
    counts = Counter(word for text in texts for word in text.words)
    return {word for word, _ in counts.most_common(_FUNCTION_WORDS)}


def _counts(texts: Sequence[_Text], wanted: set[str]) -> Counter[str]:
    """Return how often each of some words stands in a paired sentence."""

    def runs(text: _Text) -> Iterator[str]:
        for n in text.paired:
            yield text.words[n]
            last = min(n + _MOST_SYLLABLES, len(text.words)) if text.is_syllable[n] else 0
            yield from (text.written(range(n, end)).casefold() for end in range(n + 2, last + 1))

    return Counter(run for text in texts for run in runs(text) if run in wanted)


def _commonest(runs: Iterable[tuple[_Text, range]]) -> str:
    return Counter(text.written(run) for text, run in runs).most_common(1)[0][0]


def _shared_out(translations: Sequence[Translation]) -> list[Translation]:
    """Return them scaled so that one word's probabilities sum to at most 1."""
    totals: defaultdict[str, float] = defaultdict(float)
    for own in translations:
        totals[own.word.casefold()] += own.probability
    return [
        own._replace(probability=own.probability / max(totals[own.word.casefold()], 1))
        for own in translations
    ]
