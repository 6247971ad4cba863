"""Figures 2 to 5 and Tables 1 and 2 of the paper, on the corpora at hand. See docs/accuracy.md.

The sizes default to the paper's, which take many hours. A rerun of the same size into the same
folder keeps the rows of results.csv that it finds.
"""

import argparse
import json
import sys
import time
from collections.abc import Collection
from dataclasses import asdict, replace
from pathlib import Path

import pandas as pd
import paper_report as report
from paper_experiments import Cell, Size, aligned_topics, experiments, measure
from threadpoolctl import threadpool_limits

from polydrift.pipeline.evaluation.metrics import Estimate

QUICK = Size(500, 100, 2, (25, 50, 200), 50, (0.0, 0.3, 0.5), small_sweeps=300, small_repeats=3)
PARTS = (*experiments(QUICK), "table-2")
COLUMNS = [*Cell._fields, *Estimate._fields]


def arguments() -> tuple[Path, Size, Collection[str]]:
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    add = parser.add_argument
    add("--out", type=Path, required=True)
    add("--quick", action="store_true", help="small sizes, for a run of a few minutes")
    add("--only", nargs="+", choices=PARTS, help="these figures and tables alone")
    add("--documents", type=int, help="in each dataset for perplexity")
    add("--sweeps", type=int, help="for perplexity, and for AUC at full size")
    add("--repeats", type=int, help="datasets behind each perplexity")
    add("--topics", type=int, nargs="+", help="the values of K in Figure 2")
    add("--main-topics", type=int, help="K in Figure 3 and both tables")
    add("--ratios", type=float, nargs="+", help="the shares of anomalies in Figure 3")
    add("--small-sweeps", type=int, help="in Figures 4 and 5")
    add("--small-repeats", type=int, help="datasets behind each point of Figures 4 and 5")
    given = {
        k: tuple(v) if isinstance(v, list) else v for k, v in vars(parser.parse_args()).items()
    }
    out, base = given.pop("out"), QUICK if given.pop("quick", False) else Size()
    parts = given.pop("only", PARTS)
    size = replace(base, **given)
    if min(size.repeats, size.small_repeats) < 2:
        parser.error("a standard error needs at least 2 repeats")
    if min(size.documents, size.sweeps, size.small_sweeps) < 10:
        parser.error("documents and sweeps must be at least 10")
    return out, size, parts


def earlier_results(out: Path, size: Size) -> dict[Cell, Estimate]:
    """What a run of this size left in `out`. The results of another size are removed."""
    record, results, wanted = out / "size.json", out / "results.csv", json.dumps(asdict(size))
    if not record.exists() or record.read_text() != wanted:
        results.unlink(missing_ok=True)
        record.write_text(wanted)
    rows = pd.read_csv(results).itertuples(index=False) if results.exists() else []
    return {Cell(*row[:-2]): Estimate(*row[-2:]) for row in rows}


def reproduce(out: Path, size: Size, parts: Collection[str] = PARTS) -> str:
    """Write results.csv, the figures and tables.md, and return the tables."""
    out.mkdir(parents=True, exist_ok=True)
    results, tables = earlier_results(out, size), {}

    def table(cells: list[Cell]) -> pd.DataFrame:
        return pd.DataFrame([(*cell, *results[cell]) for cell in cells], columns=COLUMNS)

    for name, cells in experiments(size).items():
        if name not in parts:
            continue
        for cell in cells:
            if cell not in results:
                results[cell] = measure(cell, size)
                table(list(results)).to_csv(out / "results.csv", index=False)
                print(f"{time.process_time():6.0f} s", *cell, results[cell].value, file=sys.stderr)
        tables[name] = table(cells)
    report.draw_figures(tables, out)
    text = report.as_markdown(tables, aligned_topics(size) if "table-2" in parts else [])
    (out / "tables.md").write_text(text, encoding="utf-8")
    return text


if __name__ == "__main__":
    with threadpool_limits(1):
        print(reproduce(*arguments()))
