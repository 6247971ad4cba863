"""Users' lists of words to ignore."""

import re

from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.text_files import read_text


def read_stop_words(file: Location) -> tuple[str, ...]:
    """The words of a stop list, sorted. `#` and `|` start a comment; commas separate too."""
    words = set(re.findall(r'[^\s,;"]+', re.sub(r"[#|].*", "", read_text(file))))
    if not words:
        raise InputError(f"The stop list {file} holds no words. Write one word on each line.")
    return tuple(sorted(words))
