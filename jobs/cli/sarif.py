"""The outcome of `check --since` in SARIF 2.1.0, which code scanning and editors read."""

from __future__ import annotations

import os
import re
from importlib import metadata
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from polydrift.jobs.cli.output import print_json

if TYPE_CHECKING:
    from polydrift.jobs.check_tree import TreeCheck
    from polydrift.scoring.differences import Difference

_RULES = {
    "missing": "The source has something that the translation lacks.",
    "extra": "The translation has something that the source lacks.",
    "changed": "The translation no longer says what the source does.",
    "untranslated": "Text is left in the source's language.",
    "absent": "A page has no version in one language.",
    "orphan": "A translation has no source.",
}


def print_sarif(check: TreeCheck) -> None:
    rules = [{"id": kind, "shortDescription": {"text": text}} for kind, text in _RULES.items()]
    driver = {"name": "polydrift", "version": metadata.version("polydrift"), "rules": rules}
    results = [_result(difference, check.folder) for difference in check.differences]
    print_json({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]})


def _result(d: Difference, folder: str) -> dict[str, Any]:
    sides = (
        (d.file, d.line, d.last_line),
        (d.reference_file, d.reference_line, d.reference_last_line),
    )
    places = [_location(folder + file, first, last) for file, first, last in sides if file]
    # In a message, brackets would make a link, and braces a placeholder.
    text = re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\[\]]", r"\\\g<0>", d.message))
    return {
        "ruleId": d.kind,
        "level": "error" if d.flagged else "note",
        "message": {"text": text},
        "locations": places[:1],
        "relatedLocations": places[1:],
        "partialFingerprints": {"differenceId/v1": d.difference_id},
    }


def _location(path: str, first: int | None, last: int | None) -> dict[str, Any]:
    file = {"uri": quote(os.fsencode(path)), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": first or 1, "endLine": last or first or 1}
    return {"physicalLocation": {"artifactLocation": file, "region": region}}
