"""Documentation trees as views: Markdown, HTML and text files, aligned by their paths."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.ingest.trees.files import TreeFile, file_ending, fitting, none_fits
from polydrift.ingest.trees.formats import Content, read_content
from polydrift.ingest.trees.history import Base
from polydrift.ingest.trees.patterns import Patterns
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.text_files import read_text
from polydrift.text.block_column import block_column

__all__ = ["TreeFile", "TreePiece", "tree_pieces", "tree_views", "with_revision"]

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
    files, passed_over = fitting(sizes, rules)
    if not files:
        raise none_fits(root, sizes, patterns, rules)
    pieces = [TreePiece(root, passed_over)]
    for file in files:
        if pieces[-1].is_full:
            pieces.append(TreePiece(root, Counter()))
        pieces[-1].views.append(file)
        pieces[-1].text_bytes += sizes[file.path]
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


@dataclass
class TreePiece:
    """Some files of a tree. The first piece also reports the files that no piece holds."""

    root: Location
    passed_over: Counter[str]
    views: list[TreeFile] = field(default_factory=list)
    text_bytes: int = 0
    # With --history, by the translation's path.
    bases: dict[str, Base] | None = None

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
            views = tree_views(rows)
            yield views if self.bases is None else _with_bases(views, self.bases)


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


def with_revision(views: pa.Table, name: str, contents: Sequence[Content | None]) -> pa.Table:
    """Add the columns NAME_title and NAME_blocks, of some other file or revision for each view."""
    titles = pa.array([own.title if own else None for own in contents], pa.string())
    blocks = block_column([""] * len(views), (own.blocks if own else [] for own in contents))
    blocks = pc.if_else(titles.is_valid(), blocks, None)
    return views.append_column(f"{name}_title", titles).append_column(f"{name}_blocks", blocks)


def _with_bases(views: pa.Table, bases: dict[str, Base]) -> pa.Table:
    own = [bases.get(path) for path in views["file"].to_pylist()]
    commits = pa.array([base.commit if base else None for base in own], pa.string())
    contents = [read_content(*base.source) if base and base.source else None for base in own]
    return with_revision(views.append_column("base_commit", commits), "base", contents)
