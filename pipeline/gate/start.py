"""The commit from which a checkout's edits count."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from polydrift.ingest.trees.git import DEEPEN, Checkout
from polydrift.pipeline.execution.progress import log
from polydrift.storage.errors import InputError

# As a value of --since, it asks GitHub Actions or pre-commit what is to be checked.
AUTO = "auto"


def starting_commit(checkout: Checkout, since: str) -> str | None:
    """Return where the branch left `since`, or None if that event has no edits of its own.

    So a branch is not blamed for what others have done since it began.
    """
    event = _github_event()
    _require_pull_request(checkout, event)
    if since == AUTO and not (since := _revision_of_event(checkout, event)):
        return None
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


def _github_event() -> dict[str, Any]:
    path = os.environ.get("GITHUB_EVENT_PATH")
    return dict(json.loads(Path(path).read_bytes())) if path and os.path.isfile(path) else {}


def _require_pull_request(checkout: Checkout, event: Mapping[str, Any]) -> None:
    """On this event, actions/checkout fetches the base branch unless it is told otherwise."""
    if os.environ.get("GITHUB_EVENT_NAME") != "pull_request_target":
        return
    request = event.get("pull_request", {})
    head = checkout.commits([request.get("head", {}).get("sha", "")])[0]
    if not head or checkout.fork_point(head) != head:
        raise InputError(
            "The pull request's edits are not checked out: pull_request_target gives the base "
            "branch.\nUse the event pull_request. Or give actions/checkout `fetch-depth: 0` and "
            f"`ref: refs/pull/{request.get('number', 'NUMBER')}/head`, and run none of its code."
        )


def _revision_of_event(checkout: Checkout, event: Mapping[str, Any]) -> str:
    """It is empty where the whole tree is meant."""
    if os.environ.get("PRE_COMMIT"):
        # With nothing staged, a hook runs only for --all-files or --files.
        has_staged = checkout.commits(["HEAD"])[0] and checkout.differs_from("HEAD", staged=True)
        return os.environ.get("PRE_COMMIT_FROM_REF") or ("HEAD" if has_staged else "")
    if "GITHUB_EVENT_NAME" not in os.environ:
        raise InputError(
            f"--since {AUTO} is for GitHub Actions and pre-commit. Elsewhere, name a revision."
        )
    if base := os.environ.get("GITHUB_BASE_REF"):
        return f"origin/{base}"
    if "merge_group" in event:
        return str(event["merge_group"]["base_sha"])
    if os.environ["GITHUB_EVENT_NAME"] != "push":
        return ""
    # Before a branch's first push there are only zeros, and after a forced one a lost commit.
    before = str(event.get("before", ""))
    if before.strip("0") and (checkout.is_shallow or checkout.commits([before])[0]):
        return before
    default = event.get("repository", {}).get("default_branch")
    return f"origin/{default}" if default and event.get("ref") != f"refs/heads/{default}" else ""
