"""A run's scores, into the table that other teams query."""

from dataclasses import dataclass

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.execution import StorageSettings
from polydrift.storage.errors import import_extra


@dataclass(frozen=True)
class Publication:
    run: str
    run_id: str
    dump_date: str | None
    rows: int
    table: str
    # A version of the table that holds the run.
    version: int
    # False if it held the run already.
    appended: bool


@keywords(StorageSettings)
def publish(run: Url, table: Url, settings: StorageSettings) -> Publication:
    """Append the run's `scores/` to a Delta table in one commit, unless they are there already."""
    import_extra("deltalake", "delta", "Publishing")
    from polydrift.pipeline.runs.delta import append_once

    source, place = open_dated(settings.locate(run)), settings.locate(table)
    appended, version = append_once(source, place)
    manifest = source.manifest
    return Publication(
        run=str(source.root),
        run_id=manifest.run_id,
        dump_date=manifest.dump_date,
        rows=manifest.tables["scores"].rows,
        table=str(place),
        version=version,
        appended=appended,
    )
