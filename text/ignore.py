"""The rules of `--ignore`."""

import re
from collections.abc import Sequence


def matches_any(rules: Sequence[str], text: str | None) -> bool:
    """Return whether the text holds a match of one of the regular expressions."""
    return bool(text) and any(re.search(rule, text or "") for rule in rules)
