"""A gate for pull requests."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from polydrift.ingest.trees.files import paired
from polydrift.ingest.trees.git import Checkout, repository_of
from polydrift.ingest.trees.listing import listing
from polydrift.ingest.trees.reading import TreeFile
from polydrift.jobs.keywords import keywords
from polydrift.kernels.compiled import interpreted_if_small
from polydrift.pipeline.gate.differences import Gate
from polydrift.pipeline.gate.revisions import Revisions
from polydrift.pipeline.gate.start import starting_commit
from polydrift.pipeline.gate.unchecked import Unchecked, lookalikes
from polydrift.pipeline.gate.whole_tree import WholeTree
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.pages import TreeCheckSettings
from polydrift.scoring.differences import Difference
from polydrift.storage.location import Location


@dataclass(frozen=True)
class TreeCheck:
    # Whether no difference is flagged, and no file is unchecked.
    passed: bool
    # The commit that the tree was held against, or None if all of it was checked.
    since: str | None
    # The tree's path within its repository. The differences' files lie below it.
    folder: str
    edited_files: int
    differences: list[Difference]
    compared_sources: int
    compared_translations: int
    # Files that look like sources or translations, and could not be read.
    unchecked: list[Unchecked]
    # Edited files that have no counterpart to be compared with.
    unpaired: list[str] = field(default_factory=list)
    # The ids of the differences that --source-edits warn keeps from being flagged.
    advisory: list[str] = field(default_factory=list)
    # For each file that a difference names, the first and last line of each of its edits.
    edited_lines: dict[str, list[tuple[int, int]]] = field(default_factory=dict)


@keywords(TreeCheckSettings)
@interpreted_if_small()
def check_tree(tree: Url, settings: TreeCheckSettings) -> TreeCheck:
    """Return what each language must change because of a checkout's edits `since` a revision.

    If nothing at all differs from that revision, every translation is checked instead.
    """
    root = Location.of(tree)
    if not settings.since:
        return _check_all(root, settings)
    checkout = Checkout.of(root, "--since")
    if not (commit := starting_commit(checkout, settings.since)):
        return _check_all(root, settings)
    revisions = Revisions(checkout, commit, settings)
    if not (revisions.edited or revisions.unchecked or checkout.differs_from(commit)):
        return _check_all(root, settings)
    gate = Gate(revisions, settings.options(settings.source_lang))
    differences = _failing_on(gate.differences(), settings)
    advisory = {
        d.difference_id
        for d in differences
        if d.flagged and settings.source_edits == "warn" and gate.is_owed_to_source(d)
    }
    differences = [
        replace(d, flagged=d.flagged and d.difference_id not in advisory) for d in differences
    ]
    compared = {file.path for pair in gate.pairs for file in pair[:2]}
    named = {file for d in differences for file in (d.file, d.reference_file) if file}
    return TreeCheck(
        not (revisions.unchecked or any(d.flagged for d in differences)),
        commit,
        checkout.prefix,
        len(revisions.edited),
        differences,
        len({pair.source for pair in gate.pairs}),
        len(gate.pairs),
        revisions.unchecked,
        [f.path for f in revisions.edited if f.path not in compared and _exists(f, revisions)],
        sorted(advisory),
        {
            file: [(own.start, own[-1]) for own in lines]
            for file in sorted(named)
            if (lines := revisions.edited_lines(file))
        },
    )


def _exists(file: TreeFile, revisions: Revisions) -> bool:
    return file.lang in revisions.now.get(file.doc_id, {})


def _check_all(root: Location, settings: TreeCheckSettings) -> TreeCheck:
    tree, rules, source_lang = WholeTree(root, settings), settings.patterns(), settings.source_lang
    found = _failing_on([d for batch in tree.batches() for d in batch.differences], settings)
    differences = sorted((d for d in found if d.flagged), key=lambda d: (d.lang, d.doc_id))
    checkout = Checkout.of(root, "--all") if root.is_local and repository_of(root.path) else None
    paths = checkout.files() if checkout else list(listing(root))
    unchecked = lookalikes(paths, paths, tree.all_files, rules, source_lang)
    sources = paired(tree.files, source_lang)
    folder, passed = checkout.prefix if checkout else "", not (differences or unchecked)
    counts = len(set(sources.values())), len(sources)
    return TreeCheck(passed, None, folder, 0, differences, *counts, unchecked)


def _failing_on(found: Sequence[Difference], settings: TreeCheckSettings) -> list[Difference]:
    return [replace(d, flagged=True) if d.kind in settings.fail_on else d for d in found]
