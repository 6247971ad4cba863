"""The rows of a table that mysqldump wrote, as one long INSERT or one row a line."""

import re
from collections.abc import Iterator, Sequence

from polydrift.ingest.dumps.streams import Packed
from polydrift.storage.errors import InputError

Row = tuple[bytes | None, ...]

# A blob holds 64 kB, and escapes may double it.
_LONGEST_ROW = 1 << 20
_VALUE = rb"(?:_binary )?'[^'\\]*+(?:(?:\\.|'')[^'\\]*+)*+'|[\w.+-]++"
_STATEMENT = re.compile(
    rb"CREATE TABLE [^(]{0,200}+\((?P<definitions>[^;]{0,9999}+);"
    rb"|(?:INSERT|REPLACE) [^(;]{0,200}?(?:\((?P<names>[^)]{0,9999}+)\)\s*)?(?P<rows>VALUES)"
    rb"|(?P<stray>(?<!\w)\(\d++,)"
    rb"|(?P<opening>-- (?:MySQL|MariaDB) dump)|(?P<locking>DISABLE KEYS)"
    rb"|(?P<closing>ENABLE KEYS|-- Dump completed)"
)
_ESCAPE = re.compile(rb"\\(.)|''", re.DOTALL)
_ESCAPED = {None: b"'"} | {
    bytes([k]): bytes([v]) for k, v in zip(b"0bnrtZ", b"\0\b\n\r\t\x1a", strict=True)
}


class _Text:
    """Chunks as one text, of which memory holds little more than the part being matched."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._text = b""
        self._position = self._passed = 0

    def next_statement(self) -> re.Match[bytes] | None:
        while not (statement := _STATEMENT.search(self._text, self._position)):
            self._position = max(self._position, len(self._text) - _LONGEST_ROW)
            if not self._read_on():
                return None
        self._position = statement.end()
        if statement["stray"]:
            raise self._malformed()
        return statement

    def next_row(self, pattern: re.Pattern[bytes]) -> re.Match[bytes]:
        while not (row := pattern.match(self._text, self._position)):
            rest = self._text[self._position :]
            if len(rest) > _LONGEST_ROW or b");\n" in rest:  # values hold no bare line break
                raise self._malformed()
            if not self._read_on():
                raise EOFError("inside its rows")
        self._position = row.end()
        return row

    def ends_in_insert(self) -> bool:
        rest = self._text[self._position :].strip()
        return bool(rest) and b"INSERT".startswith(rest[:6])

    def _read_on(self) -> bool:
        if (chunk := next(self._chunks, None)) is None:
            return False
        self._passed += self._position
        self._text, self._position = self._text[self._position :] + chunk, 0
        return True

    def _malformed(self) -> ValueError:
        return ValueError(f"its SQL is malformed near byte {self._passed + self._position:,}")


def read_rows(table: Packed, columns: Sequence[str]) -> Iterator[Row]:
    """The named columns of each row, as bytes, since values need not be UTF-8. NULL is None."""
    text = _Text(table.chunks())
    names: list[bytes] = []
    seen = set()
    with table.explained():
        while statement := text.next_statement():
            seen.add(statement.lastgroup)
            names = _column_names(statement) or names
            if statement.lastgroup in ("definitions", "rows"):
                groups = [_column_number(table, names, column) for column in columns]
            if statement["rows"]:
                values = b",".join([rb"\s*+(%s)\s*+" % _VALUE] * len(names))
                pattern = re.compile(rb"\s*+\(%s\)\s*+(?P<next>[,;])" % values, re.DOTALL)
                goes_on = True
                while goes_on:
                    row = text.next_row(pattern)
                    goes_on = row["next"] == b","
                    yield tuple([_literal(row[group]) for group in groups])
        # A cut between two statements shows only in what mysqldump writes around them.
        promises_more = "opening" in seen and ("locking" in seen or "rows" not in seen)
        if text.ends_in_insert() or (promises_more and "closing" not in seen):
            raise EOFError("before the end of its table")
    if not names:
        raise InputError(f"{table.file} is not a dump of an SQL table: it has no CREATE TABLE.")


def _column_names(statement: re.Match[bytes]) -> list[bytes]:
    if statement["definitions"]:
        return re.findall(rb"(?:^|,)\s*`(\w+)`\s+[a-zA-Z]", statement["definitions"])
    return re.findall(rb"\w+", statement["names"] or b"")


def _column_number(table: Packed, names: list[bytes], column: str) -> int:
    if column.encode() not in names:
        raise InputError(f"{table.file} names no column {column}. Is it what its name says?")
    return names.index(column.encode()) + 1


def _literal(value: bytes) -> bytes | None:
    if not value.endswith(b"'"):
        if value.startswith(b"0x"):
            return bytes.fromhex(value[2:].decode())
        return None if value == b"NULL" else value
    value = value[value.index(b"'") + 1 : -1]
    if b"\\" in value or b"'" in value:
        return _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), value)
    return value
