import csv
import io
import re
import sys
from dataclasses import fields
from itertools import chain
from typing import Annotated, Any, NamedTuple

import typer

from polydrift import jobs
from polydrift.jobs.cli.abridging import recurrences
from polydrift.jobs.cli.differences import print_differences
from polydrift.jobs.cli.flags import FullOption, JsonOption, RunArgument, with_flags
from polydrift.jobs.cli.output import print_json, print_line, print_table, printable
from polydrift.jobs.cli.wikitable import wikitable
from polydrift.pipeline.settings.reading import SCREENFUL, TopSettings
from polydrift.scoring.differences import Difference
from polydrift.storage.errors import InputError


class _Listing(NamedTuple):
    if_empty: str
    columns: str
    csv_columns: str


_PLACES = "section file line text reference_lang reference_file reference_line reference_text"
_DOCUMENTS = _Listing(
    "No document is left to read.",
    "doc_id title priority kind outlier_lang finding",
    "rank doc_id title verdict note priority flagged kind outlier_lang finding langs n_tokens "
    "divergence mismatch score fingerprint",
)
_VERSIONS = _Listing(
    "No flagged version is left to read.",
    "doc_id lang title file priority kind finding",
    "rank doc_id lang title file verdict note priority kind finding fingerprint",
)
_DIFFERENCES = _Listing(
    "No flagged difference is left to read.",
    "doc_id lang title confidence message",
    f"rank doc_id lang verdict note confidence kind message {_PLACES} difference_id",
)
_GAPS = _Listing(
    "No gap is left to fill.",
    "doc_id lang reference_lang size confidence kind message",
    f"rank doc_id lang verdict note size confidence kind message {_PLACES} difference_id",
)
_OUTDATED = _Listing(
    "No figure is outdated.",
    "lang title field value as_of reference_lang reference_value reference_as_of",
    "rank doc_id lang title url field value as_of years_behind reference_lang reference_field "
    "reference_value reference_as_of",
)
# Recurrences are counted among so many of the surest differences.
_MOST_COUNTED = 10_000
# Excel refuses a cell of more than 32,767 UTF-16 units.
_LONGEST_CELL = 16_000
_CsvOption = Annotated[
    bool, typer.Option("--csv", help="Print CSV for a spreadsheet, with a column for verdicts.")
]
_WikitableOption = Annotated[
    bool, typer.Option("--wikitable", help="Print a MediaWiki table, for a project page.")
]


@with_flags(TopSettings)
def command(
    run: RunArgument,
    as_json: JsonOption = False,
    full: FullOption = False,
    as_csv: _CsvOption = False,
    as_wikitable: _WikitableOption = False,
    **settings: Any,
) -> None:
    """List the documents, versions or differences most worth reading, gaps, or outdated figures."""
    formats = {"--json": as_json, "--csv": as_csv, "--wikitable": as_wikitable}
    if len(chosen := [flag for flag in formats if formats[flag]]) > 1:
        raise InputError(f"{chosen[0]} and {chosen[1]} cannot go together. Choose one.")
    asked = TopSettings.load(**settings)
    listing = _listing(asked)
    if listing is _DIFFERENCES and not chosen:
        _print_floods_once(run, asked, settings, full)
        return
    rows = jobs.top(run, **settings)
    if as_json:
        print_json(rows)
    elif as_csv:
        _print_csv(rows, listing.csv_columns.split())
    elif as_wikitable:
        print(*wikitable(_columns(rows, listing), rows), sep="\n")
    else:
        print_top(rows, listing)


def _print_floods_once(
    run: str, asked: TopSettings, settings: dict[str, Any], is_full: bool
) -> None:
    """A difference that recurs takes one place in the list, and is counted beyond its limit."""
    limit = asked.limit or (None if asked.lang else SCREENFUL)
    wider: dict[str, Any] = settings | {"limit": limit and max(limit, _MOST_COUNTED)}
    rows = jobs.top(run, **wider)
    names = [field.name for field in fields(Difference)]
    groups = recurrences(Difference(**{name: row[name] for name in names}) for row in rows)
    print_differences(chain.from_iterable(groups[:limit]), is_full or bool(asked.limit))
    if not rows:
        print_line(_DIFFERENCES.if_empty)


def _listing(settings: TopSettings) -> _Listing:
    if settings.outdated:
        return _OUTDATED
    if settings.gaps or settings.differences:
        return _GAPS if settings.gaps else _DIFFERENCES
    return _VERSIONS if settings.lang else _DOCUMENTS


def print_top(rows: list[dict[str, Any]], listing: _Listing = _DOCUMENTS) -> None:
    if not rows:
        print_line(listing.if_empty)
        return
    columns = _columns(rows, listing)
    print_table(columns, ([_shown(row, name) for name in columns] for row in rows))


def _columns(rows: list[dict[str, Any]], listing: _Listing) -> list[str]:
    columns = listing.columns.split()
    if listing is _VERSIONS:
        # A file's path holds the document's id and title.
        unwanted = ("doc_id", "title") if all(row["file"] for row in rows) else ("file",)
        columns = [name for name in columns if name not in unwanted]
    if rows and "refitted" in rows[0] and "priority" in columns:
        columns.insert(columns.index("priority"), "refitted")
    return columns


def _shown(row: dict[str, Any], name: str) -> Any:
    """A year has no mark between its thousands."""
    return str(row[name]) if name.endswith("as_of") else row[name]


def _print_csv(rows: list[dict[str, Any]], columns: list[str]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for rank, row in enumerate(rows, 1):
        writer.writerow(_csv_cell((row | {"rank": rank}).get(name)) for name in columns)
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    sys.stdout.buffer.write(text.getvalue().encode("utf-8" if sys.stdout.isatty() else "utf-8-sig"))


def _csv_cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    match value:
        case str():
            text = re.sub(r"^(?=[\s'=+@-])", "'", printable(value))
            return text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
        case list():
            return _csv_cell(" ".join(value))
        case float():
            return round(value, 4)
    return value
