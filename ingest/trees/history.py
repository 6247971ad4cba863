"""For each translation in a git checkout, the revision of its source that it was made from."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from polydrift.ingest.catalogues import BILINGUAL
from polydrift.ingest.malformed import Malformed
from polydrift.ingest.trees.front_matter import front_matter_entry
from polydrift.ingest.trees.git import DEEPEN, Checkout
from polydrift.ingest.trees.reading import CATALOGUES, TreeFile, file_ending
from polydrift.storage.errors import InputError
from polydrift.storage.text_files import read_bytes, read_text

_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")


class Base(NamedTuple):
    commit: str
    # The source's content and file then. None if it is the same today.
    source: tuple[bytes, TreeFile] | None


@dataclass
class Bases:
    # By the translation's path.
    known: dict[str, Base] = field(default_factory=dict)
    # The paths of the others, by the reason.
    unknown: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def find_bases(
    checkout: Checkout, files: Sequence[TreeFile], source_lang: str, keys: Sequence[str]
) -> Bases:
    """From the commit under one of the `keys` in its front matter, or else its last commit."""
    if checkout.is_shallow:
        raise InputError(
            f"--history needs every commit, and {checkout.folder} is a shallow clone.\n{DEEPEN}"
        )
    if (head := checkout.commits(["HEAD"])[0]) is None:
        raise InputError(f"--history needs commits, and {checkout.folder} has none yet.")
    # A bilingual file holds what it was translated from.
    files = [file for file in files if file.ending not in BILINGUAL]
    sources = {file.doc_id: file.path for file in files if file.lang == source_lang}
    source_of = {
        f.path: sources[f.doc_id] for f in files if f.lang != source_lang and f.doc_id in sources
    }
    bases, log = Bases(), _Log(checkout, [file.path for file in files])
    commits = _commits(checkout, list(source_of), keys, log, head, bases)

    def blobs(names: Mapping[str, Iterable[str]]) -> dict[str, tuple[str, str]]:
        asked = [(path, name) for path, own in names.items() for name in own]
        ids = checkout.blobs([(commits[path], name) for path, name in asked])
        answers = reversed(list(zip(asked, ids, strict=True)))
        return {path: (blob, name) for (path, name), blob in answers if blob}

    found = blobs({path: [source_of[path]] for path in commits})
    found |= blobs({path: log.old_names(source_of[path]) for path in commits if path not in found})
    contents = checkout.contents([blob for blob, _ in found.values()])
    for path, commit in commits.items():
        if path not in found:
            bases.unknown["whose source was not in their commit"].append(path)
            continue
        blob, name = found[path]
        today = read_bytes(checkout.folder / source_of[path])
        is_same = contents[blob].splitlines() == today.splitlines()
        then = contents[blob], TreeFile(name, "", source_lang)
        bases.known[path] = Base(commit, None if is_same else then)
    return bases


def _commits(
    checkout: Checkout,
    paths: Sequence[str],
    keys: Sequence[str],
    log: "_Log",
    head: str,
    bases: Bases,
) -> dict[str, str]:
    recorded = []
    for path in paths:
        text = "" if file_ending(path) in CATALOGUES else read_text(checkout.folder / path)
        try:
            recorded.append(next(filter(None, (front_matter_entry(text, k) for k in keys)), ""))
        except Malformed as error:
            raise error.named(checkout.folder / path) from None
    # A branch's name would say nothing of when the page was translated.
    full_ids = checkout.commits([name if _COMMIT.fullmatch(name) else "" for name in recorded])
    uncommitted, commits = checkout.changed_since(head), {}
    for path, name, commit in zip(paths, recorded, full_ids, strict=True):
        if not (name or path in uncommitted):
            commit = log.last_commit(path)
        if commit:
            commits[path] = commit
        else:
            reason = "that record no commit of this repository" if name else "not committed"
            bases.unknown[reason].append(path)
    return commits


class _Log:
    """It is read once, and only if it is needed."""

    def __init__(self, checkout: Checkout, paths: Sequence[str]) -> None:
        self._checkout, self._paths = checkout, paths

    def last_commit(self, path: str) -> str | None:
        """A mere renaming does not count."""
        return self._read[0].get(path)

    def old_names(self, path: str) -> list[str]:
        return self._read[1][path]

    @cached_property
    def _read(self) -> tuple[dict[str, str], defaultdict[str, list[str]]]:
        today = {path: path for path in self._paths}
        last_commits: dict[str, str] = {}
        old_names = defaultdict[str, list[str]](list)
        for commit, path, old_path, is_edit in self._checkout.touches():
            if path not in today:
                continue
            if is_edit:
                last_commits.setdefault(today[path], commit)
            if old_path != path:
                old_names[today[path]].append(old_path)
                today.setdefault(old_path, today[path])
        return last_commits, old_names
