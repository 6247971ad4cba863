"""How much a table may hold, so that a small file cannot fill a worker's memory."""

from polydrift.storage.errors import InputError

# Characters. Thirty times what MediaWiki allows a page.
MAX_ROW = 64 << 20
# The signs in a row that may each begin a value, which takes Python up to 100 bytes.
MAX_VALUES = 4 << 20
# A column for every language of Wikipedia, ten times over.
MAX_COLUMNS = 4096
# In JSON Lines, one after another. The client would spend minutes looking for a first row.
MAX_BLANK_LINES = 100_000
# Text packs to a tenth at best. Below a size at which no harm is done, any ratio passes.
MAX_RATIO, HARMLESS_BYTES = 200, 128 << 20

TOO_LONG = f"it holds over {MAX_ROW:,} characters"


def check_ratio(file: object, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(HARMLESS_BYTES, MAX_RATIO * packed_bytes):
        raise InputError(
            f"{file} unpacks to over {MAX_RATIO} times its size, in whole or in part. If it is "
            "meant to repeat itself so, split it, or store it as CSV without compression."
        )


def check_columns(place: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{place}: the table has over {MAX_COLUMNS:,} columns. Remove those that you can spare."
        )
