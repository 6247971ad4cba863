"""The files of a tree today and at an earlier commit, and which of them are one and the same."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from polydrift.align.revisions.form import substance
from polydrift.ingest.trees.files import derived_sources, fitting, survey
from polydrift.ingest.trees.formats import Content
from polydrift.ingest.trees.git import Checkout
from polydrift.ingest.trees.patterns import Patterns
from polydrift.ingest.trees.reading import TreeFile
from polydrift.pipeline.settings.pages import TreeCheckSettings
from polydrift.storage.errors import InputError

# As for git, a new file that has half of a deleted one is that file under a new name.
_RENAMED = 0.5

# By document, and then by language.
Files = dict[str, dict[str, TreeFile]]


class Revisions:
    def __init__(self, checkout: Checkout, commit: str, settings: TreeCheckSettings) -> None:
        self._checkout = checkout
        root, source_lang = checkout.folder.path, settings.source_lang
        rules = Patterns(settings.pattern, settings.exclude, settings.default_lang)
        paths, changed = set(checkout.files()), checkout.changed_since(commit)
        others = sorted(path for path in paths if not os.path.isfile(f"{root}/{path}"))
        paths.difference_update(others)
        # Git has one entry for a whole submodule or linked folder.
        self.unseen = [path for path in others if _holds_views(root, path, rules)]
        self.broken = [file.path for file in fitting(others, rules)[0]]
        tree = survey(checkout.folder, sorted((paths | changed) - {*others}), rules, source_lang)
        self._reader = tree.reader
        self.langs = _langs(tree.files + derived_sources(tree.files, source_lang), settings)
        files = [file for file in tree.files if file.lang in self.langs]
        self.edited = [file for file in files if file.path in changed]
        blobs = checkout.blobs([(commit, file.path) for file in self.edited])
        contents = checkout.contents(list(filter(None, blobs)))
        self._old = {f.path: contents[b] for f, b in zip(self.edited, blobs, strict=True) if b}
        now = [file for file in files if file.path in paths]
        then = [file for file in files if file.path in self._old or file.path not in changed]
        self.now, self.then = (
            _by_document(own + derived_sources(own, source_lang)) for own in (now, then)
        )
        self._contents: dict[tuple[TreeFile, bool], Content] = {}

    def content(self, file: TreeFile, earlier: bool = False) -> Content:
        key = file, earlier and file.path in self._old
        if key not in self._contents:
            self._contents[key] = (
                self._reader.read_earlier(self._old[file.path], file)
                if key[1]
                else self._reader.read(self._checkout.folder / file.path, file)
            )
        return self._contents[key]

    def earlier(self, file: TreeFile) -> TreeFile | None:
        """What one of today's files was called, if it was there."""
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


def _holds_views(root: str, path: str, rules: Patterns) -> bool:
    return any(
        fitting((os.path.relpath(f"{folder}/{name}", root) for name in names), rules)[0]
        for folder, _, names in os.walk(f"{root}/{path}")
    )


def _langs(files: Sequence[TreeFile], settings: TreeCheckSettings) -> list[str]:
    """The source's first. A gate that saw no translation would pass whatever is done."""
    found, source = sorted({file.lang for file in files}), settings.source_lang
    for flag, named in ("--source-lang", [source]), ("--langs", settings.langs):
        if unknown := [lang for lang in named if lang not in found]:
            raise InputError(
                f"{flag} names {', '.join(unknown)}, but the files are in {', '.join(found)}."
            )
    if not (others := [lang for lang in settings.langs or found if lang != source]):
        raise InputError(
            f"There is no language to check beside {source}. See that --pattern fits the "
            "translations too, and that they are in this repository."
        )
    return [source, *others]


def _by_document(files: Iterable[TreeFile]) -> Files:
    found: Files = {}
    for file in files:
        if (other := found.setdefault(file.doc_id, {}).setdefault(file.lang, file)) != file:
            raise InputError(
                f"Document {file.doc_id!r} has two views in {file.lang!r}: {other.path} and "
                f"{file.path}. Remove one, or leave it out with --exclude."
            )
    return found
