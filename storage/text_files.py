"""Users' small text files."""

import errno
import re

from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

_UNREADABLE = (FileNotFoundError, PermissionError, IsADirectoryError, NotADirectoryError)


def read_text(file: Location) -> str:
    """A whole UTF-8 file, with Unix line ends and no byte order mark."""
    return as_text(read_bytes(file), file)


def read_bytes(file: Location, most: int | None = None) -> bytes:
    try:
        return file.read(None, most)
    except OSError as error:
        if not (isinstance(error, _UNREADABLE) or error.errno == errno.ELOOP):
            raise
        raise InputError(f"Cannot read {file}: {error.strerror or 'no such file'}.") from error


def as_text(data: bytes, file: object) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line}: not UTF-8. Save the file as UTF-8.") from error
    if "\0" in text:
        raise InputError(f"{file} holds NUL bytes, as UTF-16 does. Save the file as UTF-8.")
    return re.sub("\r\n?", "\n", text)
