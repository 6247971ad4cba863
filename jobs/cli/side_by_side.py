"""A comparison in a terminal: the source on the left, and its translation on the right."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from polydrift.jobs.cli.differences import headline, marked, marked_texts, tally
from polydrift.jobs.cli.output import print_line, printable

if TYPE_CHECKING:
    from polydrift.jobs.compare import Comparison
    from polydrift.scoring.differences import Difference
    from polydrift.text.documents import Spans

# Of output that goes to a file or a pipe.
_WIDTH = 100


def print_comparison(comparison: Comparison) -> None:
    console = Console(width=None if sys.stdout.isatty() else _WIDTH)
    for difference in comparison.differences:
        print_line(headline(difference))
        with console.capture() as captured:
            console.print(
                _sides(difference, comparison.new_words.get(difference.difference_id, {}))
            )
        print("\n".join(line.rstrip() for line in captured.get().splitlines()), end="\n\n")
    print_line(tally(comparison.differences) if comparison.differences else "No difference found.")


def _sides(d: Difference, new_words: dict[str, Spans]) -> Table:
    table = Table(box=None, show_header=False, expand=True, pad_edge=False)
    cells = []
    there, here = marked_texts(d)
    for lang, line, text in (d.reference_lang, d.reference_line, there), (d.lang, d.line, here):
        table.add_column(justify="right", style="dim", min_width=len(lang) + 6, no_wrap=True)
        table.add_column(ratio=1, overflow="fold")
        # The check's own spans are exact, and the words that seem new are only an estimate.
        lines = marked(text, [] if d.lost or d.gained else new_words.get(lang, [])).split("\n")
        words = "\n".join(map(printable, lines))
        cells += [Text(f"{lang}:{line}" if line else lang)]
        cells += [Text(words) if text else Text("(nothing)", "dim")]
    table.add_row(*cells)
    return table
