"""Time and memory of a whole program. Memory is read from /proc, so this needs Linux."""

import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil


class Measure(NamedTuple):
    seconds: float
    # The highest resident memory of the program itself, and of any process that it started.
    own_megabytes: float
    worker_megabytes: float
    output: bytes
    # Of all its processes, each as last seen.
    cpu_seconds: float


def measure(*command: object) -> Measure:
    own = workers = 0.0
    cpu: dict[int, float] = {}
    began = time.perf_counter()
    with TemporaryFile() as output, psutil.Popen(list(map(str, command)), stdout=output) as process:
        while process.returncode is None:
            with suppress(psutil.Error, OSError):
                own = max(own, peak_megabytes(process))
                children = process.children(recursive=True)
                workers = max([workers, *map(peak_megabytes, children)])
                cpu.update((one.pid, sum(one.cpu_times()[:2])) for one in (process, *children))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.1)
        if process.returncode:
            sys.exit(f"{command} failed.")
        output.seek(0)
        return Measure(time.perf_counter() - began, own, workers, output.read(), sum(cpu.values()))


def polydrift(*arguments: object) -> Measure:
    return measure(sys.executable, "-m", "polydrift.jobs.cli", *arguments)


def peak_megabytes(process: psutil.Process) -> float:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0.0
