"""A sorted index in which the page finds a document by any of its titles, its id or its paths.

Each name has a key for each word at which a search may start. So the matches of a search are
neighbours, and lie on one page or two however large the run is. It is an external merge sort.
"""

import unicodedata
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from heapq import merge
from itertools import count, islice
from pathlib import Path

import regex

from polydrift.jobs.report.records import Json, to_json

_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")
_ACCENTS = regex.compile(r"[\u0300-\u036f\u064b-\u065f\ufe00-\ufe0f]")
_PLAIN = str.maketrans({"đ": "d", "ß": "ss", "ς": "σ", "ı": "i", "_": " "})
_MOST_WORDS = 12
_SORTED_AT_ONCE, _PAGE = 300_000, 4000


def search_words(text: str) -> list[str]:
    """Return the words of a name without case or accents, as `searchWords` in words.js does."""
    if text.isascii():
        text = text.lower().replace("_", " ")
    else:
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).lower()).translate(_PLAIN)
    return _WORD.findall(text) or text.split()


class TitleIndex:
    """A row has a key, whether that starts within its name, and the title, id and language."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._rows: list[bytes] = []
        self._runs: list[Path] = []

    def add(self, document: Json) -> None:
        doc_id, present = (
            document["doc_id"],
            [v for v in document["versions"] if "is_absent" not in v],
        )
        # Of the versions with one name, the first stands for all.
        names = {doc_id: present[0]}
        for version in present:
            names.setdefault(version["title"], version)
        for name, version in names.items():
            self._add(search_words(name), _MOST_WORDS, version, doc_id)
        for version in present:
            if "file" in version:
                self._add(search_words(version["file"]), 1, version, doc_id)
        if len(self._rows) >= _SORTED_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        """Move the rows that are in memory to a sorted file."""
        self._runs.append(self._scratch / uuid.uuid4().hex)
        self._runs[-1].write_bytes(b"".join(sorted(self._rows)))
        self._rows = []

    def extend(self, other: "TitleIndex") -> None:
        self._rows += other._rows
        self._runs += other._runs

    def write(self, write: Callable[[str, bytes], None]) -> None:
        keys = []
        with ExitStack() as stack:
            runs = [stack.enter_context(run.open("rb")) for run in self._runs]
            rows = merge(sorted(self._rows), *runs)
            for number in count():
                if not (page := list(islice(rows, _PAGE))):
                    break
                keys.append(page[0].partition(b"\t")[0].decode())
                write(f"titles/{number}", to_json(b"".join(page).decode()))
        write("titles/keys", to_json(keys))

    def _add(self, words: list[str], most: int, version: Json, doc_id: str) -> None:
        found = to_json([version["title"], doc_id, version["lang"]])
        for start in range(min(len(words), most)):
            # A tab sorts first, so a whole name leads those that begin or end like it.
            self._rows.append(b"%b\t%d%b\n" % (" ".join(words[start:]).encode(), start > 0, found))
