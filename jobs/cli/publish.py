from typing import Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.flags import JsonOption, with_flags
from polydrift.jobs.cli.output import print_json, print_line
from polydrift.pipeline.settings.reading import PublishSettings


@with_flags(PublishSettings)
def command(
    run: Annotated[
        str, typer.Argument(metavar="RUN", help="A run's directory. {date} is the newest run's.")
    ],
    table: Annotated[str, typer.Argument(metavar="TABLE", help="A Delta table, new or not.")],
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """Append a run's results to Delta tables, once however often this is repeated."""
    done = jobs.publish(run, table, **settings)
    if as_json:
        print_json(done)
        return
    for sibling in done.appended_beside:
        print_line(f"Appended to {sibling}.")
    if done.appended:
        print_line(
            f"Appended {done.rows:,} rows of {done.run} to {done.table} as version {done.version}."
        )
    else:
        print_line(f"{done.table} already holds {done.run}.")
