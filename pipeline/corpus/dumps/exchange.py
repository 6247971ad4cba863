"""Typed records on their way from one stage to the next."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, get_type_hints

import numpy as np
import pyarrow as pa

from polydrift.pipeline.execution.job import Job
from polydrift.pipeline.execution.shuffle import Bucket, Spill, bucket_of, buckets, scatter
from polydrift.storage.location import Location

R = TypeVar("R", bound=tuple[Any, ...])

_TYPES = {int: pa.int64(), bool: pa.bool_(), str: pa.string(), str | None: pa.string()}


def table_from(records: Sequence[R], kind: type[R]) -> pa.Table:
    schema = pa.schema((name, _TYPES[hint]) for name, hint in get_type_hints(kind).items())
    columns = zip(*records, strict=True) if records else [()] * len(schema)
    return pa.Table.from_arrays(list(map(pa.array, columns, schema.types)), schema=schema)


def records_of(tables: Iterable[pa.Table], kind: type[R]) -> list[R]:
    return [
        record
        for table in tables
        for record in map(kind, *(column.to_pylist() for column in table.columns))
    ]


@dataclass
class Sent:
    """A task's result: its spills by exchange, what it left out, and an example of each kind."""

    spills: dict[str, Spill] = field(default_factory=dict)
    left_out: dict[str, int] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def leave_out(self, reason: str, example: str = "") -> None:
        self.left_out[reason] += 1
        if example:
            self.examples.setdefault(reason, example)


@dataclass(frozen=True)
class Exchange:
    """A shuffle whose buckets go by the first column, unless keys are given."""

    folder: Location
    size: int
    # If given, buckets are ranges of the key instead of its hash, and begin here.
    starts: tuple[int, ...] = ()

    def send(self, table: pa.Table, sender: str, sent: Sent, keys: pa.Array | None = None) -> None:
        if not table.num_rows:
            return
        keys = table[0] if keys is None else keys
        if self.starts:
            targets = np.searchsorted(self.starts, np.asarray(keys), side="right") - 1
        else:
            targets = bucket_of(keys, self.size)
        sent.spills[self.folder.name] = scatter(table, targets, self.size, self.folder / sender)

    def is_used(self, results: Iterable[Sent]) -> bool:
        return any(self.folder.name in sent.spills for sent in results)

    def buckets(self, job: Job, results: Iterable[Sent]) -> list[Bucket]:
        spills = [spill for sent in results if (spill := sent.spills.get(self.folder.name))]
        return buckets(job, spills, self.size, self.folder)


def account(job: Job, results: Sequence[Sent]) -> None:
    """Count what the tasks left out, and warn of the kinds for which they give an example."""
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for sent in results:
        counts.update(sent.left_out)
        examples = sent.examples | examples
    job.left_out.update(counts)
    for reason, example in sorted(examples.items()):
        job.warn(f"Left out {counts[reason]:,} × {reason}, such as {example}.")
