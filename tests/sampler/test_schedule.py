import pytest
from hypothesis import given
from hypothesis import strategies as st

from polydrift import sampler
from polydrift.sampler.schedule import measured_sweeps


@given(st.integers(1, 3000), st.floats(0, 0.99), st.none() | st.integers(1, 50), st.booleans())
def test_rounds_hold_every_sweep_once(sweeps, share, sync_every, frozen):
    plan = sampler.Plan(10, sweeps, int(share * sweeps), 0, 8, sync_every, frozen=frozen)
    rounds = sampler.rounds(plan)
    assert [sweep for round in rounds for sweep in round.sweeps] == list(range(sweeps))
    assert sync_every is None or max(len(round.sweeps) for round in rounds) <= sync_every
    measured = measured_sweeps(plan)
    assert 1 <= len(measured) <= 36
    assert plan.burn_in <= min(measured) <= max(measured) == sweeps - 1


@pytest.mark.parametrize("n_shards", [1, 2, 8])
def test_a_resumed_fit_has_the_rounds_that_were_left(n_shards):
    plan = sampler.Plan(10, 400, 100, 0, n_shards)
    rounds = sampler.rounds(plan)
    for n, round in enumerate(rounds, 1):
        assert sampler.rounds_after(plan, round.sweeps.stop) == rounds[n:]


@pytest.mark.parametrize(
    ("tokens", "shards"), [(0, 1), (20_000, 1), (60_000, 2), (8_000_000, 8), (10**10, 1024)]
)
def test_default_shards(tokens, shards):
    assert sampler.default_shards(tokens) == shards


@pytest.mark.parametrize(
    ("sweeps", "rise", "splits", "warning"),
    [
        (1000, 0.02, 0.02, None),
        (1000, 0.5, 0, "log likelihood still rose"),
        (1000, 0, 0.4, "share of split documents"),
        (12, 0, 0, "seldom settle"),
    ],
)
def test_a_fit_that_still_moves_gets_a_warning(sweeps, rise, splits, warning):
    trace = [
        sampler.TracePoint(n, rise * n / sweeps - 8, splits * n / sweeps) for n in range(sweeps + 1)
    ]
    text = sampler.unconverged(trace, sampler.Plan(10, sweeps, sweeps // 4, 0, 1))
    assert text is None if warning is None else warning in text
