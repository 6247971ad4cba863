"""`--dry-run` against whole runs on corpora that its rates were not fitted to."""

import argparse
import sys

from costed_runs import UNSEEN, add_options, measure_all
from markdown_table import markdown_table

from polydrift.pipeline.forecast import Rates, forecast

TOLERANCE = 1.5
HEADER = ["Forecast, measured", "Seconds", "Worker, MB", "Client, MB", "Scratch, MB", "Worst"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser)
    rows, worst = [], 1.0
    for case, costs in measure_all(UNSEEN, parser.parse_args()).items():
        expected = forecast(costs.drivers, costs.probe_seconds, Rates.fitted())
        pairs = [
            (expected.seconds, sum(costs.seconds.values())),
            (expected.worker_memory_bytes / 1e6, costs.worker_bytes / 1e6),
            (expected.client_memory_bytes / 1e6, costs.client_bytes / 1e6),
            (expected.scratch_bytes / 1e6, costs.scratch_bytes / 1e6),
        ]
        factor = max(max(pair) / min(pair) for pair in pairs)
        rows.append([case.name, *(f"{a:,.0f}, {b:,.0f}" for a, b in pairs), f"{factor:.2f}×"])
        worst = max(worst, factor)
    print(markdown_table(HEADER, rows))
    if worst > TOLERANCE:
        sys.exit(f"A forecast is off by more than a factor of {TOLERANCE}.")


if __name__ == "__main__":
    main()
