"""Which files of a tree are views, and of which document and language."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from polydrift.ingest.trees.formats import ENDINGS
from polydrift.ingest.trees.patterns import Patterns
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location


class TreeFile(NamedTuple):
    path: str
    doc_id: str
    lang: str


def file_ending(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def fitting(paths: Iterable[str], rules: Patterns) -> tuple[list[TreeFile], Counter[str]]:
    """The files that are views, and how many others are passed over for each reason."""
    files, passed_over = [], Counter[str]()
    for path in paths:
        if rules.is_hidden(path):
            continue
        if rules.is_excluded(path):
            passed_over["excluded file"] += 1
        elif (view := rules.match(path)) is None:
            passed_over["file that matches no pattern"] += 1
        elif file_ending(path) not in ENDINGS:
            passed_over["file that is not Markdown, HTML or text"] += 1
        else:
            files.append(TreeFile(path, *view))
    return files, passed_over


def none_fits(
    root: Location, paths: Iterable[str], patterns: Sequence[str], rules: Patterns
) -> InputError:
    visible = [path for path in paths if not rules.is_hidden(path)]
    readable = [path for path in visible if file_ending(path) in ENDINGS]
    if not readable:
        return InputError(f"{root} holds no file that ends in {', '.join(ENDINGS)}.")
    return InputError(
        f"No file in {root} fits {' or '.join(patterns)} ({sum(map(rules.is_excluded, visible))} "
        "are excluded).\nA pattern spells the whole path below that folder, such as "
        f"{readable[len(readable) // 2]}, with {{lang}} and {{path}} for the parts that vary."
    )
