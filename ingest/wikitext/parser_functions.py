"""MediaWiki's parser functions that need nothing but their arguments."""

import re
from collections.abc import Callable, Iterable

from polydrift.ingest.wikitext.expressions import calculate
from polydrift.ingest.wikitext.markers import BLANK, EQUALS, ERROR, UNKNOWN

# The argument at a position, or "". A branch that is not taken is never asked for.
Parts = Callable[[int], str]

_NUMBER = re.compile(r"[-+]?[0-9]++\.?[0-9]*+")
_DIGIT = re.compile(r"\d")
_PASSING_ON = {"#ifexist", "defaultsort", "displaytitle", "#coordinates"}
_NOTHING = BLANK + "\n"
_WIDEST_PADDING = 500


def chosen_case(wanted: str, cases: Iterable[tuple[str, bool]]) -> int | None:
    """Return the case that a `#switch` shows, given each label and whether it has a result."""
    matched = is_default = False
    default = last = None
    for index, (label, has_result) in enumerate(cases):
        matched |= _same(label, wanted)
        is_default |= label == "#default"
        if has_result and matched:
            return index
        if is_default and has_result:
            default, is_default = index, False
        last = None if has_result else index
    return default if last is None else last


def switch(wanted: str, *cases: str) -> str:
    """Return what `#switch` shows."""
    split = [case.partition("=") for case in cases]
    index = chosen_case(wanted, [(label.strip(), bool(equals)) for label, equals, _ in split])
    return "" if index is None else split[index][2 if split[index][1] else 0].strip()


def _same(a: str, b: str) -> bool:
    return a == b or bool(_NUMBER.fullmatch(a) and _NUMBER.fullmatch(b) and float(a) == float(b))


def _expr(part: Parts) -> str:
    result = calculate(part(0).replace(EQUALS, "="))
    return ERROR if result is None else result


def _ifexpr(part: Parts) -> str:
    result = _expr(part)
    return result if result == ERROR else part(2 if result in ("", "0") else 1)


def _padding(part: Parts) -> str:
    width = int(digits) if (digits := part(1)).isdecimal() and len(digits) < 9 else 0
    missing = max(min(width, _WIDEST_PADDING) - len(part(0)), 0)
    return ((part(2) or "0")[:missing] * missing)[:missing]


def _figure(part: Parts) -> str:
    """Words in the place of a figure are a wrong guess at a template that looks it up."""
    return part(0) if not part(0) or _DIGIT.search(part(0)) else UNKNOWN


def is_undecided(name: str, part: Parts) -> bool:
    """Return whether a function's result depends on something that only the wiki knows."""
    if name in _PASSING_ON:
        return False
    return UNKNOWN in part(0) or (name == "#ifeq" and UNKNOWN in part(1))


def _first(part: Parts) -> str:
    return part(0)


FUNCTIONS: dict[str, Callable[[Parts], str]] = {
    **dict.fromkeys(("formatnum", "zahlenformat", "formatnombre", "форматировать число"), _figure),
    **dict.fromkeys(("#formatdate", "#dateformat", "bidi"), _first),
    **dict.fromkeys(("defaultsort", "displaytitle", "#coordinates"), lambda _: ""),
    **dict.fromkeys(("#property", "#statements"), lambda _: UNKNOWN),
    "ns": lambda part: "" if part(0) == "0" else part(0),
    "padleft": lambda part: _padding(part) + part(0),
    "padright": lambda part: part(0) + _padding(part),
    "lc": lambda part: part(0).lower(),
    "uc": lambda part: part(0).upper(),
    "lcfirst": lambda part: part(0)[:1].lower() + part(0)[1:],
    "ucfirst": lambda part: part(0)[:1].upper() + part(0)[1:],
    "plural": lambda part: part(1) if part(0) == "1" else part(2) or part(1),
    "grammar": lambda part: part(1),
    "#expr": _expr,
    "#if": lambda part: part(1 if part(0).strip(_NOTHING) else 2),
    "#ifeq": lambda part: part(2 if _same(part(0), part(1)) else 3),
    "#ifexpr": _ifexpr,
    "#iferror": lambda part: part(1) if ERROR in part(0) else part(2) or part(0),
    # The usual choice is between a link and the same words without one.
    "#ifexist": lambda part: part(1),
    "#tag": lambda part: part(1) if part(0).lower() in ("poem", "span", "blockquote") else "",
}
