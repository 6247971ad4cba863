"""The outcome of a tree's check as workflow commands, which GitHub Actions shows at their lines."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from polydrift.jobs.cli.abridging import abridged, recurrences
from polydrift.jobs.cli.differences import place_of, repeated
from polydrift.jobs.cli.gate_formats import located, outcome, refusals, remarks
from polydrift.jobs.cli.output import print_line, printable

if TYPE_CHECKING:
    from polydrift.jobs.check_tree import TreeCheck
    from polydrift.scoring.differences import Difference

# GitHub shows so many of each level for a step, and drops the rest without a word.
_MOST_SHOWN = 10


class Lines(NamedTuple):
    # From the top of the repository.
    file: str
    first: int | None
    last: int | None


class _Annotation(NamedTuple):
    title: str
    messages: Sequence[str]
    lines: Lines | None = None
    langs: Sequence[str] = ()


def places(check: TreeCheck, d: Difference) -> list[Lines]:
    """Return a difference's lines in both files. Those that the pull request shows come first.

    GitHub shows a note beside the diff only if all of its lines are in the diff.
    """
    sides = (
        (d.file, d.line, d.last_line),
        (d.reference_file, d.reference_line, d.reference_last_line),
    )
    ranked = []
    for file, first, last in (side for side in sides if side[0]):
        distance = float("inf")
        if edits := check.edited_lines.get(file or ""):
            start, end = first or 1, last or first or 1
            after = bisect_left(edits, start, key=lambda edit: edit[1])
            near = edits[max(after - 1, 0) : after + 1]
            low, high = min(near, key=lambda edit: max(edit[0] - end, start - edit[1], 0))
            distance = max(low - end, start - high, 0)
            first, last = min(max(start, low), high), max(min(end, high), low)
        ranked.append((distance, Lines(f"{check.folder}{file}", first, last)))
    return [lines for _, lines in sorted(ranked, key=lambda own: own[0])]


def level_of(check: TreeCheck, d: Difference) -> str:
    """Return "error", "warning" or "notice"."""
    return "error" if d.flagged else "warning" if d.difference_id in check.advisory else "notice"


def print_github(check: TreeCheck, is_full: bool) -> None:
    others = {"error": ("Not checked", refusals), "notice": ("Not translated", remarks)}
    for level in "error", "warning", "notice":
        own = [d for d in located(check) if level_of(check, d) == level]
        found = list(_annotations(check, own, is_full))
        extra = []
        if level in others and (messages := list(others[level][1](check))):
            extra = [_Annotation(others[level][0], messages)]
        for annotation in extra + _fitted(found, _MOST_SHOWN - len(extra)):
            _print(level, annotation)
    print_line(outcome(check))


def _annotations(
    check: TreeCheck, differences: Sequence[Difference], is_full: bool
) -> Iterator[_Annotation]:
    """One for each place, so that an edit of a source is one note for all languages."""
    by_place: dict[Lines, list[list[Difference]]] = {}
    for group in recurrences(differences):
        by_place.setdefault(places(check, group[0])[0], []).append(group)
    for lines, groups in by_place.items():
        langs = [first.lang for first, *_ in groups]
        title = f"{', '.join(dict.fromkeys(langs))}: {groups[0][0].kind}"
        found = abridged((d for group in groups for d in group), is_full)
        messages = [
            f"{place_of(first)}: {first.message} {repeated(repeats) if repeats else ''}".strip()
            for first, *repeats in found.shown
        ]
        yield _Annotation(title, [*messages, *found.notes()], lines, langs)


def _fitted(found: Sequence[_Annotation], room: int) -> list[_Annotation]:
    """If there are too many, languages take turns, and the last note counts what is left."""
    if len(found) <= room:
        return list(found)
    left, shown, turns = list(found), [], Counter[str]()
    for _ in range(room - 1):
        shown.append(best := min(left, key=lambda own: min(turns[lang] for lang in own.langs)))
        left.remove(best)
        turns.update(best.langs)
    counts = Counter(lang for own in left for lang in own.langs)
    told = ", ".join(f"{lang} {n:,}" for lang, n in sorted(counts.items()))
    return [*shown, _Annotation("More differences", [f"{told}. The job's summary has more."])]


def _print(level: str, annotation: _Annotation) -> None:
    where = dict(zip(("file", "line", "endLine"), annotation.lines or (), strict=False))
    where["title"] = annotation.title
    properties = ",".join(f"{k}={_encoded(str(v), '%:,')}" for k, v in where.items() if v)
    print(f"::{level} {properties}::{'%0A'.join(_encoded(m, '%') for m in annotation.messages)}")


def _encoded(text: str, signs: str) -> str:
    return re.sub(f"[{signs}]", lambda sign: f"%{ord(sign[0]):02X}", printable(text))
