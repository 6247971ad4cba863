"""The course of a fit, and whether it had settled by the end."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from polydrift.sampler.schedule import Plan, priors_from

_LIKELIHOOD_RISE = 0.05
_SPLIT_CHANGE = 0.05
_FEWEST_SWEEPS = 50
# Scores have settled if the second half of their sweeps raised their mean by less than this share,
# or by less than this in all. Whole articles rose by 0.004, and opening paragraphs by 0.01.
_SCORE_SHARE, _SCORE_RISE = 0.2, 0.007


class TracePoint(NamedTuple):
    sweep: int  # sweeps done
    log_likelihood: float  # of words and topics, for each token
    split_share: float  # of documents in more than one cluster
    mean_score: float = 0.0  # over the sweeps since burn-in


def adapted(plan: Plan, trace: Sequence[TracePoint]) -> Plan:
    """Return a plan with a head start as its trace so far has revised it.

    Burn-in ends once the likelihood has settled. Sampling goes on by halves until the scores have.
    """
    if plan.settled_rise is None:
        return plan
    plan = _with_burn_in_ended(plan, plan.settled_rise, trace)
    while (samples := plan.sweeps - plan.burn_in) < plan.most_samples and _still_rise(plan, trace):
        plan = replace(plan, sweeps=plan.burn_in + min(samples * 3 // 2, plan.most_samples))
    return plan


def _with_burn_in_ended(plan: Plan, settled_rise: float, trace: Sequence[TracePoint]) -> Plan:
    learning = [point for point in trace if priors_from(plan) <= point.sweep < plan.burn_in]
    for before, after in pairwise(learning):
        rise = after.log_likelihood - before.log_likelihood
        if rise < settled_rise * (after.sweep - before.sweep):
            spared = plan.burn_in - after.sweep
            return replace(plan, burn_in=after.sweep, sweeps=plan.sweeps - spared)
    return plan


def _still_rise(plan: Plan, trace: Sequence[TracePoint]) -> bool:
    """Return whether the plan's last sweep is done, and left the scores unsettled."""
    sampled = [point for point in trace if plan.burn_in < point.sweep <= plan.sweeps]
    if not sampled or sampled[-1].sweep < plan.sweeps:
        return False
    before = _halfway(sampled, plan).mean_score
    return sampled[-1].mean_score - before > max(_SCORE_SHARE * before, _SCORE_RISE)


def _halfway(trace: Sequence[TracePoint], plan: Plan) -> TracePoint:
    return min(trace, key=lambda point: abs(point.sweep - (plan.burn_in + plan.sweeps) / 2))


def unconverged(trace: Sequence[TracePoint], plan: Plan) -> str | None:
    """A warning if the fit still moved in the second half of the sweeps that it scores."""
    advice = f"so scores may be unreliable; raise --sweeps above {plan.sweeps}"
    if not trace:
        return None
    if plan.sweeps < _FEWEST_SWEEPS and not plan.has_head_start:
        return f"Topics seldom settle in under {_FEWEST_SWEEPS} sweeps, {advice}."
    first, last = _halfway(trace, plan), trace[-1]
    span = f"from sweep {first.sweep} to {last.sweep}"
    allowed = max(_LIKELIHOOD_RISE, (plan.settled_rise or 0) * (last.sweep - first.sweep))
    if (rise := last.log_likelihood - first.log_likelihood) > allowed:
        return f"The log likelihood still rose by {rise:.2f} a token {span}, {advice}."
    if abs(last.split_share - first.split_share) > _SPLIT_CHANGE:
        shares = f"{first.split_share:.0%} to {last.split_share:.0%}"
        return f"The share of split documents went from {shares} {span}, {advice}."
    return None
