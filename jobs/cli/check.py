from enum import StrEnum, auto
from typing import Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.diff import print_changes
from polydrift.jobs.cli.flags import JsonOption, with_flags
from polydrift.jobs.cli.gate_formats import print_github, print_markdown, print_text
from polydrift.jobs.cli.output import print_json
from polydrift.jobs.cli.sarif import print_sarif
from polydrift.pipeline.settings.base import flag
from polydrift.pipeline.settings.pages import TreeCheckSettings
from polydrift.pipeline.settings.reading import CheckSettings


class _Format(StrEnum):
    TEXT = auto()
    JSON = auto()
    MARKDOWN = auto()
    GITHUB = auto()
    SARIF = auto()


_PRINTERS = {
    _Format.TEXT: print_text,
    _Format.JSON: print_json,
    _Format.MARKDOWN: print_markdown,
    _Format.GITHUB: print_github,
    _Format.SARIF: print_sarif,
}
_FORMAT_HELP = "How to print the result. The last three need --since."


class _Flags(TreeCheckSettings, CheckSettings):
    """Those of both gates."""


@with_flags(_Flags)
def command(
    target: Annotated[
        str,
        typer.Argument(
            metavar="RUN|TREE", help="A run's directory or, with --since, a folder in git."
        ),
    ],
    as_json: JsonOption = False,
    form: Annotated[_Format, typer.Option("--format", help=_FORMAT_HELP)] = _Format.TEXT,
    **settings: Any,
) -> None:
    """Exit with status 3 if differences are flagged that were not there before."""
    form = _Format.JSON if as_json else form
    if not (_check_tree if "since" in settings else _check_run)(target, form, settings):
        raise typer.Exit(3)


def _check_tree(tree: str, form: _Format, settings: dict[str, Any]) -> bool:
    if strays := sorted(settings.keys() - TreeCheckSettings.model_fields.keys()):
        raise jobs.InputError(f"{flag(strays[0])} is for a run, and cannot go with --since.")
    check = jobs.check_tree(tree, **settings)
    _PRINTERS[form](check)
    return check.passed


def _check_run(run: str, form: _Format, settings: dict[str, Any]) -> bool:
    strays = sorted(map(flag, settings.keys() - CheckSettings.model_fields.keys()))
    strays += [] if form in (_Format.TEXT, _Format.JSON) else [f"--format {form}"]
    if strays:
        raise jobs.InputError(f"{strays[0]} is for a git checkout. Add --since REV.")
    drifted = jobs.check(run, **settings)
    print_changes(drifted, form == _Format.JSON, "No difference is newly flagged.")
    return not drifted
