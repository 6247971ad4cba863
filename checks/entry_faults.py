"""What each family of checks on catalogues returns. `checks.catalogue` makes findings of it."""

from collections.abc import Sequence
from typing import NamedTuple

from polydrift.align.entries.forms import Form
from polydrift.align.entries.pairing import EntryPair
from polydrift.checks.interface import BREAKS, CERTAIN

# The `kind` of a check's differences, and that of the versions that it flags.
MISSING, CHANGED = ("missing", "missing_content"), ("changed", "changed_content")
# The log odds of a message that is shown wrongly. That is worse than a gap, and short of a crash.
MISLEADS = (CERTAIN + BREAKS) / 2
FAILS = "It would fail at run time."


class Fault(NamedTuple):
    entry: EntryPair
    check: str
    log_odds: float
    # What follows "The de entry “open”".
    message: str
    # The forms that it lies in. By default, the last on each side.
    form: Form | None = None
    source: Form | None = None
    # Characters of the source's form, and of the translation's.
    lost: Sequence[tuple[int, int]] = ()
    gained: Sequence[tuple[int, int]] = ()


def written(form: Form, spans: Sequence[tuple[int, int]]) -> list[str]:
    """Return the text of some spans of a form."""
    return [form.text[start:end] for start, end in spans]


def some_numbers(numbers: Sequence[int]) -> str:
    """Return the first few numbers of a plural form, for a message."""
    return ", ".join(map(str, numbers[:3])) + "…" * (len(numbers) > 3)
