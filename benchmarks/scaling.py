"""How a whole run scales with workers and with the corpus."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import corpora
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from markdown_table import markdown_table
from watched_run import Watched, watch

from polydrift import jobs


def write_kyoto(file: Path, copies: int) -> Path:
    """The corpus, repeated under new ids."""
    views = corpora.aligned("kyoto")
    with pq.ParquetWriter(file, views.schema) as writer:
        for copy in range(copies):
            doc_ids = views["doc_id"].cast(pa.string())
            renamed = pc.binary_join_element_wise(doc_ids, str(copy), "#")
            writer.write_table(views.set_column(0, "doc_id", renamed).cast(views.schema), 4000)
    return file


def measure(name: str, source: Path, workers: int, sweeps: int) -> Watched:
    watched = watch(source, workers, sweeps=sweeps)
    print(name, watched, file=sys.stderr)
    return watched


def by_workers(source: Path, sweeps: int, repeats: int) -> str:
    """The kernel's own pace is shown, since a shared host's other tenants change it."""
    rows = []
    for _ in range(repeats):
        runs = {n: measure(f"Kyoto on {n}, {sweeps} sweeps", source, n, sweeps) for n in (1, 2)}
        rows += [
            [
                n,
                f"{run.training_seconds:.1f}",
                f"{runs[1].training_seconds / run.training_seconds:.2f}×",
                f"{run.kernel_seconds / run.tokens / sweeps * 1e9:.1f}",
                f"{1 - run.kernel_seconds / run.cpu_seconds:.1%}",
                f"{run.checkpoint_seconds / run.training_seconds:.1%}",
            ]
            for n, run in runs.items()
        ]
    header = [
        "Workers",
        "Training, s",
        "Speed-up",
        "Kernel, ns a token",
        "CPU outside kernels",
        "Checkpoints, of training",
    ]
    return markdown_table(header, rows)


def by_size(once: Path, tenfold: Path, sweeps: int) -> str:
    small = measure(f"Kyoto on 2, {sweeps} sweeps", once, 2, sweeps)
    large = measure(f"Kyoto × 10 on 2, {sweeps} sweeps", tenfold, 2, sweeps)
    rows = [
        [
            f"{run.tokens:,}",
            run.shards,
            f"{run.training_seconds / run.tokens / sweeps * 1e9:.1f}",
            f"{run.client_bytes / 1e6:.0f}",
            f"{run.workers_bytes / 1e6:.0f}",
        ]
        for run in (small, large)
    ]
    added = large.tokens - small.tokens
    header = ["Tokens", "Shards", "ns a token and sweep", "Client, MB", "Both workers, MB"]
    return (
        f"{markdown_table(header, rows)}\n\nWorker memory for each added token: "
        f"{(large.workers_bytes - small.workers_bytes) / added:.1f} bytes."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["workers", "size"])
    parser.add_argument("--sweeps", type=int, default=1000, help="for one worker against two")
    parser.add_argument("--repeats", type=int, default=1, help="of one worker against two")
    parser.add_argument("--size-sweeps", type=int, default=30, help="for the tenfold corpus")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        once = write_kyoto(Path(folder, "once.parquet"), 1)
        jobs.demo(Path(folder, "demo"), workers=1)  # so that no measured run compiles kernels
        if options.only != "size":
            print(by_workers(once, options.sweeps, options.repeats), end="\n\n", flush=True)
        if options.only != "workers":
            tenfold = write_kyoto(Path(folder, "tenfold.parquet"), 10)
            print(by_size(once, tenfold, options.size_sweeps), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
