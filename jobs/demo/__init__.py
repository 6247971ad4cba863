"""The whole job on a small generated wiki, and how much of what was planted it found."""

import os
from dataclasses import dataclass
from typing import Any

from polydrift import jobs
from polydrift.jobs.demo.dump_writer import write_dump
from polydrift.jobs.demo.wiki import N_THEMES, generate_wiki
from polydrift.jobs.keywords import keywords
from polydrift.jobs.outcome import Outcome
from polydrift.jobs.run import run_with
from polydrift.jobs.topics import Topic
from polydrift.pipeline.runs.directory import refuse_foreign
from polydrift.pipeline.runs.run import MANIFEST, Run, unfinished_requests
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.execution import ExecutionSettings
from polydrift.pipeline.settings.model import RunSettings
from polydrift.storage.errors import InputError

_WIKI = "wiki"
_REPORT = "report.html"
_DATE = "20260101"


@dataclass(frozen=True)
class Demo:
    outcome: Outcome
    # The kind of fault in each document that was given one.
    planted: dict[str, str]
    # The worst documents, as many as were planted.
    top: list[dict[str, Any]]
    # How many of those were planted.
    found: int
    # The sharpest first. Spare topics gather names and years.
    topics: list[Topic]
    # Where the page for reviewers is.
    report: str


@keywords(ExecutionSettings)
def demo(out: Url, settings: ExecutionSettings) -> Demo:
    """Write a three-language wiki with planted faults to `out/wiki`, run on it, and report."""
    root = settings.locate(out)
    if not settings.overwrite:
        is_begun = (root / _WIKI).exists()
        refuse_foreign(root, beside=[_WIKI, _REPORT] if is_begun else [])
        if not is_begun and ((root / MANIFEST).exists() or unfinished_requests(root)):
            raise InputError(f"{root} holds another run. Name another --out, or add --overwrite.")
    wiki = generate_wiki()
    for lang, pages in wiki.pages.items():
        write_dump(root / _WIKI, lang, _DATE, pages)

    model = RunSettings(**dict(settings), topics=N_THEMES + 4, sweeps=300)
    folder = os.fspath(out).rstrip("/")
    outcome = run_with(f"{folder}/{_WIKI}", out, model, beside=[_WIKI, _REPORT])
    storage = settings.storage_options
    top = jobs.top(out, limit=len(wiki.faults), storage_options=storage)
    found = sum(row["doc_id"] in wiki.faults for row in top)
    words = Run.open(root).read("topics").to_pandas()
    sharpness = words.groupby("topic")["probability"].sum()
    topics = sorted(jobs.topics(out, storage_options=storage), key=lambda t: -sharpness[t.topic])
    report = jobs.report(out, f"{folder}/{_REPORT}", storage_options=storage)
    return Demo(outcome, wiki.faults, top, found, topics, report.out)
