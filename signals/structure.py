"""What a translation keeps of its source: bulk, sentences, sections, code blocks and numbers."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from polydrift.signals.anchors.spelling import NUMBER, digits, regroup_digits

_FENCED = re.compile(
    r"^[ \t]*(`{3,}|~{3,})[^`\n]*\n(.*?)(?:^[ \t]*\1[`~]*[ \t\r]*$|\Z)", re.M | re.S
)
_HEADING = re.compile(r"^#{1,6} +\S", re.M)
_VERSION = re.compile(r"\d+(?:\.\d+)+")
# It opens with one set of characters, which `re` scans for quickly.
_SENTENCE_END = re.compile(r"""[.!?؟।。！？](?:(?<=[。！？])|["'”’»)]{0,3}(?: |$))""")
# Of thousands, or of lakhs as in 1,00,000.
_GROUPING = re.compile(r"\D(?=(?:\d\d,){0,4}\d{3}(?!\d))")
_SHOWN_NUMBERS = 3


class Page(NamedTuple):
    prose: str  # on one line, without code
    code_blocks: list[str]
    n_headings: int
    n_sentences: int


class Losses(NamedTuple):
    """A translation against its source."""

    lost_sections: int = 0
    lost_code_blocks: int = 0
    # The share of the source's numbers that it lacks, drawn towards 0 where there are few.
    lost_numbers: float = 0.0
    # Numbers that gave way to others, in words; empty if there are none.
    changed_numbers: str = ""
    changed_versions: str = ""


def page(text: str, code_blocks: Sequence[str] | None, headings: Sequence[int] | None) -> Page:
    """A view from a documentation tree comes with its structure. Others may hold Markdown."""
    fenced = []
    if "```" in text or "~~~" in text:
        fenced = [match[2] for match in _FENCED.finditer(text)]
        text = _FENCED.sub("", text)
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    n_headings = sum(map(bool, map(_HEADING.match, lines))) if headings is None else len(headings)
    prose, code = " ".join(lines), [*(code_blocks or ()), *fenced]
    return Page(prose, code, n_headings, len(_SENTENCE_END.findall(prose)))


def bulk(view: Page) -> int:
    """How much a view says. Compressed, a text has much the same size in any script."""
    data = view.prose.encode()
    head = data[:4000]
    return len(zlib.compress(head, 1)) * max(len(data), 1) // max(len(head), 1)


def losses(source: Page, translation: Page) -> Losses:
    theirs, ours = _numbers(source), _numbers(translation)
    lost = [written for value, written in theirs.items() if value not in ours]
    new = [written for value, written in ours.items() if value not in theirs]
    return Losses(
        max(0, source.n_headings - translation.n_headings),
        max(0, len(source.code_blocks) - len(translation.code_blocks)),
        len(lost) / (len(theirs) + 4),
        _changes(lost, new),
        _changes(*([n for n in numbers if _VERSION.fullmatch(n)] for numbers in (lost, new))),
    )


def _numbers(view: Page) -> dict[str, str]:
    text = regroup_digits("\n".join([view.prose, *view.code_blocks]))
    return {_value(number): number for number in dict.fromkeys(NUMBER.findall(text))}


def _value(number: str) -> str:
    """`1,234.5` and `1.234,5` are one value, and `1.10.2` and `11.0.2` are two."""
    whole, *parts = re.findall(r"\d+", _GROUPING.sub("", number))
    return ".".join([digits(whole), *(digits(part).zfill(len(part)) for part in parts)])


def _changes(lost: list[str], new: list[str]) -> str:
    if not lost or not new:
        return ""
    return f"{', '.join(new[:_SHOWN_NUMBERS])} for {', '.join(lost[:_SHOWN_NUMBERS])}"
