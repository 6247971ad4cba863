"""A gate for pull requests."""

from dataclasses import dataclass, replace

from polydrift.ingest.trees.git import DEEPEN, Checkout
from polydrift.jobs.keywords import keywords
from polydrift.pipeline.execution.progress import log
from polydrift.pipeline.gate.differences import Gate
from polydrift.pipeline.gate.revisions import Revisions
from polydrift.pipeline.settings.base import Url
from polydrift.pipeline.settings.pages import TreeCheckSettings
from polydrift.scoring.differences import Difference
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location


@dataclass(frozen=True)
class TreeCheck:
    # Whether no difference is flagged.
    passed: bool
    # The commit that the tree was held against.
    since: str
    # The tree's path within its repository. The differences' files lie below it.
    folder: str
    edited_files: int
    differences: list[Difference]


@keywords(TreeCheckSettings)
def check_tree(tree: Url, settings: TreeCheckSettings) -> TreeCheck:
    """What each language must change because of a git checkout's edits `since` a revision."""
    if not settings.pattern:
        raise InputError("--since needs --pattern, such as 'docs/{lang}/{path}.md'.")
    checkout = Checkout.of(Location.of(tree), "--since")
    commit = _start(checkout, settings.since)
    revisions = Revisions(checkout, commit, settings)
    for folder in revisions.unseen:
        log.warning("The pages in %s are not checked: it is a submodule or a link.", folder)
    for link in revisions.broken:
        log.warning("%s is not checked: it is a link that leads to no file.", link)
    differences = [
        replace(difference, flagged=True) if difference.kind in settings.fail_on else difference
        for difference in Gate(revisions, settings.options(settings.source_lang)).differences()
    ]
    passed = not any(difference.flagged for difference in differences)
    return TreeCheck(passed, commit, checkout.prefix, len(revisions.edited), differences)


def _start(checkout: Checkout, since: str) -> str:
    """Where the branch left `since`, so that it is not blamed for what others have done there."""
    commit, head = checkout.commits([since, "HEAD"])
    if commit is None:
        advice = (
            f"This is a shallow clone. {DEEPEN}"
            if checkout.is_shallow
            else "Name a commit, branch or tag that has been fetched, such as origin/main."
        )
        raise InputError(f"--since {since!r} is no commit in {checkout.folder}.\n{advice}")
    fork_point = head and checkout.fork_point(commit)
    if not fork_point:
        reason = "This shallow clone holds" if checkout.is_shallow else "There is"
        log.warning(
            "%s no ancestor of both %s and HEAD, so all that differs counts.", reason, since
        )
    return fork_point or commit
