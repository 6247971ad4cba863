"""The outcome of a tree's check, for a terminal or for a pull request's comment."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from polydrift.jobs.cli.differences import print_differences, tally
from polydrift.jobs.cli.markdown import escaped, tasks
from polydrift.jobs.cli.output import print_line
from polydrift.text.quoting import listed

if TYPE_CHECKING:
    from polydrift.jobs.check_tree import TreeCheck
    from polydrift.scoring.differences import Difference

# GitHub takes comments of up to 65,536 characters.
_COMMENT_CHARACTERS = 60_000


def print_text(check: TreeCheck, is_full: bool) -> None:
    print_differences(located(check), is_full)
    if check.differences:
        print_line()
    for line in (*remarks(check), *refusals(check), outcome(check)):
        print_line(line)
    if not check.passed and any(d.flagged for d in located(check)):
        print_line("If a translation is right as it is, record that with `polydrift accept`.")


def print_markdown(check: TreeCheck, is_full: bool) -> None:
    """Each language gets an equal share of a comment's room."""
    print(f"## Translations\n\n{escaped(outcome(check))}")
    hints = {d.difference_id for d in check.differences if not d.flagged} - {*check.advisory}
    sections = {"Not checked": [f"- {escaped(line)}" for line in refusals(check)]}
    for lang, own in groupby(located(check), lambda d: d.lang):
        sections[escaped(lang)] = list(tasks(list(own), is_full, hints))
    sections["Not translated"] = [f"- {escaped(line)}" for line in remarks(check)]
    sections = {heading: lines for heading, lines in sections.items() if lines}
    for heading, lines in sections.items():
        print(f"\n### {heading}\n")
        room = _COMMENT_CHARACTERS // len(sections)
        for n, line in enumerate(lines):
            if (room := room - len(line) - 1) < 0:
                print(f"- And {len(lines) - n:,} more. `--format text --full` lists all.")
                break
            print(line)


def located(check: TreeCheck) -> list[Difference]:
    """Return the differences that are listed one by one."""
    return [d for d in check.differences if d.flagged or d.kind != "absent"]


def remarks(check: TreeCheck) -> Iterator[str]:
    """Yield a line for each new page, however many languages lack it, and one for lone files."""
    langs: dict[str | None, list[str]] = {}
    for d in check.differences:
        if d.kind == "absent" and not d.flagged:
            langs.setdefault(d.reference_file, []).append(d.lang)
    yield from (f"{file} has no version in {', '.join(own)}." for file, own in langs.items())
    if lone := [file for file in check.unpaired if file not in langs]:
        yield f"Edited, and with no counterpart to compare: {listed(lone)}."


def refusals(check: TreeCheck) -> Iterator[str]:
    """Yield a line for each reason for which files were not checked."""
    files: dict[str, list[str]] = {}
    for own in check.unchecked:
        files.setdefault(own.reason, []).append(own.file)
    return (f"Not checked: {listed(own)}: {reason}." for reason, own in files.items())


def outcome(check: TreeCheck) -> str:
    """Return what was compared and what came of it."""
    counts = (
        f"source files {check.compared_sources:,}, translations {check.compared_translations:,}"
    )
    if check.since:
        start = (
            f"Files edited since {check.since[:10]}: {check.edited_files:,}. Compared: {counts}."
        )
    else:
        start = f"Compared the whole tree: {counts}."
    advisory, told = set(check.advisory), [start]
    if flagged := {d.lang for d in check.differences if d.flagged}:
        told.append(f"{tally(check.differences)} To update: {', '.join(sorted(flagged))}.")
    if later := {d.lang for d in check.differences if d.difference_id in advisory}:
        told.append(f"To update later: {', '.join(sorted(later))}.")
    if check.unchecked:
        told.append(f"Files that could not be checked: {len(check.unchecked):,}.")
    if not told[1:]:
        has_compared = check.compared_translations
        told.append(
            "No translation has to change." if has_compared else "No translated file was edited."
        )
    return " ".join(told)
