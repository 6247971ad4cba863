"""A tree's earlier revisions, from the git program. Paths are relative to the tree's folder."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

DEEPEN = "Fetch the rest with `git fetch --unshallow`, or set `fetch-depth: 0` in actions/checkout."
# What the user's configuration might otherwise change in the output, or have git run.
_PLAIN_DIFF = ("-z", "--relative", "--no-ext-diff", "--no-color")


class Touch(NamedTuple):
    """What one commit did to one file."""

    commit: str
    path: str
    # Its name before, which differs if it was renamed.
    old_path: str
    is_edit: bool


@dataclass(frozen=True)
class Checkout:
    folder: Location
    # The folder's path within the repository, with a slash at the end unless it is empty.
    prefix: str
    is_shallow: bool

    @classmethod
    def of(cls, folder: Location, flag: str) -> "Checkout":
        """`flag` is the option that asked for git."""
        if not (folder.is_local and folder.is_folder()):
            raise InputError(f"{flag} needs a folder in a git checkout, and {folder} is none.")
        asked = "--is-inside-work-tree", "--is-shallow-repository", "--show-prefix"
        try:
            answer = _git(folder, "rev-parse", *asked)
        except FileNotFoundError:
            raise InputError(f"{flag} needs the program git, which is not installed.") from None
        except InputError as error:
            raise InputError(f"{flag} needs a git checkout. {error}") from None
        is_checkout, is_shallow, prefix = os.fsdecode(answer).split("\n")[:3]
        if is_checkout != "true":
            raise InputError(f"{flag} needs checked-out files, and {folder} is git's own folder.")
        return cls(folder, prefix, is_shallow == "true")

    def commits(self, revisions: Sequence[str]) -> list[str | None]:
        """The full id of each, or None. They go by standard input, so none can be an option."""
        named = self._ids(revisions)
        return self._ids([f"{name}^{{commit}}" if name else "" for name in named])

    def blobs(self, files: Sequence[tuple[str, str]]) -> list[str | None]:
        """For each commit and path, the id of the file's content, or None if there was none."""
        return self._ids([f"{commit}:{self.prefix}{path}" for commit, path in files])

    def contents(self, blobs: Sequence[str]) -> dict[str, bytes]:
        wanted = list(dict.fromkeys(blobs))
        stream = _git(self.folder, "cat-file", "--batch", lines=wanted)
        found, start = {}, 0
        for blob in wanted:
            body = stream.index(b"\n", start) + 1
            size = int(stream[start:body].split()[2])
            found[blob], start = stream[body : body + size], body + size + 1
        return found

    def fork_point(self, commit: str) -> str | None:
        """The latest commit that both it and HEAD come from."""
        found = _git(self.folder, "merge-base", commit, "HEAD", allowed=(1,))
        return found.decode().strip() or None

    def files(self) -> list[str]:
        """All in the working tree that git does not ignore."""
        deleted = set(self._paths("ls-files", "-z", "--deleted"))
        return sorted(set(self._paths("ls-files", "-z")) - deleted | set(self._untracked()))

    def changed_since(self, commit: str) -> set[str]:
        """The files that differ in the working tree, new and deleted ones too."""
        diff = "diff", *_PLAIN_DIFF, "--name-only", "--no-renames", commit, "--", "."
        return {*self._paths(*diff), *self._untracked()}

    def touches(self) -> Iterator[Touch]:
        """The whole history of the folder, each commit before its parents."""
        log = "log", *_PLAIN_DIFF, "--name-status", "--find-renames", "--format=%H", "--root"
        order = "--date-order", "--no-show-signature", "--no-follow", "HEAD", "--", "."
        fields, commit = iter(self._paths(*log, *order)), ""
        for field in map(str.strip, fields):
            if not re.fullmatch(r"[A-Z]\d*", field):
                commit = field
                continue
            old_path = next(fields)
            path = next(fields) if field[0] == "R" else old_path
            yield Touch(commit, path, old_path, is_edit=field != "R100")

    def _untracked(self) -> list[str]:
        return self._paths("ls-files", "-z", "--others", "--exclude-standard")

    def _paths(self, *arguments: str) -> list[str]:
        return os.fsdecode(_git(self.folder, *arguments)).split("\0")[:-1]

    def _ids(self, names: Sequence[str]) -> list[str | None]:
        lines = ["" if re.search("[\n\r\0]", name) else name for name in names]
        answers = _git(self.folder, "cat-file", "--batch-check=%(objectname)", lines=lines)
        return [None if b" " in answer else answer.decode() for answer in answers.splitlines()]


def _git(
    folder: Location, *arguments: str, lines: Sequence[str] = (), allowed: Sequence[int] = ()
) -> bytes:
    # A hook's git sets GIT_DIR, with which git would take the folder for the repository's top.
    environment = {name: value for name, value in os.environ.items() if name != "GIT_DIR"}
    done = subprocess.run(
        ["git", "-C", folder.path, *arguments],
        input=os.fsencode("".join(f"{line}\n" for line in lines)),
        capture_output=True,
        env=environment,
        check=False,
    )
    if done.returncode not in (0, *allowed):
        reason = " ".join(done.stderr.decode(errors="replace").removeprefix("fatal: ").split())
        raise InputError(f"In {folder}, git says: {reason}")
    return done.stdout
