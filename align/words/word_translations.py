"""Pairs of whole words that translate each other, counted where the glossary's stems align.

Neighbours that align with one word count as one, as the syllables of a Vietnamese word and the
characters of a Chinese one do.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from polydrift.align.words.competitive_linking import claims_in
from polydrift.align.words.match import Match
from polydrift.align.words.sentence_similarity import SentencePairs
from polydrift.kernels.arrays import Floats, Ints
from polydrift.text.stems import Stemmed

# Weaker sentences and links are often chance.
_LEAST_SIMILARITY, _LEAST_STRENGTH = 0.15, 0.45
_LONGEST_RUN = 4
# A pair must align in so many documents. So many uses are added to a word's, in which it does not.
_FEWEST_DOCUMENTS, _MADE_UP_USES = 2, 1
_LEAST_PROBABILITY = 0.05


class Translation(NamedTuple):
    word: str
    reference_word: str
    # The share of the word's uses in paired sentences in which it aligns with the other.
    probability: float


def word_translations(matches: Iterable[tuple[Match, str, str]]) -> list[Translation]:
    """Return the translations of the words of the matches' own texts. Both texts come with each."""
    aligned, documents, uses = (
        Counter[tuple[str, str]](),
        Counter[tuple[str, str]](),
        Counter[str](),
    )
    spellings: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    read = []
    for match, text, other_text in matches:
        is_clear = match.partners.similarity >= _LEAST_SIMILARITY
        sentences = SentencePairs(*(column[is_clear] for column in match.partners))
        found = []
        for ours, theirs in _aligned_runs(match, sentences):
            written = (
                _written(text, match.own.text, ours),
                _written(other_text, match.other.text, theirs),
            )
            found.append((written[0].casefold(), written[1].casefold()))
            for side in 0, 1:
                spellings[side, found[-1][side]][written[side]] += 1
        aligned.update(found)
        documents.update(set(found))
        read.append((text, match.own.text, np.unique(sentences.own)))
    kept = [pair for pair, n in documents.items() if n >= _FEWEST_DOCUMENTS and _is_of_words(*pair)]
    wanted = {word for word, _ in kept}
    for own in read:
        uses.update(run for run in _runs(*own) if run in wanted)
    translations = (
        Translation(
            spellings[0, word].most_common(1)[0][0],
            spellings[1, other].most_common(1)[0][0],
            aligned[word, other] / (uses[word] + _MADE_UP_USES),
        )
        for word, other in sorted(kept, key=lambda pair: (pair[0], -aligned[pair], pair[1]))
    )
    return [own for own in translations if own.probability >= _LEAST_PROBABILITY]


def _is_of_words(word: str, other: str) -> bool:
    return word != other and not any(map(str.isdigit, word + other))


def _written(text: str, words: Stemmed, run: range) -> str:
    return text[words.starts[run.start] : words.ends[run.stop - 1]]


def _runs(text: str, words: Stemmed, sentences: Ints) -> Iterator[str]:
    starts, ends, bounds = (
        words.starts.tolist(),
        words.ends.tolist(),
        words.sentence_starts.tolist(),
    )
    for n in sentences.tolist():
        for first in range(bounds[n], bounds[n + 1]):
            for end in ends[first : min(first + _LONGEST_RUN, bounds[n + 1])]:
                yield text[starts[first] : end].casefold()


def _aligned_runs(match: Match, sentences: SentencePairs) -> Iterator[tuple[range, range]]:
    """Yield the words that are each other's best, each with the neighbours that choose the same."""
    claims = claims_in(match, sentences)
    ours, theirs, _, weights = (own[claims.strengths >= _LEAST_STRENGTH] for own in claims)
    forward = _choices(ours, theirs, weights, len(match.own.text.terms))
    backward = _choices(theirs, ours, weights, len(match.other.text.terms))
    for word, partner in enumerate(forward):
        if partner >= 0 and backward[partner] == word:
            runs = _run(forward, word, match.own.text), _run(backward, partner, match.other.text)
            if max(map(len, runs)) <= _LONGEST_RUN:
                yield runs


def _choices(words: Ints, wanted: Ints, weights: Floats, n_words: int) -> list[int]:
    """Return each word's best partner, or -1."""
    order = np.lexsort((-weights, words))
    best = order[np.diff(words[order], prepend=-1) != 0]
    choices = np.full(n_words, -1)
    choices[words[best]] = wanted[best]
    return list(choices.tolist())


def _run(choices: list[int], word: int, text: Stemmed) -> range:
    def is_joined(n: int) -> bool:
        """Return whether a word goes with the next, and no more than a space parts them."""
        is_within = 0 <= n < len(choices) - 1 and abs(n - word) <= _LONGEST_RUN
        return is_within and choices[n] == choices[n + 1] and text.starts[n + 1] - text.ends[n] < 2

    first = last = word
    while is_joined(first - 1):
        first -= 1
    while is_joined(last):
        last += 1
    return range(first, last + 1)
