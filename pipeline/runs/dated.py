"""Naming a run of a series without knowing its date, as a scheduled job must."""

import re
from dataclasses import replace

from polydrift.pipeline.runs.run import MANIFEST, WORK, Run
from polydrift.pipeline.runs.upgrade import upgraded
from polydrift.storage.errors import InputError
from polydrift.storage.location import Location

_PLACEHOLDER = re.compile(r"\{date\}|\{previous\}")


class NoSuchRun(InputError):
    """A series has too few runs."""


def is_series(root: Location) -> bool:
    return _PLACEHOLDER.search(root.path) is not None


def open_dated(root: Location, needs: str | None = None, but: Location | None = None) -> Run:
    return upgraded(Run.open(resolve_date(root, but=but), needs))


def resolve_date(root: Location, finished: bool = True, but: Location | None = None) -> Location:
    """`{date}` is the newest run's date, and `{previous}` that of the one before it.

    A job that adds to the series names its own run in `but`, so that a repeat reads the same one.
    """
    placeholder = _PLACEHOLDER.search(root.path)
    if placeholder is None:
        return root
    folder, _, prefix = root.path[: placeholder.start()].rpartition("/")
    dated = re.compile(re.escape(prefix) + r"(\d{8})")
    names = (child.name for child in replace(root, path=folder or "/").children())
    dates = sorted({found[1] for name in names if (found := dated.match(name))}, reverse=True)
    places = (replace(root, path=_PLACEHOLDER.sub(date, root.path)) for date in dates)
    signs = (MANIFEST,) if finished else (MANIFEST, WORK)
    runs = (place for place in places if place != but and any((place / s).exists() for s in signs))
    if placeholder[0] == "{previous}":
        next(runs, None)
    if run := next(runs, None):
        return run
    few = "Fewer than two runs match" if placeholder[0] == "{previous}" else "No run matches"
    raise NoSuchRun(f"{few} {root}{', counting finished ones only' if finished else ''}.")
