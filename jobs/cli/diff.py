from typing import TYPE_CHECKING, Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.abridging import recurrences
from polydrift.jobs.cli.differences import print_differences
from polydrift.jobs.cli.flags import FullOption, JsonOption, with_flags
from polydrift.jobs.cli.output import print_json, print_line, print_table
from polydrift.pipeline.settings.execution import StorageSettings

if TYPE_CHECKING:
    from polydrift.pipeline.review.changes import Change

_COLUMNS = (
    *("change", "doc_id", "title", "kind", "outlier_lang"),
    *("old_priority", "new_priority", "changed_langs"),
)


@with_flags(StorageSettings)
def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="The earlier run.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="The later run.")],
    as_json: JsonOption = False,
    full: FullOption = False,
    **settings: Any,
) -> None:
    """List the edited documents that newly drifted, got worse, improved or were mended."""
    changes = jobs.diff(old, new, **settings)
    print_changes(changes, as_json, full, "No edited document drifted, got worse or was mended.")


def print_changes(changes: "list[Change]", as_json: bool, is_full: bool, if_none: str) -> None:
    if as_json:
        print_json(changes)
    elif changes:
        _print_text(changes, is_full)
    else:
        print_line(if_none)


def _print_text(changes: "list[Change]", is_full: bool) -> None:
    """A document whose only news recurs from an earlier one is counted there, and has no row."""
    new = [d for change in changes if change.change == "drifted" for d in change.differences]
    firsts = {group[0].doc_id for group in recurrences(new)}
    listed = [c for c in changes if c.change != "drifted" or c.doc_id in firsts]
    print_table(_COLUMNS, ([getattr(change, name) for name in _COLUMNS] for change in listed))
    if len(listed) < len(changes):
        print_line(f"{len(changes) - len(listed):,} more drifted only by a difference that recurs.")
    print_differences(new, is_full)
