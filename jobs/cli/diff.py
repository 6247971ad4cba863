from dataclasses import astuple, fields
from typing import TYPE_CHECKING, Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.flags import JsonOption, with_flags
from polydrift.jobs.cli.output import print_json, print_line, print_table
from polydrift.pipeline.settings.execution import StorageSettings

if TYPE_CHECKING:
    from polydrift.pipeline.review.changes import Change


@with_flags(StorageSettings)
def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The earlier run.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The later run.")],
    as_json: JsonOption = False,
    **settings: Any,
) -> None:
    """List the edited documents that newly drifted, got worse or were mended."""
    changes = jobs.diff(old, new, **settings)
    print_changes(changes, as_json, "No edited document drifted, got worse or was mended.")


def print_changes(changes: "list[Change]", as_json: bool, if_none: str) -> None:
    if as_json:
        print_json(changes)
    elif changes:
        print_table([field.name for field in fields(changes[0])], map(astuple, changes))
    else:
        print_line(if_none)
