"""Results on standard output. Whatever a title or text holds, it is printed as text."""

from __future__ import annotations

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic_core import to_jsonable_python
from rich.cells import cell_len

if TYPE_CHECKING:
    from polydrift.jobs.outcome import Outcome

# Control characters, line separators, and the marks that reorder what follows them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# A column may always be this wide.
_WIDE = 80


def write_any_script() -> None:
    """Files and pipes get UTF-8 under any code page. A terminal gets escapes for what it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def printable(text: str) -> str:
    """One line that cannot command a terminal."""
    return _UNPRINTABLE.sub(lambda c: " " if c[0] in "\n\t" else ascii(c[0])[1:-1], text)


def print_line(text: str = "") -> None:
    print(printable(text))


def print_json(value: Any) -> None:
    """Print dataclasses, models, lists and dictionaries."""
    text = json.dumps(to_jsonable_python(value, inf_nan_mode="null"), indent=2, ensure_ascii=False)
    print(re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda c: f"\\u{ord(c[0]):04x}", text))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers align right, and null is blank. Lines wrap only on a terminal."""
    rows = list(rows)
    numeric = [any(isinstance(row[n], int | float) for row in rows) for n in range(len(headers))]
    cells = [[printable(_cell(value)) for value in row] for row in [headers, *rows]]
    lines = _wrapped(cells, numeric) if sys.stdout.isatty() else _padded(cells, numeric)
    print("\n".join(line.rstrip() for line in lines))


def _widths(cells: list[list[str]]) -> list[int]:
    """A few cells that are much longer than the others of their column do not widen it."""
    widths = []
    for column in zip(*cells, strict=True):
        lengths = sorted(map(cell_len, column))
        longest = max(_WIDE, 2 * lengths[len(lengths) // 2])
        widths.append(max(length for length in lengths if length <= longest))
    return widths


def _padded(cells: list[list[str]], numeric: list[bool]) -> Iterator[str]:
    widths = _widths(cells)
    for row in cells:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        columns = zip(row, pads, numeric, strict=True)
        yield "  ".join(pad + cell if right else cell + pad for cell, pad, right in columns)


def _wrapped(cells: list[list[str]], numeric: list[bool]) -> list[str]:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    widths = [*_widths(cells)[:-1], None]
    for header, right, width in zip(cells[0], numeric, widths, strict=True):
        justify: Literal["right", "left"] = "right" if right else "left"
        table.add_column(Text(header), justify=justify, overflow="fold", max_width=width)
    for row in cells[1:]:
        table.add_row(*map(Text, row))
    console = Console()
    with console.capture() as captured:
        console.print(table)
    return captured.get().splitlines()


def _cell(value: Any) -> str:
    match value:
        case None | False:
            return ""
        case True:
            return "yes"
        case float():
            return f"{value:.3f}"
        case int():
            return f"{value:,}"
        case list():
            return ",".join(value)
    return str(value)


def counts(by_name: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in by_name.items()) or "nothing"


def print_outcome(outcome: Outcome, as_json: bool = False) -> None:
    if as_json:
        print_json(outcome)
        return
    print_line(f"{outcome.out} is done; it took {outcome.seconds:.1f} s.")
    print_line(f"  Views:    {counts(outcome.langs)}")
    print_line(f"  Rows:     {counts(outcome.rows)}")
    print_line(f"  Left out: {counts(outcome.left_out)}")
    if (update := outcome.update) and update.fitted_because:
        print_line(f"  Update:   The model was fitted anew, since {update.fitted_because}.")
    elif update:
        documents = {"measured": update.measured, "kept": update.kept, "removed": update.removed}
        moved = f"up to {max(update.moved.values(), default=0):.0%} of a language's versions"
        due = " A fresh fit is due." if update.fit_is_due else ""
        print_line(f"  Update:   documents {counts(documents)}")
        print_line(f"  Moved:    {moved} since the model was fitted.{due}")
