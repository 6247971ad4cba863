"""Rows of cells as a spreadsheet shows them: perhaps a title, a header, and gaps."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from polydrift.ingest.tables.layout import ROLES, Wanted, column_name
from polydrift.ingest.tables.rows import Batch, batched
from polydrift.storage.errors import InputError


def likeliest_header(candidates: Sequence[list[str]], wanted: Wanted) -> int:
    """The first row that has the wanted columns, or else the one to show in an error."""

    def resemblance(row: list[str]) -> tuple[bool, int]:
        labels = [column_name(cell) for cell in row if 0 < len(cell) <= 30]
        return not set(labels).isdisjoint(ROLES), min(len(labels), 3)

    for index, row in enumerate(candidates):
        if not wanted.missing(row):
            return index
    return candidates.index(max(candidates, key=resemblance))


def grid_batches(
    header: list[str],
    rows: Iterable[tuple[int, list[str]]],
    place: str,
    left_out: Counter[str],
    advice: str,
) -> Iterator[Batch]:
    """The numbered rows below a header. `advice` is the way out for a row of the wrong length."""
    named = [index for index, cell in enumerate(header) if cell.strip()]
    unnamed = [index for index in range(named[-1]) if not header[index].strip()]
    width = named[-1] + 1

    def body() -> Iterator[tuple[int, list[str]]]:
        for number, row in rows:
            if not any(map(str.strip, row)):
                continue
            if len(row) < width or any(map(str.strip, row[width:])):
                cells = max(index for index, cell in enumerate(row) if cell.strip()) + 1
                raise InputError(
                    f"{place}, row {number}: the header has {width} columns, and this row "
                    f"{len(row) if len(row) < width else cells}. {advice}"
                )
            if row[:width] == header[:width]:
                left_out["repeated header row"] += 1
                continue
            if count := sum(bool(row[index].strip()) for index in unnamed):
                left_out["cell in a column with no header"] += count
            yield number, [row[index] for index in named]

    return batched([header[index] for index in named], body(), place, "row")
