"""The report's data, cut into named chunks that the page loads one at a time.

`documents/N` is a shard of whole documents, by the hash of their ids. `lists/NAME` is a list of
versions, and `lists/NAME-N` that of the Nth language where the first is cut short. `titles/N` is a
page of the title index, and `titles/keys` has the first key of each. `topics` has the topics.
"""

import zlib
from base64 import b64encode
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from polydrift.jobs.report.lists import Lists
from polydrift.jobs.report.records import Json, json_array, to_json
from polydrift.jobs.report.title_index import TitleIndex

# Higher levels take twice the time to save a tenth.
_COMPRESSION = 3


def packed(chunk: bytes) -> str:
    """Return JSON deflated and in Base64, in which no text can be taken for markup or script."""
    return b64encode(zlib.compress(chunk, _COMPRESSION)).decode()


class Chunker(AbstractContextManager["Chunker"]):
    """Passes each chunk's name and JSON to `write`. A list holds at most `longest` versions."""

    def __init__(self, write: Callable[[str, bytes], None], longest: int) -> None:
        self._write, self._lists, self._scratch = write, Lists(longest), TemporaryDirectory()
        self._titles = TitleIndex(Path(self._scratch.name))
        self._shards: set[int] = set()

    def __exit__(self, *_: object) -> None:
        self._scratch.cleanup()

    def add(self, documents: Iterable[tuple[int, Json]]) -> None:
        """Take whole shards: documents in order, each after the number of its shard."""
        for shard, own in groupby(documents, itemgetter(0)):
            self._write(f"documents/{shard}", json_array(self._noted(doc) for _, doc in own))
            self._shards.add(shard)

    def finish(self, topics: Json, n_shards: int) -> Json:
        """Write the other chunks, and return what the page must know to find them all."""
        for shard in set(range(n_shards)) - self._shards:
            self._write(f"documents/{shard}", b"[]")
        self._write("topics", to_json(topics))
        self._titles.write(self._write)
        return {"n_shards": n_shards, "lists": self._lists.write(self._write)}

    def _noted(self, document: Json) -> bytes:
        self._lists.add(document)
        self._titles.add(document)
        return to_json(document)
