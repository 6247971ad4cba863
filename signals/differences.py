"""The rows of `differences/`: where versions differ, and what to do about it."""

from dataclasses import dataclass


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
    # The name of the signal's finding, such as `code_line`.
    check: str
