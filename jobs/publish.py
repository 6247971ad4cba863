"""A run's results, into the tables that other teams query."""

from dataclasses import dataclass
from functools import partial

from polydrift.jobs.keywords import keywords
from polydrift.pipeline.review.pages import with_pages
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.reading import PublishSettings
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
    corpus: str | None
    # The tables beside it, and those of them that did not hold the run yet.
    versions_table: str
    differences_table: str
    appended_beside: list[str]
    # None if the run has no infobox fields.
    facts_table: str | None


@keywords(PublishSettings)
def publish(run: Url, table: Url, settings: PublishSettings) -> Publication:
    """Append the run's scores, versions, differences and facts to Delta tables that lack them."""
    import_extra("deltalake", "delta", "Publishing")
    from polydrift.pipeline.runs.delta import Parts, append_run

    source, place = open_dated(settings.locate(run), needs="scores"), settings.locate(table)
    siblings: dict[str, Parts] = {
        "versions": partial(source.parts, "view_scores"),
        "differences": lambda: with_pages(source, source.parts("differences")),
    }
    manifest = source.manifest
    # A run of translations has no facts, nor has one without infoboxes.
    if "facts" in manifest.tables and manifest.tables["facts"].rows:
        siblings["facts"] = partial(source.parts, "facts")
    done = append_run(source, place, settings.corpus, siblings)
    return Publication(
        run=str(source.root),
        run_id=manifest.run_id,
        dump_date=manifest.dump_date,
        rows=manifest.tables["scores"].rows,
        table=str(place),
        version=done["scores"].version,
        appended=done["scores"].is_new,
        corpus=settings.corpus,
        versions_table=done["versions"].table,
        differences_table=done["differences"].table,
        appended_beside=[done[name].table for name in siblings if done[name].is_new],
        facts_table=done["facts"].table if "facts" in done else None,
    )
