"""Reading a bz2 file from the middle.

A bz2 stream is a row of independent blocks and an end mark. Each begins with a 48-bit marker, at
any bit. A reader finds the markers in its range and wraps each block as a stream of its own, so
nobody has to map the file first. Every block carries a checksum.
"""

import bz2
import io
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import indexed_bzip2
import numpy as np

from polydrift.storage.location import Location

BLOCK_MARKER, END_MARKER = 0x314159265359, 0x177245385090
# No block is longer: it holds 900 kB, which compression may lengthen a little.
LONGEST_BLOCK = 1 << 20
_HEADER_BITS = 32
_END_BITS = 48 + 32  # the marker and the stream's checksum

# Wherever a marker lies, an aligned 16-bit word begins in its first 16 bits. These are the words.
_CLUES = [
    (marker >> (32 - lead) & 0xFFFF, lead, marker)
    for marker in (BLOCK_MARKER, END_MARKER)
    for lead in range(16)
]
_IS_CLUE = np.zeros(1 << 16, bool)
_IS_CLUE[[word for word, _, _ in _CLUES]] = True


class _Section(NamedTuple):
    """The bits from one marker to the next, or to the end of the file."""

    start: int
    length: int
    bits: int
    is_last: bool

    def joined(self, other: "_Section") -> "_Section":
        bits = self.bits << other.length | other.bits
        return _Section(self.start, self.length + other.length, bits, other.is_last)

    @property
    def is_block(self) -> bool:
        return self.bits >> (self.length - 48) == BLOCK_MARKER


def blocks(file: Location, start: int, end: int) -> Iterator[bytes]:
    """The content of the blocks whose markers begin in a range of bytes.

    Raises EOFError at a cut and ValueError at damage.
    """
    sections = _sections(file, start)
    section = next(sections, None)
    if start == 0 and section is None:
        raise EOFError
    if start == 0 and section and section.start != _HEADER_BITS:
        raise _fault(0)
    is_first = True
    while section and section.start < 8 * end:
        try:
            yield _content(section)
        except ValueError:
            # A marker's bits also occur by chance, in about one English Wikipedia of a thousand.
            if not (is_first and _continues_a_block(file, section)):
                if not section.is_block or (rest := next(sections, None)) is None:
                    raise
                section = section.joined(rest)
                yield _content(section)
        if section.is_last and (section.is_block or section.length < _END_BITS):
            raise EOFError
        if section.start + section.length >= 8 * end:
            return
        section, is_first = next(sections, None), False


def _continues_a_block(file: Location, section: _Section) -> bool:
    with suppress(ValueError):
        for earlier in _sections(file, max(section.start // 8 - LONGEST_BLOCK, 0)):
            if earlier.start + earlier.length >= section.start:
                return earlier.start < section.start and bool(_content(earlier.joined(section)))
    return False


def _content(section: _Section) -> bytes:
    _, length, bits, is_last = section
    if not section.is_block:
        if length >= _END_BITS + 8 + _HEADER_BITS and not is_last:
            raise _fault(section.start)
        return b""
    try:
        if is_last:
            return _before_the_cut(_stream(bits, length))
        # The checksum of a stream of one block is that block's, which follows its marker.
        checksum = bits >> (length - 80) & 0xFFFFFFFF
        stream = _stream(bits << _END_BITS | END_MARKER << 32 | checksum, length + _END_BITS)
        with indexed_bzip2.open(io.BytesIO(stream), parallelization=1) as reader:
            return bytes(reader.read())
    except (OSError, RuntimeError, ValueError) as error:
        raise _fault(section.start) from error


def _before_the_cut(stream: bytes) -> bytes:
    """A whole block's content although no marker follows it; nothing for a part of a block."""
    decompressor = bz2.BZ2Decompressor()
    parts = [decompressor.decompress(stream)]
    while parts[-1]:
        parts.append(decompressor.decompress(b""))
    return b"".join(parts)


def _stream(bits: int, length: int) -> bytes:
    return b"BZh9" + (bits << (-length % 8)).to_bytes((length + 7) // 8)


def _fault(bit: int) -> ValueError:
    return ValueError(f"the bz2 block at byte {bit // 8:,} does not decompress")


def _sections(file: Location, position: int) -> Iterator[_Section]:
    """Every section whose marker begins at or after a byte."""
    data = b""
    marks: list[int] = []  # bits of `data`, which begins at `position`

    def section(start: int, end: int, is_last: bool) -> _Section:
        return _Section(8 * position + start, end - start, _bits(data, start, end), is_last)

    with file.open(block_size=LONGEST_BLOCK) as stream:
        stream.seek(position)
        while more := stream.read(LONGEST_BLOCK):
            searched = max(len(data) - 6, 0)
            data += more
            marks = sorted({*marks, *(8 * searched + bit for bit in _markers(data[searched:]))})
            while len(marks) > 1:
                yield section(marks.pop(0), marks[0], is_last=False)
            used = marks[0] // 8 if marks else 0
            data, position = data[used:], position + used
            marks = [mark % 8 for mark in marks]
            if len(data) > 2 * LONGEST_BLOCK:
                raise _fault(8 * position)
    if marks:
        yield section(marks[0], 8 * len(data), is_last=True)


def _markers(data: bytes) -> Iterator[int]:
    words = np.frombuffer(data, ">u2", len(data) // 2)
    last = 8 * len(data) - 48
    for index in np.flatnonzero(_IS_CLUE.take(words)).tolist():
        found = int(words[index])
        for word, lead, marker in _CLUES:
            bit = 16 * index - lead
            if word == found and 0 <= bit <= last and _bits(data, bit, bit + 48) == marker:
                yield bit


def _bits(data: bytes, start: int, end: int) -> int:
    whole_bytes = int.from_bytes(data[start // 8 : (end + 7) // 8])
    return whole_bytes >> (-end % 8) & ((1 << (end - start)) - 1)
