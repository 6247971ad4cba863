"""The numbers and the code that only one of two texts has. `links` does the same for links."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from rapidfuzz.distance import Indel

from polydrift.text.links import ADDRESS
from polydrift.text.scripts import INVISIBLE
from polydrift.text.values import VERSION, Value, agree, spelled_values, values
from polydrift.text.values.numbers import FIGURE
from polydrift.text.values.phrases import folded
from polydrift.text.words import TOKEN

Span = tuple[int, int]

# An option of a command line.
FLAG = re.compile(r"(?<![\w-])--?[^\W\d_][\w-]*")
# Unmatched values times the other text's characters. Past this, figures alone are compared.
_MOST_COMPARED = 200_000
_TWELVE_HOURS = re.compile(r"\d\s?[ap]\.?m\b|o.clock|[下上]午|午[前後]|오[전후]", re.I)
_POINT_OF_A_CLOCK = re.compile(r"\.(?<=\d\.)(?=[0-5]\d\s?[ap]\.?m\b)", re.I)
# White space, quotation marks, a call's brackets, a tag's slash and a last sign are only form.
_FORM_OF_CODE = re.compile(
    rf"[\s\"'`“”‘’{INVISIBLE}\u200b]+|\(\)|/(?=>)|(?<!\d),|,(?!\d)|[.:;](?=\s*[}}\]]?$)"
)
# Scripts without spaces put letters right beside a name, so only ASCII counts.
_OPENS = re.compile(r"(?<![\w-])(?<!\d\.)", re.ASCII)
_CLOSES = re.compile(r"(?![\w-]|\.\d)", re.ASCII)
_DASHES = str.maketrans("−‐‑", "---")


class _Side(NamedTuple):
    text: str
    lang: str
    figures: list[re.Match[str]]

    def figures_of(self, *found: Value) -> list[str]:
        spans = ((value.start, value.end) for value in found)
        return [_digits(figure) for span in spans for figure in FIGURE.findall(self.text, *span)]


def unmatched_numbers(
    source: str, translation: str, source_lang: str, lang: str
) -> tuple[list[Value], list[Value]]:
    """Return the values that only the source has, and those that only its translation has.

    A value may be written in another way, calendar or unit, in words, or in another order. It may
    be repeated more or less often, unless another value stands in the place of a repetition.
    Addresses are passed over.
    """
    if FIGURE.findall(source) == FIGURE.findall(translation):
        return [], []
    ours, theirs = _side(source, source_lang), _side(translation, lang)
    lost, gained = _surplus(ours, theirs)
    if not (lost or gained):
        return [], []
    both = values(ours.text, source_lang), values(theirs.text, lang)
    lost_values, gained_values = _holding(both[0], lost), _holding(both[1], gained)
    left = (
        _not_among(lost_values, ours, gained_values, theirs),
        _not_among(gained_values, theirs, lost_values, ours),
    )
    unwritten = (
        _not_among(left[0], ours, both[1], theirs),
        _not_among(left[1], theirs, both[0], ours),
    )
    new = _not_spelled(unwritten[0], theirs), _not_spelled(unwritten[1], ours)
    if _are_respelt(ours.figures_of(*new[0]), theirs.figures_of(*new[1])):
        return [], []
    # What stands there in words has not been replaced. But a word for 1 is mostly an article.
    is_spelled = any(1 not in v.amounts for v in {*chain(*unwritten)} - {*chain(*new)})
    is_replaced = all(left) and any(new) and len(ours.figures) == len(theirs.figures)
    return left if is_replaced and not is_spelled else new


def unmatched_code(
    source: Sequence[str], translation: Sequence[str], texts: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the inline code that only the source's text has, and that only the translation's has.

    Code that has only lost its backticks is still there. Code may be repeated more or less often,
    unless other code stands in the place of a repetition.
    """
    lost, gained = (
        _code_not_in(source, translation, texts[1]),
        _code_not_in(translation, source, texts[0]),
    )
    if len(source) == len(translation) and bool(lost) != bool(gained):
        ours, theirs = Counter(source), Counter(translation)
        if len(ours - theirs) == len(theirs - ours) == 1:
            return list(ours - theirs), list(theirs - ours)
    return lost, gained


def _code_not_in(codes: Sequence[str], others: Sequence[str], other_text: str) -> list[str]:
    bare, text = set(map(bare_code, others)), unicodedata.normalize("NFKC", other_text).casefold()
    # Code in another letter case is other code, but prose may well capitalise it.
    recased = {other.casefold() for other in others}

    def is_in_prose(code: str) -> bool:
        code = unicodedata.normalize("NFKC", code).removesuffix("()").casefold()
        return code not in recased and find_whole(text, code) is not None

    return [c for c in dict.fromkeys(codes) if bare_code(c) not in bare and not is_in_prose(c)]


def code_spans(text: str, codes: Iterable[str]) -> tuple[Span, ...]:
    """Return, in order, the places where these pieces of code stand in a text."""
    spans: set[Span] = set()
    for code in set(codes):
        found = find_whole(text, code)
        if not found and (start := text.find(code)) >= 0 and not code.isdigit():
            spans.add((start, start + len(code)))
        while found:
            spans.add(found)
            found = find_whole(text, code, found[1])
    return tuple(sorted(spans))


def cells(source: str, translation: str) -> Iterator[tuple[str, str]]:
    """Yield the facing cells of two table rows, each at its own offset, and none for other text."""
    if "\t" in source and source.count("\t") == translation.count("\t"):
        yield from zip(_cells(source), _cells(translation), strict=True)


def _cells(row: str) -> Iterator[str]:
    start = 0
    for cell in row.split("\t"):
        yield " " * start + cell
        start += len(cell) + 1


def joined(items: Sequence[str]) -> tuple[str, tuple[Span, ...]]:
    """Return the items with spaces between them, and the span of each."""
    ends = accumulate(len(item) + 1 for item in items)
    spans = ((end - len(item) - 1, end - 1) for item, end in zip(items, ends, strict=True))
    return " ".join(items), tuple(spans)


def differing_spans(*texts: str) -> list[tuple[Span, ...]]:
    """Return the runs of words and signs that only the first of two texts has, and the second."""
    tokens = [list(TOKEN.finditer(text)) for text in texts]
    spans: list[list[Span]] = [[], []]
    for edit in Indel.opcodes(*([token[0] for token in own] for own in tokens)):
        runs = tokens[0][edit.src_start : edit.src_end], tokens[1][edit.dest_start : edit.dest_end]
        for own, run in zip(spans, runs, strict=True):
            if run and edit.tag != "equal":
                own.append((run[0].start(), run[-1].end()))
    return list(map(tuple, spans))


def bare_code(code: str) -> str:
    """Return inline code without what is only its form."""
    return _FORM_OF_CODE.sub("", unicodedata.normalize("NFKC", code)).translate(_DASHES)


def find_whole(text: str, literal: str, start: int = 0) -> Span | None:
    """Return where a literal first stands as a whole: `5m` is not in "15m", nor `2` in "2.5"."""
    while (start := text.find(literal, start)) >= 0:
        end = start + len(literal)
        if _OPENS.match(text, start) and _CLOSES.match(text, end):
            return start, end
        start += 1
    return None


def blanked(text: str, spans: Iterable[Span]) -> str:
    """Return the text with spaces in the place of some spans, so that no offset moves."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def _side(text: str, lang: str) -> _Side:
    text = folded(ADDRESS.sub(lambda address: " " * len(address[0]), text))
    # ".5" is 0.5.
    text = re.sub(r"[ (]\.(?=\d)", "0.", text)
    text = _POINT_OF_A_CLOCK.sub(":", text)
    return _Side(text, lang, list(FIGURE.finditer(text)))


def _digits(figure: str) -> str:
    """Return a figure in ASCII digits, with a point for every mark."""
    return "".join(str(int(c)) if c.isdecimal() else "." for c in figure)


def _surplus(*sides: _Side) -> list[list[int]]:
    """Return where each side has the figures that the other has less often."""
    ours, theirs = figures = [[_digits(figure[0]) for figure in side.figures] for side in sides]
    unaligned: tuple[list[int], list[int]] = [], []
    for edit in Indel.editops(ours, theirs):
        is_gained = edit.tag == "insert"
        unaligned[is_gained].append(edit.dest_pos if is_gained else edit.src_pos)
    surplus = Counter(ours) - Counter(theirs), Counter(theirs) - Counter(ours)
    return [
        [side.figures[n].start() for n in numbers if own[n] in more]
        for side, own, numbers, more in zip(sides, figures, unaligned, surplus, strict=True)
    ]


def _holding(found: Sequence[Value], offsets: Sequence[int]) -> list[Value]:
    chosen = set(offsets)
    return [value for value in found if not chosen.isdisjoint(range(value.start, value.end))]


def _not_among(
    own: Sequence[Value], side: _Side, others: Sequence[Value], other: _Side
) -> list[Value]:
    """The same figures are the same value, however differently their surroundings are read."""
    if not own:
        return []
    figures = set(other.figures_of(*others))
    is_clock = bool(_TWELVE_HOURS.search(side.text) or _TWELVE_HOURS.search(other.text))
    left = [value for value in own if not figures.issuperset(side.figures_of(value))]
    if not left or len(left) * len(other.text) > _MOST_COMPARED:
        return left
    return [
        value
        for value in left
        if not any(agree(value, partner, exactly=True) for partner in others)
        and not any(_is_same_version(value, side, partner, other) for partner in others)
        and not (is_clock and any(_is_same_hour(value, partner) for partner in others))
    ]


def _not_spelled(left: list[Value], other: _Side) -> list[Value]:
    is_worth_reading = 0 < len(left) * len(other.text) <= _MOST_COMPARED
    spelled = spelled_values(other.text, other.lang) if is_worth_reading else []
    return [
        value
        for value in left
        # A month's name stands for the month, and not for a day in it.
        if any(day for _, day in value.days)
        or not any(agree(value, word, exactly=True) for word in spelled)
    ]


def _are_respelt(*figures: Sequence[str]) -> bool:
    """Return whether the same digits are cut otherwise, as 0600 and 06:00 or 2,3 and 2, 3 are."""
    digits = {"".join(own).replace(".", "").strip("0") for own in figures}
    is_clock = any(len(own) == 1 and re.fullmatch("0[1-9]00", own[0]) for own in figures)
    return all(figures) and len(digits) == 1 and (is_clock or len({*map(len, figures)}) > 1)


def _is_same_version(a: Value, side: _Side, b: Value, other: _Side) -> bool:
    """As 3.12 and 3.12.0 are."""
    written = ("".join(side.figures_of(a)), "".join(other.figures_of(b)))
    return VERSION in (a.kind, b.kind) and len({w.removesuffix(".0") for w in written}) == 1


def _is_same_hour(a: Value, b: Value) -> bool:
    hours = sorted(value.amounts[0] for value in (a, b) if value.amounts)
    return len(hours) == 2 and hours[1] - hours[0] == 12 and hours[1] <= 24
