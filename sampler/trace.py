"""The course of a fit, and whether it had settled by the end."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from polydrift.sampler.schedule import Plan, priors_from

_LIKELIHOOD_RISE = 0.05
_SPLIT_CHANGE = 0.05
_FEWEST_SWEEPS = 50


class TracePoint(NamedTuple):
    sweep: int  # sweeps done
    log_likelihood: float  # of words and topics, for each token
    split_share: float  # of documents in more than one cluster


def shortened(plan: Plan, trace: Sequence[TracePoint]) -> Plan:
    """Return the plan with its burn-in ended at the first sync at which the fit had settled."""
    if plan.settled_rise is None:
        return plan
    learning = [point for point in trace if priors_from(plan) <= point.sweep < plan.burn_in]
    for before, after in pairwise(learning):
        rise = after.log_likelihood - before.log_likelihood
        if rise < plan.settled_rise * (after.sweep - before.sweep):
            spared = plan.burn_in - after.sweep
            return replace(plan, burn_in=after.sweep, sweeps=plan.sweeps - spared)
    return plan


def unconverged(trace: Sequence[TracePoint], plan: Plan) -> str | None:
    """A warning if the fit still moved in the second half of the sweeps that it scores."""
    advice = f"so scores may be unreliable; raise --sweeps above {plan.sweeps}"
    if not trace:
        return None
    if plan.sweeps < _FEWEST_SWEEPS and not plan.has_head_start:
        return f"Topics seldom settle in under {_FEWEST_SWEEPS} sweeps, {advice}."
    middle = (plan.burn_in + plan.sweeps) / 2
    first, last = min(trace, key=lambda point: abs(point.sweep - middle)), trace[-1]
    span = f"from sweep {first.sweep} to {last.sweep}"
    allowed = max(_LIKELIHOOD_RISE, (plan.settled_rise or 0) * (last.sweep - first.sweep))
    if (rise := last.log_likelihood - first.log_likelihood) > allowed:
        return f"The log likelihood still rose by {rise:.2f} a token {span}, {advice}."
    if abs(last.split_share - first.split_share) > _SPLIT_CHANGE:
        shares = f"{first.split_share:.0%} to {last.split_share:.0%}"
        return f"The share of split documents went from {shares} {span}, {advice}."
    return None
