"""Differences in a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from polydrift.jobs.cli.abridging import abridged
from polydrift.jobs.cli.output import print_line

if TYPE_CHECKING:
    from polydrift.scoring.differences import Difference

# Characters of each side's text. `--json` has all of it.
_QUOTED = 300
_PLACES_NAMED = 3

# What to show in the place of a text that has no spans, by `difference_id` and language.
Quotes = Mapping[tuple[str, str], str]


def print_differences(
    differences: Iterable[Difference], is_full: bool, quotes: Quotes | None = None
) -> None:
    """Print each after a blank line. One that recurs is shown once, with its count."""
    found = abridged(differences, is_full)
    for first, *repeats in found.shown:
        print_line()
        _print_difference(first, repeats, quotes or {})
    for note in ("", *found.notes()) if found.left_out else ():
        print_line(note)


def marked(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """With brackets around the spans, which are in order. Neighbours share a pair."""
    pieces, done = [], 0
    for start, end in spans:
        if end > done:
            pieces += [text[done:start], "⟦", text[max(start, done) : end], "⟧"]
            done = end
    return re.sub(r"⟧(\W{0,3})⟦", r"\1", "".join(pieces)) + text[done:]


def marked_texts(d: Difference) -> tuple[str, str]:
    """Return the reference's text with what was lost in brackets, and the version's likewise."""
    there, here = (
        marked(text or "", sorted((span["start"], span["end"]) for span in spans or ()))
        for text, spans in ((d.reference_text, d.lost), (d.text, d.gained))
    )
    return there, here


def headline(d: Difference) -> str:
    sureness = f"{d.confidence:.2f}" + ("" if d.flagged else ", not flagged")
    return f"{place_of(d)}: {d.kind} ({sureness}): {d.message}"


def repeated(repeats: Sequence[Difference]) -> str:
    named = ", ".join(map(place_of, repeats[:_PLACES_NAMED]))
    more = ", ..." if len(repeats) > _PLACES_NAMED else ""
    return f"The same in {len(repeats) + 1:,} places. The others: {named}{more}"


def tally(differences: Sequence[Difference]) -> str:
    flagged = sum(difference.flagged for difference in differences)
    return f"Differences flagged: {flagged:,} of {len(differences):,}."


def _print_difference(d: Difference, repeats: Sequence[Difference], quotes: Quotes) -> None:
    print_line(headline(d))
    if d.section:
        print_line(f"  Section: {_quoted(d.section)}")
    there, here = marked_texts(d)
    for lang, file, line, last_line, text in (
        (d.reference_lang, d.reference_file, d.reference_line, d.reference_last_line, there),
        (d.lang, d.file, d.line, d.last_line, here),
    ):
        if text:
            quote = text if d.lost or d.gained else quotes.get((d.difference_id, lang), text)
            print_line(f"  {_lines(file or lang, line, last_line)}: {_quoted(quote)}")
    if repeats:
        print_line(f"  {repeated(repeats)}")


def place_of(d: Difference) -> str:
    """`file:line`, as editors and terminals link it; without a file, the document and language."""
    return _lines(d.file, d.line, None) if d.file else f"{d.doc_id} ({d.lang})"


def _lines(name: str, line: int | None, last_line: int | None) -> str:
    if not line:
        return name
    return f"{name}:{line}" + (f"-{last_line}" if last_line and last_line > line else "")


def _quoted(text: str) -> str:
    return excerpt(" ".join(text.split()), _QUOTED)


def excerpt(text: str, length: int) -> str:
    """Return at most about so many characters, from around the first that are marked."""
    if len(text) > length and (start := text.find("⟦") - length // 2) > 0:
        text = "…" + text[start:]
    if len(text) <= length:
        return text
    text = text[: length - 1] + "…"
    return text + "⟧" if text.rfind("⟦") > text.rfind("⟧") else text
