"""Recording that translations are right for their source as it now stands."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from polydrift.align.revisions.acceptance import Acceptance
from polydrift.ingest.tables.verdicts import Judged, read_verdicts
from polydrift.ingest.trees.files import paired
from polydrift.ingest.trees.lock import LOCK, add_merge_rule, lock_key, read_own_lock, write_lock
from polydrift.jobs.keywords import keywords
from polydrift.kernels.compiled import interpreted_if_small
from polydrift.pipeline.corpus.hashes import text_hashes_of
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.gate.stored_tree import run_batches
from polydrift.pipeline.gate.whole_tree import Batch, WholeTree
from polydrift.pipeline.review.stored import is_fault
from polydrift.pipeline.review.verdicts import document_fingerprint, version_fingerprint
from polydrift.pipeline.runs.dated import open_dated
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.pages import AcceptSettings
from polydrift.scoring.differences import Difference
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location
from polydrift.text.documents import Pair, Place

_WITH_LINE = re.compile(r"(.+):(\d{1,9})")


@dataclass(frozen=True)
class Accepted:
    lock: str
    # How many translations were accepted whole, and how many differences by themselves.
    translations: int
    differences: int
    # Whether .gitattributes was given the rule by which git merges the lock.
    added_merge_rule: bool


class _Chosen(NamedTuple):
    pair: Pair
    difference: Difference


@keywords(AcceptSettings)
@interpreted_if_small()
def accept(tree: Url, settings: AcceptSettings) -> Accepted:
    """Write to the tree's lock that some translations, or all, are right. Return what it did."""
    root = Location.of(tree)
    whole = WholeTree(root, settings)
    if settings.run and not settings.reviewed:
        raise InputError("--run says where verdicts come from, so it needs --reviewed.")
    lock = read_own_lock(root)
    sources = paired(whole.files, settings.source_lang)
    paths, lines = _named(root, whole, settings.files)
    if not (settings.files or settings.reviewed):
        paths = set(sources)
    n_whole = 0
    for batch in whole.batches({sources[path].doc_id for path in paths}, history=False):
        for pair in batch.pairs().values():
            if pair.view.file in paths:
                lock[lock_key(pair.view.file, pair.view.lang)] = Acceptance(pair, "").with_all()
                n_whole += 1
    chosen = [*_at_lines(whole, lines), *_false_alarms(whole, settings)]
    by_file = defaultdict[str, list[_Chosen]](list)
    for own in chosen:
        by_file[lock_key(own.pair.view.file or "", own.pair.view.lang)].append(own)
    for path, found in by_file.items():
        places = (_places(own.difference) for own in found)
        lock[path] = Acceptance(found[0].pair, lock.get(path, "")).with_places(places)
    # With a line for every translation, no two branches insert theirs at the same place.
    every = (f for f in whole.files if f.path in sources and f.lang != settings.source_lang)
    write_lock(root / LOCK, {lock_key(file.path, file.lang): "" for file in every} | lock)
    return Accepted(str(root / LOCK), n_whole, len(chosen), add_merge_rule(root))


def _named(
    root: Location, tree: WholeTree, names: Sequence[Url]
) -> tuple[set[str], set[tuple[str, int]]]:
    """The translations that are named whole, and those that are named with a line."""
    sources = paired(tree.files, tree.langs[0])
    by_name = defaultdict[str, set[str]](set)
    for path, source in sources.items():
        for name in map(lock_key, [path] if source.is_derived else [path, source.path]):
            while name not in ("", "/"):
                by_name[name].add(path)
                name = posixpath.dirname(name)
    paths, lines = set[str](), set[tuple[str, int]]()
    for given in map(str, names):
        with_line = _WITH_LINE.fullmatch(given)
        name = (with_line[1] if with_line else given).replace("\\", "/")
        # A shell completes a path from its own folder.
        spellings = map(lock_key, (posixpath.normpath(name), os.path.relpath(name, root.path)))
        name = next(filter(by_name.__contains__, spellings), "")
        if not name or (with_line and list(map(lock_key, by_name[name])) != [name]):
            raise InputError(
                f"{given} is no translation in {root} that has a source, such as "
                f"{next(iter(sources))}. For a table of verdicts, use --reviewed."
            )
        if with_line:
            lines.update((path, int(with_line[2])) for path in by_name[name])
        else:
            paths |= by_name[name]
    return paths, lines


def _at_lines(tree: WholeTree, lines: set[tuple[str, int]]) -> Iterator[_Chosen]:
    paths, left = {path for path, _ in lines}, set(lines)
    for batch in tree.batches({file.doc_id for file in tree.files if file.path in paths}):
        pairs = batch.pairs()
        for d in filter(is_fault, batch.differences):
            first, last = d.line or 1, d.last_line or d.line or 1
            if found := {(p, n) for p, n in lines if p == d.file and first <= n <= last}:
                left -= found
                yield _Chosen(pairs[d.doc_id, d.lang], d)
    for path, line in sorted(left):
        raise InputError(f"Nothing is flagged at {path}:{line}. To accept it all, name no line.")


def _false_alarms(tree: WholeTree, settings: AcceptSettings) -> Iterator[_Chosen]:
    verdicts = {
        row: is_real
        for file in settings.reviewed
        for row, is_real in read_verdicts(Location.of(file)).items()
    }
    alarms = {_subject(row): row for row, is_real in verdicts.items() if not is_real}
    real = {_subject(row) for row, is_real in verdicts.items() if is_real}
    doc_ids, left = {row.doc_id for row in alarms.values()}, set(alarms)
    run = open_dated(Location.of(settings.run)) if settings.run else None
    for batch in run_batches(run, doc_ids) if run else tree.batches(doc_ids):
        pairs, hashes = batch.pairs(), _hashes(batch)
        for d in batch.differences:
            subjects = list(_subjects(d, hashes[d.doc_id]))
            # A verdict on the difference outranks one on its version or its document.
            subject = next((own for own in subjects if own in alarms or own in real), None)
            left.difference_update(subjects)
            if subject in alarms and (d.doc_id, d.lang) in pairs:
                yield _Chosen(pairs[d.doc_id, d.lang], d)
    if left:
        advice = "" if run else " If only their run found them, name it with --run."
        log.warning(
            "False alarms that are no longer found, or are accepted already: %d of %d, such as one "
            "in %s.%s",
            *(len(left), len(alarms), min(alarms[own].doc_id for own in left), advice),
        )


def _subject(row: Judged) -> tuple[str, str]:
    if row.difference_id:
        return row.difference_id, ""
    return row.fingerprint or row.doc_id, row.lang


def _subjects(d: Difference, hashes: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """All that a verdict on a difference may be about, the narrowest first."""
    yield d.difference_id, ""
    if is_fault(d):
        version = version_fingerprint(d.doc_id, d.lang, dict(hashes), d.reference_lang)
        for name in version, document_fingerprint(d.doc_id, dict(hashes)), d.doc_id:
            yield from ((name, d.lang), (name, ""))


def _hashes(batch: Batch) -> dict[str, dict[str, str]]:
    hashes = defaultdict[str, dict[str, str]](dict)
    for view, digest in zip(batch.documents.views, text_hashes_of(batch.views), strict=True):
        hashes[view.doc_id][view.lang] = digest
    return hashes


def _places(d: Difference) -> tuple[Place, Place]:
    there = d.reference_text, d.reference_start, d.reference_end
    return (
        Place(d.text, d.start, d.end, d.line, d.last_line),
        Place(*there, d.reference_line, d.reference_last_line, file=d.reference_file),
    )
