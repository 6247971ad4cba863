"""The commits that made each of some files what it is, under any of its names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from polydrift.ingest.trees.git import Checkout, Touch

# A page may have been renamed from any of these endings to another.
_MARKDOWN = {".md", ".mdx", ".markdown"}
# Git tries every glob on every path, so the files of a tree are asked for by few.
_DEEPEST_GLOB = 3


def lineages(checkout: Checkout, paths: Sequence[str]) -> dict[str, list[Touch]]:
    """Return each file's edits and renamings, the latest first. A new file has none.

    Each touch starts from the content that the next one left, so edits that a merge dropped, or
    that ran beside these on another branch, are not among them. `checkout` is a repository's top.
    """
    endings = {posixpath.splitext(path)[1] for path in paths}
    endings |= _MARKDOWN if endings & _MARKDOWN else set()
    heads = dict(zip(paths, checkout.blobs([("HEAD", path) for path in paths]), strict=True))
    globs, wanted = set[str](), _globs(paths)
    renamings: dict[tuple[str, str], str] = {}
    asked: set[str] = set()
    while True:
        if not wanted <= globs:
            globs |= wanted
            log = _by_path(checkout.touches(sorted(globs)))
        found = {path: list(_followed(path, heads[path], log, renamings)) for path in paths}
        if not (births := {own[-1].commit.id for own in found.values() if own} - asked):
            return found
        asked |= births
        renamings |= checkout.renamings(sorted(births), [f"*{ending}" for ending in endings])
        oldest = ((own[-1].commit.id, own[-1].path) for own in found.values() if own)
        wanted = _globs(filter(None, map(renamings.get, oldest)))


def _globs(paths: Iterable[str]) -> set[str]:
    def glob(path: str) -> str:
        *folders, name = re.sub(r"[*?\[\\]", r"\\\g<0>", path).split("/")
        start = "".join(f"{folder}/" for folder in folders[:_DEEPEST_GLOB])
        depth = "**/" * (len(folders) > _DEEPEST_GLOB)
        return f":(glob){start}{depth}*{posixpath.splitext(name)[1]}"

    return {glob(path) for path in paths if "\n" not in path}


def _by_path(touches: Iterable[Touch]) -> dict[str, list[tuple[int, Touch]]]:
    """Each touch has its commit's place in the log."""
    places: dict[str, int] = {}
    found = defaultdict(list)
    for touch in touches:
        found[touch.path].append((places.setdefault(touch.commit.id, len(places)), touch))
    return found


def _followed(
    path: str,
    content: str | None,
    log: Mapping[str, Collection[tuple[int, Touch]]],
    renamings: Mapping[tuple[str, str], str],
) -> Iterator[Touch]:
    reached, touches = -1, iter(log.get(path, ()))
    while content:
        found = next(((n, t) for n, t in touches if n > reached and t.new == content), None)
        if found is None:
            return
        place, touch = found
        if old_path := renamings.get((touch.commit.id, touch.path)):
            touches = iter(log.get(old_path, ()))
            touch = touch._replace(old=next((t.old for n, t in touches if n == place), None))
        yield touch
        reached, content = place, touch.old
