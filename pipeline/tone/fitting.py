"""Fitting each language: a small one within a single task, a large one across the cluster.

The statistics add exactly, so neither that choice nor the batches change a bit of the result.
"""

import math
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np

from polydrift.lexicon.domains import Domains
from polydrift.lexicon.model import Model, Problem, fit
from polydrift.lexicon.rules import Classifier, concentration
from polydrift.lexicon.sums import Bags, Floats, Statistic, Sums, add
from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.settings.tone import ToneSettings
from polydrift.pipeline.tone.counts import Counts, CountsFile
from polydrift.pipeline.tone.groups import Groups
from polydrift.pipeline.tone.words import Language, Lexicons
from polydrift.storage.arrays import read_arrays, write_arrays

T = TypeVar("T")

# Up to this many counts, a pass over them takes no longer than a round trip through Dask.
SMALL = 3_000_000
_FAN_IN = 8


class _StoredModel(NamedTuple):
    signs: Floats
    mu: Floats
    gamma: Floats
    tau: Floats
    domains: Domains


def read_model(language: Language) -> Model:
    stored = read_arrays(language.folder / "model", _StoredModel)
    return Model(list(map(Classifier, *stored[:-1])), stored.domains)


def fit_languages(
    job: Job, corpus: list[Counts], lexicons: Lexicons, groups: Groups, settings: ToneSettings
) -> None:
    """Leave a model in each language's folder."""
    small = []
    for index, counts in enumerate(corpus):
        language = counts.language
        problem = Problem(
            language.signs(lexicons[language.code]),
            settings.method,
            math.inf,
            language.columns.n_domain_words,
            len(groups.names),
            settings.components,
            settings.seed,
        )
        if counts.size <= SMALL:
            small.append((counts, problem))
        else:
            job.once(f"fit {index}", _fit_across, job, counts, problem, settings.rule)
    job.map("fit", _fit_within, small, settings.rule)


def _fit_within(task: tuple[Counts, Problem], rule: str) -> None:
    counts, problem = task
    if rule == "dirichlet":
        problem = problem._replace(tau=concentration(_burst_sums(counts.files)))
    held = _load(counts.files)
    _write_model(counts.language, fit(lambda statistic: _sum_held(held, statistic), problem))


def _fit_across(job: Job, counts: Counts, problem: Problem, rule: str) -> None:
    cluster, files = job.cluster, counts.files
    threads = sum(worker["nthreads"] for worker in cluster.workers())
    # The same number of batches for each thread, none too large to move or spill.
    n_batches = min(len(files), threads * math.ceil(len(files) / threads / _FAN_IN))
    batches = [files[start::n_batches] for start in range(n_batches)]
    stage, passes, most_passes = f"fit {counts.language.code}", count(), problem.most_passes + 1

    def map_and_add(function: Callable[..., Sums], items: Sequence[Any], *shared: Any) -> Sums:
        job.progress.update(stage, next(passes), most_passes)
        tasks = [cluster.submit(function, item, *shared) for item in items]
        while len(tasks) > _FAN_IN:
            starts = range(0, len(tasks), _FAN_IN)
            tasks = [cluster.submit(add, tasks[start : start + _FAN_IN]) for start in starts]
        return add(cluster.gather(tasks))

    if rule == "dirichlet":
        problem = problem._replace(tau=concentration(map_and_add(_burst_sums, batches)))
    # A few passes read from storage, which keeps memory flat. Mixtures make hundreds.
    streams = problem.method in ("count", "bayeslex")
    items = batches if streams else [cluster.submit(_load, batch) for batch in batches]

    def total(statistic: Statistic) -> Sums:
        # Its parameters leave the client once, however many batches there are.
        shared = cluster.submit(_same, statistic) if n_batches > _FAN_IN else statistic
        return map_and_add(_sum_stored if streams else _sum_held, items, shared)

    _write_model(counts.language, fit(total, problem))
    job.progress.update(stage, most_passes, most_passes)


def _write_model(language: Language, model: Model) -> None:
    signs, mu, gamma, tau = map(np.array, zip(*model.classifiers, strict=True))
    write_arrays(language.folder / "model", _StoredModel(signs, mu, gamma, tau, model.domains))


def _same(value: T) -> T:
    return value


def _load(files: list[CountsFile]) -> list[Bags]:
    return [file.bags() for file in files]


def _burst_sums(files: list[CountsFile]) -> Sums:
    return add(file.burst_sums() for file in files)


def _sum_held(held: list[Bags], statistic: Statistic) -> Sums:
    return add(map(statistic, held))


def _sum_stored(files: list[CountsFile], statistic: Statistic) -> Sums:
    return add(statistic(file.bags()) for file in files)
