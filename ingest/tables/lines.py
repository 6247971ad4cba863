"""The lines of a text file, which may be compressed, within the limits."""

import bz2
import gzip
import io
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa

from polydrift.ingest.tables.limits import (
    HARMLESS_BYTES,
    MAX_RATIO,
    MAX_ROW,
    MAX_VALUES,
    TOO_LONG,
    check_ratio,
)
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    "gz": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    "zst": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_USUAL_COMPRESSION = 4
_CHUNK_BYTES = 1 << 16
# The ratio holds for each stretch of this many stored bytes, so that a sound start hides nothing.
_STRETCH_BYTES = HARMLESS_BYTES // MAX_RATIO


def endings(file: Location) -> tuple[str, str]:
    """The format and the compression, if any, that a file's name gives."""
    parts = ["", "", *file.name.lower().split(".")[1:]]
    return (parts[-2], parts[-1]) if parts[-1] in _DECOMPRESSORS else (parts[-1], "")


def text_size(file: Location) -> int:
    return file.size() * (_USUAL_COMPRESSION if endings(file)[1] else 1)


@contextmanager
def open_text(file: Location) -> Iterator[io.TextIOWrapper]:
    """Bad bytes come through as surrogates, so that `require_utf8` can name their row."""
    with file.open() as raw:
        stream = io.BufferedReader(_Unpacked(file, raw), _CHUNK_BYTES) if endings(file)[1] else raw
        with io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape") as text:
            yield text


def sample_ratio(file: Location) -> None:
    """Unpack a file's beginning. That meets the limit far sooner than parsing its rows would."""
    if endings(file)[1]:
        with file.open() as raw:
            unpacked = _Unpacked(file, raw)
            while raw.tell() < _STRETCH_BYTES and unpacked.read(_CHUNK_BYTES):
                pass


class _Unpacked(io.RawIOBase):
    def __init__(self, file: Location, raw: IO[bytes]) -> None:
        self._file, self._raw = file, raw
        self._start = self._count = 0
        self._content = _DECOMPRESSORS[endings(file)[1]](raw)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._content.readinto(buffer)
        self._count += count
        position = self._raw.tell()
        check_ratio(self._file, position - self._start, self._count)
        if position - self._start > _STRETCH_BYTES:
            self._start, self._count = position, 0
        return count


class Lines:
    """Lines, of which one or more make a row. The reader calls `end_row` after each row.

    `signs` are the characters that may each begin a value.
    """

    def __init__(self, text: IO[str], place: str, signs: str, advice: str) -> None:
        self._text, self._place, self._signs, self._advice = text, place, signs, advice
        self.end_row(0)

    def end_row(self, number: int) -> None:
        self._number, self._characters, self._values = number + 1, 0, 0

    def __iter__(self) -> Iterator[str]:
        while line := self._text.readline(MAX_ROW + 1 - self._characters):
            self._characters += len(line)
            self._values += sum(map(line.count, self._signs))
            if self._characters > MAX_ROW:
                raise self._refusal(TOO_LONG)
            if self._values > MAX_VALUES:
                raise self._refusal(f"it holds over {MAX_VALUES:,} of the signs {self._signs!r}")
            yield line

    def _refusal(self, problem: str) -> InputError:
        return InputError(f"{self._place} {self._number}: {problem}. {self._advice}")
