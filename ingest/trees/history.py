"""For each translation in git, its own revisions and those of its source that it was made from."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import NamedTuple

from polydrift.ingest.catalogues import BILINGUAL, MULTILINGUAL
from polydrift.ingest.malformed import Malformed
from polydrift.ingest.trees.files import paired
from polydrift.ingest.trees.front_matter import front_matter_entry
from polydrift.ingest.trees.git import DEEPEN, Checkout, Commit, Touch, repository_of
from polydrift.ingest.trees.lineage import lineages
from polydrift.ingest.trees.reading import CATALOGUES, TreeFile, file_ending
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.storage.text_files import read_text

_COMMIT = re.compile(r"[0-9a-fA-F]{7,64}")
# What `git merge --squash` writes of the latest commit of the branch.
_SQUASHED = re.compile(r"^commit ([0-9a-f]{40,64})\n(?:\w+: .*\n)*?Date: +(.*)", re.M)
# GitHub ends the subject of a squashed pull request with its number.
_PULL_REQUEST = re.compile(r".*\(#\d+\)$", re.M)
# A translation that was squashed may have missed so many edits of its source, of these last days.
_MOST_MISSED, _LONGEST_OPEN = 3, 90 * 24 * 3600
# A catalogue may have thousands of commits. Blocks older than these updates count from the first.
MOST_UPDATES = 50


class Revision(NamedTuple):
    """A file's content at one time."""

    file: TreeFile
    # The id of the content in git, or None for the file as it is today.
    blob: str | None


class Update(NamedTuple):
    """An edit of a translation, with the source that its translator saw."""

    before: Revision
    after: Revision
    source: Revision


class Waiver(NamedTuple):
    """An edit of a source that translations need not follow."""

    before: Revision
    after: Revision


class Timeline(NamedTuple):
    # The commit that the translation records, or else the last that edited it.
    commit: str
    # The source that it was first made from. None if that has not been edited since.
    source: Revision | None = None
    # The earliest first.
    events: Sequence[Update | Waiver] = ()
    # If it came in a squash merge, its first revision, and the earlier sources that it may have
    # been made from instead, the latest first.
    first: Revision | None = None
    older_sources: Sequence[Revision] = ()

    def revisions(self) -> Iterator[Revision]:
        """Yield every revision that it names."""
        yield from filter(None, (self.source, self.first, *self.older_sources))
        yield from (revision for event in self.events for revision in event)


class _Tracked(NamedTuple):
    """A file in its repository."""

    file: TreeFile
    checkout: Checkout
    # The latest first.
    touches: list[Touch]
    is_uncommitted: bool

    def revision(self, blob: str | None, path: str) -> Revision:
        """Only the ending of its name at the time matters, since that says how to read it."""
        name = posixpath.splitext(self.file.path)[0] + file_ending(path)
        return Revision(self.file._replace(path=name), blob)

    def after(self, n: int) -> Revision:
        """As its nth latest commit left it."""
        return self.revision(self.touches[n].new, self.touches[n].path)

    @property
    def today(self) -> Revision:
        return Revision(self.file, None) if self.is_uncommitted else self.after(0)


class _Seen(NamedTuple):
    source: Revision
    # How many of the source's commits came later.
    age: int


@dataclass
class Histories:
    # By the translation's path.
    timelines: dict[str, Timeline] = field(default_factory=dict)
    # The paths of the other translations, by the reason.
    unknown: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # The repository of each language's file of each document.
    checkouts: dict[tuple[str, str], Checkout] = field(default_factory=dict)

    def contents(self, paths: Sequence[str]) -> dict[str, bytes]:
        """Return the content of each revision in these translations' timelines, by its id."""
        wanted = defaultdict[Checkout, list[str]](list)
        for path in filter(self.timelines.__contains__, paths):
            for file, blob in self.timelines[path].revisions():
                wanted[self.checkouts[file.doc_id, file.lang]] += [blob] if blob else []
        return {blob: data for own in wanted for blob, data in own.contents(wanted[own]).items()}


def read_histories(
    root: Location,
    files: Sequence[TreeFile],
    source_lang: str,
    keys: Sequence[str],
    skipped: Sequence[str],
) -> Histories:
    """Return the timelines of a tree's translations.

    One that records a commit under one of the `keys` of its front matter was made from that.
    `skipped` has the ids of commits that are passed over, or words of their messages.
    """
    # These files hold what they were translated from.
    files = [file for file in files if file.ending not in (*BILINGUAL, *MULTILINGUAL)]
    sources = paired(files, source_lang)
    translations = [file for file in files if file.path in sources]
    tracked = _track(root, [*translations, *dict.fromkeys(sources.values())])
    found = Histories(checkouts={(f.doc_id, f.lang): own.checkout for f, own in tracked.items()})
    by_checkout = defaultdict[Checkout, list[_Dating]](list)
    for file in translations:
        translation, source = tracked.get(file), tracked.get(sources[file.path])
        recorded = _recorded_commit(root / file.path, keys)
        if not (source and source.touches):
            found.unknown["whose source is not committed"].append(file.path)
        elif not (translation and (translation.touches or recorded)):
            found.unknown["not committed"].append(file.path)
        else:
            by_checkout[source.checkout].append(_Dating(translation, source, recorded, skipped))
    for checkout, datings in by_checkout.items():
        names = sorted({name for dating in datings for name in dating.revisions_named()})
        commits = dict(zip(names, checkout.commits(names), strict=True))
        asked = sorted({own for dating in datings for own in dating.sources_sought(commits)})
        blobs = dict(zip(asked, checkout.blobs(asked), strict=True))
        for dating in datings:
            path = dating.translation.file.path
            if timeline := dating.timeline(commits, blobs):
                found.timelines[path] = timeline
            else:
                found.unknown["that record no commit of their source's repository"].append(path)
    return found


def _track(root: Location, files: Sequence[TreeFile]) -> dict[TreeFile, _Tracked]:
    """A language may have a repository of its own."""
    top_of = cache(repository_of)
    paths = defaultdict[str, dict[TreeFile, str]](dict)
    for file in files if root.is_local else ():
        path = os.path.realpath((root / file.path).path)
        if top := top_of(os.path.dirname(path)):
            paths[top][file] = os.path.relpath(path, top)
    if not paths:
        Checkout.of(root, "--history")
    found = {}
    for top, own in paths.items():
        checkout = Checkout.of(replace(root, path=top), "--history")
        if checkout.is_shallow:
            raise InputError(
                f"--history needs every commit, and {top} is a shallow clone.\n{DEEPEN}"
            )
        if (head := checkout.commits(["HEAD"])[0]) is None:
            raise InputError(f"--history needs commits, and {top} has none yet.")
        touches, changed = lineages(checkout, list(own.values())), checkout.changed_since(head)
        for file, path in own.items():
            found[file] = _Tracked(file, checkout, touches[path], path in changed)
    return found


def _recorded_commit(file: Location, keys: Sequence[str]) -> str:
    text = "" if file_ending(file.path) in CATALOGUES else read_text(file)
    try:
        return next(filter(None, (front_matter_entry(text, key) for key in keys)), "")
    except Malformed as error:
        raise error.named(file) from None


_Commits = Mapping[str, str | None]
_Blobs = Mapping[tuple[str, str], str | None]


@dataclass
class _Dating:
    """Works out one timeline. What it needs of git is asked for all translations at once."""

    translation: _Tracked
    source: _Tracked
    recorded: str
    skipped: Sequence[str]

    def revisions_named(self) -> list[str]:
        """A branch's name would say nothing of when the page was translated."""
        if self.recorded:
            return [self.recorded] if _COMMIT.fullmatch(self.recorded) else []
        return [own[1] for t in self._touches if (own := _SQUASHED.search(t.commit.message))]

    def sources_sought(self, commits: _Commits) -> list[tuple[str, str]]:
        places = [self._written_on(touch.commit, commits) for touch in self._touches]
        places = [commits.get(self.recorded)] if self.recorded else places
        return [(commit, name) for commit in places if commit for name in self._source_names]

    def timeline(self, commits: _Commits, blobs: _Blobs) -> Timeline | None:
        if self.recorded:
            if not (commit := commits.get(self.recorded)):
                return None
            return self._timeline(commit, self._source_at(commit, blobs) or self._oldest_source)
        own, touches = self.translation, self._touches
        seen = [self._seen_by(touch.commit, commits, blobs) for touch in touches]
        updates = [
            (Update(own.after(n + 1), own.after(n), seen[n].source), seen[n].age)
            for n in reversed(range(len(touches) - 1))
            if touches[n].old != touches[n].new and not self._is_skipped(touches[n].commit)
        ]
        if own.is_uncommitted:
            updates.append((Update(own.after(0), own.today, self.source.today), 0))
        edits = (t for t in touches[:-1] if t.old != t.new and not self._is_skipped(t.commit))
        older = self._perhaps_missed(touches[-1].commit, seen[-1])
        return self._timeline(next(edits, touches[-1]).commit.id, seen[-1], updates, older)

    def _timeline(
        self,
        commit: str,
        first: _Seen,
        updates: Sequence[tuple[Update, int]] = (),
        older: Sequence[Revision] = (),
    ) -> Timeline:
        source, updates = self.source, _merged(updates)
        if {first.source, *older, *(update.source for update, _ in updates)} == {source.today}:
            return Timeline(commit)
        if updates[MOST_UPDATES:]:
            (update, age), *updates = updates[-MOST_UPDATES - 1 :]
            first, older = _Seen(update.source, age), ()
        events: list[tuple[float, Update | Waiver]] = [(age, update) for update, age in updates]
        for n in range(min(first.age, len(source.touches) - 1)):
            if self._is_skipped(source.touches[n].commit):
                place = next((i for i, (age, _) in enumerate(events) if age <= n), len(events))
                events.insert(place, (n + 0.5, Waiver(source.after(n + 1), source.after(n))))
        translation = self.translation.after(len(self._touches) - 1) if older else None
        return Timeline(commit, first.source, [event for _, event in events], translation, older)

    @property
    def _touches(self) -> list[Touch]:
        return self.translation.touches

    @property
    def _source_names(self) -> list[str]:
        return list(dict.fromkeys(touch.path for touch in self.source.touches))

    @property
    def _oldest_source(self) -> _Seen:
        age = len(self.source.touches) - 1
        return _Seen(self.source.after(age), age)

    def _is_skipped(self, commit: Commit) -> bool:
        message = commit.message.casefold()
        return any(
            own.casefold() in message or (_COMMIT.fullmatch(own) and commit.id.startswith(own))
            for own in filter(str.strip, self.skipped)
        )

    def _written_on(self, commit: Commit, commits: _Commits) -> str | None:
        """The commit whose sources a translator had. For a merge, that is the branch's."""
        if self.translation.checkout != self.source.checkout:
            return None
        squashed = _SQUASHED.search(commit.message)
        branch = commits.get(squashed[1]) if squashed else None
        return branch or (commit.parents[-1] if commit.parents[1:] else commit.id)

    def _source_at(self, commit: str, blobs: _Blobs) -> _Seen | None:
        for name in self._source_names:
            if blob := blobs[commit, name]:
                ages = (n for n, touch in enumerate(self.source.touches) if touch.new == blob)
                return _Seen(self.source.revision(blob, name), next(ages, 0))
        return None

    def _seen_by(self, commit: Commit, commits: _Commits, blobs: _Blobs) -> _Seen:
        """A rebase or a squash puts a commit after edits that were written later than it was."""
        written_on, touches = self._written_on(commit, commits), self.source.touches
        seen = self._source_at(written_on, blobs) if written_on else _Seen(self.source.after(0), 0)
        if seen is None:
            return self._oldest_source
        if touches[seen.age].new != seen.source.blob or touches[seen.age].commit.id == commit.id:
            return seen
        written = _written_at(commit)
        ages = (n for n in range(seen.age, len(touches)) if touches[n].commit.authored <= written)
        age = next(ages, len(touches) - 1)
        return _Seen(self.source.after(age), age)

    def _perhaps_missed(self, commit: Commit, seen: _Seen) -> list[Revision]:
        """A squash on GitHub keeps no trace of when its branch began."""
        if not _PULL_REQUEST.match(commit.message):
            return []
        touches = self.source.touches
        return [
            self.source.after(n + 1)
            for n in range(seen.age, min(seen.age + _MOST_MISSED, len(touches) - 1))
            if touches[seen.age].commit.id != commit.id
            and commit.committed - touches[n].commit.committed < _LONGEST_OPEN
        ]


def _written_at(commit: Commit) -> float:
    if squashed := _SQUASHED.search(commit.message):
        with suppress(ValueError):
            return datetime.strptime(squashed[2], "%a %b %d %H:%M:%S %Y %z").timestamp()
    return commit.authored


def _merged(updates: Sequence[tuple[Update, int]]) -> list[tuple[Update, int]]:
    """Edits in a row that saw one source count as one."""
    merged: list[tuple[Update, int]] = []
    for update, age in updates:
        if merged and merged[-1][0][1:] == (update.before, update.source):
            update = update._replace(before=merged.pop()[0].before)
        merged.append((update, age))
    return merged
