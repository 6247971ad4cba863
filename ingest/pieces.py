"""The unit of parallel reading, which every kind of source is cut into."""

from collections import Counter
from collections.abc import Iterator
from typing import Protocol

import pyarrow as pa

# The text that one piece should hold, where the format lets a file be cut.
PIECE_BYTES = 32 << 20
# The text in one table that a piece yields. It bounds a reader's memory.
BATCH_BYTES = 16 << 20

# A title that is no view's, with its document or the title to which it redirects.
TITLES = pa.schema(dict.fromkeys(("lang", "title", "doc_id", "redirect"), pa.string()))


class Piece(Protocol):
    """A small, picklable description of some views, which one task reads."""

    @property
    def text_bytes(self) -> int:
        """An estimate of the size of its text."""

    def read(self, left_out: Counter[str]) -> Iterator[pa.Table]:
        """Yield views, and count by reason the rows that are passed over.

        A table has the strings `doc_id`, `lang`, `title`, `text` and `origin`, none of them null,
        and any further columns. `origin` is where a message should send the user, such as
        "faq.csv, row 12"; it is not stored.

        A table without `text` holds no views, but `TITLES` that links may name.
        """
