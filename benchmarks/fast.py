"""What `--fast` does to detection: the same planted faults, with it and without."""

import argparse
import tempfile
from pathlib import Path

from detection import CORPORA, KYOTO_DOCUMENTS, Bench, area, planted_in
from markdown_table import markdown_table

from polydrift.pipeline.execution.connection import connect
from polydrift.pipeline.settings.execution import ExecutionSettings

FAULTS = {"swap": 0.05, "near_swap": 0.05, "insertion": 0.05}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=["simple-vi", "kyoto"])
    parser.add_argument("--work", type=Path, help="keep the runs here, and reuse them")
    options, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name, connect(ExecutionSettings(workers=2)) as cluster:
        bench = Bench(options.work or Path(name), cluster.client, {})
        bench.work.mkdir(exist_ok=True)
        for corpus in options.corpora:
            planted = planted_in(corpus, FAULTS, KYOTO_DOCUMENTS if corpus == "kyoto" else None)
            runs = [bench.run(f"{corpus}-{fast}", planted, fast=fast) for fast in (False, True)]
            for signal in "priority", "score":
                pairs = ([area(run, signal, fault)[1] for run in runs] for fault in FAULTS)
                cells = (f"{default.value:.3f}, {fast.value:.3f}" for default, fast in pairs)
                rows.append([corpus, f"`{signal}`", *cells])
    print(markdown_table(["AUC: default, `--fast`", "", *FAULTS], rows))


if __name__ == "__main__":
    main()
