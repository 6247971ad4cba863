"""`scipy.sparse`, imported when it is first used: it would add a quarter to `compare`'s time."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(import_module("scipy.sparse"), name)
