"""CSV and TSV. The separator is the one under which the header has the wanted columns."""

import csv
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from polydrift.ingest.tables.grid import grid_batches, likeliest_header
from polydrift.ingest.tables.layout import Wanted
from polydrift.ingest.tables.limits import MAX_ROW
from polydrift.ingest.tables.lines import Lines, open_text, sample_ratio, text_size
from polydrift.ingest.tables.rows import HEAD_ROWS, Batch, require_utf8
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

_SEPARATORS = ",;\t|"
_QUOTING = (
    'Put a cell that holds a separator, quote or line break in quotes, and double its own ("").'
)


def delimited_rows(file: Location, wanted: Wanted) -> list["_Delimited"]:
    with open_text(file) as text:
        head = list(islice(iter(lambda: text.readline(1 << 16), ""), HEAD_ROWS))
    if not any(map(str.strip, head)):
        raise InputError(f"{file} is empty. A table starts with a header row.")
    candidates = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(head, 1)
        for separator in _SEPARATORS
    ]
    number, separator, header = candidates[likeliest_header([c[2] for c in candidates], wanted)]
    for index, line in enumerate(head[:number], 1):
        # NULs in a header are what UTF-16 looks like when it has no byte order mark.
        require_utf8(line.replace("\0", "\udc00"), f"{file}, row {index}")
    wanted.layout(header, f"{file}, row {number}")
    return [_Delimited(file, text_size(file), separator, number, header)]


@dataclass(frozen=True)
class _Delimited:
    """A whole file: a line break may lie inside quotes, so no reader can start in the middle."""

    file: Location
    text_bytes: int
    separator: str
    header_row: int
    header: list[str]

    def batches(self, left_out: Counter[str]) -> Iterator[Batch]:
        sample_ratio(self.file)
        rows = self._rows(quoted=self.separator != "\t" or self._is_quoted())
        return grid_batches(self.header, rows, str(self.file), left_out, _QUOTING)

    def _is_quoted(self) -> bool:
        """Spreadsheets quote the cells of a TSV file; in other programs' a quote is plain text."""
        try:
            deque(self._rows(quoted=True), maxlen=0)
        except InputError:
            return False
        return True

    def _rows(self, quoted: bool) -> Iterator[tuple[int, list[str]]]:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
        number = self.header_row
        with open_text(self.file) as text:
            advice = "Close its quote if one is open, or split the document."
            lines = Lines(text, f"{self.file}, row", self.separator, advice)
            lines.end_row(self.header_row)
            reader = csv.reader(
                islice(lines, self.header_row, None),
                delimiter=self.separator,
                quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
                skipinitialspace=True,
                strict=True,
            )
            try:
                for number, row in enumerate(reader, self.header_row + 1):
                    lines.end_row(number)
                    yield number, row
            except csv.Error as error:
                raise InputError(
                    f"{self.file}, row {number + 1}: a quoted cell does not end properly "
                    f"({error}). {_QUOTING}"
                ) from error
