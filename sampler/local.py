"""A whole fit in one process, with the result that a cluster gives."""

from collections.abc import Sequence

from polydrift.sampler.model import Model
from polydrift.sampler.schedule import Plan, rounds, rounds_after
from polydrift.sampler.shard import Shard
from polydrift.sampler.sync import apply, merge
from polydrift.sampler.trace import TracePoint, adapted
from polydrift.sampler.training import ShardState, advance


def fit(
    shards: Sequence[Shard], model: Model, plan: Plan
) -> tuple[list[ShardState], Model, list[TracePoint]]:
    """Run every round of the plan, starting from `model`."""
    states: list[ShardState] = []
    trace, waiting = [], rounds(plan)
    while waiting:
        round = waiting.pop(0)
        results = [
            advance(shard, index, states[index] if states else None, model, plan, round)
            for index, shard in enumerate(shards)
        ]
        states = [state for state, _ in results]
        model, point = apply(model, merge(update for _, update in results), plan, round)
        if point is not None:
            trace.append(point)
        if (changed := adapted(plan, trace)) != plan:
            plan, waiting = changed, rounds_after(changed, round.sweeps.stop)
    return states, model, trace
