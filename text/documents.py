"""What a checker reads: whole documents, each view beside its reference."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, pairwise, repeat
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polydrift.kernels.arrays import Ints
from polydrift.text.block_column import (
    BLOCKS,
    are_catalogues,
    blocks_from,
    stored_cells,
)
from polydrift.text.blocks import CODE, HEADING, Block, sections
from polydrift.text.link_anchors import LinkAnchors, link_anchors_by_view
from polydrift.text.sentences import sentences
from polydrift.text.stems import Stemmed, stemmed

# The blocks of one row of a table of views. Finding them may take a reader of markup.
BlocksOf = Callable[[pa.Table, int], list[Block]]

T = TypeVar("T")
# Stretches of a text, each as its first character and the one after its last.
Spans = list[tuple[int, int]]

# What is learned from documents is applied out of fold: never to a document that taught it.
FOLDS = 5

_STRING = pa.string()
_DECODED_AT_ONCE = 250
_MOST_MARKUP = 10_000
_OPENING_CHARACTERS = 300


class Place(NamedTuple):
    """Where a difference lies in one version. Offsets count characters of the view's text."""

    text: str | None = None
    start: int | None = None
    end: int | None = None
    line: int | None = None
    last_line: int | None = None
    section: str | None = None
    # Whether the page asks that differences here be passed over.
    ignored: bool = False
    # Where it is not the version's own: a source string lies in each translation's file.
    file: str | None = None
    # The very characters of `text` that differ, where the check knows them.
    spans: tuple[tuple[int, int], ...] = ()

    @property
    def marked(self) -> list[str]:
        """The text of each span."""
        return [(self.text or "")[start:end] for start, end in self.spans]


def fold_of(doc_id: str) -> int:
    """Return the fold of a document."""
    return zlib.adler32(doc_id.encode()) % FOLDS


class _Batch:
    """Some rows of a table of views. A column is decoded for all when one first asks for it."""

    def __init__(self, table: pa.Table, blocks_of: BlocksOf) -> None:
        self.table, self._blocks_of = table, blocks_of
        self._types = dict(zip(table.column_names, table.schema.types, strict=True))
        self._columns: dict[str, list[Any]] = {}
        self._blocks: dict[str, list[Any]] = {}

    def has(self, name: str, kind: pa.DataType) -> bool:
        """A user's column of that name may have another type."""
        return bool(self._types.get(name) == kind)

    def cell(self, name: str, kind: pa.DataType, row: int) -> Any:
        if name not in self._columns:
            is_ours = self.has(name, kind)
            self._columns[name] = self.table[name].to_pylist() if is_ours else []
        return self._columns[name][row] if self._columns[name] else None

    def blocks(self, row: int, text: str) -> list[Block]:
        cell = self.stored("blocks")[row]
        return self._blocks_of(self.table, row) if cell is None else blocks_from(text, cell)

    @cached_property
    def are_catalogues(self) -> list[bool]:
        return list(map(bool, are_catalogues(self.table)))

    @cached_property
    def wikilinks(self) -> list[LinkAnchors]:
        return link_anchors_by_view(self.table)

    def stored(self, name: str) -> Sequence[Any]:
        """Return the cells of a column of blocks, or None for each row if there is no such."""
        if name not in self._blocks:
            self._blocks[name] = stored_cells(self.table[name]) if self.has(name, BLOCKS) else []
        return self._blocks[name] or [None] * len(self.table)


class View:
    """One row of a table of views, from `views_in`. Its cells are decoded when first asked for."""

    def __init__(self, batch: _Batch, row: int, doc_id: str, lang: str) -> None:
        self._batch, self._row, self.doc_id, self.lang = batch, row, doc_id, lang

    @property
    def title(self) -> str:
        return self._batch.cell("title", _STRING, self._row) or ""

    @property
    def text(self) -> str:
        return self._batch.cell("text", _STRING, self._row) or ""

    @property
    def file(self) -> str | None:
        return self._batch.cell("file", _STRING, self._row) or None

    @cached_property
    def blocks(self) -> list[Block]:
        return self._batch.blocks(self._row, self.text)

    @property
    def wikilinks(self) -> LinkAnchors:
        return self._batch.wikilinks[self._row]

    @property
    def is_catalogue(self) -> bool:
        return self._batch.are_catalogues[self._row]

    @cached_property
    def sections(self) -> list[str | None]:
        """The headings above each block."""
        return list(sections(self.blocks))

    @cached_property
    def prose(self) -> str:
        """What a reader sees but code, on one line."""
        return " ".join(block.text for block in self.blocks if block.kind != CODE)

    @cached_property
    def words(self) -> Stemmed:
        """The whole text in sentences and stems, which is split once for all checks."""
        return stemmed(self.text)

    @property
    def first_sentence(self) -> Place:
        """The first sentence of prose, in which a text says what it is about."""
        first = next((b for b in self.blocks if b.kind not in (HEADING, CODE)), self.blocks[0])
        text = self.text[first.start : min(first.end, first.start + _OPENING_CHARACTERS)]
        start, end = next(iter(sentences(text)), (0, 0))
        return self.place_of_span(first.start + start, first.start + end)

    @property
    def fold(self) -> int:
        return fold_of(self.doc_id)

    def column(self, name: str, kind: pa.DataType) -> Any:
        """None if there is no such column, or if a user's of that name has another type."""
        return self._batch.cell(name, kind, self._row)

    def other_blocks(self, name: str) -> list[Block] | None:
        """From a column like `blocks` that holds another revision's, with all of their text."""
        cell = self._batch.stored(name)[self._row]
        return None if cell is None else blocks_from("", cell)

    def markup(self, place: Place) -> str | None:
        """Return a place's lines as its file has them, or None if they are not known."""
        if not (place.line and place.last_line and self._file_lines):
            return None
        lines = self._file_lines[place.line - 1 : place.last_line]
        # A minified file is one line, which every difference would repeat.
        is_short = sum(map(len, lines)) <= _MOST_MARKUP + 10 * len(place.text or "")
        return "\n".join(lines) if is_short else None

    @cached_property
    def _file_lines(self) -> list[str]:
        text = self.column("file_text", _STRING)
        return [] if text is None else list(text.split("\n"))

    def place_of_blocks(self, first: int, last: int) -> Place:
        """The place of the blocks from `first` to `last`, both included."""
        blocks = self.blocks[first : last + 1]
        return Place(
            "\n\n".join(block.text for block in blocks),
            blocks[0].start,
            blocks[-1].end,
            blocks[0].line,
            blocks[-1].last_line,
            self.sections[first],
            all(block.ignored for block in blocks),
        )

    def place_of_span(self, start: int, end: int) -> Place:
        """The place of some characters of the text, with the lines of the blocks they touch."""
        touched = [n for n, b in enumerate(self.blocks) if b.start < end and start < b.end]
        around = self.place_of_blocks(touched[0], touched[-1]) if touched else Place()
        return around._replace(text=self.text[start:end], start=start, end=end)


def views_in(table: pa.Table, blocks_of: BlocksOf) -> list[View]:
    views: list[View] = []
    for start in range(0, len(table), _DECODED_AT_ONCE):
        batch = _Batch(table.slice(start, _DECODED_AT_ONCE), blocks_of)
        names = (batch.table[name].to_pylist() for name in ("doc_id", "lang"))
        views += map(View, repeat(batch), count(), *names)
    return views


class Pair(NamedTuple):
    """A view, and the view of its document that it is held against."""

    view: View
    reference: View
    # Whether the reference is in the source language.
    is_translation: bool

    @property
    def is_of_pages(self) -> bool:
        return not (self.view.is_catalogue or self.reference.is_catalogue)


@dataclass(frozen=True)
class Documents:
    """Some whole documents. Every array has an entry for each view."""

    views: Sequence[View]
    # The row at which each document starts, and the end of the last.
    starts: Ints
    # The row of the document's other view in the earliest language; -1 if it has no other,
    # or if there is a source language and the document lacks it.
    references: Ints
    is_source: NDArray[np.bool_]
    # What earlier stages and checkers have measured, by name. NaN stands for unknown.
    measured: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    _shared: dict[object, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        views: pa.Table,
        blocks_of: BlocksOf,
        langs: Sequence[str],
        source_lang: str | None,
        measured: Mapping[str, NDArray[Any]] | None = None,
    ) -> "Documents":
        """A document's rows lie together. `langs` is the order in which references are chosen."""
        own = views_in(views, blocks_of)
        changes = [row for row in range(1, len(own)) if own[row].doc_id != own[row - 1].doc_id]
        starts = np.unique([0, *changes, len(own)])
        order = {lang: rank for rank, lang in enumerate(langs)}
        ranks = np.array([order[view.lang] for view in own], np.int64)
        is_source = np.array([view.lang == source_lang for view in own], bool)
        references = references_of(starts, ranks)
        if source_lang:
            references[~(is_source | is_source[references])] = -1
        return cls(own, starts, references, is_source, measured or {})

    def __len__(self) -> int:
        return len(self.views)

    @property
    def is_translation(self) -> NDArray[np.bool_]:
        return np.asarray((self.references >= 0) & self.is_source[self.references])

    def with_only(self, names: Sequence[str]) -> "Documents":
        """Return the documents with just these columns. One that was not measured is NaN."""
        unknown = np.full(len(self), np.nan)
        return replace(self, measured={name: self.measured.get(name, unknown) for name in names})

    def shared(self, reading: Callable[..., T], *arguments: object) -> T:
        """Return `reading(self, *arguments)`, computed once for all checkers that ask."""
        if reading not in self._shared:
            self._shared[reading] = reading(self, *arguments)
        return cast(T, self._shared[reading])

    def rows(self) -> Iterator[range]:
        """The rows of each document."""
        return (range(start, end) for start, end in pairwise(self.starts.tolist()))

    def siblings(self, row: int) -> list[int]:
        """The rows of the other views of a view's document."""
        document = int(np.searchsorted(self.starts, row, "right"))
        return [other for other in range(*self.starts[document - 1 : document + 1]) if other != row]

    def by_lang(self, rows: Ints) -> dict[str, list[int]]:
        """Some rows, grouped by their language."""
        groups: dict[str, list[int]] = {}
        for row in rows.tolist():
            groups.setdefault(self.views[row].lang, []).append(row)
        return groups

    def of_references(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.where(self.references >= 0, values[self.references], np.nan)

    def names(self) -> dict[str, NDArray[Any]]:
        """The columns `lang` and `reference_lang`."""
        langs = np.array([*(view.lang for view in self.views), None], object)
        return {"lang": langs[:-1], "reference_lang": langs[self.references]}

    def pair(self, row: int) -> Pair:
        reference = self.references[row]
        return Pair(self.views[row], self.views[reference], bool(self.is_source[reference]))

    def pairs(self) -> Iterator[tuple[int, Pair]]:
        """Each page that is judged, with its row. A source is not, nor a view that stands alone.

        Catalogues are left to the checkers that know their keys.
        """
        judged = np.flatnonzero((self.references >= 0) & ~self.is_source)
        views, references = self.views, self.references[judged]
        for row, other, is_translation in zip(
            judged.tolist(), references.tolist(), self.is_source[references].tolist(), strict=True
        ):
            if (pair := Pair(views[row], views[other], is_translation)).is_of_pages:
                yield row, pair

    def distinct_pairs(self) -> Iterator[tuple[list[int], Pair]]:
        """As `pairs`, but two views that are each other's reference come once, with both rows."""
        for row, pair in self.pairs():
            other = int(self.references[row])
            if pair.is_translation or self.references[other] != row:
                yield [row], pair
            elif pair.view.lang < pair.reference.lang:
                yield [row, other], pair


def references_of(starts: Ints, ranks: Ints) -> Ints:
    """For each view, the row of its document's other view of the lowest rank; else -1."""
    sizes = np.diff(starts)
    documents = np.repeat(np.arange(len(sizes)), sizes)
    order = np.append(np.lexsort((ranks, documents)), -1)
    first, second = order[starts[documents]], order[starts[documents] + 1]
    references = np.where(first == np.arange(len(ranks)), second, first)
    return np.where(sizes[documents] > 1, references, -1)
