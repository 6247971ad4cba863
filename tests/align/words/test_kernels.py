"""Each kernel against a slow, obvious twin."""

import math
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.ndimage import convolve

from polydrift.align.glossary import WordPairs, Worths, empty_glossary
from polydrift.align.words import competitive_linking as claims
from polydrift.align.words import ibm_model1 as model_one
from polydrift.align.words import links, stretches
from polydrift.align.words import sentence_path as path
from polydrift.align.words import sentence_similarity as similarity
from polydrift.align.words.match import Match
from polydrift.text.documents import FOLDS
from polydrift.text.stems import stemmed, stemmed_texts

WORDS = [
    "burg",
    "burgen",
    "castle",
    "kastell",
    "tal",
    "valley",
    "berlin",
    "berliner",
    "der",
    "the",
    "1990",
    "7",
    "fluss",
    "river",
]
SEEDS = range(8)


def random_match(seed, n_sentences=7):
    rng = np.random.default_rng(seed)
    stems = np.unique(stemmed(" ".join(WORDS)).stems)
    rarities = rng.integers(20, 600, len(stems) + 1).astype(np.int32)
    rows = [row for row in product(range(FOLDS), stems, stems) if rng.random() < 0.1]
    pairs = WordPairs(*np.c_[rows, rng.integers(0, 101, len(rows))].T.astype(np.int32))
    other = replace(empty_glossary(), worths=Worths(np.append(-1, stems), rarities, rarities))
    texts = [
        stemmed_texts([" ".join(rng.choice(WORDS, rng.integers(5))) for _ in range(n_sentences)])
        for _ in range(2)
    ]
    return Match.of(*texts, (replace(other, word_pairs=pairs), other), seed % FOLDS), pairs


def rows_of(matrix):
    rows = [Counter() for _ in matrix.starts[1:]]
    for source, target, strength in zip(matrix.sources, *matrix[1:], strict=True):
        rows[source][target] += float(strength)
    return rows


def sentences_of(side):
    return [terms.tolist() for terms in np.split(side.text.terms, side.text.sentence_starts[1:-1])]


@pytest.mark.parametrize("seed", SEEDS)
def test_links_are_products_of_meanings_or_of_letters(seed):
    match, pairs = random_match(seed)
    meanings, letters = (
        [rows_of(getattr(side, name)) for side in (match.own, match.other)]
        for name in ("meanings", "letters")
    )
    for stem, meant in zip(match.own.text.stems, meanings[0], strict=True):
        expected = Counter({stem: 1.0})
        for fold, own, translation, strength in zip(*pairs, strict=True):
            expected[translation] += strength / 100 * (fold == seed % FOLDS and own == stem)
        assert {k: v for k, v in meant.items() if k >= 0} == pytest.approx(dict(+expected))

    def dot(rows, a, b):
        return sum(value * rows[1][b][key] for key, value in rows[0][a].items())

    for a, found in enumerate(rows_of(match.links)):
        expected = {}
        for b in range(len(meanings[1])):
            spelled = dot(letters, a, b) * (dot(letters, a, b) >= links._LEAST_SPELLING)
            if (strength := max(dot(meanings, a, b), spelled)) >= links._LEAST_MEANING:
                expected[b] = min(1, strength)
        assert dict(found) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_similarity_equals_a_scan_of_all_words(seed):
    match, _ = random_match(seed)
    strengths, sides = rows_of(match.links), (match.own, match.other)
    own, other = map(sentences_of, sides)

    def best(ours, theirs):
        forward = [max([0, *(strengths[a][b] for b in theirs)]) for a in ours]
        return forward, [max([0, *(strengths[a][b] for a in ours)]) for b in theirs]

    def share(side, terms, found):
        weights = similarity.word_weights(side)
        return weights[terms] @ found / (weights[terms].sum() + weights[side.text.terms].mean())

    expected = {
        (i, j): math.sqrt(math.prod(map(share, sides, (a, b), best(a, b))))
        for (i, a), (j, b) in product(enumerate(own), enumerate(other))
    }
    found = {(i, j): value for i, j, value in zip(*match.candidates, strict=True)}
    assert found == pytest.approx({cell: value for cell, value in expected.items() if value})


@pytest.mark.parametrize("seed", range(30))
def test_the_path_is_the_best_of_all_chains(seed):
    rng = np.random.default_rng(seed)
    rows, columns = (side.astype(np.int32) for side in np.nonzero(rng.random((4, 4)) < 0.6))
    gains = rng.normal(0.15, 0.2, len(rows))

    def worth(chain):
        steps = list(zip(np.diff(rows[chain]), np.diff(columns[chain]), strict=True))
        shared = sum(step in ((0, 1), (1, 0)) for step in steps)
        is_chain = shared + sum(min(step) > 0 for step in steps) == len(steps)
        return gains[chain].sum() - shared * path._SHARED if is_chain else -math.inf

    chains = (np.array(chain) for chain in product([False, True], repeat=len(rows)))
    assert worth(path.best_path(rows, columns, gains, 4)) == pytest.approx(max(map(worth, chains)))


@pytest.mark.parametrize("seed", range(3))
def test_model_one_equals_its_equations(seed):
    rng = np.random.default_rng(seed)
    texts = [[rng.permutation(6).tolist() * 2 for _ in range(12)] for _ in range(2)]
    texts = [[words[: rng.integers(1, 9)] for words in side] for side in texts]
    groups = rng.integers(2, size=12)
    counts = Counter({pair: 1 for a, b in zip(*texts, strict=True) for pair in product(a, b)})
    for _ in range(model_one.ITERATIONS):
        forward, backward = {}, {}
        for (e, f), n in counts.items():
            forward[e, f] = n / (sum(counts[e, w] for w in range(6)) + model_one.SMOOTHING)
            backward[e, f] = n / (sum(counts[w, f] for w in range(6)) + model_one.SMOOTHING)
        counts, by_group = Counter(), Counter()
        for a, b, group in zip(*texts, groups, strict=True):
            for e, f in product(a, b):
                one = forward[e, f] / (sum(forward[w, f] for w in a) + model_one.NULL)
                other = backward[e, f] / (sum(backward[e, w] for w in b) + model_one.NULL)
                counts[e, f] += math.sqrt(one * other)
                by_group[e, f, group] += math.sqrt(one * other)

    arrays = [(np.concatenate(side), np.cumsum([0, *map(len, side)])) for side in texts]
    found = model_one.align_words(model_one.Bitext(*arrays[0], *arrays[1]), groups, 2, 0)
    assert sorted(zip(found.own, found.other, strict=True)) == sorted(counts)
    expected = [[by_group[e, f, g] for g in range(2)] for e, f in zip(*found[:2], strict=True)]
    np.testing.assert_allclose(found.counts, expected, rtol=1e-4)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_strangest_stretch_is_the_best_of_all(seed):
    s, side = stretches, random_match(seed, 10)[0].own
    terms, sentences = side.text.terms, side.text.sentence_of_words
    found = np.random.default_rng(seed).choice([0, 0.4, 1], len(side.rarities))
    weights = np.maximum(side.rarities[terms] - s.COMMON, 0) + 0.01
    absent = np.exp(-np.exp(-side.rarities[terms]) * (len(terms) + 50) / s.WORDS_A_VIEW)
    foreign, belonging = 1 - absent * (1 - s.BY_ACCIDENT), 1 - absent * (1 - s.BY_BELONGING)

    def log_share(values, words):
        prior = s.PRIOR_WORDS * weights.mean()
        part = (weights * values)[words].sum() + s.USUAL_SUPPORT * prior
        return math.log(part / (weights[words].sum() + prior) + s.CHANCE)

    options = []
    for first, last in product(range(s.SPARED, 10), repeat=2):
        inside = (first <= sentences) & (sentences <= last)
        if s.LEAST_SHARE < weights[inside].sum() / weights.sum() < s.GREATEST_SHARE:
            support = np.maximum(found[terms], np.isin(terms, terms[~inside]))
            ratios = support * np.log(foreign / belonging)
            ratios += (1 - support) * np.log((1 - foreign) / (1 - belonging))
            contrast = log_share(found[terms], ~inside) / 2 - log_share(support, inside)
            repeats = [
                t in terms[:w] and len({*sentences[terms == t]}) > 1 for w, t in enumerate(terms)
            ]
            cohesion = (weights * (1 - support) * repeats)[inside].sum() / weights[inside].sum()
            options.append((math.asinh(ratios[inside].sum() / 3), contrast, math.sqrt(cohesion)))
    best = max(options, key=lambda option: option[1] + s.ODDS_SHARE * option[0])
    assert np.ravel(
        s.strangest_stretches(side, found, np.array([0]), np.array([50]))[2:]
    ) == pytest.approx(best)


@pytest.mark.parametrize("seed", SEEDS)
def test_words_win_partners_by_their_neighbours(seed):
    match, _ = random_match(seed, 12)
    own, other, strengths = match.own.text, match.other.text, rows_of(match.links)
    links = np.array([[strengths[a][b] for b in other.terms] for a in own.terms], float)
    is_pair = np.zeros((12, 12))
    is_pair[match.partners[:2]] = 1
    links *= is_pair[own.sentence_of_words][:, other.sentence_of_words]
    around = convolve(links, np.ones((2 * claims.NEAR + 1,) * 2), mode="constant") - links
    claimed = links * (claims.ALONE + around)
    for axis, found in enumerate(claims.won_matches(match, match.partners)):
        expected = links * claimed / (claimed.max(axis, keepdims=True) + 1e-12)
        assert expected.any()
        assert found == pytest.approx(expected.max(1 - axis), abs=1e-6)
