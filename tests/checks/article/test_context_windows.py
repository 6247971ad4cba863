"""The kernel that pairs numerals, against the same rules written out for each pair."""

from collections import Counter
from itertools import product
from math import exp, log, sqrt
from typing import NamedTuple

import numpy as np
import pytest

from polydrift.align.glossary import empty_glossary
from polydrift.align.words.links import side, word_links
from polydrift.checks.article.conflicts.context_windows import (
    FEATURES,
    Surroundings,
    placed,
    rivals,
)
from polydrift.text.numerals import AMOUNT, Numerals, overlap
from polydrift.text.stems import stemmed

WORDS = ["abbey", "abbot", "bridge", "bridges", "canal", "lake", "orma", "the", "town", "towns"]
NUMERALS = ["7", "12", "3.5", "405", "605", "1851", "1853", "1990", "5,851", "12,406", "15,406"]


class Numeral(NamedTuple):
    digits: str
    is_year: bool
    place: float
    # The term and worth of each word around it.
    near: list[tuple[int, float]]
    earlier: list[tuple[int, float]]
    later: list[tuple[int, float]]
    beside: tuple[str | None, str | None]


def numerals_of(numerals, own):
    text, counts = own.text, Counter(own.text.terms.tolist())
    mean = np.mean(own.rarities[text.terms] + 0.5)
    weights = {term: (own.rarities[term] + 0.5) / mean / sqrt(n) for term, n in counts.items()}
    terms, sentences = text.terms.tolist(), text.sentence_of_words
    for n, (start, end, amount) in enumerate(numerals.table.T.tolist()):
        first, *_, last = 2 * np.flatnonzero((text.starts < end) & (text.ends > start)).tolist()
        steps = {word: max(first - word, word - last) - 1 for word in range(len(terms))}
        around = [word for word, step in steps.items() if 0 <= step < 40]
        near = [word for word in around if sentences[word] == sentences[first]]
        others = reversed(numerals.digits[:n]), numerals.digits[n + 1 :]
        yield Numeral(
            str(amount),
            end - start == 4 and 1000 <= amount <= 2100,
            first / len(terms),
            [(terms[word], weights[terms[word]] / (1 + steps[word] / 8)) for word in near],
            [(terms[word], weights[terms[word]]) for word in around if word < first],
            [(terms[word], weights[terms[word]]) for word in around if word > last],
            tuple(next((d for d in some if len(d) > 2), None) for some in others),
        )


def shared(ours, theirs, links):
    """Each of their words takes its best source, and each source counts for its best word."""
    gains = Counter()
    for target, worth in theirs:
        linked = [own * links.get((term, target), 0) ** 2 for term, own in ours]
        if linked:
            source = int(np.argmax(linked))
            gains[source] = max(gains[source], sqrt(linked[source] * worth))
    return sum(gains.values())


def compared(a, b, links):
    x, y = int(a.digits), int(b.digits)
    years, same = a.is_year + b.is_year, [p == q for p, q in zip(a.digits, b.digits, strict=False)]
    is_typo = years < 2 and len(a.digits) == len(b.digits) and same.count(False) == 1
    kept = is_typo * min(3, sum(s and d != "0" for s, d in zip(same, a.digits, strict=False)))
    if years:
        is_far = abs(x - y) > 40 if years == 2 else kept < 2
    else:
        is_far = len(a.digits) != len(b.digits) and max(x, y) > 4 * min(x, y)
    beside = sum(p == q for p, q in zip(a.beside, b.beside, strict=True) if p)
    is_short, near = min(x, y) < 100, shared(a.near, b.near, links)
    apart = log(np.clip(abs(x - y), 1, 40)) if years == 2 else 0
    return {
        "close": (near + beside + 0.1)
        * bool(beside or a.beside == b.beside or is_far == is_short == 0),
        "doubt": 0.1 * (apart - kept) + 0.3 * (years < 2) + 0.5 * (is_far + is_short),
        "near": log(near + 0.3),
        "near_words": sum(log(1 + sum(worth for _, worth in own.near)) for own in (a, b)),
        "beyond": log(shared(a.earlier, b.earlier, links) + shared(a.later, b.later, links) + 0.3),
        "same_figures_beside": beside,
        "same_place": a.beside == b.beside,
        "shift": sqrt(abs(a.place - b.place)),
        "is_no_year": years < 2,
        "is_far": is_far,
        "kept_digits": kept,
    }


def slow_rivals(ours, theirs, links):
    everything = product(enumerate(ours), enumerate(theirs))
    pairs = {(i, j): compared(a, b, links) for (i, a), (j, b) in everything}
    equals, closeness = np.zeros((2, len(ours), len(theirs)))
    for (i, j), pair in pairs.items():
        equals[i, j] = pair["close"] * (ours[i].digits == theirs[j].digits)
    for (i, j), pair in pairs.items():
        low, high = sorted([equals[i].max(), equals[:, j].max()])
        pair["equal"] = high
        if not low and 0.7 * pair["close"] > high:
            closeness[i, j] = np.float32(pair["close"] * exp(-pair["doubt"]))
    for i, j in enumerate(closeness.argmax(axis=1).tolist()):
        close, pair = closeness[i, j], pairs[i, j]
        if close and close >= 0.7 * closeness[:, j].max():
            others = np.delete(closeness[i], j), np.delete(closeness[:, j], i)
            low, high = sorted(own.max(initial=0) for own in others)
            pair |= {"is_elsewhere": pair["equal"] > 0, "explained": pair["equal"] / close}
            pair["margin"] = log((close + 0.5) / (high + 0.5))
            pair["one_sided_margin"] = log((close + 0.5) / (low + 0.5))
            yield [i, j], [float(pair[name]) for name in FEATURES]


def random_text(rng):
    def word():
        return rng.choice(NUMERALS if rng.random() < 0.12 else WORDS)

    lengths = rng.choice([3, 9, 15, 70], size=rng.integers(1, 5))
    return " ".join(f"In {' '.join(word() for _ in range(n))} 1204 too." for n in lengths)


def test_rivals_are_those_of_the_slow_search():
    rng, n_found = np.random.default_rng(0), 0
    for _ in range(12):
        texts = random_text(rng), random_text(rng)
        numerals = [Numerals(text) for text in texts]
        sides = [side(stemmed(text), empty_glossary(), 0) for text in texts]
        sides = [own._replace(rarities=rng.uniform(0, 7, len(own.rarities))) for own in sides]
        links, ready = word_links(*sides), []
        for own, (text, rarities, *_) in zip(numerals, sides, strict=True):
            found = placed(own.table, text.terms, text.ends, text.sentence_starts, rarities)
            ready.append(Surroundings(own.table[AMOUNT], text.terms, *found))
        pairs, features = rivals(*ready, links)
        ends = zip(links.sources.tolist(), links.targets.tolist(), strict=True)
        strengths = dict(zip(ends, links.strengths.tolist(), strict=True))
        expected = list(slow_rivals(*map(list, map(numerals_of, numerals, sides)), strengths))
        assert pairs.tolist() == [pair for pair, _ in expected]
        assert features.ravel() == pytest.approx([x for _, row in expected for x in row], abs=1e-5)
        n_found += len(pairs)
    assert n_found >= 15


def test_a_numeral_is_known_by_its_digits():
    found = Numerals("On 12.5.1941, 1 250 000 or ١٬٢٥٠٬٠٠٠ paid 3.5, in 1942 200.")
    assert found.digits == ["12", "5", "1941", "1250000", "1250000", "35", "1942", "200"]


def test_a_text_that_gives_all_of_anothers_numerals_is_not_searched():
    assert overlap(Numerals("1851, 1868 and 7"), Numerals("1851 and 9")) is None
    assert overlap(Numerals("1851 and 1868"), Numerals("1851 and 1851"))
