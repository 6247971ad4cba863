"""What a whole run costs on generated text: time by stage, memory, work files and requests.

uv run python benchmarks/large_corpus.py 100000 1000000 [--stubs 0.33] [--s3]

With --s3 the run's directory is on a SeaweedFS server, which the command starts. It needs Linux.
"""

import argparse
import json
import os
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from commands import peak_megabytes, polydrift
from generated import WORDS, write_corpus
from markdown_table import markdown_table

_POLL_SECONDS = 0.25


@dataclass
class Usage:
    """The first three add up over stages, and the others are the highest seen."""

    seconds: float = 0
    cpu_seconds: float = 0
    requests: int = 0
    client_megabytes: float = 0
    worker_megabytes: float = 0
    file_bytes: int = 0


@dataclass
class Watch:
    """Follows a job from outside. What it has spent is booked to a stage when that stage ends."""

    process: psutil.Popen
    out: Path
    store: Any
    stages: defaultdict[str, Usage] = field(default_factory=lambda: defaultdict(Usage))
    _booked: Usage = field(default_factory=Usage)
    _now: Usage = field(default_factory=Usage)
    _cpu: dict[int, float] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __post_init__(self) -> None:
        self._booked = Usage(time.perf_counter(), 0, self._requests())

    def look(self) -> None:
        with self._lock, suppress(psutil.Error, OSError):
            now, children = self._now, self.process.children(recursive=True)
            self._cpu |= {one.pid: sum(one.cpu_times()[:2]) for one in (self.process, *children)}
            now.client_megabytes = max(now.client_megabytes, peak_megabytes(self.process))
            now.worker_megabytes = max([now.worker_megabytes, *map(peak_megabytes, children)])
            for one in self.process, *children:  # so that each stage has its own peak
                Path(f"/proc/{one.pid}/clear_refs").write_text("5")
            now.file_bytes = max(now.file_bytes, _bytes_in(self.out))

    def book(self, stage: str) -> None:
        self.look()
        with self._lock:
            total = Usage(time.perf_counter(), sum(self._cpu.values()), self._requests())
            usage = self.stages[stage]
            for name in _SUMS:
                vars(usage)[name] += vars(total)[name] - vars(self._booked)[name]
            for name in _PEAKS:
                vars(usage)[name] = max(vars(usage)[name], vars(self._now)[name])
            self._booked, self._now = total, Usage()

    def _requests(self) -> int:
        return self.store.requests() if self.store else 0


_SUMS, _PEAKS = tuple(vars(Usage()))[:3], tuple(vars(Usage()))[3:]


def watched_run(source: Path, folder: Path, store: Any, flags: list[str]) -> dict[str, Usage]:
    out = [f"s3://lake/{source.stem}", *store.flags] if store else [str(folder)]
    command = [sys.executable, "-m", "polydrift.jobs.cli", "run", source, "--out", *out, *flags]
    pipes: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen([*command, "--log-json"], **pipes) as process:
        watch, ended = Watch(process, folder, store), threading.Event()

        def poll() -> None:
            while not ended.wait(_POLL_SECONDS):
                watch.look()

        threading.Thread(target=poll, daemon=True).start()
        for line in process.stderr:
            event = json.loads(line) if line.startswith("{") else {}
            if event.get("level") != "info":
                print(line, end="", file=sys.stderr)
            elif "stage" in event and event["done"] == event["total"]:
                watch.book(event["stage"])
        watch.book("publish")
        ended.set()
    if process.returncode:
        sys.exit("The run failed.")
    return watch.stages


def _bytes_in(folder: Path) -> int:
    size = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                size += os.stat(f"{parent}/{name}").st_size
    return size


@contextmanager
def s3_server(folder: Path) -> Iterator[Any]:
    sys.path.append(str(Path(__file__).parents[1]))
    from tests.operations.processes import Store

    folder.mkdir()
    store = Store(folder, gigabytes=40)  # what a run deletes keeps its room for a while
    with store.server:
        yield store


def whole(stages: dict[str, Usage]) -> Usage:
    columns = {name: [vars(usage)[name] for usage in stages.values()] for name in _SUMS + _PEAKS}
    return Usage(**{name: (sum if name in _SUMS else max)(own) for name, own in columns.items()})


def table(title: str, usages: dict[str, Usage], text_bytes: dict[str, int], is_s3: bool) -> str:
    header = [title, "Seconds", "CPU seconds", "Client, MB", "Largest worker, MB"]
    rows = [
        [
            name,
            *(f"{seconds:,.1f}" for seconds in (usage.seconds, usage.cpu_seconds)),
            *(f"{size:,.0f}" for size in (usage.client_megabytes, usage.worker_megabytes)),
            f"{usage.requests:,}" if is_s3 else f"{usage.file_bytes / text_bytes[name]:.1f}×",
        ]
        for name, usage in usages.items()
    ]
    return markdown_table([*header, "Requests" if is_s3 else "All files, against the text"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=int, nargs="+", help="a run for each")
    parser.add_argument("--stubs", type=float, default=0, help="their share of the documents")
    parser.add_argument("--words", type=int, default=WORDS, help="of each view")
    parser.add_argument("--s3", action="store_true", help="count requests instead of bytes")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--sweeps", type=int, default=4)
    options = parser.parse_args()
    flags = [f"--workers={options.workers}", f"--sweeps={options.sweeps}"]
    totals, sizes = {}, {}
    with TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        store = stack.enter_context(s3_server(folder / "store")) if options.s3 else None
        write_corpus(few := folder / "few.parquet", 200)
        polydrift("run", few, "--out", folder / "few", *flags, "--quiet")  # to compile the kernels
        for documents in options.documents:
            source, label = folder / f"{documents}.parquet", f"{documents:,}"
            sizes[label] = size = write_corpus(source, documents, options.stubs, options.words)
            stages = watched_run(source, folder / str(documents), store, flags)
            totals[label] = whole(stages)
            print(f"{label} documents, {size / 1e6:,.0f} MB of text\n")
            print(table("Stage", stages, dict.fromkeys(stages, size), options.s3), end="\n\n")
    print(table("Documents", totals, sizes, options.s3))


if __name__ == "__main__":
    main()
