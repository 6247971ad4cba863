"""What only one of two texts has of the things that a translation keeps."""

import re
from collections.abc import Sequence

from polydrift.text.values import Value, agree, spelled_values, values

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_DIGIT = re.compile(r"\d")


def unmatched_values(
    source: str, translation: str, source_lang: str, lang: str
) -> tuple[list[str], list[str]]:
    """The values that only the source has, and those that only its translation has, as written."""
    figures = _FIGURE.findall(source), _FIGURE.findall(translation)
    if set(figures[0]) == set(figures[1]):
        return [], []
    lost, gained = _unmatched(source, translation, figures, source_lang, lang)
    written = (
        [source[v.start : v.end] for v in lost],
        [translation[v.start : v.end] for v in gained],
    )
    return ([], []) if _digits(written[0]) == _digits(written[1]) else written


def _unmatched(
    source: str, translation: str, figures: Sequence[Sequence[str]], source_lang: str, lang: str
) -> tuple[list[Value], list[Value]]:
    ours, theirs = values(source, source_lang), values(translation, lang)
    return (
        _not_in(ours, source, theirs, translation, figures[1], lang),
        _not_in(theirs, translation, ours, source, figures[0], source_lang),
    )


def _digits(written: Sequence[str]) -> str:
    return "".join(_DIGIT.findall("".join(written))).lstrip("0")


def _not_in(
    own: Sequence[Value],
    text: str,
    others: Sequence[Value],
    other_text: str,
    other_figures: Sequence[str],
    other_lang: str,
) -> list[Value]:
    """The same digits are the same value, however differently their surroundings are read."""
    left = [
        value
        for value in own
        if not set(_FIGURE.findall(text, value.start, value.end)) <= set(other_figures)
        and not any(agree(value, other, exactly=True) for other in others)
    ]
    spelled = spelled_values(other_text, other_lang) if left else []
    return [v for v in left if not any(agree(v, other, exactly=True) for other in spelled)]
