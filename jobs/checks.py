"""Every check, with what it finds."""

from dataclasses import dataclass

from polydrift.checks.registry import all_checkers


@dataclass(frozen=True)
class CheckSummary:
    # What the column `check` holds, and `--disable` takes.
    id: str
    # What it reads: translation, catalogue or article.
    family: str
    # The `kind` of its differences.
    kind: str
    # Whether it can flag a version. The others only list what they find.
    flags: bool
    description: str


def checks() -> list[CheckSummary]:
    """Return every check."""
    return [
        CheckSummary(check.id, family, check.kind, bool(check.version_kind), check.description)
        for checker in all_checkers()
        for family in type(checker).__module__.split(".")[2:3]
        for check in checker.checks
    ]
