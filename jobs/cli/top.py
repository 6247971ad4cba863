import csv
import io
import re
import sys
from typing import Annotated, Any

import typer

from polydrift import jobs
from polydrift.jobs.cli.flags import JsonOption, RunArgument, with_flags
from polydrift.jobs.cli.output import print_json, print_line, print_table, printable
from polydrift.pipeline.settings.reading import TopSettings
from polydrift.storage.errors import InputError

_COLUMNS = ("doc_id", "title", "priority", "kind", "outlier_lang", "finding")
_CSV_COLUMNS = (
    *("rank", "doc_id", "title", "verdict", "note", "priority", "flagged", "kind", "outlier_lang"),
    *("finding", "langs", "n_tokens", "divergence", "mismatch", "score", "fingerprint"),
)
_CsvOption = Annotated[
    bool, typer.Option("--csv", help="Print CSV for a spreadsheet, with a column for verdicts.")
]


@with_flags(TopSettings)
def command(
    run: RunArgument, as_json: JsonOption = False, as_csv: _CsvOption = False, **settings: Any
) -> None:
    """List the documents most worth reading."""
    if as_json and as_csv:
        raise InputError("--json and --csv cannot go together. Choose one.")
    rows = jobs.top(run, **settings)
    (print_json if as_json else _print_csv if as_csv else print_top)(rows)


def print_top(rows: list[dict[str, Any]]) -> None:
    if rows:
        print_table(_COLUMNS, ([row[name] for name in _COLUMNS] for row in rows))
    else:
        print_line("No document is left to read.")


def _print_csv(rows: list[dict[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_CSV_COLUMNS)
    for rank, row in enumerate(rows, 1):
        writer.writerow(_csv_cell((row | {"rank": rank}).get(name)) for name in _CSV_COLUMNS)
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    sys.stdout.buffer.write(text.getvalue().encode("utf-8" if sys.stdout.isatty() else "utf-8-sig"))


def _csv_cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    match value:
        case str():
            return re.sub(r"^(?=[\s'=+@-])", "'", printable(value))
        case list():
            return _csv_cell(" ".join(value))
        case float():
            return round(value, 4)
    return value
