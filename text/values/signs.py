"""The minus sign before a value. `values` itself reads sizes, and leaves signs out."""

import re

from polydrift.text.values.value import Value

# A dash after a word or a figure joins them, as in "F-16" and "10 – 20". A currency may follow.
_MINUS = re.compile(
    r"(?:^|(?<=[\n(（:：=,，、$€£¥▲▼])|(?<=[^\d%°)] )|(?<=[A-Z])(?=−))"
    r"(?:[-－]|[−–] ?)(?:[A-Z]{0,2}[$€£¥])?\Z"
)
_REACH = 5


def signed_start(text: str, value: Value) -> int:
    """Return where a value starts in a text, with its minus sign if it has one."""
    sign = None if value.is_time else _MINUS.search(text, max(value.start - _REACH, 0), value.start)
    return sign.start() if sign else value.start
