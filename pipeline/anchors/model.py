"""`model/anchors/`: what a run learned of anchors, and the signatures of its views."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from polydrift.align.glossary import Glossary, WordPairs, Worths
from polydrift.kernels import sparse
from polydrift.kernels.arrays import Ints, starts_of
from polydrift.kernels.sparse_rows import Rows, rows_of
from polydrift.pipeline.corpus.tokens import document_starts, pack, unpack
from polydrift.storage.location import Location
from polydrift.storage.parquet import part_file, read_parquet, write_parquet
from polydrift.text.documents import fold_of, references_of

_VIEWS_AT_ONCE = 1000
_ANCHORS = pa.large_list(pa.int32())
ROWS = {"anchors": _ANCHORS, "weights": _ANCHORS}
# No weight of a signature exceeds its `LENGTH`.
_PACKED: dict[str, np.dtype[Any]] = {"anchors": np.dtype("<i4"), "weights": np.dtype("<i2")}


class Contents(BaseModel):
    # The source language first, then by number of aligned views. Files are numbered in this order.
    langs: list[str]
    # Those into which another language's word pairs lead.
    targets: list[str] = []
    # Of `signatures/`.
    n_parts: int
    n_views: int


@dataclass(frozen=True)
class AnchorModel:
    folder: Location
    contents: Contents

    @classmethod
    def open(cls, model: Location) -> "AnchorModel":
        folder = model / "anchors"
        return cls(folder, Contents.model_validate_json((folder / "anchors.json").read()))

    def write_contents(self) -> None:
        (self.folder / "anchors.json").write(self.contents.model_dump_json(indent=1).encode())

    def signatures(self, part: int) -> Location:
        return part_file(self.folder / "signatures", part)

    def glossary(self, lang: str) -> Glossary:
        worths, pairs = self._read("worths", lang), self._read("word_pairs", lang)
        return Glossary(Worths(*worths), WordPairs(*pairs), lang in self.contents.targets)

    def word_topics(self, lang: str) -> Glossary:
        """Return a glossary in which a word's translations are its topics."""
        worths, topics = self._read("worths", lang), self._read("word_topics", lang)
        return Glossary(Worths(*worths), WordPairs(*topics), False)

    def write(self, lang: str, **tables: Worths | WordPairs) -> None:
        for name, columns in tables.items():
            schema = pa.schema(dict.fromkeys(columns._fields, pa.int32()))
            write_parquet(self._file(name, lang), pa.table(columns._asdict()).cast(schema))

    def lang_numbers(self, langs: pa.ChunkedArray) -> Ints:
        return np.asarray(pc.index_in(langs, pa.array(self.contents.langs)), np.int64)

    def rows_by_lang(self, views: pa.Table, rows_for: Callable[[str, pa.Table], Rows]) -> Rows:
        """A row for each view, from a function that takes some views of one language."""
        numbers, blocks = self.lang_numbers(views["lang"]), []
        order = np.argsort(numbers, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
            for start in range(0, len(rows), _VIEWS_AT_ONCE):
                batch = views.take(rows[start : start + _VIEWS_AT_ONCE])
                blocks.append(rows_for(self.contents.langs[numbers[rows[0]]], batch))
        empty = rows_of(np.zeros(1), np.empty(0), np.empty(0))
        return sparse.vstack([empty, *blocks], format="csr")[np.argsort(order)]

    def references(self, views: pa.Table) -> Ints:
        """For each view, the row of its document's other view in the first language; else -1."""
        return references_of(document_starts(views), self.lang_numbers(views["lang"]))

    def _read(self, name: str, lang: str) -> list[Ints]:
        return [column.to_numpy() for column in read_parquet(self._file(name, lang)).columns]

    def _file(self, name: str, lang: str) -> Location:
        return part_file(self.folder / name, self.contents.langs.index(lang))


def folds(doc_ids: Iterable[str]) -> Ints:
    return np.array([fold_of(doc_id) for doc_id in doc_ids], np.int64)


def columns_of(rows: Rows, prefix: str = "") -> dict[str, pa.Array]:
    starts = rows.indptr.astype(np.int64)
    return {
        f"{prefix}anchors": pack(starts, rows.indices.astype(np.int32, copy=False)),
        f"{prefix}weights": pack(starts, rows.data.astype(np.int32, copy=False)),
    }


def packed_columns(signed: Rows) -> dict[str, pa.Array]:
    """Signatures as bytes, which Parquet writes and reads several times faster than lists."""
    columns = {}
    for (name, kind), values in zip(_PACKED.items(), (signed.indices, signed.data), strict=True):
        arrays = signed.indptr.astype(np.int64) * kind.itemsize, values.astype(kind)
        buffers = [None, *map(pa.py_buffer, arrays)]
        columns[name] = pa.Array.from_buffers(pa.large_binary(), signed.shape[0], buffers)
    return columns


def rows_in(table: pa.Table, prefix: str = "") -> Rows:
    """Return rows from columns of lists, or of bytes."""
    (starts, anchors), (_, weights) = (_values(table[prefix + n], _PACKED[n]) for n in ROWS)
    return rows_of(starts, anchors, weights)


def _values(column: pa.ChunkedArray, kind: np.dtype[Any]) -> tuple[Ints, Ints]:
    if column.type != pa.large_binary():
        return unpack(column)
    cells = pa.concat_arrays([pa.array([], column.type), *column.chunks])
    starts = starts_of(pc.binary_length(cells)) // kind.itemsize
    return starts, np.frombuffer(cells.buffers()[2], kind, starts[-1])
