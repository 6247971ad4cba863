import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from polydrift.kernels.compiled import random_stream
from polydrift.sampler import build_shard
from polydrift.sampler.divergence import Turn, add_sample, no_sums, summarize

TOPICS = 8


def measure(*samples, source_lang=None):
    """A sample is a list of documents, each a list of its views' topic assignments."""
    views = [view for document in samples[0] for view in document]
    shard = build_shard(
        np.cumsum([0, *map(len, samples[0])]),
        np.cumsum([0, *map(len, views)]),
        np.concatenate([np.arange(len(document)) for document in samples[0]]),
        np.zeros(sum(map(len, views)), np.int32),
    )
    sums = no_sums(shard)
    for number, sample in enumerate(samples):
        topics = np.array([k for document in sample for view in document for k in view], np.uint16)
        sums = add_sample(
            sums,
            shard,
            topics,
            TOPICS,
            random_stream(number),
            Turn(number, len(samples), -1 if source_lang is None else source_lang),
        )
    return summarize(sums, shard, source_lang)


def naive(own, other):
    def js(topics):
        halves = (np.bincount(half, minlength=TOPICS) for half in np.split(topics, [len(own)]))
        return jensenshannon(*halves, base=2) ** 2

    pool, rng = np.concatenate([own, other]), np.random.default_rng(0)
    chance = np.mean([js(rng.permutation(pool)) for _ in range(300)])
    excess = (js(pool) - chance) / (1 - chance)
    size = len(own) * len(other) / len(pool)
    odds = excess / (1 - excess) * size / (size + 30)
    return odds / (1 + odds)


def test_it_equals_the_slow_definition():
    rng = np.random.default_rng(0)
    a, b, c = rng.integers(0, 4, 30), rng.integers(2, 6, 70), rng.integers(3, 8, 200)
    found = measure(*[[[a, b, c]]] * 300)
    assert found.pair == pytest.approx([naive(a, b), naive(a, c), naive(b, c)], abs=0.01)
    pooled = [naive(a, [*b, *c]), naive(b, [*a, *c]), naive(c, [*a, *b])]
    assert found.view == pytest.approx(pooled, abs=0.01)
    assert found.document[0] == found.view.max() == found.view[found.outlier_view[0]]


@pytest.mark.parametrize("length", [5, 50, 500])
def test_at_any_length_the_same_topics_give_0_and_disjoint_ones_1(length):
    rng = np.random.default_rng(0)
    same = [[rng.integers(TOPICS, size=n) for n in (length, 500)] for _ in range(200)]
    found = measure([*same, [rng.integers(4, size=length), rng.integers(4, 8, 500)]])
    assert found.document[:-1].mean() == pytest.approx(0, abs=0.01)
    assert found.document[-1] == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("stickiness", [0, 0.6])
def test_the_standard_error_is_the_spread_between_chains(stickiness):
    rng = np.random.default_rng(0)
    apart, samples = rng.random(150) < 0.5, []
    for _ in range(24):
        apart = np.where(rng.random(150) < stickiness, apart, rng.random(150) < 0.5)
        samples.append([[[0, 1] * 20, [0, 2 if split else 1] * 20] for split in apart])
    found = measure(*samples)
    assert found.standard_error.mean() == pytest.approx(found.document.std(), rel=0.2)


def test_with_a_source_each_translation_is_held_against_it_alone():
    document = [[0] * 50, [1] * 50, [1] * 50]
    assert measure([document]).outlier_view[0] == 0
    found = measure([document], source_lang=0)
    assert found.view == pytest.approx([np.nan, 1, 1], nan_ok=True, abs=1e-4)


def test_two_views_have_no_outlier_and_an_empty_view_no_divergence():
    found = measure([[[0, 0], [1, 1]], [[0, 1], []]])
    assert found.outlier_view.tolist() == [-1, -1]
    assert np.isnan(found.document).tolist() == [False, True]
    assert np.isnan(found.standard_error).all()


@pytest.mark.parametrize("n_samples", [1, 3, 24])
def test_among_many_views_every_pair_has_its_turn_and_a_source_has_all(n_samples):
    document = [[n % 2] * 20 for n in range(40)]
    found = measure(*[[document]] * n_samples, source_lang=0)
    assert np.array_equal(found.pair.round(3), (found.view_a + found.view_b) % 2)
    assert np.isnan(found.standard_error[0]) == (n_samples == 1)
