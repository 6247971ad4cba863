"""Excel workbooks. Every sheet that has the wanted header is read."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from polydrift.ingest.tables.grid import grid_batches, likeliest_header
from polydrift.ingest.tables.layout import Wanted
from polydrift.ingest.tables.rows import HEAD_ROWS, Batch, cell_text
from polydrift.ingest.tables.workbook_size import check_size
from polydrift.storage.errors import InputError, import_extra
from polydrift.storage.location import Location

_USUAL_COMPRESSION = 3


def workbook_rows(file: Location, wanted: Wanted) -> list["_Workbook"]:
    check_size(file)
    candidates = [
        (sheet, number, row)
        for sheet, rows in _sheets(file)
        for number, row in islice(rows, HEAD_ROWS)
    ]
    if not candidates:
        raise InputError(f"{file} is empty. A table starts with a header row.")
    sheet, number, header = candidates[likeliest_header([c[2] for c in candidates], wanted)]
    wanted.layout(header, f"{file}, sheet '{sheet}', row {number}")
    return [_Workbook(file, file.size() * _USUAL_COMPRESSION, wanted)]


@dataclass(frozen=True)
class _Workbook:
    file: Location
    text_bytes: int
    wanted: Wanted

    def batches(self, left_out: Counter[str]) -> Iterator[Batch]:
        advice = "Give the column a header, or clear the cell."
        for sheet, rows in _sheets(self.file):
            head = (row for _, row in islice(rows, HEAD_ROWS))
            if header := next((row for row in head if not self.wanted.missing(row)), None):
                place = f"{self.file}, sheet '{sheet}'"
                yield from grid_batches(header, rows, place, left_out, advice)
            else:
                left_out["sheet without the table's header"] += 1


def _sheets(file: Location) -> Iterator[tuple[str, Iterator[tuple[int, list[str]]]]]:
    """The name and the numbered rows of each sheet that is not empty."""
    calamine = import_extra("python_calamine", "xlsx", f"Reading {file}")
    try:
        with file.open() as stream:
            book = calamine.CalamineWorkbook.from_filelike(stream)
        for name in book.sheet_names:
            if rows := book.get_sheet_by_name(name).to_python(skip_empty_area=False):
                yield name, enumerate(([cell_text(cell) for cell in row] for row in rows), 1)
    except calamine.CalamineError as error:
        raise InputError(
            f"{file} cannot be read as a workbook ({error}). Save it as .xlsx, with no password."
        ) from error
