"""Changing a figure that another version also gives. It knows digits only, and no detector."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from polydrift.pipeline.evaluation.splicing import Content

# Three digits or more, and no part of a name. Shorter figures recur by chance.
_FIGURE = re.compile(
    r"(?<![\da-zA-Z_.,])(?!0)(?:\d{1,3}(?:[., \xa0]\d{3})+|\d{3,})(?![\da-zA-Z]|[.,]\d)"
)
_YEARS = range(1000, 2101)
_MOST_YEARS_OFF = 30


class Change(NamedTuple):
    """A figure's characters, and as many to put in their place."""

    start: int
    end: int
    figure: str


def shared_figures(text: str, others: Iterable[str]) -> list[re.Match[str]]:
    """Those that stand once in the text and once in another, and so likely for the same fact."""
    elsewhere = {amount for other in others for amount in _single_figures(other)}
    return [figure for amount, figure in _single_figures(text).items() if amount in elsewhere]


def change_of(figure: re.Match[str], rng: np.random.Generator) -> Change:
    """A year moves by 1 to 30, small steps being likelier. Any other gets a new first digit."""
    old = figure[0]
    zero = ord(old[0]) - int(old[0])
    if old.isdecimal() and int(old) in _YEARS:
        step = int((_MOST_YEARS_OFF + 1) ** rng.random()) * int(rng.choice([-1, 1]))
        digits = str(int(old) + (step if int(old) + step in _YEARS else -step))
    else:
        digits = str(rng.choice([digit for digit in range(1, 10) if digit != int(old[0])]))
    new = "".join(chr(zero + int(digit)) for digit in digits)
    return Change(*figure.span(), new + old[len(new) :])


def changed(content: Content, change: Change) -> Content:
    start, end, figure = change
    old = content.text[start:end]
    text = content.text[:start] + figure + content.text[end:]
    blocks = []
    for block in content.blocks:
        if block.start <= start < block.end:
            is_plain = block.text == content.text[block.start : block.end]
            words = text[block.start : block.end] if is_plain else block.text.replace(old, figure)
            block = block._replace(text=words)
        blocks.append(block)
    return Content(text, blocks)


def _single_figures(text: str) -> dict[str, re.Match[str]]:
    found = [(_digits(figure[0]), figure) for figure in _FIGURE.finditer(text)]
    counts = Counter(amount for amount, _ in found)
    return {amount: figure for amount, figure in found if counts[amount] == 1}


def _digits(figure: str) -> str:
    return "".join(str(int(digit)) for digit in figure if digit.isdecimal())
