"""The files of a tree today and at an earlier commit, and which of them are one and the same."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from polydrift.align.revisions.diff import between, common
from polydrift.align.revisions.form import substance
from polydrift.ingest.trees.files import checked_langs, derived_sources, survey
from polydrift.ingest.trees.formats import Content
from polydrift.ingest.trees.git import Checkout
from polydrift.ingest.trees.lock import Locks
from polydrift.ingest.trees.reading import TreeFile
from polydrift.pipeline.gate.unchecked import Unchecked, lookalikes
from polydrift.pipeline.gate.worktree import Worktree
from polydrift.pipeline.settings.pages import TreeCheckSettings
from polydrift.storage.errors import InputError
from polydrift.storage.text_files import read_bytes
from polydrift.text.blocks import Block
from polydrift.text.entries import stem

# As for git, a new file that has half of a deleted one is that file under a new name.
_RENAMED = 0.5

# By document, and then by language.
Files = dict[str, dict[str, TreeFile]]


class Revisions:
    def __init__(self, checkout: Checkout, commit: str, settings: TreeCheckSettings) -> None:
        self._root, source_lang = checkout.folder, settings.source_lang
        rules = settings.patterns()
        worktree = Worktree(checkout, commit, rules)
        paths, changed = worktree.paths, worktree.changed
        tree = survey(self._root, sorted(paths | changed), rules, source_lang)
        self._reader, self.locks = tree.reader, Locks(self._root)
        every = tree.files + derived_sources(tree.files, source_lang)
        self.langs = checked_langs(every, source_lang, settings.langs)
        self.unchecked = [Unchecked(*own) for own in worktree.unreadable.items()]
        self.unchecked += lookalikes(changed & paths, paths, every, rules, source_lang)
        files = [file for file in tree.files if file.lang in self.langs]
        self.edited = [file for file in files if file.path in changed]
        self._changed, self._old = changed, worktree.earlier(file.path for file in self.edited)
        now = [file for file in files if file.path in paths]
        then = [file for file in files if file.path in self._old or file.path not in changed]
        self.now, self.then = (
            _by_document(own + derived_sources(own, source_lang)) for own in (now, then)
        )
        self._contents: dict[tuple[TreeFile, bool, frozenset[str] | None], Content] = {}
        self._lines: dict[str, list[range]] = {}

    def content(
        self, file: TreeFile, earlier: bool = False, keys: frozenset[str] | None = None
    ) -> Content:
        """Return a file's content today or before. Of a catalogue, `keys` picks some entries."""
        earlier = earlier and file.path in self._old
        if (file, earlier, keys) not in self._contents:
            if keys is not None and (whole := self._contents.get((file, earlier, None))):
                content = _with_only(whole, keys)
            elif earlier:
                content = self._reader.read_earlier(self._old[file.path], file, keys)
            else:
                content = self._reader.read(self._root / file.path, file, keys)
            self._contents[file, earlier, keys] = content
        return self._contents[file, earlier, keys]

    def edited_keys(self, file: TreeFile) -> frozenset[str]:
        """Return the stems of the keys of a catalogue's entries that were edited, new or gone."""
        if file.path not in self._changed or file.is_derived:
            return frozenset()
        then = self.earlier(file)
        old = _entries(self.content(then, True)) if then else set()
        edited = {key for key, *_ in old ^ _entries(self.content(file))}
        # The entry before a new one says where its translation belongs.
        order = pairwise(entry.key or "" for entry in self.content(file).blocks)
        return frozenset(map(stem, edited | {before for before, key in order if key in edited}))

    def all_keys(self, file: TreeFile) -> frozenset[str]:
        """Return the stems of all keys of a catalogue."""
        return frozenset(stem(entry.key or "") for entry in self.content(file).blocks)

    def edited_lines(self, path: str) -> list[range]:
        """Return the lines of today's file that a diff shows as new, or as following a removal."""
        if path not in self._lines:
            self._lines[path] = list(self._diff(path)) if path in self._changed else []
        return self._lines[path]

    def _diff(self, path: str) -> Iterator[range]:
        if not (self._root / path).exists():
            return
        then = next((old.path for new, old in self.renamed.items() if new.path == path), path)
        contents = self._old.get(then, b""), read_bytes(self._root / path)
        old, new = ([line.decode("latin-1") for line in own.splitlines()] for own in contents)
        same = [(range(i, i + 1), range(j, j + 1)) for i, j in common(old, new)]
        for gone, come in between(same, range(len(old)), range(len(new))):
            if gone or come:
                first = min(come.start + 1, len(new))
                yield range(first, max(come.stop, first) + 1)

    def earlier(self, file: TreeFile) -> TreeFile | None:
        """Return what one of today's files was called, if it was there."""
        return self.then.get(file.doc_id, {}).get(file.lang) or self.renamed.get(file)

    @cached_property
    def renamed(self) -> dict[TreeFile, TreeFile]:
        """From the new name. Git would see no renaming until the new file is added to it."""
        gone = [f for f in self.edited if f.lang not in self.now.get(f.doc_id, {})]
        come = [f for f in self.edited if f.lang not in self.then.get(f.doc_id, {})]
        if not (gone and come):
            return {}
        holders = defaultdict[tuple[str, str], list[TreeFile]](list)
        sizes = {}
        for old in gone:
            sizes[old] = len(own := self._substance(old, earlier=True))
            for key in own:
                holders[key].append(old)
        likely = []
        for new in come:
            own = self._substance(new, earlier=False)
            shared = Counter(old for key in own for old in holders.get(key, ()))
            likely += [(2 * n / (len(own) + sizes[old]), new, old) for old, n in shared.items()]
        found: dict[TreeFile, TreeFile] = {}
        for share, new, old in sorted(likely, reverse=True):
            if share >= _RENAMED and new not in found and old in sizes:
                found[new] = old
                del sizes[old]
        return found

    def _substance(self, file: TreeFile, earlier: bool) -> set[tuple[str, str]]:
        return {(file.lang, substance(block)) for block in self.content(file, earlier).blocks}


def _entries(content: Content) -> set[tuple[str, object, object]]:
    """Each entry's key, and all else of it and of its source string but where they stand."""
    strings = content.source_blocks or content.blocks
    return {
        (entry.key or "", (entry.kind, entry.text, entry.literals, entry.ignored), string.text)
        for entry, string in zip(content.blocks, strings, strict=True)
    }


def _with_only(content: Content, keys: frozenset[str]) -> Content:
    def picked(blocks: list[Block]) -> list[Block]:
        return [block for block in blocks if stem(block.key or "") in keys]

    strings = content.source_blocks
    return content._replace(
        blocks=picked(content.blocks), source_blocks=strings and picked(strings)
    )


def _by_document(files: Iterable[TreeFile]) -> Files:
    found: Files = {}
    for file in files:
        if (other := found.setdefault(file.doc_id, {}).setdefault(file.lang, file)) != file:
            raise InputError(
                f"Document {file.doc_id!r} has two views in {file.lang!r}: {other.path} and "
                f"{file.path}. Remove one, or leave it out with --exclude."
            )
    return found
