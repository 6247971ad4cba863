"""The numba options of every kernel, and the random generator that kernels draw from."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from inspect import getfile, getmodule, ismodule
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import register_jitable
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")
Stream = NDArray[np.uint64]

# No fastmath: it lets the compiler order a sum by the CPU's vector width, and a cluster of mixed
# machines would then draw different samples.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# A cache that is full, read-only or cut off by a power cut only costs a compilation.
_UNUSABLE = (OSError, EOFError, UnpicklingError)


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own cache notices only edits to the kernel's file, and would run stale code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        files = sorted(_sources(function.__globals__, set()))
        sources = (Path(file).read_bytes() for file in files)
        # The version is checked before the index is unpickled, which fails if it names an
        # argument's class that an upgrade has renamed.
        self._cache_file._version += hashlib.sha256(b"".join(sources)).hexdigest()

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except _UNUSABLE:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(*_UNUSABLE):
            super().save_overload(*entry)


def _sources(names: Mapping[str, Any], found: set[str]) -> set[str]:
    """Return the files of the modules of ours whose functions these names lead to."""
    for value in names.values():
        module = getmodule(value) if callable(value) or ismodule(value) else None
        if module and module.__name__.startswith("polydrift.") and getfile(module) not in found:
            found.add(getfile(module))
            if not hasattr(module, "__path__"):
                _sources(vars(module), found)
    return found


def compiled(function: Function) -> Function:
    """Compile a kernel that Python calls. It is cached on disk and releases the GIL."""
    kernel = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # numba has found no folder that it may write to
        kernel._cache = _Cache(function)
    return cast(Function, kernel)


def inlined(function: Function) -> Function:
    """Compile a part of a kernel. It counts no references, and so cannot allocate arrays."""
    part = register_jitable(forceinline=True, no_cpython_wrapper=True, _nrt=False, **_OPTIONS)
    return cast(Function, part(function))


def read_only(value: Value) -> Value:
    """A read-only view of an array, or of every array in a named tuple.

    numba compiles a kernel anew for each mix of writable and read-only arguments, and arrays
    that came through Dask may be either.
    """
    if isinstance(value, np.ndarray):
        view = np.ascontiguousarray(value).view()
        view.flags.writeable = False
        return cast(Value, view)
    if isinstance(value, tuple):
        return type(value)(*map(read_only, value))
    return value


def random_stream(*key: int) -> Stream:
    """The state of a generator that depends on `key` alone, such as (seed, shard, sweep)."""
    words = [part % 2**64 for part in (*key, len(key))]
    return np.asarray(np.random.SeedSequence(words).generate_state(1, np.uint64), np.uint64)


@inlined
def random_bits(stream: Stream) -> np.uint64:
    """The next 64 bits of SplitMix64 (Steele, Lea and Flood 2014)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits: np.uint64 = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def uniform(stream: Stream) -> float:
    """A draw from [0, 1)."""
    return float(np.int64(random_bits(stream) >> np.uint64(11))) * 2.0**-53


@inlined
def quick_uniform(bits: np.uint64) -> tuple[np.uint64, np.float32]:
    """The next state of a congruential generator (Steele and Vigna 2022), and a draw from [0, 1]
    out of its high bits. It suits a short run of draws that `random_bits` has seeded."""
    bits = bits * np.uint64(0xD1342543DE82EF95) + np.uint64(1)
    return bits, np.float32(np.int64(bits >> np.uint64(1))) * np.float32(2.0**-63)


@inlined
def below(stream: Stream, n: int) -> int:
    """A draw from 0, 1, ..., n - 1."""
    return int(uniform(stream) * n)
