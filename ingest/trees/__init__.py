"""Documentation trees as views: Markdown, HTML and text files, aligned by their paths."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import NamedTuple

import pyarrow as pa

from polydrift.ingest.trees.formats import ENDINGS, Content, read_content
from polydrift.ingest.trees.patterns import Patterns
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.text_files import read_text
from polydrift.text.block_column import block_column

__all__ = ["TreeFile", "TreePiece", "file_ending", "tree_pieces", "tree_views"]

# Far less than other sources' pieces, since Markdown is far slower to read.
_PIECE_BYTES = 1 << 20
_PIECE_FILES = 500
_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("doc_id", "lang", "title", "text", "origin", "file")]
    + [("code_blocks", pa.list_(pa.string())), ("headings", pa.list_(pa.int32()))]
)


def tree_pieces(
    root: Location, patterns: Sequence[str], exclude: Sequence[str], default_lang: str | None
) -> list["TreePiece"]:
    """List a tree, find each file's document and language, and group the files into pieces."""
    rules = Patterns(patterns, exclude, default_lang)
    if not root.is_folder():
        raise InputError(f"{root} is not a folder. With --pattern, give the folder of the tree.")
    sizes = {posixpath.relpath(path, root.path): size for path, size in sorted(_listing(root))}
    paths = [path for path in sizes if not rules.is_hidden(path)]
    passed_over: Counter[str] = Counter()
    pieces: list[TreePiece] = []
    for path in paths:
        if rules.is_excluded(path):
            passed_over["excluded file"] += 1
        elif (view := rules.match(path)) is None:
            passed_over["file that matches no pattern"] += 1
        elif file_ending(path) not in ENDINGS:
            passed_over["file that is not Markdown, HTML or text"] += 1
        else:
            if not pieces or pieces[-1].is_full:
                pieces.append(TreePiece(root, passed_over=Counter() if pieces else passed_over))
            pieces[-1].views.append(TreeFile(path, *view))
            pieces[-1].text_bytes += sizes[path]
    if not pieces:
        readable = [path for path in paths if file_ending(path) in ENDINGS]
        if not readable:
            raise InputError(f"{root} holds no file that ends in {', '.join(ENDINGS)}.")
        raise InputError(
            f"No file in {root} fits {' or '.join(patterns)} ({passed_over['excluded file']} are "
            "excluded).\nA pattern spells the whole path below that folder, such as "
            f"{readable[len(readable) // 2]}, with {{lang}} and {{path}} for the parts that vary."
        )
    return pieces


def _listing(folder: Location, above: tuple[str, ...] = ()) -> Iterator[tuple[str, int]]:
    """Paths and sizes, from one request on a store. Links to folders are followed, but no loop."""
    for path, entry in folder.fs.find(folder.path, detail=True).items():
        if not (entry.get("islink") and os.path.isdir(path)):
            yield path, entry["size"]
            continue
        inside = (*above, os.path.realpath(posixpath.dirname(path)))
        if not any(PurePath(place).is_relative_to(os.path.realpath(path)) for place in inside):
            yield from _listing(replace(folder, path=path), inside)


def file_ending(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


class TreeFile(NamedTuple):
    path: str
    doc_id: str
    lang: str


@dataclass
class TreePiece:
    """Some files of a tree. The first piece also reports the files that no piece holds."""

    root: Location
    passed_over: Counter[str]
    views: list[TreeFile] = field(default_factory=list)
    text_bytes: int = 0

    @property
    def files(self) -> list[Location]:
        return [self.root / view.path for view in self.views]

    @property
    def is_full(self) -> bool:
        return self.text_bytes >= _PIECE_BYTES or len(self.views) >= _PIECE_FILES

    def read(self, left_out: Counter[str]) -> Iterator[pa.Table]:
        left_out.update(self.passed_over)
        rows = []
        for path, doc_id, lang in self.views:
            file = self.root / path
            content = read_content(read_text(file), file_ending(path))
            if content.text:
                rows.append((TreeFile(path, doc_id, lang), str(file), content))
            else:
                left_out["file with no prose"] += 1
        if rows:
            yield tree_views(rows)


def tree_views(files: Sequence[tuple[TreeFile, str, Content]]) -> pa.Table:
    """Views, from each file with its `origin` and its content."""
    rows = [
        (
            file.doc_id,
            file.lang,
            own.title,
            own.text,
            origin,
            file.path,
            own.code_blocks,
            own.headings,
        )
        for file, origin, own in files
    ]
    table = pa.Table.from_pylist(
        [dict(zip(_SCHEMA.names, row, strict=True)) for row in rows], _SCHEMA
    )
    blocks = block_column((own.text for *_, own in files), (own.blocks for *_, own in files))
    return table.append_column("blocks", blocks)
