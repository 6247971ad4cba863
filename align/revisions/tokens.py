"""The words, or the lines of code, in which two revisions of a text differ."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel

from polydrift.align.revisions import form
from polydrift.text.lazy_patterns import lazy_pattern
from polydrift.text.literals import Span
from polydrift.text.words import TOKEN

# An exact diff takes time in the square of its length, so it looks only so many tokens ahead.
_WINDOW = 2000
# Tabs part the cells of a row.
_TOKEN_OR_TAB = lazy_pattern(rf"{TOKEN.pattern}|\t")
_FILLED_LINE = re.compile(r"\S(?:.*\S)?")
# What a stretch takes in at its ends, so that it does not cut `v1.2` or "don't".
_ATTACHED = re.compile(r"[!-~]{0,40}(?![!-~])|")
_token_wording = lru_cache(maxsize=10_000)(form.wording)


class Edit(NamedTuple):
    """Some characters of the old text, and those that replaced them."""

    old: Span
    new: Span


class _Tokens(NamedTuple):
    spans: list[Span]
    # Without their form.
    keys: list[str]

    def span(self, tokens: range) -> Span:
        first, last = max(tokens.start, 0), min(tokens.stop, len(self.spans)) - 1
        return (self.spans[first][0], self.spans[last][1]) if first <= last else (0, 0)


class TokenDiff:
    """Differences of form alone are none."""

    def __init__(self, old: str, new: str, is_code: bool) -> None:
        self.old, self.new, self._is_code = old, new, is_code

    @cached_property
    def edits(self) -> list[Edit]:
        return [Edit(*map(_Tokens.span, self._tokens, own)) for own in self._replaced]

    def texts(self, edit: Edit) -> tuple[str, str]:
        """Return what an edit replaced, and with what."""
        return self.old[slice(*edit.old)], self.new[slice(*edit.new)]

    def surroundings(self, context: int) -> list[Edit]:
        """Return the edits with so many tokens around each. Near ones become one."""
        joined: list[tuple[range, ...]] = []
        for own in self._replaced:
            own = tuple(range(side.start - context, side.stop + context) for side in own)
            if joined and own[0].start <= joined[-1][0].stop:
                own = tuple(range(a.start, b.stop) for a, b in zip(joined.pop(), own, strict=True))
            joined.append(own)
        old, new = self._tokens
        return [
            Edit(_widened(self.old, old.span(before)), _widened(self.new, new.span(after)))
            for before, after in joined
        ]

    def changed_outside(self, side: int, spans: Iterable[Span]) -> int:
        """Return how many tokens of the old side, 0, or the new differ and lie in no span."""
        covered = {character for span in spans for character in range(*span)}
        places = self._tokens[side].spans
        return sum(places[n][0] not in covered for own in self._replaced for n in own[side])

    @cached_property
    def _tokens(self) -> list[_Tokens]:
        return [(_lines if self._is_code else _words)(text) for text in (self.old, self.new)]

    @cached_property
    def _replaced(self) -> list[tuple[range, ...]]:
        old, new = (own.keys for own in self._tokens)
        found: list[tuple[range, ...]] = []
        i = j = 0
        for k, m, size in (*_matches(old, new), (len(old), len(new), 0)):
            # "log in" and "login" differ in form.
            if old[i:k] != new[j:m] and (self._is_code or "".join(old[i:k]) != "".join(new[j:m])):
                found.append((range(i, k), range(j, m)))
            i, j = k + size, m + size
        return found


def _words(text: str) -> _Tokens:
    tokens = _Tokens([], [])
    for token in _TOKEN_OR_TAB.finditer(text):
        start, end = token.span()
        key = "\t" if token[0] == "\t" else _token_wording(token[0])
        # The sign in 1.5 or -1 is no punctuation.
        if not key and text[end : end + 1].isdigit():
            around = text[max(start - 1, 0) : end + 1]
            key = token[0] * (form.wording(around) != form.wording(around.replace(token[0], " ")))
        if key:
            tokens.spans.append((start, end))
            tokens.keys.append(key)
    return tokens


def _lines(code: str) -> _Tokens:
    return _Tokens([line.span() for line in _FILLED_LINE.finditer(code)], form.code_lines(code))


def _matches(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Yield where each stretch that both have starts in each, and its length."""
    i = j = 0
    while i < len(old) and j < len(new):
        codes = Indel.opcodes(old[i : i + _WINDOW], new[j : j + _WINDOW])
        found = [(i + a, j + b, size) for a, b, size in codes.as_matching_blocks() if size]
        if len(old) - i <= _WINDOW and len(new) - j <= _WINDOW:
            yield from found
            return
        # Near the window's end, what matches best may lie beyond it.
        found = [own for own in found if own[0] - i < _WINDOW // 2] or found
        yield from found
        a, b, size = found[-1] if found else (i, j, _WINDOW)
        i, j = a + size, b + size


def _widened(text: str, span: Span) -> Span:
    start, end = span
    if start == end:
        return span
    before = _ATTACHED.match(text[max(start - 41, 0) : start][::-1])
    after = _ATTACHED.match(text, end)
    assert before
    assert after
    return start - before.end(), after.end()
