"""Documentation trees as views: Markdown, HTML and text files, aligned by their paths."""

import os
import posixpath
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

import pyarrow as pa

from polydrift.ingest.trees.pages import html_page, markdown_page, text_page
from polydrift.ingest.trees.patterns import Patterns
from polydrift.ingest.trees.prose import Page
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.text_files import read_text

__all__ = ["TreePiece", "tree_pieces"]

_FORMATS: dict[str, Callable[[str], Page]] = {
    ".md": markdown_page,
    ".markdown": markdown_page,
    ".mdx": partial(markdown_page, mdx=True),
    ".html": html_page,
    ".htm": html_page,
    ".txt": text_page,
}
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
        elif _ending(path) not in _FORMATS:
            passed_over["file that is not Markdown, HTML or text"] += 1
        else:
            if not pieces or pieces[-1].is_full:
                pieces.append(TreePiece(root, passed_over=Counter() if pieces else passed_over))
            pieces[-1].views.append(_File(path, *view))
            pieces[-1].text_bytes += sizes[path]
    if not pieces:
        readable = [path for path in paths if _ending(path) in _FORMATS]
        if not readable:
            raise InputError(f"{root} holds no file that ends in {', '.join(_FORMATS)}.")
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


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


class _File(NamedTuple):
    path: str
    doc_id: str
    lang: str


@dataclass
class TreePiece:
    """Some files of a tree. The first piece also reports the files that no piece holds."""

    root: Location
    passed_over: Counter[str]
    views: list[_File] = field(default_factory=list)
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
            page = _FORMATS[_ending(path)](read_text(file))
            if not page.paragraphs:
                left_out["file with no prose"] += 1
                continue
            text = "\n\n".join(page.paragraphs)
            row = (doc_id, lang, page.title, text, str(file), path, page.code_blocks, page.headings)
            rows.append(dict(zip(_SCHEMA.names, row, strict=True)))
        if rows:
            yield pa.Table.from_pylist(rows, _SCHEMA)
