"""Kill the whole job at seeded moments, start it again, and compare its tables in the end.

Usage: kills.py [KILLS]. A job is killed again and again until a try gets through. Each kill is a
SIGKILL to the client and its workers, after a seeded number of new files and milliseconds.
"""

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from markdown_table import markdown_table

from polydrift.jobs.demo.dump_writer import write_dump
from polydrift.jobs.demo.wiki import generate_wiki
from polydrift.storage.location import Location

FLAGS = ["--workers=2", "--shards=3", "--topics=24", "--sweeps=300", "--quiet"]
# The chance of a kill at each change to the directory, which spreads kills over short stages too.
CHANCE = 1 / 12


def start(dumps: Path, out: Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "polydrift.jobs.cli", "run", dumps, "--out", out, *FLAGS]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    )


def files(out: Path) -> set[str]:
    return {
        os.path.join(folder, name)
        for folder, _, names in os.walk(out)
        for name in names
        if not folder.endswith("leases")
    }


def kill_on_the_way(job: subprocess.Popen[bytes], out: Path, rng: random.Random) -> bool:
    """False if the job ended first."""
    changes_left = rng.expovariate(CHANCE)
    seen = files(out)
    while changes_left > 0 and job.poll() is None:
        time.sleep(0.01)
        before, seen = seen, files(out)
        changes_left -= len(seen - before)
    time.sleep(rng.uniform(0, 0.02))
    if job.poll() is None:
        os.killpg(job.pid, signal.SIGKILL)
    return job.wait() == -signal.SIGKILL


def phase(out: Path) -> str:
    if any(out.glob("_manifest.json")) or any(out.glob("_work/*/_manifest.json")):
        return "publishing"
    if any(out.glob("_work/*/done/estimate")):
        return "scoring"
    if any(out.glob("_work/*/done/encode")):
        return "sampling"
    return "tokenizing" if any(out.glob("_work/*/done/write-views")) else "reading dumps"


def tables(out: Path) -> dict[str, bytes]:
    listed = json.loads((out / "_manifest.json").read_text())["tables"].values()
    return {file: (out / file).read_bytes() for table in listed for file in table["files"]}


def main(wanted: int, folder: Path) -> None:
    dumps, reference = folder / "dumps", folder / "undisturbed"
    for lang, pages in generate_wiki(200).pages.items():
        write_dump(Location.of(dumps), lang, "20260101", pages)
    start(dumps, reference).wait()
    expected = tables(reference)
    rng = random.Random(0)
    kills: Counter[str] = Counter()
    identical: list[bool] = []
    while kills.total() < wanted:
        out = folder / str(len(identical))
        while (job := start(dumps, out)) and kills.total() < wanted:
            if not kill_on_the_way(job, out, rng):
                break
            kills[phase(out)] += 1
        identical.append(job.wait() == 0 and tables(out) == expected)
        print(f"{kills.total()} kills so far", file=sys.stderr)

    by_phase = ", ".join(f"{name} {count}" for name, count in kills.items())
    header = ["Kills", "While", "Jobs", "Ended with identical tables"]
    print(markdown_table(header, [[kills.total(), by_phase, len(identical), sum(identical)]]))
    sys.exit(not all(identical))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 100, Path(scratch))
