from typing import Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.diff import print_changes
from polydrift.jobs.cli.flags import JsonOption, RunArgument, with_flags
from polydrift.pipeline.settings.reading import CheckSettings


@with_flags(CheckSettings)
def command(run: RunArgument, as_json: JsonOption = False, **settings: Any) -> None:
    """Exit with status 3 if differences are flagged that were not there before."""
    drifted = jobs.check(run, **settings)
    print_changes(drifted, as_json, "No difference is newly flagged.")
    if drifted:
        raise typer.Exit(3)
