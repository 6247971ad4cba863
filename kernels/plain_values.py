"""Values on which Python does the arithmetic that numba's code does on arrays and their items.

numpy's scalars do not: they stay as narrow as their array, where numba widens them to 64 bits.
A memoryview's items are Python's own numbers, which are wide enough, and twice as quick.
What has no counterpart here raises an exception.
"""

import math
from collections.abc import Callable, Iterator
from ctypes import c_float
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray


def plain(value: Any, is_read_only: bool = False) -> Any:
    """Return what stands for an array, a number, or a tuple of them. Arrays are not copied."""
    if isinstance(value, tuple):
        return _like(value, (plain(item, is_read_only) for item in value))
    if not isinstance(value, np.ndarray | np.generic):
        return value
    if value.dtype == np.uint64:
        raise TypeError("Python's integers do not wrap around.")
    if isinstance(value, np.generic):
        return Single(value.item()) if value.dtype == np.float32 else value.item()
    cells = value.data.toreadonly() if is_read_only else value.data
    if value.dtype == np.float32:
        return _Singles(cells)
    return cells if value.ndim == 1 else _Matrix(cells)


def native(value: Any) -> Any:
    """Return the array, number or tuple that a value stands for."""
    if isinstance(value, tuple):
        return _like(value, map(native, value))
    if isinstance(value, _Matrix):
        return value.array
    if isinstance(value, memoryview):
        return np.asarray(value)
    return float(value) if isinstance(value, Single) else value


def _like(original: tuple[Any, ...], items: Iterator[Any]) -> Any:
    return getattr(original, "_make", tuple)(items)


def power(base: Any, exponent: Any) -> Any:
    """Return a power by squaring or by a root, which round otherwise than C's `pow`."""
    if exponent == 0.5:
        return math.sqrt(base)
    if exponent < 0 or type(exponent) is not int:
        raise TypeError("numba has other rules for this power.")
    result = base if exponent & 1 else type(base)(1)
    while exponent := exponent >> 1:
        base *= base
        if exponent & 1:
            result *= base
    return result


def _narrowing(operation: Callable[[float, Any], float]) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        result = operation(self, other)
        return Single(c_float(result).value) if type(other) in (Single, bool) else result

    return method


class Single(float):
    """A float32. What two of them give is one too. With any wider number it counts as a float64."""

    __slots__ = ()
    __add__ = __radd__ = _narrowing(float.__add__)
    __mul__ = __rmul__ = _narrowing(float.__mul__)
    __sub__, __rsub__ = _narrowing(float.__sub__), _narrowing(float.__rsub__)
    __truediv__, __rtruediv__ = _narrowing(float.__truediv__), _narrowing(float.__rtruediv__)

    def __neg__(self) -> float:
        return Single(float.__neg__(self))

    def __abs__(self) -> float:
        return Single(float.__abs__(self))


class _Matrix:
    """An array with rows, which a memoryview lacks. `cells` is the quick way to its items."""

    def __init__(self, cells: memoryview) -> None:
        self.cells: Any = cells
        self.array: NDArray[Any] = np.asarray(cells)
        self.shape = self.array.shape

    def __array__(self, *_: Any, **__: Any) -> NDArray[Any]:
        return self.array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(plain, self.array)

    def __getitem__(self, index: Any) -> Any:
        return plain(self.array[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        self.array[index] = value


class _Singles(_Matrix):
    def __init__(self, cells: memoryview) -> None:
        super().__init__(cells)
        self._floats, self.cells = cells, self

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and len(self.shape) == 1:
            return Single(self._floats[index])
        return super().__getitem__(index)


class _Type:
    """It casts a number when it is called, and numpy takes it for a dtype."""

    def __init__(self, name: str) -> None:
        self.dtype = np.dtype(name)

    def __call__(self, number: Any) -> Any:
        return plain(np.array(number).astype(self.dtype)[()])


def _allocating(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments: plain(function(*arguments))


def _in_float64(function: Callable[[float], float]) -> Callable[[float], float]:
    def applied(number: float) -> float:
        if type(number) is Single:
            raise TypeError("Python has no such function of a float32.")
        return function(number)

    return applied


def _sqrt(number: float) -> float:
    root = math.sqrt(number)
    return Single(c_float(root).value) if type(number) is Single else root


# What a kernel may use of each module.
_OF_BOTH = {"inf": math.inf, "nan": math.nan, "sqrt": _sqrt}
_OF_BOTH |= {name: _in_float64(getattr(math, name)) for name in ("exp", "log", "log1p")}
MODULES = {
    math: SimpleNamespace(**_OF_BOTH, asinh=_in_float64(math.asinh)),
    np: SimpleNamespace(
        **_OF_BOTH,
        **{name: _Type(name) for name in ("bool_", "float32", "float64", "uint8", "uint32")},
        **{f"int{bits}": _Type(f"int{bits}") for bits in (8, 16, 32, 64)},
        **{name: _allocating(getattr(np, name)) for name in ("arange", "empty", "full", "zeros")},
    ),
}
