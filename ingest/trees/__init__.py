"""Trees of files as views: pages and catalogues, aligned by their paths."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from polydrift.ingest.trees.files import derived_sources, paired, survey
from polydrift.ingest.trees.formats import Content
from polydrift.ingest.trees.listing import listing
from polydrift.ingest.trees.lock import Locks
from polydrift.ingest.trees.patterns import Patterns
from polydrift.ingest.trees.reading import CATALOGUES, Reader, TreeFile, require_small
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.block_column import FRONT_MATTER_FAULT, INCLUDE_LINES, block_column
from polydrift.text.blocks import Block

__all__ = ["TreeFile", "TreePiece", "tree_pieces", "tree_views", "with_revision"]

# Far less than other sources' pieces, since Markdown is far slower to read.
_PIECE_BYTES = 1 << 20
_PIECE_FILES = 500
_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("doc_id", "lang", "title", "text", "origin", "file")]
    + [("code_blocks", pa.list_(pa.string())), ("headings", pa.list_(pa.int32()))]
    + [("include_lines", INCLUDE_LINES), ("front_matter_fault", FRONT_MATTER_FAULT)]
    + [("file_text", pa.string()), ("lock_lines", pa.string())]
)


def tree_pieces(
    root: Location,
    patterns: Sequence[str],
    exclude: Sequence[str],
    default_lang: str | None,
    source_lang: str | None = None,
    roots: Mapping[str, str] | None = None,
) -> list["TreePiece"]:
    """List a tree, find each file's document and language, and group the files into pieces."""
    rules = Patterns(patterns, exclude, default_lang, roots)
    if not root.is_folder():
        raise InputError(f"{root} is not a folder. With --pattern, give the folder of the tree.")
    listed = listing(root, rules.roots)
    sizes = {path: size for path, size in listed.items() if size is not None}
    files, passed_over, reader, _ = survey(root, list(sizes), rules, source_lang)
    broken = (path for path in listed.keys() - sizes.keys() if not rules.is_hidden(path))
    passed_over.update("broken link or unreadable folder" for _ in broken)
    if source_lang:
        files += derived_sources(files, source_lang)
    elif catalogue := next((file for file in files if file.ending in CATALOGUES), None):
        raise InputError(
            f"{root / catalogue.path} is a catalogue. Say with --source-lang which language it "
            "was translated from."
        )
    pieces, locks = [TreePiece(root, passed_over, reader)], Locks(root)
    sources = paired(files, source_lang) if source_lang else {}
    for file in files:
        require_small(root / file.path, sizes[file.path])
        if pieces[-1].is_full:
            pieces.append(TreePiece(root, Counter(), reader))
        pieces[-1].views.append(file)
        pieces[-1].text_bytes += sizes[file.path]
        if file.lang != source_lang and file.path in sources:
            pieces[-1].sources[file.path] = sources[file.path]
        pieces[-1].accepted[file] = locks.accepted(file.path, file.lang)
    pieces[0].locks = locks.files
    return pieces


@dataclass
class TreePiece:
    """Some files of a tree. The first piece also reports the files that no piece holds."""

    root: Location
    passed_over: Counter[str]
    reader: Reader
    views: list[TreeFile] = field(default_factory=list)
    text_bytes: int = 0
    # By the translation's path.
    sources: dict[str, TreeFile] = field(default_factory=dict)
    # The lines of the locks, for each file. The first piece lists their files.
    accepted: dict[TreeFile, str] = field(default_factory=dict)
    locks: list[Location] = field(default_factory=list)

    @property
    def files(self) -> list[Location]:
        return [self.root / view.path for view in self.views if not view.is_derived] + self.locks

    @property
    def is_full(self) -> bool:
        return self.text_bytes >= _PIECE_BYTES or len(self.views) >= _PIECE_FILES

    def read(self, left_out: Counter[str]) -> Iterator[pa.Table]:
        left_out.update(self.passed_over)
        rows = []
        for file in self.views:
            content = self.reader.read(self.root / file.path, file)
            if _has_prose(file, content) or self._lacks_prose(file, content):
                rows.append((file, str(self.root / file.path), content))
            elif not file.is_derived:
                left_out["file with no prose"] += 1
        if rows:
            yield tree_views(rows, self.accepted)

    def _lacks_prose(self, file: TreeFile, content: Content) -> bool:
        """An empty translation is a view like any other, if its source has something to say."""
        source = None if content.include_lines else self.sources.get(file.path)
        return bool(
            source and _has_prose(source, self.reader.read(self.root / source.path, source))
        )


def _has_prose(file: TreeFile, content: Content) -> bool:
    """A catalogue of which nothing is translated yet has entries, and no text."""
    return bool(content.blocks if file.ending in CATALOGUES else content.text)


def tree_views(
    files: Sequence[tuple[TreeFile, str, Content]], accepted: Mapping[TreeFile, str] | None = None
) -> pa.Table:
    """Return views, from each file with its `origin` and its content, and the lines of locks."""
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
            own.include_lines,
            own.front_matter_fault,
            own.file_text,
            (accepted or {}).get(file) or None,
        )
        for file, origin, own in files
    ]
    table = pa.Table.from_pylist(
        [dict(zip(_SCHEMA.names, row, strict=True)) for row in rows], _SCHEMA
    )
    blocks = block_column((own.text for *_, own in files), (own.blocks for *_, own in files))
    table = table.append_column("blocks", blocks)
    if any(file.ending in CATALOGUES for file, *_ in files):
        return table.append_column(
            "source_blocks", _other([own.source_blocks for *_, own in files])
        )
    return table


def with_revision(views: pa.Table, name: str, contents: Sequence[Content | None]) -> pa.Table:
    """Add the columns NAME_title and NAME_blocks, of some other file or revision for each view."""
    titles = pa.array([own.title if own else None for own in contents], pa.string())
    blocks = _other([own.blocks if own else None for own in contents])
    return views.append_column(f"{name}_title", titles).append_column(f"{name}_blocks", blocks)


def _other(blocks: Sequence[Sequence[Block] | None]) -> pa.Array:
    """Blocks that are not the view's own, and so hold all of their text."""
    column = block_column([""] * len(blocks), (own or [] for own in blocks))
    return pc.if_else([own is not None for own in blocks], column, None)
