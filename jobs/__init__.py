"""polydrift's Python interface: one function for each command.

The names in `__all__` are public and stay. Everything else in the package is internal.

Settings are keyword arguments, named like the flags. Functions that compute take a
`distributed.Client` as `client`. Without one they start worker processes, which import the calling
script again, so a script calls them under `if __name__ == "__main__":`.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from polydrift.jobs.accept import accept
    from polydrift.jobs.check import check
    from polydrift.jobs.check_tree import check_tree
    from polydrift.jobs.checklist import checklist
    from polydrift.jobs.checks import checks
    from polydrift.jobs.compare import compare
    from polydrift.jobs.demo import demo
    from polydrift.jobs.diff import diff
    from polydrift.jobs.dry_run import dry_run
    from polydrift.jobs.evaluate import evaluate
    from polydrift.jobs.explain import explain
    from polydrift.jobs.fetch import fetch
    from polydrift.jobs.ingest import ingest
    from polydrift.jobs.init import init
    from polydrift.jobs.open_run import open_run
    from polydrift.jobs.publish import publish
    from polydrift.jobs.report import report
    from polydrift.jobs.run import run
    from polydrift.jobs.score import score
    from polydrift.jobs.status import status
    from polydrift.jobs.tone import tone
    from polydrift.jobs.top import top
    from polydrift.jobs.topics import topics
    from polydrift.storage.errors import InputError, ServiceError

__all__ = [
    "InputError",
    "ServiceError",
    "accept",
    "check",
    "check_tree",
    "checklist",
    "checks",
    "compare",
    "demo",
    "diff",
    "dry_run",
    "evaluate",
    "explain",
    "fetch",
    "ingest",
    "init",
    "open_run",
    "publish",
    "report",
    "run",
    "score",
    "status",
    "tone",
    "top",
    "topics",
]


class _LazyJobs(ModuleType):
    """Loads each job on first use, so that `--help` imports neither Dask nor numba."""

    def __getattr__(self, name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = "polydrift.storage.errors" if name.endswith("Error") else f"{__name__}.{name}"
        return getattr(import_module(home), name)

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing `jobs.run` would bind the module here, in the place of its function.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return __all__


sys.modules[__name__].__class__ = _LazyJobs
