"""The outcome of a tree's check in SARIF 2.1.0, which code scanning and editors read."""

from __future__ import annotations

import os
import re
from importlib import metadata
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from polydrift.jobs.cli.annotations import level_of, places
from polydrift.jobs.cli.differences import place_of
from polydrift.jobs.cli.output import print_json

if TYPE_CHECKING:
    from polydrift.jobs.check_tree import TreeCheck
    from polydrift.scoring.differences import Difference

# GitHub refuses a file that has more.
_MOST_RESULTS = 25_000
_RULES = {
    "missing": "The source has something that the translation lacks.",
    "extra": "The translation has something that the source lacks.",
    "changed": "The translation no longer says what the source does.",
    "untranslated": "Text is left in the source's language.",
    "absent": "A page has no version in one language.",
    "orphan": "A translation has no source.",
    "unchecked": "A file that looks like a source or a translation could not be checked.",
}


def print_sarif(check: TreeCheck) -> None:
    rules = [{"id": kind, "shortDescription": {"text": text}} for kind, text in _RULES.items()]
    driver = {"name": "polydrift", "version": metadata.version("polydrift"), "rules": rules}
    results = [
        {
            "ruleId": "unchecked",
            "level": "error",
            "message": _message(f"It was not checked: {own.reason}."),
            "locations": [_location(check.folder + own.file, None, None)],
        }
        for own in check.unchecked
    ]
    found, room = check.differences, _MOST_RESULTS - len(results)
    run: dict[str, Any] = {"tool": {"driver": driver}}
    if len(found) > room:
        told = f"Left out: {len(found) - room:,} differences. --format json lists all."
        note = {"level": "warning", "message": _message(told)}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [note]}]
        found = sorted(found, key=lambda d: (not d.flagged, -d.confidence))[:room]
    run["results"] = [_result(check, difference) for difference in found] + results
    print_json({"version": "2.1.0", "runs": [run]})


def _result(check: TreeCheck, d: Difference) -> dict[str, Any]:
    locations = [_location(*lines) for lines in places(check, d)]
    return {
        "ruleId": d.kind,
        "level": level_of(check, d).replace("notice", "note"),
        "message": _message(f"{place_of(d)}: {d.message}"),
        "locations": locations[:1],
        "relatedLocations": locations[1:],
        "partialFingerprints": {"differenceId/v1": d.difference_id},
    }


def _message(text: str) -> dict[str, str]:
    """Brackets would make a link, and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", text))}


def _location(path: str, first: int | None, last: int | None) -> dict[str, Any]:
    file = {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": first or 1, "endLine": last or first or 1}
    return {"physicalLocation": {"artifactLocation": file, "region": region}}
