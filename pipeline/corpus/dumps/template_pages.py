"""A wiki's template pages on storage, from which a task reads only those that its articles call.

Each reading task leaves the definitions that it met in one file. An index of 24 bytes a page says
where the newest of each title lies, so memory does not grow with the pages' text.
"""

from collections.abc import Sequence
from functools import cache, lru_cache, partial
from hashlib import blake2b
from typing import NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.ingest.dumps.pages import Page
from polydrift.ingest.dumps.titles import canonical_title
from polydrift.storage.arrays import read_arrow, write_arrow
from polydrift.storage.location import Location

NAMESPACE = 10
_INDEX = pa.schema(
    {
        "key": pa.int64(),
        "source": pa.int32(),
        "start": pa.uint32(),
        "size": pa.uint32(),
        "checksum": pa.uint32(),
    }
)
_ENTRIES = _INDEX.append(pa.field("time", pa.int64())).append(pa.field("revision", pa.int64()))


class Collected:
    """The template pages that one reading task meets."""

    def __init__(self, source: int, capitalizes: bool) -> None:
        self._source, self._capitalizes = source, capitalizes
        self._entries: list[tuple[int, ...]] = []
        self._texts = bytearray()

    def add(self, page: Page, definition: str) -> None:
        key = _key(page.title.partition(":")[2], self._capitalizes)
        text = definition.encode()
        place = self._source, len(self._texts), len(text), crc32(text)
        self._entries.append((key, *place, page.revision.time, page.revision.id))
        self._texts += text

    def write(self, folder: Location) -> int:
        """Returns how many there are."""
        if self._entries:
            columns = map(pa.array, zip(*self._entries, strict=True), _ENTRIES.types)
            write_arrow(folder / f"entries-{self._source}", pa.table(list(columns), _ENTRIES.names))
            (folder / f"texts-{self._source}").write(memoryview(self._texts))
        return len(self._entries)


class Shelf(NamedTuple):
    """A wiki, and the reading tasks that met template pages of it."""

    wiki: int
    sources: Sequence[int]


def write_index(shelf: Shelf, folder: Location) -> None:
    entries = pa.concat_tables(read_arrow(folder / f"entries-{n}") for n in shelf.sources)
    order = [(name, "descending") for name in ("time", "revision", "checksum")]
    entries = entries.sort_by([("key", "ascending"), *order])
    write_arrow(folder / f"index-{shelf.wiki}", entries.select(_INDEX.names).combine_chunks())


class TemplatePages:
    """One wiki's definitions, by title."""

    def __init__(self, folder: Location, wiki: int | None, capitalizes: bool) -> None:
        """`wiki` is None if it has no template pages."""
        index = _INDEX.empty_table() if wiki is None else read_arrow(folder / f"index-{wiki}")
        self._folder, self.key = folder, cache(partial(_key, capitalizes=capitalizes))
        self._keys, *self._places = map(np.asarray, index.columns)

    def versions(self, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        """Return for each key a number that changes with its definition, and 0 if it has none."""
        if not len(self._keys):
            return np.zeros_like(keys)
        rows = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        sizes, checksums = (column[rows].astype(np.int64) for column in self._places[2:])
        return np.asarray((sizes + 1 << 32 | checksums) * (self._keys[rows] == keys))

    def get(self, title: str) -> str | None:
        key = self.key(title)
        row = int(np.searchsorted(self._keys, key))
        if row == len(self._keys) or self._keys[row] != key:
            return None
        source, start, size, checksum = (int(column[row]) for column in self._places)
        return _read(self._folder / f"texts-{source}", start, size, checksum) if size else ""


@lru_cache(maxsize=4096)
def _read(file: Location, start: int, size: int, _checksum: int) -> str:
    """The cache outlives the task, since on an object store each read is a request.

    The checksum keeps it from serving a later job that has the same folder.
    """
    return file.read(start, start + size).decode()


def _key(title: str, capitalizes: bool) -> int:
    digest = blake2b(canonical_title(title, capitalizes).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
