"""A command's flags, made from its settings class."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal, cast, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from polydrift.jobs.cli.abridging import MOST_SHOWN
from polydrift.jobs.cli.session import session
from polydrift.jobs.cli.without_pandas import keep_arrow_from_importing_pandas
from polydrift.pipeline.settings.base import Settings, flag

SourcesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...",
        help="Dump files, tables, folders or globs of them, or an earlier run. Paths or URLs.",
        show_default=False,
    ),
]
RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="A run's directory.")]
OUT_HELP = "The directory to write. {date} stands for the dumps' date."
OutOption = Annotated[str, typer.Option(metavar="URL", help=OUT_HELP)]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
FullOption = Annotated[
    bool,
    typer.Option("--full", help=f"Print every difference, and not just {MOST_SHOWN} a document."),
]

_GENERAL = "General"
_Verbose = Annotated[
    bool, typer.Option("--verbose", help="Add tracebacks to errors.", rich_help_panel=_GENERAL)
]
_Quiet = Annotated[
    bool, typer.Option("--quiet", help="Log only warnings and errors.", rich_help_panel=_GENERAL)
]
_LogJson = Annotated[
    bool, typer.Option("--log-json", help="Log as JSON lines.", rich_help_panel=_GENERAL)
]


def with_flags(kind: type[Settings]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command a flag for each setting, the logging flags, and plain errors.

    The command's `**settings` receives only the flags that were given, so that the others can
    come from `--config`.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def call(*, verbose: bool, quiet: bool, log_json: bool, **values: Any) -> None:
            unset = {name for name in kind.model_fields if values.get(name) in (None, [])}
            with session(verbose=verbose, quiet=quiet, log_json=log_json):
                if "scheduler" not in values:
                    keep_arrow_from_importing_pandas()
                elif not (values["scheduler"] or values.get("dry_run")):
                    from polydrift.jobs.cli.forkserver import start_forkserver

                    start_forkserver(job=command.__module__.rpartition(".")[2])
                command(**{name: value for name, value in values.items() if name not in unset})

        own = inspect.signature(command).parameters.values()
        parameters = [p for p in own if p.kind is not p.VAR_KEYWORD]
        groups = {name: g for g in reversed(kind.__mro__) for name in inspect.get_annotations(g)}
        parameters += [
            _parameter(name, _option(name, field, group), None)
            for group in kind.__mro__
            for name, field in kind.model_fields.items()
            if field.description and groups[name] is group
        ]
        logs = {"verbose": _Verbose, "quiet": _Quiet, "log_json": _LogJson}
        parameters += [_parameter(name, option, False) for name, option in logs.items()]
        cast(Any, call).__signature__ = inspect.Signature(parameters)
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate


def with_tree_config(tree: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings with the file that `init` wrote, unless they give a layout themselves."""
    file = os.path.join(tree, "polydrift.toml")
    is_wanted = settings.keys().isdisjoint(("config", "pattern")) and os.path.isfile(file)
    return settings | {"config": file} if is_wanted else settings


def _parameter(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _is_switch(field: FieldInfo) -> bool:
    return field.annotation is bool


def _option(name: str, field: FieldInfo, group: type) -> Any:
    """Values other than switches pass as text: checking them is the settings' job."""
    kind: Any = list[str] if get_origin(field.annotation) in (list, dict) else str
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    shown = field.default not in (None, [], {}) and not (field.is_required() or _is_switch(field))
    default = (
        ",".join(map(str, field.default)) if isinstance(field.default, list) else field.default
    )
    option = typer.Option(
        f"{flag(name)}/{flag(f'no_{name}')}" if _is_switch(field) else flag(name),
        help=f"{field.description} Default: {default}." if shown else field.description,
        metavar="" if _is_switch(field) else field.title or "|".join(choices) or "N",
        show_default=False,
        # A group's docstring is its heading.
        rich_help_panel=_GENERAL if group is Settings else inspect.getdoc(group),
    )
    return Annotated[(bool if _is_switch(field) else kind) | None, option]
