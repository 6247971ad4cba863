"""Appending a run's results to Delta tables, once."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, Transaction, write_deltalake
from deltalake.exceptions import DeltaError

from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.runs.run import Run
from polydrift.storage.errors import InputError, ServiceError
from polydrift.storage.location import Location

_LOG = "_delta_log"
_STAMPS = pa.schema(
    {
        "run_id": pa.string(),
        "dump_date": pa.string(),
        "finished": pa.timestamp("us", "UTC"),
        "corpus": pa.string(),
        "run_url": pa.string(),
    }
)
_ATTEMPTS = 5
# s3fs's options and botocore's, by the names that deltalake knows them by.
_CREDENTIALS = {
    "aws_access_key_id": "key",
    "aws_secret_access_key": "secret",
    "aws_session_token": "token",
}

# Reads a table's parts, from the first at each call.
Parts = Callable[[], Iterator[pa.Table]]


class Appended(NamedTuple):
    table: str
    # A version of the table that holds the run.
    version: int
    # False if it held the run already.
    is_new: bool


def append_run(
    run: Run, place: Location, corpus: str | None, siblings: Mapping[str, Parts]
) -> dict[str, Appended]:
    """Append `scores/` to the table at `place`, and each of `siblings` to a table beside it.

    The scores go last, so a run that can be found among them is whole in all the tables.
    """
    stamp = dict(run.manifest) | {"corpus": corpus, "run_url": str(run.root)}
    stamps = pa.Table.from_pylist([stamp], _STAMPS)
    tables = {name: (_beside(place, name), parts) for name, parts in siblings.items()}
    tables["scores"] = place, partial(run.parts, "scores")
    for own, _ in reversed(tables.values()):
        _refuse_other_things(own)
    # So that another team's table is refused before anything is written beside it.
    with suppress(DeltaError, OSError):  # appending will try again, and say what is wrong
        _open(place, pa.schema([*_STAMPS, *next(run.parts("scores")).schema]))
    return {name: _append_once(own, parts, stamps) for name, (own, parts) in tables.items()}


def _beside(place: Location, name: str) -> Location:
    """A whole bucket has nothing beside it. Delta leaves alone a folder that starts with `_`."""
    if place.is_s3 and "/" not in place.path:
        return place / f"_{name}"
    return place.parent / f"{place.name}_{name}"


def _append_once(place: Location, parts: Parts, stamps: pa.Table) -> Appended:
    """The commit carries the run's id as an application transaction. Of two concurrent commits
    with one id Delta lets only the first through, and the second then finds its work done."""
    schema = pa.schema([*stamps.schema, *next(parts()).schema])
    [stamp] = stamps.to_pylist()
    name = f"polydrift-{stamp['run_id']}"
    names = [name, f"{name}-{stamp['corpus']}"] if stamp["corpus"] else [name]
    for _ in range(_ATTEMPTS):
        damage: list[Exception] = []
        try:
            table = _open(place, schema)
            if table.transaction_version(name) is not None:
                if table.transaction_version(names[-1]) is None:
                    log.warning("%s holds this run under another --corpus, or none.", place)
                return Appended(str(place), table.version(), False)
            write_deltalake(
                table,
                pa.RecordBatchReader.from_batches(schema, _batches(parts, stamps, schema, damage)),
                mode="append",
                schema_mode="merge",  # later releases may add columns
                commit_properties=CommitProperties(
                    app_transactions=[Transaction(own, 1) for own in names]
                ),
            )
            return Appended(str(place), table.version(), True)
        except (DeltaError, OSError) as error:
            if damage:
                raise damage[0] from None
            failure = error
    cause = " ".join(str(failure).split())
    raise ServiceError(f"Cannot append to the Delta table {place}: {cause}") from failure


def _batches(
    parts: Parts, stamps: pa.Table, schema: pa.Schema, damage: list[Exception]
) -> Iterator[pa.RecordBatch]:
    """One part at a time. deltalake hides a reader's error in its own, so it is kept aside."""
    try:
        for part in parts():
            repeated = [pa.repeat(column[0], len(part)) for column in stamps.columns]
            yield from pa.table([*repeated, *part.columns], schema=schema).to_batches()
    except Exception as error:
        damage.append(error)
        raise


def _refuse_other_things(place: Location) -> None:
    if not (place.is_local or place.is_s3):
        raise InputError(f"Cannot publish to {place}: name a local directory or an s3:// URL.")
    place.require_bucket()
    names = [child.name for child in place.children() if not child.name.startswith(".")]
    if (names and _LOG not in names) or (place.exists() and not place.is_folder()):
        raise InputError(f"{place} holds something that is no Delta table. Name a new directory.")


def _open(place: Location, schema: pa.Schema) -> DeltaTable:
    url, options = str(place), _storage_options(place)
    if not (place / _LOG).exists() or not DeltaTable.is_deltatable(url, options):
        # Apart from the first append, which would not notice a concurrent one of the same run.
        with suppress(DeltaError):  # another job was quicker, or opening will tell what is wrong
            once = CommitProperties(max_commit_retries=0)
            DeltaTable.create(url, schema, storage_options=options, commit_properties=once)
    table = DeltaTable(url, storage_options=options)
    if not {"run_id", "doc_id"} <= {field.name for field in table.schema().fields}:
        raise InputError(f"The Delta table {place} is not polydrift's. Name another.")
    return table


def _storage_options(place: Location) -> dict[str, str]:
    """deltalake has its own S3 client, which is to reach what fsspec's reaches."""
    if place.is_local:
        return {}
    fs = place.fs
    options: dict[str, Any] = {
        name: getattr(fs, option) or fs.client_kwargs.get(name)
        for name, option in _CREDENTIALS.items()
    }
    options["aws_profile"] = fs.kwargs.get("profile")
    options["aws_region"] = fs.client_kwargs.get("region_name")
    resolved = fs.s3.meta
    if not resolved.endpoint_url.endswith(".amazonaws.com"):
        options["aws_endpoint_url"] = resolved.endpoint_url
        options["aws_region"] = resolved.region_name or "us-east-1"
        options["aws_allow_http"] = str(resolved.endpoint_url.startswith("http:")).lower()
    return {name: value for name, value in options.items() if value}
