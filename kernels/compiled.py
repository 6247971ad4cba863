"""The decorators of every kernel, and the random generator that kernels draw from.

numba takes longer to import than most commands take to run, so the first call imports it.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import update_wrapper
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")
Stream = NDArray[np.uint64]

# The parts of kernels that numba has not yet been told of.
_new_parts: list[Callable[..., Any]] = []
# It is None outside of `interpreted_if_small`.
_job_size = ContextVar[int | None]("job_size", default=None)


class Kernel:
    """A function that stands in for numba's dispatcher, and makes it when it is first needed."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self.py_func, self._defined_at = function, time.time()
        self._made: list[Any] = []

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        if not (self._made or named) and (size := _job_size.get()) is not None:
            from polydrift.kernels import interpreter

            with suppress(interpreter.GaveUp):
                return interpreter.interpret(self.py_func, arguments, size)
        return self.dispatcher(*arguments, **named)

    @property
    def dispatcher(self) -> Any:
        # Of two that threads make at once, the first is kept. A lock could cross the compiler's.
        if not self._made:
            from polydrift.kernels import machine_code

            machine_code.register_parts(_new_parts)
            self._made.append(machine_code.dispatcher(self.py_func, self._defined_at))
        return self._made[0]

    @property
    def _numba_type_(self) -> Any:
        """numba asks for this when one kernel calls another."""
        return self.dispatcher._numba_type_

    def __reduce__(self) -> str:
        return self.py_func.__qualname__


@contextmanager
def interpreted_if_small(n_characters: int = 0) -> Iterator[None]:
    """Let kernels run as Python, until they have taken as long as their machine code would to come.

    If the size of the job's text is known, no time is lost on one that is plainly too large.
    """
    token = _job_size.set(n_characters)
    try:
        yield
    finally:
        _job_size.reset(token)


def compiled(function: Function) -> Function:
    """Compile a kernel that Python calls. It is cached on disk and releases the GIL."""
    return cast(Function, Kernel(function))


def inlined(function: Function) -> Function:
    """Compile a part of a kernel. It counts no references, and so cannot allocate arrays."""
    _new_parts.append(function)
    return function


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
