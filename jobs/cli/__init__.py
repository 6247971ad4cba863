"""The `polydrift` command: a module for each subcommand, each a thin wrapper over its job."""

import atexit
import gc
from importlib import import_module, metadata
from typing import Annotated

import typer

from polydrift.jobs.cli.output import write_any_script

_COMMANDS = {
    "Compute": ("demo", "run", "score", "ingest", "fetch", "tone", "evaluate", "compare"),
    "Read a run": ("top", "explain", "topics", "report", "checklist"),
    "Operate": ("init", "status", "diff", "check", "checks", "accept", "publish"),
}

app = typer.Typer(name="polydrift", no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"polydrift {metadata.version('polydrift')}")
        raise typer.Exit


@app.callback()
def _polydrift(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the documents whose language versions have drifted apart.

    Start with `polydrift demo`.
    """


for _panel, _names in _COMMANDS.items():
    for _name in _names:
        app.command(_name, rich_help_panel=_panel)(import_module(f"{__name__}.{_name}").command)


def main() -> None:
    atexit.register(gc.freeze)  # or Python searches every library for garbage as it ends
    # Reading a file makes objects by the hundred thousand, and no cycles.
    gc.set_threshold(200_000)
    write_any_script()
    app()
