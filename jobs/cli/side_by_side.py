"""A comparison in a terminal: the source on the left, and its translation on the right."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from polydrift.jobs.cli.differences import headline, tally
from polydrift.jobs.cli.output import print_line, printable

if TYPE_CHECKING:
    from polydrift.jobs.compare import Comparison
    from polydrift.signals.differences import Difference

# Of output that goes to a file or a pipe.
_WIDTH = 100


def print_comparison(comparison: Comparison) -> None:
    console = Console(width=None if sys.stdout.isatty() else _WIDTH)
    for difference in comparison.differences:
        print_line(headline(difference))
        with console.capture() as captured:
            console.print(_sides(difference))
        print("\n".join(line.rstrip() for line in captured.get().splitlines()), end="\n\n")
    print_line(tally(comparison.differences) if comparison.differences else "No difference found.")


def _sides(d: Difference) -> Table:
    table = Table(box=None, show_header=False, expand=True, pad_edge=False)
    cells = []
    for lang, line, text in (
        (d.reference_lang, d.reference_line, d.reference_text),
        (d.lang, d.line, d.text),
    ):
        table.add_column(justify="right", style="dim", min_width=len(lang) + 6, no_wrap=True)
        table.add_column(ratio=1, overflow="fold")
        words = "\n".join(map(printable, (text or "").split("\n")))
        cells += [Text(f"{lang}:{line}" if line else lang)]
        cells += [Text(words) if text else Text("(nothing)", "dim")]
    table.add_row(*cells)
    return table
