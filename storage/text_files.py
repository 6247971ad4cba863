"""Users' small text files."""

import re

from polydrift.storage.errors import InputError
from polydrift.storage.location import Location


def read_text(file: Location) -> str:
    """A whole UTF-8 file, with Unix line ends and no byte order mark."""
    try:
        text = file.read().decode("utf-8-sig")
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot read {file}: {error.strerror or 'no such file'}.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{file}, line {line}: not UTF-8. Save the file as UTF-8.") from error
    if "\0" in text:
        raise InputError(f"{file} holds NUL bytes, as UTF-16 does. Save the file as UTF-8.")
    return re.sub("\r\n?", "\n", text)
