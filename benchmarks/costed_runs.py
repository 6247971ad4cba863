"""Whole runs with what they cost, for fitting the rates behind `--dry-run` and for testing them."""

import argparse
import pickle
import re
import shutil
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import corpora
import pyarrow.parquet as pq
from generated import write_corpus
from large_corpus import Usage, s3_server, watched_run, whole

from polydrift.pipeline.corpus.sources import find_corpus
from polydrift.pipeline.forecast.drivers import Drivers
from polydrift.pipeline.forecast.pace import probe_seconds
from polydrift.pipeline.forecast.size import size_of
from polydrift.pipeline.settings.base import flag
from polydrift.pipeline.settings.model import RunSettings

WORKERS = 2


class Case(NamedTuple):
    name: str
    corpus: str  # one of `corpora.FILES`, or "generated"
    documents: int | None
    langs: tuple[str, ...] = ()
    words: int = 40  # of a generated view
    settings: tuple[tuple[str, Any], ...] = ()
    on_s3: bool = False


_COMPILING = Case("a warm-up", "kyoto", 150, settings=(("fast", True), ("source_lang", "ja")))
FITTED = [
    Case("300 generated", "generated", 300, settings=(("sweeps", 100),)),
    Case("5,000 generated", "generated", 5000, words=100, settings=(("sweeps", 400),)),
    Case("30,000 generated", "generated", 30_000, settings=(("sweeps", 20),)),
    Case("en-vi", "fulltext", 600, ("en", "vi"), settings=(("sweeps", 600),)),
    Case("en-ar-ja", "fulltext", None, ("en", "ar", "ja"), settings=(("fast", True),)),
    Case("Kyoto", "kyoto", 1000, settings=(("sweeps", 40), ("topics", 300), ("source_lang", "ja"))),
    Case("300 on S3", "generated", 300, settings=(("sweeps", 4),), on_s3=True),
    Case("8,000 on S3", "generated", 8000, settings=(("sweeps", 4),), on_s3=True),
]
UNSEEN = [
    Case("Leads, six languages", "leads", None),
    Case("Full text, simple-vi", "fulltext", None, ("simple", "vi")),
    Case("40,000 generated, 150 words, `--fast`", "generated", 40_000, (), 150, (("fast", True),)),
]


class Costs(NamedTuple):
    drivers: Drivers
    probe_seconds: float
    wall_seconds: dict[str, float]
    seconds: dict[str, float]  # the same, but for --busy
    worker_bytes: float
    client_bytes: float
    scratch_bytes: float
    requests: float


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--work", type=Path, help="keep measurements here, and reuse them")
    parser.add_argument("--busy", action="store_true", help="infer times from CPU seconds")


def measure_all(cases: Sequence[Case], options: argparse.Namespace) -> dict[Case, Costs]:
    with TemporaryDirectory() as name:
        work = options.work or Path(name)
        measure(_COMPILING, work / "compiling", options.busy)
        folders = {case: work / "-".join(re.findall(r"\w+", case.name)) for case in cases}
        return {case: measure(case, folders[case], options.busy) for case in cases}


def measure(case: Case, folder: Path, is_busy: bool) -> Costs:
    source, kept = folder / "views.parquet", folder / "usage.pickle"
    if not kept.exists():
        print(f"Running {case.name}.", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        kept.write_bytes(pickle.dumps((_run(case, source), probe_seconds.__wrapped__())))
    stages, probe = pickle.loads(kept.read_bytes())
    settings = RunSettings(**dict(case.settings))
    drivers = Drivers(
        size_of(find_corpus(source, settings, settings.source_lang), settings), settings, WORKERS
    )
    wall, cpu = (_grouped(stages, column) for column in ("seconds", "cpu_seconds"))
    seconds = {stage: own * drivers.share(stage) for stage, own in cpu.items()} if is_busy else wall
    total = whole(stages)
    memory = total.worker_megabytes * 1e6, total.client_megabytes * 1e6
    return Costs(drivers, probe, wall, seconds, *memory, total.file_bytes, total.requests)


def _run(case: Case, source: Path) -> dict[str, Usage]:
    if case.corpus == "generated":
        write_corpus(source, case.documents, words=case.words)
    else:
        pq.write_table(corpora.aligned(case.corpus, case.langs, case.documents), source)
    settings = {"workers": WORKERS, **dict(case.settings)}
    flags = [flag(name) + ("" if own is True else f"={own}") for name, own in settings.items()]
    with ExitStack() as stack:
        store = stack.enter_context(s3_server(source.parent / "store")) if case.on_s3 else None
        return dict(watched_run(source, source.parent / "run", store, flags))


def _grouped(stages: Mapping[str, Usage], column: str) -> dict[str, float]:
    """A run's stages, added up into those of the forecast."""
    following = {
        "write views": "tokenize",
        "encode": "sample",
        "estimate": "anchors",
        "compare anchors": "signals",
    }
    sums: Counter[str] = Counter()
    group = "read"
    for stage, usage in stages.items():
        sums["learn" if "learn" in stage else group] += getattr(usage, column)
        group = following.get(stage, group)
    return dict(sums)
