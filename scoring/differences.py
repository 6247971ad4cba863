"""The rows of `differences/`: where versions differ, and what to do about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b
from json import dumps
from typing import TYPE_CHECKING, TypedDict

# Commands that only read differences are not to load the checkers.
if TYPE_CHECKING:
    from polydrift.checks.interface import Check, Finding
    from polydrift.text.documents import View


class Span(TypedDict):
    start: int
    end: int


@dataclass(frozen=True)
class Difference:
    """docs/tables.md says what each field holds."""

    doc_id: str
    lang: str
    reference_lang: str
    kind: str
    confidence: float
    flagged: bool
    message: str
    section: str | None
    text: str | None
    start: int | None
    end: int | None
    file: str | None
    line: int | None
    last_line: int | None
    reference_text: str | None
    reference_start: int | None
    reference_end: int | None
    reference_file: str | None
    reference_line: int | None
    reference_last_line: int | None
    difference_id: str
    # The same for one difference wherever it recurs, in any page of its language.
    recurrence_id: str
    # The id of the check that found it, such as `code_line`.
    check: str
    # The characters of `reference_text` that were lost, and those of `text` that were gained.
    lost: list[Span] | None = None
    gained: list[Span] | None = None
    # The lines of each file, as they are written.
    markup: str | None = None
    reference_markup: str | None = None


def difference_of(
    finding: Finding,
    check: Check,
    confidence: float,
    flagged: bool,
    views: Mapping[tuple[str, str], View],
    seen: Counter[str],
) -> Difference:
    """Return a finding's row. `seen` counts equal differences, to give each its own id."""
    view, reference = (
        views.get((finding.doc_id, n)) for n in (finding.lang, finding.reference_lang)
    )
    here, there = finding.place, finding.reference_place
    identity = [here.text, there.text] if finding.identity is None else finding.identity
    recurrence_id = _name("r", finding.lang, check.id, identity)
    in_document = _name("d", finding.doc_id, recurrence_id)
    if finding.pattern is not None:
        recurrence_id = _name("r", finding.lang, check.id, finding.pattern)
    seen[in_document] += 1
    return Difference(
        finding.doc_id,
        finding.lang,
        finding.reference_lang,
        check.kind,
        confidence,
        flagged,
        finding.message,
        # What a version lacks has its heading in the reference.
        (there.section or here.section) if here.text is None else (here.section or there.section),
        here.text,
        here.start,
        here.end,
        view.file if view else None,
        here.line,
        here.last_line,
        there.text,
        there.start,
        there.end,
        there.file or (reference.file if reference else None),
        there.line,
        there.last_line,
        _name("d", in_document, seen[in_document]),
        recurrence_id,
        check.id,
        [Span(start=start, end=end) for start, end in there.spans],
        [Span(start=start, end=end) for start, end in here.spans],
        view.markup(here) if view else None,
        quoted.markup(there) if (quoted := view if there.file else reference) else None,
    )


def _name(letter: str, *parts: object) -> str:
    """Letters lead, so that no spreadsheet takes it for a number."""
    return f"{letter}x{blake2b(dumps(parts).encode(), digest_size=8).hexdigest()}"
