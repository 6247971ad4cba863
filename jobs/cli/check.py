from contextlib import redirect_stdout
from enum import StrEnum, auto
from io import StringIO
from typing import TYPE_CHECKING, Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.annotations import print_github
from polydrift.jobs.cli.diff import print_changes
from polydrift.jobs.cli.flags import FullOption, JsonOption, with_flags, with_tree_config
from polydrift.jobs.cli.gate_formats import print_markdown, print_text
from polydrift.jobs.cli.output import print_json
from polydrift.jobs.cli.sarif import print_sarif
from polydrift.pipeline.settings.base import flag
from polydrift.pipeline.settings.pages import TreeCheckSettings
from polydrift.pipeline.settings.reading import CheckSettings

if TYPE_CHECKING:
    from polydrift.jobs.check_tree import TreeCheck


class _Format(StrEnum):
    TEXT = auto()
    JSON = auto()
    MARKDOWN = auto()
    GITHUB = auto()
    SARIF = auto()


_FORMAT_HELP = "How to print the result. The last three are for a tree."
_WriteOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FORMAT=FILE", help="Also write a tree's result to a file in this format. Repeats."
    ),
]


class _Flags(TreeCheckSettings, CheckSettings):
    """Those of both gates."""


@with_flags(_Flags)
def command(
    target: Annotated[
        str,
        typer.Argument(
            metavar="RUN|TREE", help="A run's directory or, with --since or --all, a tree."
        ),
    ],
    as_json: JsonOption = False,
    form: Annotated[_Format, typer.Option("--format", help=_FORMAT_HELP)] = _Format.TEXT,
    write: _WriteOption = None,
    full: FullOption = False,
    **settings: Any,
) -> None:
    """Exit with status 3 if differences are flagged that were not there before."""
    form = _Format.JSON if as_json else form
    if "since" in settings or settings.get("all"):
        passed = _check_tree(target, form, full, write or [], settings)
    else:
        passed = _check_run(target, form, full, settings | ({"write": write} if write else {}))
    if not passed:
        raise typer.Exit(3)


def _check_tree(
    tree: str, form: _Format, is_full: bool, write: list[str], settings: dict[str, Any]
) -> bool:
    from polydrift.storage.location import Location
    from polydrift.text.language_identification import load_in_background

    if strays := sorted(settings.keys() - TreeCheckSettings.model_fields.keys()):
        raise jobs.InputError(
            f"{flag(strays[0])} is for a run, and cannot go with --since or --all."
        )
    files = [(name, file) for name, _, file in (own.partition("=") for own in write)]
    if not all(name in list(_Format) and file for name, file in files):
        raise jobs.InputError(f"--write takes FORMAT=FILE, with one of {', '.join(_Format)}.")
    load_in_background()
    check = jobs.check_tree(tree, **with_tree_config(tree, settings))
    _print_tree(check, form, is_full)
    for name, file in files:
        with redirect_stdout(StringIO()) as text:
            _print_tree(check, _Format(name), is_full)
        Location.of(file).write(text.getvalue().encode(errors="backslashreplace"))
    return check.passed


def _print_tree(check: "TreeCheck", form: _Format, is_full: bool) -> None:
    match form:
        case _Format.TEXT:
            print_text(check, is_full)
        case _Format.MARKDOWN:
            print_markdown(check, is_full)
        case _Format.JSON:
            print_json(check)
        case _Format.GITHUB:
            print_github(check, is_full)
        case _Format.SARIF:
            print_sarif(check)


def _check_run(run: str, form: _Format, is_full: bool, settings: dict[str, Any]) -> bool:
    strays = sorted(map(flag, settings.keys() - CheckSettings.model_fields.keys()))
    strays += [] if form in (_Format.TEXT, _Format.JSON) else [f"--format {form}"]
    if strays:
        raise jobs.InputError(f"{strays[0]} is for a tree. Add --since REV, or --all.")
    drifted = jobs.check(run, **settings)
    print_changes(drifted, form == _Format.JSON, is_full, "No difference is newly flagged.")
    return not drifted
