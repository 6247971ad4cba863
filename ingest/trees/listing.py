"""The files below a folder."""

import os
import posixpath
import stat
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from polydrift.storage.errors import InputError
from polydrift.storage.failures import explained
from polydrift.storage.location import Location


def listing(root: Location, others: Iterable[str] = ()) -> dict[str, int | None]:
    """Return sizes by path, in order. None stands for what is no file, such as a dead link.

    `others` are the roots of languages, as prefixes of paths. They may lie outside the folder.
    """
    found = _below(root)
    for prefix in others:
        require_root(root / prefix)
        if prefix.startswith(("../", "/")):
            found |= {prefix + path: size for path, size in _below(root / prefix).items()}
    return found


def require_root(folder: Location) -> None:
    if not folder.is_folder():
        raise InputError(f"--root names {folder}, which is not a folder.")


def _below(root: Location) -> dict[str, int | None]:
    with explained(root):
        if root.is_local:
            return dict(sorted(_local(root.path)))
        found = root.fs.find(root.path, detail=True)
    return {posixpath.relpath(path, root.path): found[path]["size"] for path in sorted(found)}


def _local(root: str) -> Iterator[tuple[str, int | None]]:
    """Links to folders are followed, but in no circle."""
    waiting: list[tuple[str, tuple[str, ...]]] = [("", ())]
    while waiting:
        folder, above = waiting.pop()
        for name in os.listdir(f"{root}/{folder}"):
            path = f"{root}/{folder}{name}"
            try:
                status = os.stat(path)
            except OSError:
                yield folder + name, None
                continue
            if not stat.S_ISDIR(status.st_mode):
                yield folder + name, status.st_size if stat.S_ISREG(status.st_mode) else None
            elif os.path.islink(path):
                inside, target = (
                    (*above, os.path.realpath(f"{root}/{folder}")),
                    os.path.realpath(path),
                )
                if not any(PurePath(place).is_relative_to(target) for place in inside):
                    waiting.append((f"{folder}{name}/", inside))
            elif name != ".git" and os.access(path, os.R_OK):
                waiting.append((f"{folder}{name}/", above))
            elif name != ".git":
                yield folder + name, None
