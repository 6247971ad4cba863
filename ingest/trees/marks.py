"""What travels through the parsers within the text, unseen by them and by the reader.

The marks are made of code points that Unicode sets aside for a program's internal use.
"""

import re
from urllib.parse import quote, unquote

_LINE, _TARGET, _END = "\ufdd0", "\ufdd1", "\ufdd2"
# Text to the parser of Markdown, so that a tag after it is not the first thing on its line.
NOTHING = "\ufdd3"
# An element that makes the line mark before it count, though no text follows.
BLOCK_END = "polydrift-end"
LINE_MARK = re.compile(rf"{_LINE}(\d+){_END}")
_TARGET_MARK = re.compile(rf"{_TARGET}([^{_END}]*){_END}")


def line_mark(line: int) -> str:
    return f"{_LINE}{line}{_END}"


def target_mark(target: str) -> str:
    """Part of a link's target, which is to vanish if it turns out to stand in no link."""
    return f"{_TARGET}{quote(target).replace('_', '%5F').replace('~', '%7E')}{_END}"


def without_targets(text: str) -> str:
    return _TARGET_MARK.sub("", text) if _TARGET in text else text


def link_target(attribute: str) -> str:
    """Return a link's target as it is written."""
    return _TARGET_MARK.sub(lambda mark: unquote(mark[1]), LINE_MARK.sub("", attribute)).strip()


def without_reserved(source: str) -> str:
    """So that no file can hold a mark of its own."""
    for reserved in _LINE, _TARGET, _END, NOTHING:
        source = source.replace(reserved, "\ufffd")
    return source
