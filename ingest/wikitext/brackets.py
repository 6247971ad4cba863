"""Pairs of brackets that nest."""

from collections.abc import Iterable

Span = tuple[int, int]

_MOST_NEAR_MISSES = 50


def contains(text: str, markup: str) -> bool:
    """Return `markup in text`, by way of its first character, which is far quicker to find."""
    position = text.find(markup[0])
    for _ in range(_MOST_NEAR_MISSES):
        if position < 0 or text.startswith(markup, position):
            return position >= 0
        position = text.find(markup[0], position + 1)
    return position >= 0 and text.find(markup, position) >= 0


def outermost(text: str, opener: str, closer: str) -> list[Span]:
    """Return the closed pairs that lie in no other. A bracket without a partner is text."""
    spans: list[Span] = []
    starts: list[int] = []
    # Each search starts from the next first character, as in `contains`. From -1 it finds nothing.
    find, first, last, width = text.find, opener[0], closer[0], len(opener)
    opening = find(opener, find(first))
    closing = find(closer, opening) if opening >= 0 else -1
    while closing >= 0:
        while 0 <= opening < closing:
            starts.append(opening)
            opening = find(opener, find(first, opening + width))
        closing += len(closer)
        if starts:
            start = starts.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, closing))
        closing = find(closer, find(last, closing))
    return spans


def splice(text: str, spans: list[Span], replacements: Iterable[str]) -> str:
    """Return the text with each span replaced."""
    parts: list[str] = []
    position = 0
    for (start, end), replacement in zip(spans, replacements, strict=False):
        parts += (text[position:start], replacement)
        position = end
    parts.append(text[position:])
    return "".join(parts)
