"""Users' tables as views: Parquet, CSV, TSV, JSON Lines and xlsx, long or wide."""

import lzma
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pyarrow as pa

from polydrift.ingest.pieces import Piece
from polydrift.ingest.tables.delimited import delimited_rows
from polydrift.ingest.tables.json_lines import json_rows
from polydrift.ingest.tables.layout import Wanted
from polydrift.ingest.tables.lines import endings
from polydrift.ingest.tables.parquet import parquet_rows
from polydrift.ingest.tables.rows import Rows
from polydrift.ingest.tables.views import views
from polydrift.ingest.tables.workbook import workbook_rows
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

__all__ = ["is_table_file", "link_pieces", "read_links", "table_pieces"]

_Reader = Callable[[Location, Wanted], Sequence[Rows]]
_TEXT_READERS: dict[str, _Reader] = {
    "csv": delimited_rows,
    "tsv": delimited_rows,
    "jsonl": json_rows,
    "ndjson": json_rows,
}
_READERS: dict[str, _Reader] = {**_TEXT_READERS, "parquet": parquet_rows, "xlsx": workbook_rows}


def is_table_file(file: Location) -> bool:
    """Whether the name is a table's, and not that of Excel's lock file or macOS's side file."""
    return _reader(file) is not None and not file.name.startswith(("~$", "._"))


def table_pieces(file: Location, columns: Mapping[str, str]) -> list[Piece]:
    """Check a table's header and cut it into pieces.

    `columns` gives the table's own name for `doc_id`, `lang`, `title`, `text` or a language.
    """
    return _pieces(file, Wanted.of(columns, content="text"))


def link_pieces(file: Location) -> list[Piece]:
    """Return the pieces of a table of `doc_id`, `lang` and `title`, which names articles."""
    return _pieces(file, Wanted.of({}, content="title"))


def read_links(file: Location) -> Iterator[pa.Table]:
    """Yield the `doc_id`, `lang` and `title` of such a table."""
    for piece in link_pieces(file):
        yield from piece.read(Counter())


@dataclass(frozen=True)
class _TablePiece:
    rows: Rows
    wanted: Wanted

    @property
    def text_bytes(self) -> int:
        return self.rows.text_bytes

    def read(self, left_out: Counter[str]) -> Iterator[pa.Table]:
        with _reading(self.rows.file):
            for batch in self.rows.batches(left_out):
                yield from views(batch, self.wanted, left_out)


def _reader(file: Location) -> _Reader | None:
    kind, compression = endings(file)
    return (_TEXT_READERS if compression else _READERS).get(kind)


def _pieces(file: Location, wanted: Wanted) -> list[Piece]:
    reader = _reader(file)
    if reader is None:
        raise InputError(f"{file} is not a table: its name must end in .{', .'.join(_READERS)}.")
    with _reading(file):
        return [_TablePiece(rows, wanted) for rows in reader(file, wanted)]


@contextmanager
def _reading(file: Location) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{file} does not exist.") from error
    except (PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot read {file}: {error.strerror or error}.") from error
    except (EOFError, OSError, lzma.LZMAError, zlib.error, pa.ArrowInvalid) as error:
        # Decoders raise a bare OSError for bad data; a failing disk or store gives an errno or
        # a subclass, and may be worth another try.
        if getattr(error, "errno", None) or isinstance(error, ConnectionError | TimeoutError):
            raise
        raise InputError(
            f"{file} is damaged, cut off, or not what its name says "
            f"({' '.join(str(error).split())}). Export or copy it again."
        ) from error
