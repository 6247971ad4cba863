"""What the formats share: numbered batches of rows, and cells as text."""

import datetime
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

import pyarrow as pa

from polydrift.ingest.pieces import BATCH_BYTES
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

# How far down a header is looked for.
HEAD_ROWS = 100
BATCH_ROWS = 16_384
_BATCH_CELLS = 1 << 20


class Batch(NamedTuple):
    """Rows under the file's own headers. Row i stands at `f"{place}, {unit} {numbers[i]}"`."""

    table: pa.Table
    place: str
    unit: str
    numbers: Sequence[int]
    # The format has no types and no null: an empty cell stands for one.
    from_text: bool = False

    def error(self, index: int, problem: str) -> InputError:
        return InputError(f"{self.place}, {self.unit} {self.numbers[index]}: {problem}")


class Rows(Protocol):
    """A picklable description of some rows of a file."""

    @property
    def file(self) -> Location: ...

    @property
    def text_bytes(self) -> int: ...

    def batches(self, left_out: Counter[str]) -> Iterator[Batch]: ...


def require_utf8(text: str, place: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(
            f'{place}: the text is not valid UTF-8. Save the file as UTF-8 (in Excel: "CSV UTF-8").'
        ) from error


def cell_text(value: object) -> str:
    """A typed cell as its user sees it: the number 7.0 is "7"."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if value is None else str(value)


def batched(
    header: list[str], rows: Iterable[tuple[int, list[str]]], place: str, unit: str
) -> Iterator[Batch]:
    """Gather numbered rows of strings. `header` may grow meanwhile; earlier rows are padded."""
    numbers: list[int] = []
    held: list[list[str]] = []
    size = 0

    def batch() -> Batch:
        for row in held:
            row += [""] * (len(held[-1]) - len(row))
        try:
            columns = [pa.array(cells, pa.string()) for cells in zip(*held, strict=True)]
        except UnicodeEncodeError:
            for number, row in zip(numbers, held, strict=True):
                require_utf8("".join(row), f"{place}, {unit} {number}")
            raise
        return Batch(
            pa.table(columns, names=header[: len(columns)]), place, unit, numbers, from_text=True
        )

    for number, row in rows:
        # A character of most scripts takes two or three bytes.
        if size >= BATCH_BYTES // 3 or len(held) >= min(BATCH_ROWS, _BATCH_CELLS // len(row)):
            yield batch()
            numbers, held, size = [], [], 0
        numbers.append(number)
        held.append(row)
        size += sum(map(len, row))
    if held:
        yield batch()
