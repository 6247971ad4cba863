"""Differences in Markdown, for a pull request or a tracker."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from polydrift.jobs.cli.abridging import abridged
from polydrift.jobs.cli.differences import place_of, repeated
from polydrift.jobs.cli.output import printable

if TYPE_CHECKING:
    from polydrift.scoring.differences import Difference


def tasks(
    differences: Sequence[Difference], is_full: bool, hints: Collection[str] = ()
) -> Iterator[str]:
    """Yield an item for each difference, once if it recurs. The ids in `hints` get no box."""
    found = abridged(differences, is_full)
    for first, *repeats in found.shown:
        box = "Not flagged: " if first.difference_id in hints else "[ ] "
        yield f"- {box}**{escaped(place_of(first))}**: {escaped(told(first, repeats))}"
    yield from (f"- {escaped(note)}" for note in found.notes())


def told(d: Difference, repeats: Sequence[Difference]) -> str:
    """Return a difference's message, with the place in the source and those of its repeats."""
    source = f"See {d.reference_file}:{d.reference_line}." if d.reference_line else ""
    return " ".join(filter(None, (d.message, source, repeated(repeats) if repeats else "")))


def escaped(text: str) -> str:
    """Return Markdown that shows a text as it is."""
    text = re.sub(r"[\\`*_~\[\]<>&|$]", r"\\\g<0>", printable(text))
    # A backslash would not stop a mention or a link, but a space of no width does.
    return re.sub(r"[@#]|:(?=//)|\bwww(?=\.)", r"\g<0>&#8203;", text)
