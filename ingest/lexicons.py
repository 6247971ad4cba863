"""Sentiment lexicons as people keep them: two lists of words, or words with signed scores."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.tokenizers import TokenizerSpec, tokenizer

MAX_BYTES = 20_000_000

# A semicolon starts a comment too, except in a scored emoticon such as ";)".
_COMMENT = re.compile(r"^\s*(#|//|;(?!\S+\t)).*|\s#\s.*")
_NUMBER = re.compile(r"([-+−–]?)(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SIDES = {"positive": 1, "pos": 1, "neutral": 0, "negative": -1, "neg": -1}
_DELIMITERS = "\t;,| "
_PADDING = ' \t\xa0\ufeff"'


@dataclass(frozen=True)
class Lexicon:
    """Each word's side, +1 or -1, and the entries that cannot be used, by reason."""

    name: str
    signs: dict[str, int]
    unusable: dict[str, list[str]]


class _Entry(NamedTuple):
    text: str
    sign: int | None


def read_lexicon(files: Sequence[Location], spec: TokenizerSpec) -> Lexicon:
    """Read one file of scored words, or a positive and a negative list, as `spec` reads text."""
    if len(files) == 1:
        entries = list(_scored(files[0]))
    else:
        entries = [*_listed(files[0], 1), *_listed(files[1], -1)]

    # Without its stop word, "not good" would pass for "good".
    split, split_and_stop = tokenizer(replace(spec, stop_words=())), tokenizer(spec)
    found: dict[str, list[_Entry]] = defaultdict(list)
    unusable: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        words = split(entry.text)
        if "\ufffd" in entry.text:
            unusable["not_utf8"].append(entry.text)
        elif not entry.sign:
            unusable["no_score" if entry.sign is None else "neutral"].append(entry.text)
        elif not words or _has_symbol_at_edge(entry.text):
            unusable["symbols"].append(entry.text)
        elif len(words) > 1:
            unusable["phrase"].append(entry.text)
        elif not split_and_stop(entry.text):
            unusable["stop_word"].append(entry.text)
        else:
            found[words[0]].append(entry)

    signs = {}
    for word, (first, *others) in found.items():
        if first.sign and all(other.sign == first.sign for other in others):
            signs[word] = first.sign
            unusable["repeated"] += [other.text for other in others]
        else:
            unusable["on_both_sides"] += [entry.text for entry in (first, *others)]
    lexicon = Lexicon(
        ",".join(map(str, files)),
        signs,
        {reason: texts for reason, texts in sorted(unusable.items()) if texts},
    )
    _require_both_sides(lexicon)
    return lexicon


def _require_both_sides(lexicon: Lexicon) -> None:
    for side in ("positive", "negative"):
        if _SIDES[side] not in lexicon.signs.values():
            reasons = ", ".join(f"{why} {len(texts):,}" for why, texts in lexicon.unusable.items())
            raise InputError(
                f"The lexicon {lexicon.name} has no usable {side} word (left out: "
                f"{reasons or 'nothing'}). It needs single words of each side, in UTF-8."
            )


def _has_symbol_at_edge(text: str) -> bool:
    """The tokenizer would read "a+" as "a", and ":D" as "d"."""
    return any(unicodedata.category(edge)[0] in "PS" for edge in (text[0], text[-1]))


def _lines(file: Location) -> list[str]:
    try:
        if file.size() > MAX_BYTES:
            raise InputError(f"The lexicon {file} is over the limit of {MAX_BYTES // 10**6} MB.")
        text = file.read().decode("utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read the lexicon {file}: {error.strerror or error}.") from error
    if "\0" in text:
        raise InputError(f"The lexicon {file} is not UTF-8 text. Save it as plain text in UTF-8.")
    lines = [_COMMENT.sub("", line) for line in text.splitlines()]
    if not (filled := [line for line in lines if line.strip(_PADDING + _DELIMITERS)]):
        raise InputError(f"The lexicon {file} is empty. Write one word on each line.")
    return filled


def _listed(file: Location, sign: int) -> Iterator[_Entry]:
    """Words on lines or between separators. A number beside a word is a row's index or a weight."""
    for line in _lines(file):
        cells = [text for cell in re.split("[\t,;]", line) if (text := cell.strip(_PADDING))]
        words = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
        yield from (_Entry(text, sign) for text in words or cells)


def _scored(file: Location) -> Iterator[_Entry]:
    """The scores are the first column that has both signs; the words, the first of text."""
    lines = _lines(file)
    sample = lines[:: len(lines) // 200 + 1]
    try:
        delimiter = max(_DELIMITERS, key=lambda d: sum(_is_scored(_cells(x, d)) for x in sample))
        rows = [_cells(line, delimiter) for line in lines]
    except csv.Error as error:
        raise InputError(f"The lexicon {file} is no table of words and scores: {error}.") from error
    rows = _below_header(rows)
    columns = list(zip_longest(*(row[:20] for row in rows), fillvalue=""))
    scores = next(filter(_holds_scores, columns), None)
    words = next((c for c in columns if c is not scores and _holds_words(c)), None)
    if scores is None or words is None:
        raise InputError(
            f"The lexicon {file} needs a word and a score on each line, with scores both above "
            "and below 0. For two lists of words, write --lexicon LANG=POSITIVE,NEGATIVE."
        )
    return map(_Entry, words, map(_sign, scores))


def _below_header(rows: list[list[str]]) -> list[list[str]]:
    """The first row to fill two cells is a header if it has no score. Titles may precede it."""
    first = next((index for index, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)
    return rows if _is_scored(rows[first]) else rows[first + 1 :]


def _holds_scores(column: Sequence[str]) -> bool:
    signs = list(map(_sign, column))
    return 1 in signs and -1 in signs and 2 * signs.count(None) < len(signs)


def _holds_words(column: Sequence[str]) -> bool:
    return 2 * sum(bool(cell) and not _NUMBER.fullmatch(cell) for cell in column) > len(column)


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        cells = re.split(r"\s(?=[-+−–]?[.,]?\d|(?:pos|neg)(?:itive|ative)?$)", line.strip())
    else:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip(_PADDING) for cell in cells]


def _is_scored(cells: list[str]) -> bool:
    return len(cells) > 1 and any(_sign(cell) is not None for cell in cells)


def _sign(cell: str) -> int | None:
    if not (number := _NUMBER.fullmatch(cell)):
        return _SIDES.get(cell.lower())
    if not float(number[2].replace(",", ".")):
        return 0
    return 1 if number[1] in "+" else -1
