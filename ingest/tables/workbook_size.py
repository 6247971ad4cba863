"""Refusing a workbook that is small on disk and huge in memory, before calamine aborts on it.

calamine holds a sheet as one rectangle, and each cell with a copy of its shared string.
"""

import re
import zipfile
from collections.abc import Iterator

from polydrift.ingest.tables.limits import check_ratio
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# A cell takes 40 bytes, so this many do no harm, however few are filled.
_HARMLESS_CELLS = 4 << 20
_MOST_CELLS_A_FILLED_ONE = 20
# A cell that holds something: its column, its row, and the number of its shared string.
_CELL = re.compile(
    rb"""<(?:\w+:)?c\ (?=[^<>]*?\br="([A-Z]{1,3})(\d{1,7})")
    (?: (?=[^<>]*?\bt="s")[^<>]*+><(?:\w+:)?v>(\d{1,9})< | [^<>]*+(?<!/)> )""",
    re.VERBOSE,
)
_END_OF_STRING = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")


def check_size(file: Location) -> None:
    size = file.size()
    with file.open() as stream:
        if not zipfile.is_zipfile(stream):
            return  # calamine reads it or says what it is
        try:
            with zipfile.ZipFile(stream) as book:
                check_ratio(file, size, sum(part.file_size for part in book.infolist()))
                lengths = [
                    len(string)
                    for _, content in _parts(book, "sharedstrings.xml")
                    for string in _END_OF_STRING.split(content)
                ]
                for name, content in _parts(book, "worksheets/"):
                    check_ratio(file, size, _check_sheet(content, lengths, f"{file}, {name}"))
        except (zipfile.BadZipFile, RuntimeError) as error:
            raise OSError(str(error)) from error


def _parts(book: zipfile.ZipFile, word: str) -> Iterator[tuple[str, bytes]]:
    for part in book.infolist():
        if word in part.filename.lower():
            with book.open(part) as content:
                yield part.filename.rpartition("/")[2], content.read(part.file_size)


def _check_sheet(xml: bytes, lengths: list[int], place: str) -> int:
    """Returns the bytes of the shared strings that its cells copy."""
    columns: set[bytes] = set()
    filled = last_row = copied = 0
    for cell in _CELL.finditer(xml):
        filled += 1
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
        if cell[3] and int(cell[3]) < len(lengths):
            copied += lengths[int(cell[3])]
    last_column = max(columns, key=lambda letters: (len(letters), letters), default=b"")
    width = sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(last_column[::-1]))
    if width * last_row > max(_HARMLESS_CELLS, _MOST_CELLS_A_FILLED_ONE * filled):
        raise InputError(
            f"{place}: {filled:,} cells are strewn as far as column {last_column.decode()} and row "
            f"{last_row:,}. Clear those that lie outside the table."
        )
    return copied
