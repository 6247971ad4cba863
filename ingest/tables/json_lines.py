"""JSON Lines. Lines need not agree on keys or types, so every value is kept as text."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from polydrift.ingest.tables.layout import Wanted, column_name
from polydrift.ingest.tables.limits import MAX_BLANK_LINES, MAX_COLUMNS, check_columns
from polydrift.ingest.tables.lines import Lines, open_text, sample_ratio, text_size
from polydrift.ingest.tables.rows import HEAD_ROWS, Batch, batched, cell_text, require_utf8
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

_decode = json.JSONDecoder(strict=False).decode
_ADVICE = "JSON Lines holds one whole object on each line."


def json_rows(file: Location, wanted: Wanted) -> list["_JsonLines"]:
    header: list[str] = []
    if not sum(1 for _ in islice(_rows(file, header), HEAD_ROWS)):
        raise InputError(f"{file} is empty. {_ADVICE}")
    wanted.layout(header, str(file))
    return [_JsonLines(file, text_size(file), header)]


@dataclass(frozen=True)
class _JsonLines:
    file: Location
    text_bytes: int
    first_keys: list[str]

    def batches(self, left_out: Counter[str]) -> Iterator[Batch]:
        sample_ratio(self.file)
        header = list(self.first_keys)
        return batched(header, _rows(self.file, header), str(self.file), "line")


def _rows(file: Location, header: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each line's values in the order of `header`, to which new keys are added."""
    with open_text(file) as text:
        lines = Lines(text, f"{file}, line", ",[{", f"{_ADVICE} Split a document that is so long.")
        blank = 0
        for number, line in enumerate(lines, 1):
            lines.end_row(number)
            blank = blank + 1 if line.isspace() else 0
            if blank > MAX_BLANK_LINES:
                raise InputError(
                    f"{file}, line {number}: over {MAX_BLANK_LINES:,} lines in a row are blank. "
                    "Remove them."
                )
            if blank:
                continue
            try:
                record = _decode(line.removeprefix("\ufeff"))
            except (ValueError, RecursionError) as error:
                require_utf8(line, f"{file}, line {number}")
                cause = getattr(error, "msg", "too large")
                raise InputError(f"{file}, line {number}: not JSON ({cause}). {_ADVICE}") from error
            if not isinstance(record, dict):
                raise InputError(f"{file}, line {number}: not an object. {_ADVICE}")
            if len(header) + len(record) > MAX_COLUMNS:
                check_columns(f"{file}, line {number}", len({*header, *map(column_name, record)}))
            cells = {column_name(key): _value_text(value) for key, value in record.items()}
            if len(cells) < len(record):
                raise InputError(
                    f"{file}, line {number}: two keys differ only in case or spacing. Rename one."
                )
            row = [cells.pop(name, "") for name in header]
            if cells:
                require_utf8("".join(cells), f"{file}, line {number}")
                header += cells
                row += cells.values()
            yield number, row


def _value_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return cell_text(value)
