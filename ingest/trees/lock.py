"""`polydrift.lock`, which has a line for each translation: its path, and what is accepted in it.

align/revisions/acceptance.py says what the rest of a line means.
"""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from urllib.parse import quote, unquote

from polydrift.ingest.catalogues import MULTILINGUAL
from polydrift.ingest.malformed import Malformed
from polydrift.ingest.trees.git import repository_of
from polydrift.storage.location import Location
from polydrift.storage.text_files import read_text

LOCK = "polydrift.lock"
_FORMAT = 1
_HEADER = f"# polydrift lock, format {_FORMAT}. `polydrift accept` writes it. Commit it.\n"
_FORMAT_LINE = re.compile(r"# polydrift lock, format (\d{1,9})")
_PAIRS = re.compile(r"(?:\+?(?:[\w-]{6})*+:(?:[\w-]{6})*+(?: |$))*+", re.ASCII)
_MERGE_RULE = f"{LOCK} merge=union"


def read_lock(file: Location) -> dict[str, str]:
    """Return each path's acceptances. After a merge, a path may have several lines of them."""
    found: dict[str, str] = {}
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if (version := _FORMAT_LINE.match(line)) and int(version[1]) > _FORMAT:
            raise Malformed("a later polydrift wrote it. Upgrade this one.", number).named(file)
        if not line.strip() or line.startswith("#"):
            continue
        path, *pairs = line.split()
        if re.match("<{7}|={7}|>{7}", path):
            cause = "a merge conflict. Keep the lines of both sides, and remove the markers."
            raise Malformed(cause, number).named(file)
        if not _PAIRS.fullmatch(accepted := " ".join(pairs)):
            cause = "the line is damaged. Remove it, and accept its file again."
            raise Malformed(cause, number).named(file)
        path = lock_key(unquote(path))
        found[path] = f"{found.get(path, '')}\n{accepted}".strip()
    return found


def write_lock(file: Location, accepted: Mapping[str, str]) -> None:
    """Write the lines in order. The blank ones between them let git merge edits of neighbours."""
    lines = (
        re.sub(r"[\s%]|^[#<=>]", lambda sign: quote(sign[0]), path) + f" {own}".rstrip()
        for path in sorted(accepted)
        for own in sorted(set(accepted[path].split("\n")))
    )
    file.write((_HEADER + "".join(f"\n{line}\n" for line in lines)).encode())


def lock_key(path: str, lang: str = "") -> str:
    """Return a translation's name in the lock. A file of several languages has one for each."""
    is_shared = lang and path.lower().endswith(MULTILINGUAL)
    return unicodedata.normalize("NFC", f"{path}#{lang}" if is_shared else path)


def read_own_lock(root: Location) -> dict[str, str]:
    """Return the lines of the lock at a tree's top, without those of files that are gone."""
    lock = read_lock(root / LOCK) if (root / LOCK).exists() else {}
    return {
        key: lines
        for key, lines in lock.items()
        if (root / key).exists() or (root / key.rpartition("#")[0]).path.endswith(MULTILINGUAL)
    }


def add_merge_rule(root: Location) -> bool:
    """Tell git to keep both sides of a conflict in the lock. Return whether it did not know."""
    if not (root.is_local and repository_of(root.path)):
        return False
    file = root / ".gitattributes"
    rules = file.read() if file.exists() else b""
    if LOCK.encode() in rules:
        return False
    file.write(rules + b"\n" * (rules[-1:] not in (b"", b"\n")) + f"{_MERGE_RULE}\n".encode())
    return True


class Locks:
    """The locks that speak of a tree's files: that at its top, and any in a folder above a file."""

    def __init__(self, root: Location) -> None:
        self._root = root
        self._read: dict[Location, dict[str, str] | None] = {}
        self._above: dict[Location, list[Location]] = {}

    @property
    def files(self) -> list[Location]:
        """Those that have been found so far."""
        return [folder / LOCK for folder, lock in self._read.items() if lock is not None]

    def accepted(self, path: str, lang: str) -> str:
        """Return the lines for one translation, or "" if nothing is accepted in it."""
        return "\n".join(dict.fromkeys(filter(None, self._lines(path, lang))))

    def _lines(self, path: str, lang: str) -> Iterator[str | None]:
        yield self._lock(self._root).get(lock_key(path, lang))
        if self._root.is_local:
            file = Location(self._root.fs, os.path.normpath((self._root / path).path))
            for folder in self._folders(file.parent):
                below = os.path.relpath(file.path, folder.path)
                yield self._lock(folder).get(lock_key(below, lang))

    def _folders(self, folder: Location) -> list[Location]:
        """Those that have a lock, from this one up to the top of its repository."""
        if folder not in self._above:
            is_top = folder.parent == folder or os.path.exists(f"{folder.path}/.git")
            above = [] if is_top else self._folders(folder.parent)
            self._above[folder] = [folder] * bool(self._lock(folder)) + above
        return self._above[folder]

    def _lock(self, folder: Location) -> dict[str, str]:
        if folder not in self._read:
            self._read[folder] = read_lock(folder / LOCK) if (folder / LOCK).exists() else None
        return self._read[folder] or {}
