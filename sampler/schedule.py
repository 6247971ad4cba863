"""What a fit is asked to do, and the rounds in which it does it."""

from dataclasses import dataclass, replace

from polydrift.sampler.model import check_topics

_RAREST_SYNC = 25
_DIVERGENCE_SAMPLES = 24
# After a head start: the sweeps between syncs, and the longest burn-in with the rise of a token's
# log likelihood in a sweep below which it ends sooner. The second pair is for `--fast`.
_SYNC = 4
_SETTLING, _FAST_SETTLING = (96, 0.002), (48, 0.005)
# Scores are first averaged over about so many draws of each document's tokens, within these sweeps.
# A short text needs many sweeps to leave its cluster, and long ones left so long drift out of line.
_DRAWS_A_DOCUMENT, _FEWEST_SAMPLES, _MOST_SAMPLES = 24_000, 16, 128
# If they have not settled then, sampling may last so many times as long, within so many draws.
_PATIENCE, _MOST_DRAWS = 4, 4 * 10**9


@dataclass(frozen=True)
class Plan:
    topics: int
    sweeps: int
    burn_in: int  # sweeps that count towards no score
    seed: int
    n_shards: int
    sync_every: int | None = None  # None: often at first, then rarely
    single_cluster: bool = False  # one cluster a document throughout, which is PLTM
    frozen: bool = False  # topics, α and β stay as given
    source_lang: int | None = None
    # With a head start, burn-in ends once a sweep adds less than this to a token's log likelihood.
    settled_rise: float | None = None
    # And the sweeps after burn-in are made more, up to so many, until the scores have settled.
    most_samples: int = 0

    @property
    def has_head_start(self) -> bool:
        return self.settled_rise is not None

    def __post_init__(self) -> None:
        check_topics(self.topics)
        if not 0 <= self.burn_in < self.sweeps:
            raise ValueError(f"burn_in must be from 0 to {self.sweeps - 1}, not {self.burn_in}")
        if self.sync_every is not None and self.sync_every < 1:
            raise ValueError(f"sync_every must be at least 1, not {self.sync_every}")


def settling_plan(
    topics: int, seed: int, n_shards: int, n_tokens: int, n_documents: int, fast: bool = False
) -> Plan:
    """Return the plan of a fit from a head start, which `adapted` revises as the fit goes on."""
    burn_in, rise = _FAST_SETTLING if fast else _SETTLING
    wanted = _SYNC * round(_DRAWS_A_DOCUMENT * n_documents / max(n_tokens, 1) / _SYNC)
    samples = _FEWEST_SAMPLES if fast else min(max(wanted, _FEWEST_SAMPLES), _MOST_SAMPLES)
    most = 0 if fast else min(_PATIENCE * samples, _MOST_DRAWS // max(n_tokens, 1))
    plan = Plan(topics, burn_in + samples, burn_in, seed, n_shards, _SYNC)
    return replace(plan, settled_rise=rise, most_samples=most)


@dataclass(frozen=True)
class Round:
    """The sweeps between two syncs."""

    sweeps: range
    starts: bool = False  # gives every token its first topic
    learns_priors: bool = False


def rounds(plan: Plan) -> list[Round]:
    """The rounds of a fit. The first starts the shards, and the others hold every sweep once."""
    return [Round(range(0), starts=True), *rounds_after(plan, 0)]


def rounds_after(plan: Plan, done: int) -> list[Round]:
    """The rounds that hold the sweeps after the first `done`."""
    schedule = []
    while done < plan.sweeps:
        end = min(done + _interval(plan, done), plan.sweeps)
        schedule.append(Round(range(done, end), learns_priors=end >= priors_from(plan)))
        done = end
    return schedule


def priors_from(plan: Plan) -> int:
    """The sweep from which syncs learn α and β."""
    return 10 if plan.has_head_start else max(plan.burn_in // 4, 10)


def _interval(plan: Plan, done: int) -> int:
    if plan.sync_every is not None:
        return plan.sync_every
    if plan.frozen:
        return _RAREST_SYNC
    # Topics take shape in the first sweeps, which is when stale counts do most harm.
    interval = 1 + (done // 16) ** 2 // 9
    # One of many shards misses nearly all of a round's changes, and one of two only half.
    return min(interval * (2 if plan.n_shards == 2 else 1), _RAREST_SYNC)


def measured_sweeps(plan: Plan) -> range:
    """Evenly spaced sweeps after burn-in, the last among them, at which views are compared."""
    step = -((plan.burn_in - plan.sweeps) // _DIVERGENCE_SAMPLES)
    return range(plan.sweeps - 1, plan.burn_in - 1, -step)
