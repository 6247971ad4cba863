"""A comparison in a terminal: the source on the left, and its translation on the right."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from polydrift.jobs.cli.abridging import abridged
from polydrift.jobs.cli.differences import excerpt, headline, marked, marked_texts, repeated, tally
from polydrift.jobs.cli.output import print_line, printable

if TYPE_CHECKING:
    from polydrift.jobs.compare import Comparison
    from polydrift.scoring.differences import Difference
    from polydrift.text.documents import Spans

# Of output that goes to a file or a pipe.
_WIDTH = 100
# Characters of each side's text, unless all is asked for.
_QUOTED = 1200


def print_comparison(comparison: Comparison, is_full: bool) -> None:
    found = abridged(comparison.differences, is_full)
    for first, *repeats in found.shown:
        print_line(headline(first))
        print(*_sides(first, comparison.new_words.get(first.difference_id, {}), is_full), sep="\n")
        if repeats:
            print_line(repeated(repeats))
        print_line()
    for note in found.notes():
        print_line(note)
    print_line(tally(comparison.differences) if comparison.differences else "No difference found.")


def _sides(d: Difference, new_words: dict[str, Spans], is_full: bool) -> list[str]:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, show_header=False, expand=True, pad_edge=False)
    cells = []
    there, here = marked_texts(d)
    for lang, line, text in (d.reference_lang, d.reference_line, there), (d.lang, d.line, here):
        table.add_column(justify="right", style="dim", min_width=len(lang) + 6, no_wrap=True)
        table.add_column(ratio=1, overflow="fold")
        # The check's own spans are exact, and the words that seem new are only an estimate.
        shown = marked(text, [] if d.lost or d.gained else new_words.get(lang, []))
        lines = (shown if is_full else excerpt(shown, _QUOTED)).split("\n")
        words = "\n".join(map(printable, lines))
        cells += [Text(f"{lang}:{line}" if line else lang)]
        cells += [Text(words) if text else Text("(nothing)", "dim")]
    table.add_row(*cells)
    console = Console(width=None if sys.stdout.isatty() else _WIDTH)
    with console.capture() as captured:
        console.print(table)
    return [line.rstrip() for line in captured.get().splitlines()]
