import numpy as np
import pytest

from polydrift.align.blocks.viterbi import STEPS, Scoring, Strand, best_path, pair_scores
from tests.align.blocks import naive

KEYS, CODE = 6, 2


def random_side(rng, n):
    kinds = rng.choice(3, n, p=[0.6, 0.25, 0.15])
    keys = [rng.permutation(KEYS)[: rng.integers(4)] for _ in range(n)]
    sizes = np.array([len(own) for own in keys], np.int64)
    losses = np.where(kinds == CODE, 3.0 * sizes, -rng.exponential(1.5, n))
    flat = np.concatenate([*keys, []]).astype(np.int64)
    return Strand(kinds, rng.uniform(5, 90, n), np.r_[0, sizes.cumsum()], flat, losses)


def random_case(rng):
    n, m = rng.integers(9, size=2)
    affinity = rng.normal(0, 1, (3, 3))
    affinity[CODE, :CODE] = affinity[:CODE, CODE] = -np.inf
    joining, leading = np.array([-0.5, -2, -np.inf]), np.array([0, -1, -np.inf])
    gains = rng.exponential(1.5, KEYS)
    scoring = Scoring(
        gains, affinity, joining, leading, rng.uniform(-4, -2, 3), CODE, 0.1, 1.3, -1.0, -2.0
    )
    line, width = np.arange(n + 2) * m // (n + 1), rng.choice([0, 1, 9])
    low, high = (line[:-1] - width).clip(0), (line[1:] + width).clip(max=m)
    return random_side(rng, n), random_side(rng, m), scoring, low, high


def test_the_path_is_the_best_within_its_band():
    rng, taken = np.random.default_rng(0), set()
    for _ in range(150):
        case = random_case(rng)
        steps = list(map(tuple, STEPS[best_path(*case)].tolist()))
        assert naive.path_score(*case[:3], steps) == pytest.approx(naive.best_score(*case))
        taken.update(steps)
    assert len(taken) == len(STEPS)


def test_pairs_out_of_order_are_scored_as_steps_are():
    rng = np.random.default_rng(1)
    for _ in range(20):
        case = random_case(rng)[:3]
        rows, columns = (np.arange(len(side.kinds)) for side in case[:2])
        expected = [naive.pair_score(*case, [i], [j]) for i in rows for j in columns]
        assert pair_scores(*case, rows, columns).ravel().tolist() == pytest.approx(expected)
