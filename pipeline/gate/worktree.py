"""Which files a checkout has and which were edited, also in folders that git keeps apart."""

import os
from collections.abc import Iterable

from polydrift.ingest.trees.files import fitting
from polydrift.ingest.trees.git import Checkout, repository_of
from polydrift.ingest.trees.listing import listing, require_root
from polydrift.ingest.trees.patterns import Patterns


class Worktree:
    """Git has one entry for a submodule, a clone or a linked folder, and none for a root outside.

    Each of those is held against its own earlier commit.
    """

    def __init__(self, checkout: Checkout, commit: str, rules: Patterns) -> None:
        self._top, self._commit, root = checkout, commit, checkout.folder
        self.paths, self.changed = set(checkout.files()), checkout.changed_since(commit)
        # By the start of their files' paths.
        self._repositories = {"": (checkout, commit)}
        # What may hold translations and cannot be read, each with the reason.
        self.unreadable: dict[str, str] = {}
        for path in sorted(p for p in self.paths if not os.path.isfile(f"{root}/{p}")):
            self.paths.remove(path)
            self.changed.discard(path)
            if not os.path.isdir(f"{root}/{path}"):
                if fitting([path], rules)[0]:
                    self.unreadable[path] = "it is a link that leads to no file"
            elif not rules.is_hidden(path) and not rules.is_excluded(path):
                self._add(f"{path.rstrip('/')}/", rules)
        for prefix in rules.roots:
            if not any(path.startswith(prefix) for path in self.paths):
                require_root(root / prefix)
                self._add(prefix, rules)

    def earlier(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Return the earlier content of those of some edited files that were there."""
        found, left = dict[str, bytes](), set(paths)
        for prefix in sorted(self._repositories, key=len, reverse=True):
            checkout, commit = self._repositories[prefix]
            own = sorted(path for path in left if path.startswith(prefix))
            left.difference_update(own)
            blobs = checkout.blobs([(commit, path.removeprefix(prefix)) for path in own])
            contents = checkout.contents(list(filter(None, blobs)))
            found |= {path: contents[b] for path, b in zip(own, blobs, strict=True) if b}
        return found

    def _add(self, prefix: str, rules: Patterns) -> None:
        folder = self._top.folder / prefix
        paths = [prefix + path for path, size in listing(folder).items() if size is not None]
        if not fitting(paths, rules)[0]:
            samples = (f"{prefix}index{ending}" for ending in (".md", ".rst", ".html", ".json"))
            if not paths and (prefix in rules.roots or fitting(samples, rules)[0]):
                self.unreadable[prefix] = "it is empty, as a submodule is until it is checked out"
            return
        self.paths.update(paths)
        if not repository_of(folder.path):
            return
        checkout = Checkout.of(folder, "--since")
        if checkout.top == self._top.top:
            commit: str | None = self._commit
        else:
            is_inside = not prefix.startswith(("../", "/"))
            linked = is_inside and self._top.linked_commit(self._commit, prefix.rstrip("/"))
            commit = checkout.commits([linked or "HEAD"])[0]
            if linked and not commit:
                self.unreadable[prefix] = f"it lacks its earlier commit {linked[:10]}. Fetch that"
        if commit:
            self._repositories[prefix] = checkout, commit
            self.changed.update(prefix + path for path in checkout.changed_since(commit))
