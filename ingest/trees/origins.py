"""Where in a file each line of its rewritten form came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple


class Stretch(NamedTuple):
    """Some rewritten text, and the characters of the source that it stands for."""

    text: str
    start: int
    end: int
    is_copy: bool


class LineNumbers:
    """The line, from 0, of any character of a text."""

    def __init__(self, text: str) -> None:
        self.ends = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=-1))[1:]

    def at(self, offset: int) -> int:
        return bisect_left(self.ends, offset)

    def start(self, line: int) -> int:
        return self.ends[line - 1] + 1 if line else 0


class Origins:
    def __init__(self, source: str, stretches: Iterable[Stretch]) -> None:
        self._stretches = [stretch for stretch in stretches if stretch.text]
        self._starts = [0]
        for stretch in self._stretches:
            self._starts.append(self._starts[-1] + len(stretch.text))
        self.rewritten = "".join(stretch.text for stretch in self._stretches)
        self._source_lines, self._lines = LineNumbers(source), LineNumbers(self.rewritten)

    def line_at(self, source_offset: int) -> int:
        """Lines of the source count from 1."""
        return self._source_lines.at(source_offset) + 1

    def lines(self, first: int, last: int) -> tuple[int, int]:
        """The source's lines for some of the rewritten text's, which count from 0."""
        start, end = self._lines.start(first), self._lines.ends[last]
        while start + 1 < end and self.rewritten[start].isspace():
            start += 1
        while start + 1 < end and self.rewritten[end - 1].isspace():
            end -= 1
        return self.line_at(self._origin(start)[0]), self.line_at(self._origin(end - 1)[1])

    def _origin(self, offset: int) -> tuple[int, int]:
        """The first and last character of the source that gave this one."""
        index = bisect_right(self._starts, offset, hi=len(self._stretches)) - 1
        stretch = self._stretches[index]
        exact = stretch.start + offset - self._starts[index]
        return (exact, exact) if stretch.is_copy else (stretch.start, stretch.end - 1)
