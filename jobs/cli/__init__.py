"""The `polydrift` command: a module for each subcommand, each a thin wrapper over its job."""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from polydrift.jobs.cli.output import write_any_script

_COMMANDS = {
    "Compute": ("demo", "run", "score", "ingest", "fetch", "tone", "evaluate", "compare"),
    "Read a run": ("top", "explain", "topics", "report", "checklist"),
    "Operate": ("init", "status", "diff", "check", "checks", "accept", "publish"),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        print(f"polydrift {metadata.version('polydrift')}")
        raise typer.Exit


def _polydrift(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the documents whose language versions have drifted apart.

    Start with `polydrift demo`.
    """


def _app_for(arguments: Sequence[str]) -> typer.Typer:
    """Return the command line with just the command that is called, or else with all.

    Making the flags of all takes longer than most commands run, and `--help` lists none of them.
    """
    app = typer.Typer(name="polydrift", no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_polydrift)
    panels = {name: panel for panel, names in _COMMANDS.items() for name in names}
    for name in [name for name in arguments[:1] if name in panels] or panels:
        command = import_module(f"{__name__}.{name}").command
        register = app.command(name, help=command.__doc__, rich_help_panel=panels[name])
        register((lambda: None) if list(arguments) == ["--help"] else command)
    return app


def __getattr__(name: str) -> Any:
    if name != "app":
        raise AttributeError(name)
    return _app_for([])


def main() -> None:
    atexit.register(gc.freeze)  # or Python searches every library for garbage as it ends
    # Reading a file makes objects by the hundred thousand, and no cycles.
    gc.set_threshold(200_000)
    write_any_script()
    _app_for(sys.argv[1:])()
