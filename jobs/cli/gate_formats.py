"""The outcome of `check --since`, for a terminal, a pull request's comment, or GitHub's log."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from polydrift.jobs.cli.differences import place_of, print_differences, recurrences, repeated, tally
from polydrift.jobs.cli.output import print_line, printable

if TYPE_CHECKING:
    from polydrift.jobs.check_tree import TreeCheck
    from polydrift.scoring.differences import Difference

# GitHub takes comments of up to 65,536 characters.
_COMMENT_CHARACTERS = 60_000


def print_text(check: TreeCheck) -> None:
    print_differences(d for d in check.differences if not _is_remark(d))
    if check.differences:
        print_line()
    for line in (*_remarks(check.differences), _outcome(check)):
        print_line(line)


def print_markdown(check: TreeCheck) -> None:
    lines, lang = ["## Translations", "", _escaped(_outcome(check))], None
    for first, *repeats in recurrences(d for d in check.differences if not _is_remark(d)):
        if first.lang != lang:
            lang = first.lang
            lines += ["", f"### {_escaped(lang)}", ""]
        box = "[ ] " if first.flagged else "Not flagged: "
        lines.append(f"- {box}**{_escaped(place_of(first))}**: {_escaped(_told(first, repeats))}")
    if remarks := list(_remarks(check.differences)):
        lines += ["", "### Not translated", "", *(f"- {_escaped(line)}" for line in remarks)]
    size = 0
    for line in lines:
        if (size := size + len(line) + 1) > _COMMENT_CHARACTERS:
            print("\nThe rest is too long for a comment. `--format text` lists all.")
            return
        print(line)


def print_github(check: TreeCheck) -> None:
    """Workflow commands, which GitHub Actions shows at the lines that they name."""
    for first, *repeats in recurrences(d for d in check.differences if not _is_remark(d)):
        where = {
            "file": check.folder + (first.file or first.reference_file or ""),
            "line": first.line,
            "endLine": first.last_line,
            "title": f"{first.lang}: {first.kind}",
        }
        properties = ",".join(f"{k}={_encoded(str(v), '%:,')}" for k, v in where.items() if v)
        level = "error" if first.flagged else "notice"
        print(f"::{level} {properties}::{_encoded(_told(first, repeats), '%')}")
    for remark in _remarks(check.differences):
        print(f"::notice title=Not translated::{_encoded(remark, '%')}")
    print_line(_outcome(check))


def _is_remark(difference: Difference) -> bool:
    return difference.kind == "absent" and not difference.flagged


def _remarks(differences: Sequence[Difference]) -> Iterator[str]:
    """A new page is absent from every language, which takes one line to say."""
    langs: dict[str | None, list[str]] = {}
    for difference in filter(_is_remark, differences):
        langs.setdefault(difference.reference_file, []).append(difference.lang)
    return (f"{file} has no version in {', '.join(own)}." for file, own in langs.items())


def _outcome(check: TreeCheck) -> str:
    start = f"Files edited since {check.since[:10]}: {check.edited_files:,}."
    if check.passed:
        return f"{start} No translation has to change."
    langs = sorted({difference.lang for difference in check.differences if difference.flagged})
    return f"{start} {tally(check.differences)} To update: {', '.join(langs)}."


def _told(d: Difference, repeats: Sequence[Difference]) -> str:
    source = f"See {d.reference_file}:{d.reference_line}." if d.reference_line else ""
    return " ".join(filter(None, (d.message, source, repeated(repeats) if repeats else "")))


def _escaped(text: str) -> str:
    """A backslash would not stop a mention or a link, but a space of no width does."""
    text = re.sub(r"[\\`*_~\[\]<>&|$]", r"\\\g<0>", printable(text))
    return re.sub(r"[@#]|:(?=//)|\bwww(?=\.)", r"\g<0>&#8203;", text)


def _encoded(text: str, signs: str) -> str:
    return re.sub(f"[{signs}]", lambda sign: f"%{ord(sign[0]):02X}", printable(text))
