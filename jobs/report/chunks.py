"""The report's data, cut into named chunks that the page loads one at a time.

`documents/N` is a single file's Nth document, or a site's shard of whole documents, by the hash of
their ids. `lists/NAME` is a list of versions, and `lists/NAME-N` that of the Nth language where the
first is cut short. `titles/N` is a page of the title index, and `titles/keys` has the first key of
each. `topics` has the topics.
"""

import zlib
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path

from polydrift.jobs.report.lists import Lists
from polydrift.jobs.report.records import Json, to_json
from polydrift.jobs.report.title_index import TitleIndex

# Higher levels take twice the time to save a tenth.
_COMPRESSION = 3


def packed(chunk: bytes) -> str:
    """Return JSON deflated and in Base64, in which no text can be taken for markup or script."""
    return b64encode(zlib.compress(chunk, _COMPRESSION)).decode()


class Indexes:
    """The chunks that lead to documents. A list holds at most `longest` versions."""

    def __init__(self, longest: int, scratch: Path) -> None:
        self.lists, self.titles = Lists(longest), TitleIndex(scratch)

    def add(self, document: Json) -> None:
        self.lists.add(document)
        self.titles.add(document)

    def extend(self, later: "Indexes") -> None:
        self.lists.extend(later.lists)
        self.titles.extend(later.titles)

    def write(self, write: Callable[[str, bytes], None], topics: Json) -> Json:
        """Pass each chunk's name and JSON to `write`, and return what the page must know."""
        write("topics", to_json(topics))
        self.titles.write(write)
        return {"lists": self.lists.write(write)}
