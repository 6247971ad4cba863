"""Which numerals of two texts stand among the same words, and so may be of one fact.

Independent articles seldom have the same sentences, so the words nearest a numeral count most.
Two unequal numerals are *rivals* unless either has an equal in surroundings that are about as like.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polydrift.align.words.links import Links
from polydrift.kernels.arrays import Floats, Ints
from polydrift.kernels.compiled import compiled, inlined
from polydrift.text.numerals import AMOUNT, END, LONG, START

FEATURES = (
    "near",
    "near_words",
    "beyond",
    "same_figures_beside",
    "same_place",
    "shift",
    "is_elsewhere",
    "explained",
    "is_no_year",
    "is_far",
    "kept_digits",
    "margin",
    "one_sided_margin",
)
# The scopes of a numeral's surroundings: its sentence, by nearness; and evenly, all the words
# within reach before it, and those after it.
_NEAR, _EARLIER, _LATER = range(3)
# In words. The figures of `benchmarks/conflicts.py` hardly move with these.
_REACH, _HALF_WORTH = 40, 8
_NEARNESS = 1 / (1 + np.arange(_REACH) / _HALF_WORTH)
# A numeral is held against so many of the other text's at most: those around its own place.
_MOST_PARTNERS = 256
# Of the closest match of either numeral, the share that a pair must reach.
_LEAST_SHARE = 0.7
_FIRST_YEAR, _LAST_YEAR = 1000, 2100
# Years or sizes that are further apart are seldom of one fact.
_FAR_YEARS, _FAR_FACTOR = 40, 4
# The columns of `Surroundings.places`.
_FIRST, _LAST, _LOW, _HIGH, _DIGITS, _IS_YEAR, _BEFORE, _AFTER = range(8)


class Surroundings(NamedTuple):
    """One text's numerals among its words."""

    amounts: Ints
    terms: Ints
    # For each term: more if it is rare in the corpus and in this text.
    weights: Floats
    # For each numeral: its first and last word; those of its sentence within reach; its number of
    # digits; whether it may be a year; and the long numerals before and after it, or 0.
    places: Ints


class _Marks(NamedTuple):
    """What the surroundings of one numeral lead to."""

    # For each term of the other text: the worth of its best link, and the word that has that link.
    worths: Floats
    sources: Ints
    # For each word within reach, its best link into the other numeral's surroundings.
    gains: Floats


@compiled
def placed(
    numerals: Ints, terms: Ints, word_ends: Ints, sentence_starts: Ints, rarities: Floats
) -> tuple[Floats, Ints]:
    """The `weights` and `places` of a text's `Surroundings`."""
    weights, total = np.zeros(len(rarities)), 0.0
    for term in terms:
        weights[term] += 1
        total += rarities[term] + 0.5
    for term in range(len(weights)):
        weights[term] = (rarities[term] + 0.5) * len(terms) / total / np.sqrt(weights[term])
    places, word, sentence = np.zeros((numerals.shape[1], 8), np.int64), 0, 0
    for n in range(len(places)):
        while word + 1 < len(terms) and word_ends[word] <= numerals[START, n]:
            word += 1
        while sentence + 2 < len(sentence_starts) and sentence_starts[sentence + 1] <= word:
            sentence += 1
        places[n, _FIRST], places[n, _LOW] = word, max(sentence_starts[sentence], word - _REACH)
        while word + 1 < len(terms) and word_ends[word] < numerals[END, n]:
            word += 1
        places[n, _LAST] = word
        places[n, _HIGH] = min(sentence_starts[sentence + 1] - 1, word + _REACH)
        amount = rest = numerals[AMOUNT, n]
        while rest:
            places[n, _DIGITS], rest = places[n, _DIGITS] + 1, rest // 10
        is_plain = numerals[END, n] - numerals[START, n] == places[n, _DIGITS]
        places[n, _IS_YEAR] = is_plain and _FIRST_YEAR <= amount <= _LAST_YEAR
    for n in range(1, len(places)):
        for at, last, side in ((n, n - 1, _BEFORE), (-n - 1, -n, _AFTER)):
            is_long = places[last, _DIGITS] >= LONG
            places[at, side] = numerals[AMOUNT, last] if is_long else places[last, side]
    return weights, places


@compiled
def rivals(own: Surroundings, other: Surroundings, links: Links) -> tuple[Ints, Floats]:
    """Those that match about as well as either matches any, with their `FEATURES`."""
    n_own, n_other, n_terms = len(own.places), len(other.places), len(other.weights)
    marks = _Marks(np.zeros(n_terms), np.zeros(n_terms, np.int64), np.zeros(2 * _REACH))
    # For each numeral, the closeness of its best equal, and then of its two best rivals.
    ours, theirs = np.zeros((n_own, 3)), np.zeros((n_other, 3))
    closeness = np.zeros((n_own, min(n_other, _MOST_PARTNERS)), np.float32)
    for of_equals in (True, False):
        _compete(own, other, links, marks, ours, theirs, closeness, of_equals)
    pairs, features = np.empty((n_own, 2), np.int64), np.empty((n_own, len(FEATURES)))
    n_pairs, words = 0, np.zeros(3)
    for a in range(n_own):
        n = 0
        while ours[a, 1] and closeness[a, n] < ours[a, 1]:
            n += 1
        b, close = n + _first_partner(a, n_own, n_other), ours[a, 1]
        if close == 0 or close < _LEAST_SHARE * theirs[b, 1]:
            continue
        for scope in range(3):
            _mark(own, a, scope, links, marks, 1.0)
            words[scope] = _shared(other, b, scope, marks)
            _mark(own, a, scope, links, marks, 0.0)
        beside, is_same_place = _beside(own, a, other, b)
        is_no_year, _, is_far, kept = _difference(own, a, other, b)
        shift = own.places[a, _FIRST] / len(own.terms) - other.places[b, _FIRST] / len(other.terms)
        equal, rival = max(ours[a, 0], theirs[b, 0]), theirs[b, 1 + (close == theirs[b, 1])]
        row = (
            np.log(words[_NEAR] + 0.3),
            np.log(_size(own, a) * _size(other, b)),
            np.log(words[_EARLIER] + words[_LATER] + 0.3),
            1.0 * beside,
            1.0 * is_same_place,
            abs(shift) ** 0.5,
            1.0 * (equal > 0),
            equal / close,
            1.0 * is_no_year,
            1.0 * is_far,
            1.0 * kept,
            np.log((close + 0.5) / (max(rival, ours[a, 2]) + 0.5)),
            np.log((close + 0.5) / (min(rival, ours[a, 2]) + 0.5)),
        )
        for column in range(len(row)):
            features[n_pairs, column] = row[column]
        pairs[n_pairs, 0], pairs[n_pairs, 1] = a, b
        n_pairs += 1
    return pairs[:n_pairs], features[:n_pairs]


@inlined
def _compete(
    own: Surroundings,
    other: Surroundings,
    links: Links,
    marks: _Marks,
    ours: Floats,
    theirs: Floats,
    closeness: NDArray[np.float32],
    of_equals: bool,
) -> None:
    """Give each pair of equals, or of rivals, one rough number, and note each numeral's best."""
    for a in range(len(ours)):
        first, is_marked = _first_partner(a, len(ours), len(theirs)), False
        for b in range(first, first + closeness.shape[1]):
            is_equal = own.amounts[a] == other.amounts[b]
            # If each text also gives the other's numeral, these are two facts.
            if is_equal != of_equals or (not is_equal and ours[a, 0] and theirs[b, 0]):
                continue
            beside, is_same_place = _beside(own, a, other, b)
            is_short = min(own.places[a, _DIGITS], other.places[b, _DIGITS]) < LONG
            if is_short and not (beside or is_same_place):
                continue
            is_no_year, apart, is_far, kept = _difference(own, a, other, b)
            if is_far and not (beside or is_same_place):
                continue
            if not is_marked:
                _mark(own, a, _NEAR, links, marks, 1.0)
                is_marked = True
            close = _shared(other, b, _NEAR, marks) + beside + 0.1
            if is_equal:
                ours[a, 0], theirs[b, 0] = max(ours[a, 0], close), max(theirs[b, 0], close)
            elif _LEAST_SHARE * close > max(ours[a, 0], theirs[b, 0]):
                doubt = 0.1 * (apart - kept) + 0.3 * is_no_year + 0.5 * (is_far + is_short)
                closeness[a, b - first] = close * np.exp(-doubt)
                _note(ours, a, closeness[a, b - first])
                _note(theirs, b, closeness[a, b - first])
        if is_marked:
            _mark(own, a, _NEAR, links, marks, 0.0)


@inlined
def _note(best: Floats, n: int, close: float) -> None:
    best[n, 1], best[n, 2] = max(best[n, 1], close), max(best[n, 2], min(best[n, 1], close))


@inlined
def _first_partner(a: int, n_own: int, n_other: int) -> int:
    return max(0, n_other - _MOST_PARTNERS) * (2 * a + 1) // (2 * n_own)


@inlined
def _words_in(text: Surroundings, n: int, scope: int) -> tuple[int, int]:
    """How many a scope has before a numeral, and after it."""
    first, last = text.places[n, _FIRST], text.places[n, _LAST]
    if scope == _EARLIER:
        return min(first, _REACH), 0
    if scope == _LATER:
        return 0, min(len(text.terms) - 1 - last, _REACH)
    return first - text.places[n, _LOW], text.places[n, _HIGH] - last


@inlined
def _word_at(text: Surroundings, n: int, step: int, scope: int) -> tuple[int, float]:
    """The term and its worth. Step 0 is the word after the numeral, and -1 that before it."""
    word = text.places[n, _FIRST] + step if step < 0 else text.places[n, _LAST] + 1 + step
    term = text.terms[word]
    return term, text.weights[term] * (_NEARNESS[max(step, -1 - step)] if scope == _NEAR else 1.0)


@inlined
def _mark(
    own: Surroundings, a: int, scope: int, links: Links, marks: _Marks, factor: float
) -> None:
    """Mark the terms that the words around a numeral lead to. A factor of 0 clears them again."""
    before, after = _words_in(own, a, scope)
    for step in range(-before, after):
        term, worth = _word_at(own, a, step, scope)
        for link in range(links.starts[term], links.starts[term + 1]):
            target, linked = links.targets[link], worth * links.strengths[link] ** 2
            if not factor or linked > marks.worths[target]:
                marks.worths[target], marks.sources[target] = factor * linked, step + _REACH


@inlined
def _shared(other: Surroundings, b: int, scope: int, marks: _Marks) -> float:
    """The sum of the links into a numeral's surroundings, one for each marking word at most.

    A link is worth its strength times the geometric mean of its two words' worths.
    """
    before, after = _words_in(other, b, scope)
    for step in range(-before, after):
        term, worth = _word_at(other, b, step, scope)
        source = marks.sources[term]
        marks.gains[source] = max(marks.gains[source], marks.worths[term] * worth)
    total = 0.0
    for step in range(-before, after):
        source = marks.sources[_word_at(other, b, step, _LATER)[0]]
        total += np.sqrt(marks.gains[source])
        marks.gains[source] = 0
    return total


@inlined
def _size(text: Surroundings, n: int) -> float:
    total, (before, after) = 1.0, _words_in(text, n, _NEAR)
    for step in range(-before, after):
        total += _word_at(text, n, step, _NEAR)[1]
    return total


@inlined
def _beside(own: Surroundings, a: int, other: Surroundings, b: int) -> tuple[int, bool]:
    """On how many sides the next long numeral is the same, and whether neither side differs."""
    same = edges = 0
    for side in range(_BEFORE, _AFTER + 1):
        same += own.places[a, side] == other.places[b, side] != 0
        edges += own.places[a, side] == other.places[b, side] == 0
    return same, same + edges == 2


@inlined
def _difference(
    own: Surroundings, a: int, other: Surroundings, b: int
) -> tuple[bool, float, bool, int]:
    """Whether they are no two years; the logarithm of the years between them; whether they are far
    apart; and, if all digits of two sizes but one are the same, how many of those are not 0."""
    x, y = own.amounts[a], other.amounts[b]
    years = own.places[a, _IS_YEAR] + other.places[b, _IS_YEAR]
    if years == 2:
        return False, np.log(min(max(abs(x - y), 1), _FAR_YEARS)), abs(x - y) > _FAR_YEARS, 0
    if own.places[a, _DIGITS] != other.places[b, _DIGITS]:
        return True, 0.0, years == 1 or max(x, y) > _FAR_FACTOR * min(x, y), 0
    changed = kept = 0
    while x:
        changed, kept = changed + (x % 10 != y % 10), kept + (x % 10 == y % 10 != 0)
        x, y = x // 10, y // 10
    kept = min(kept, 3) * (changed == 1)
    return True, 0.0, years == 1 and kept < 2, kept
