"""Fit the rates behind `--dry-run` to whole runs on this machine, and write them to rates.json.

It needs Linux, the real corpora and SeaweedFS. benchmarks/forecasts.py tests the result.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from costed_runs import FITTED, Case, Costs, add_options, measure_all
from scipy.optimize import least_squares

from polydrift.pipeline import forecast
from polydrift.pipeline.forecast import Rates
from polydrift.pipeline.forecast.drivers import Amounts

# Changing a rate e-fold is as bad as missing one run by this share. So a rate that the runs say
# little about stays where it was.
INERTIA = 0.1


def refitted(rates: Amounts, amounts: Sequence[Amounts], costs: Sequence[float]) -> Amounts:
    """Least squares on logarithms, which keeps rates positive and weighs all runs alike."""
    before = np.array(list(rates.values()))
    table = np.array([[own[name] for name in rates] for own in amounts]).reshape(-1, len(rates))

    def errors(change: np.ndarray) -> np.ndarray:
        return np.r_[np.log(table @ (before * np.exp(change)) / costs), INERTIA * change]

    after = before * np.exp(least_squares(errors, np.zeros(len(rates))).x)
    return {name: float(f"{rate:.3g}") for name, rate in zip(rates, after, strict=True)}


def fit(old: Rates, measured: Mapping[Case, Costs]) -> Rates:
    local = [costs for case, costs in measured.items() if not case.on_s3]
    stored = [costs for case, costs in measured.items() if case.on_s3]
    probe = float(np.median([costs.probe_seconds for costs in local]))
    seconds = {
        stage: refitted(
            {name: rate * probe / old.probe_seconds for name, rate in rates.items()},
            [costs.drivers.seconds()[stage] for costs in local],
            [costs.seconds[stage] for costs in local],
        )
        for stage, rates in old.seconds.items()
    }
    sizes = {
        name: refitted(
            getattr(old, name),
            [getattr(costs.drivers, name)() for costs in local],
            [getattr(costs, name) for costs in local],
        )
        for name in ("worker_bytes", "client_bytes", "scratch_bytes")
    }
    requests = refitted(
        old.requests,
        [costs.drivers.requests(costs.wall_seconds) for costs in stored],
        [costs.requests for costs in stored],
    )
    return Rates(probe_seconds=round(probe, 4), seconds=seconds, requests=requests, **sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    rates = fit(Rates.fitted(), measure_all(FITTED, parser.parse_args()))
    file = Path(forecast.__file__).resolve().with_name("rates.json")
    file.write_text(json.dumps(rates.model_dump(), indent=2) + "\n")
    print(f"Wrote {file}.")


if __name__ == "__main__":
    main()
