"""The two kinds of failure that users are told about without a traceback."""

import importlib
from types import ModuleType


class InputError(Exception):
    """The input or the settings are at fault, so trying again will not help. Exit status 2."""


class ServiceError(Exception):
    """A cluster, store or server failed, and trying again may help. Exit status 1."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra. In polydrift's checkout, run: "
            f'pip install ".[{extra}]"'
        ) from error
