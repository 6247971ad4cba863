"""What a run will cost. `benchmarks/fit_costs.py` fits the rates in `rates.json`."""

from dataclasses import dataclass
from importlib import resources
from typing import Self

from pydantic import BaseModel

from polydrift.pipeline.execution.costs import sampling_bytes, table_bytes
from polydrift.pipeline.forecast.drivers import Amounts, Drivers


class Rates(BaseModel):
    """What one of each amount in `Drivers` costs, where `pace` took `probe_seconds`."""

    probe_seconds: float
    seconds: dict[str, Amounts]
    worker_bytes: Amounts
    client_bytes: Amounts
    scratch_bytes: Amounts
    requests: Amounts

    @classmethod
    def fitted(cls) -> Self:
        return cls.model_validate_json((resources.files(__name__) / "rates.json").read_bytes())


@dataclass(frozen=True)
class Forecast:
    """The expected size and cost of a run."""

    text_bytes: int
    tokens: int
    shards: int
    rounds: int
    workers: int
    worker_memory_bytes: int
    round_traffic_bytes: int
    seconds: int
    stage_seconds: dict[str, float]
    client_memory_bytes: int
    # The most that --out holds at one time, and the requests if that is an object store.
    scratch_bytes: int
    requests: int


def forecast(drivers: Drivers, probe_seconds: float, rates: Rates) -> Forecast:
    """For workers on which the probe takes `probe_seconds`."""
    size, plan = drivers.size, drivers.plan
    seconds = {
        stage: _cost(amounts, rates.seconds[stage]) * probe_seconds / rates.probe_seconds
        for stage, amounts in drivers.seconds().items()
    }
    busy = min(drivers.workers, plan.n_shards)
    sampling = sampling_bytes(size.tokens, plan.topics, plan.n_shards, drivers.share("sample"))
    # Each busy worker receives the table and sends an update, but for the slices that it holds.
    moved = table_bytes(size.tokens, plan.topics) + table_bytes(size.tokens / busy, plan.topics)
    return Forecast(
        text_bytes=round(size.text_bytes),
        tokens=round(size.tokens),
        shards=plan.n_shards,
        rounds=drivers.rounds,
        workers=drivers.workers,
        worker_memory_bytes=round(max(sampling, _cost(drivers.worker_bytes(), rates.worker_bytes))),
        round_traffic_bytes=round((busy - 1) * moved),
        seconds=round(sum(seconds.values())),
        stage_seconds={stage: round(own, 1) for stage, own in seconds.items()},
        client_memory_bytes=round(_cost(drivers.client_bytes(), rates.client_bytes)),
        scratch_bytes=round(_cost(drivers.scratch_bytes(), rates.scratch_bytes)),
        requests=round(_cost(drivers.requests(seconds), rates.requests)),
    )


def _cost(amounts: Amounts, rates: Amounts) -> float:
    return sum(amount * rates[name] for name, amount in amounts.items())
