"""A tree's earlier revisions, from the git program. Paths are relative to the tree's folder."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

DEEPEN = "Fetch the rest with `git fetch --unshallow`, or set `fetch-depth: 0` in actions/checkout."
# What the user's configuration might otherwise change in the output, or have git run.
_PLAIN_DIFF = ("-z", "--no-ext-diff", "--no-color")
_HEADER = "\x01"
# Git compares each new file of a commit with each deleted one, up to so many.
_MOST_RENAMED = 10_000


class Commit(NamedTuple):
    id: str
    # In seconds. A rebase keeps the first, and sets the second anew.
    authored: int
    committed: int
    parents: list[str]
    message: str


class Touch(NamedTuple):
    """What one commit did to one file. The contents go by their ids, and None is no file."""

    commit: Commit
    path: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Checkout:
    """A folder in a git repository."""

    folder: Location
    # The folder's path within the repository, with a slash at the end unless it is empty.
    prefix: str
    is_shallow: bool
    # The repository's own folder.
    top: str

    @classmethod
    def of(cls, folder: Location, flag: str) -> "Checkout":
        """Return the checkout that holds a folder. `flag` is the option that asked for git."""
        if not (folder.is_local and folder.is_folder()):
            raise InputError(f"{flag} needs a folder in a git checkout, and {folder} is none.")
        asked = "--is-shallow-repository", "--show-prefix", "--show-toplevel"
        try:
            answer = _git(folder, "rev-parse", *asked)
        except FileNotFoundError:
            raise InputError(f"{flag} needs the program git, which is not installed.") from None
        except InputError as error:
            raise InputError(f"{flag} needs a git checkout. {error}") from None
        is_shallow, prefix, top = os.fsdecode(answer).split("\n")[:3]
        return cls(folder, prefix, is_shallow == "true", top)

    def commits(self, revisions: Sequence[str]) -> list[str | None]:
        """Return the full id of each, or None. They go by standard input, so none is an option."""
        named = self._ids(revisions)
        return self._ids([f"{name}^{{commit}}" if name else "" for name in named])

    def blobs(self, files: Sequence[tuple[str, str]]) -> list[str | None]:
        """Return the id of the content at each commit and path, or None if there was no file."""
        return self._ids([f"{commit}:{self.prefix}{path}" for commit, path in files])

    def contents(self, blobs: Sequence[str]) -> dict[str, bytes]:
        """Return the contents with these ids."""
        wanted = list(dict.fromkeys(blobs))
        stream = _git(self.folder, "cat-file", "--batch", lines=wanted)
        found, start = {}, 0
        for blob in wanted:
            body = stream.index(b"\n", start) + 1
            size = int(stream[start:body].split()[2])
            found[blob], start = stream[body : body + size], body + size + 1
        return found

    def fork_point(self, commit: str) -> str | None:
        """Return the latest commit that both it and HEAD come from."""
        found = _git(self.folder, "merge-base", commit, "HEAD", allowed=(1,))
        return found.decode().strip() or None

    def files(self) -> list[str]:
        """Return all in the working tree that git does not ignore."""
        deleted = set(self._paths("ls-files", "-z", "--deleted"))
        return sorted(set(self._paths("ls-files", "-z")) - deleted | set(self._untracked()))

    def changed_since(self, commit: str) -> set[str]:
        """Return the files that differ in the working tree, new and deleted ones too."""
        diff = "diff", *_PLAIN_DIFF, "--relative", "--name-only", "--no-renames", commit, "--", "."
        return {*self._paths(*diff), *self._untracked()}

    def differs_from(self, commit: str, staged: bool = False) -> bool:
        """Return whether any file that git tracks differs, in the folder or outside of it."""
        diff = "diff", *_PLAIN_DIFF, "--no-relative", "--name-only", "--no-renames"
        return bool(self._paths(*diff, *["--cached"] * staged, commit, "--"))

    def linked_commit(self, commit: str, path: str) -> str | None:
        """Return the commit at which a submodule stood then, if it was one."""
        entries = self._paths("--literal-pathspecs", "ls-tree", "-z", commit, "--", path)
        return next((own.split()[2] for own in entries if own.split()[1] == "commit"), None)

    def touches(self, globs: Sequence[str]) -> Iterator[Touch]:
        """Yield the history of the files that fit, each commit before its parents.

        A merge counts only where it differs from all of its parents.
        """
        log = "log", *_PLAIN_DIFF, "--relative", "--raw", "-c", "--no-abbrev", "--no-renames"
        order = "--root", "--date-order", "--no-show-signature", "--no-follow", "--stdin"
        header = f"--format={_HEADER}%H %at %ct %P%n%B"
        fields = iter(self._paths(*log, *order, header, lines=["HEAD", "--", *globs]))
        for field in (own.lstrip("\n") for own in fields):
            if field.startswith(_HEADER):
                first, _, message = field[1:].partition("\n")
                name, authored, committed, *parents = first.split()
                commit = Commit(name, int(authored), int(committed), parents, message)
            elif field:
                words = field.split()[:-1]
                *old, new = (own if own.strip("0") else None for own in words[len(words) // 2 :])
                yield Touch(commit, next(fields), next(filter(None, old), None), new)

    def renamings(self, commits: Sequence[str], globs: Sequence[str]) -> dict[tuple[str, str], str]:
        """Return the old path of each file that was renamed, by the commit and the new path."""
        diff = "diff-tree", *_PLAIN_DIFF, "--stdin", "-r", "--name-status", "--diff-filter=R"
        found, commit = {}, ""
        fields = iter(self._paths(*diff, "-M", f"-l{_MOST_RENAMED}", "--", *globs, lines=commits))
        for field in fields:
            if field.startswith("R"):
                old_path = next(fields)
                found[commit, next(fields)] = old_path
            else:
                commit = field
        return found

    def _untracked(self) -> list[str]:
        return self._paths("ls-files", "-z", "--others", "--exclude-standard")

    def _paths(self, *arguments: str, lines: Sequence[str] = ()) -> list[str]:
        return os.fsdecode(_git(self.folder, *arguments, lines=lines)).split("\0")[:-1]

    def _ids(self, names: Sequence[str]) -> list[str | None]:
        lines = ["" if re.search("[\n\r\0]", name) else name for name in names]
        answers = _git(self.folder, "cat-file", "--batch-check=%(objectname)", lines=lines)
        return [None if b" " in answer else answer.decode() for answer in answers.splitlines()]


def repository_of(folder: str) -> str | None:
    """Return the nearest folder that has a `.git`, from a local folder upwards."""
    start = Path(os.path.realpath(folder))
    return next((str(own) for own in (start, *start.parents) if (own / ".git").exists()), None)


def _git(
    folder: Location, *arguments: str, lines: Sequence[str] = (), allowed: Sequence[int] = ()
) -> bytes:
    # A hook's git sets GIT_DIR, with which git would take the folder for the repository's top.
    # Its index is no use in another repository.
    environment = {name: value for name, value in os.environ.items() if name != "GIT_DIR"}
    if repository_of(folder.path) != repository_of("."):
        environment.pop("GIT_INDEX_FILE", None)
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
