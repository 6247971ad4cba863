"""The rules of `--ignore`: Python's regular expressions, matched so that none can hang a job.

RE2 matches in linear time. A rule that it cannot express runs in a backtracking engine, under a
time limit.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from polydrift.storage.errors import InputError

_SECONDS = 1.0
_CLASS_OR_ESCAPE = re.compile(r"\[\^?\]?(?:\\.|[^\]\\])*+\]|\\.", re.S)
# In RE2 these escapes cover only ASCII.
_UNICODE = {"w": r"\pL\pN_", "d": r"\p{Nd}", "s": r"\s\v\x1c-\x1f\x85\pZ"}
# What RE2 would accept and read differently, once those escapes are spelled out.
_READ_DIFFERENTLY = re.compile(r"\\[bBWDS]|\{,|\[:")


def matches_any(rules: Sequence[str], text: str | None) -> bool:
    """Return whether the text holds a match of one of the regular expressions."""
    return bool(text) and any(_searcher(rule)(text or "") for rule in rules)


@cache
def _searcher(rule: str) -> Callable[[str], object]:
    import re2
    import regex

    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    spelled_out = _CLASS_OR_ESCAPE.sub(_for_all_scripts, rule)
    if not _READ_DIFFERENTLY.search(spelled_out):
        with suppress(re2.error):
            return partial(re2.compile(spelled_out, options).search)
    return partial(_search_within_limit, regex.compile(rule))


def _for_all_scripts(found: re.Match[str]) -> str:
    written = found[0]
    if written[0] == "[":
        return re.sub(r"\\(.)", lambda escape: _UNICODE.get(escape[1], escape[0]), written)
    members = _UNICODE.get(written[1].lower())
    return f"[{'^' * written[1].isupper()}{members}]" if members else written


def _search_within_limit(rule: Any, text: str) -> object:
    try:
        return rule.search(text, timeout=_SECONDS)
    except TimeoutError:
        raise InputError(
            f"--ignore '{rule.pattern}' takes over a second on a text of {len(text):,} characters. "
            r"Write it without \b, lookarounds and backreferences, or without nested repeats."
        ) from None
