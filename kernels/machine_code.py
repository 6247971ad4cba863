"""numba's options for every kernel, and the cache of their machine code."""

import hashlib
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from inspect import getfile, getmodule, ismodule
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, UserProvidedCacheLocator
from numba.core.codegen import get_host_cpu_features
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import register_jitable

# No fastmath: it lets the compiler order a sum by the CPU's vector width, and a cluster of mixed
# machines would then draw different samples.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# A cache that is full, read-only or cut off by a power cut only costs a compilation.
_UNUSABLE = (OSError, EOFError, UnpicklingError)
# What code for the target x86-64-v3 may use beyond x86-64 itself, by LLVM's names.
_V3 = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse3 sse4.1 sse4.2 ssse3 xsave"


def dispatcher(function: Callable[..., Any], defined_at: float) -> Any:
    """Return numba's dispatcher of a kernel that was defined at some time."""
    kernel, own = numba.njit(**_OPTIONS)(function), getfile(function)
    with suppress(OSError, RuntimeError):  # numba has found no folder that it may write to
        files = list(map(Path, sorted(_sources(function.__globals__, {__file__, own}))))
        # After an upgrade in mid-run, old code would be stored under the new sources' key.
        if not any(defined_at < file.stat().st_mtime <= time.time() for file in files):
            kernel._cache = _Cache(function, files)
    return kernel


def register_parts(parts: list[Callable[..., Any]]) -> None:
    """Make functions callable from kernels, and empty the list of them."""
    with global_compiler_lock:
        while parts:
            options = {"forceinline": True, "no_cpython_wrapper": True, "_nrt": False}
            register_jitable(**options, **_OPTIONS)(parts.pop())


class _ChosenFolder(UserProvidedCacheLocator):  # type: ignore[misc]
    """numba's own passes over a NUMBA_CACHE_DIR that is read-only, whatever it holds."""

    def ensure_cache_path(self) -> None:
        if not Path(self.get_cache_path()).is_dir():
            super().ensure_cache_path()


class _Files(CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_ChosenFolder, *CompileResultCacheImpl._locator_classes)


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own cache notices only edits to the kernel's file, and would run stale code."""

    _impl_class = _Files

    def __init__(self, function: Callable[..., Any], files: list[Path]) -> None:
        super().__init__(function)
        # The version is checked before the index is unpickled, which fails if it names an
        # argument's class that an upgrade has renamed.
        sources = b"".join(file.read_bytes() for file in files)
        self._cache_file._version += hashlib.sha256(sources).hexdigest()

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it can compile, and SciPy's BLAS. Stored code needs
        # only the runtime.
        rtsys.initialize(context)
        try:
            signature, own, code = self._index_key(signature, context.codegen())
            # An image cannot know the CPU, and so holds code for whole families of them.
            for target in (own, *((own[0], cpu, "") for cpu in _portable_cpus())):
                if stored := self._cache_file.load((signature, target, code)):
                    return self._impl.rebuild(context, stored)
        except _UNUSABLE:
            with suppress(OSError):
                self.flush()
        return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(*_UNUSABLE):
            super().save_overload(*entry)


@cache
def _portable_cpus() -> list[str]:
    """Return the values of NUMBA_CPU_NAME whose code this CPU can run, the fastest first."""
    if numba.config.CPU_NAME is not None:
        return []
    has = get_host_cpu_features().split(",")
    return ["x86-64-v3"] * all(f"+{name}" in has for name in _V3.split()) + ["generic"]


def _sources(names: Mapping[str, Any], found: set[str]) -> set[str]:
    """Return the files of the modules of ours whose functions these names lead to."""
    for value in names.values():
        module = getmodule(value) if callable(value) or ismodule(value) else None
        if module and module.__name__.startswith("polydrift.") and getfile(module) not in found:
            found.add(getfile(module))
            if not hasattr(module, "__path__"):
                _sources(vars(module), found)
    return found
