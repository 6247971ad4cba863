"""Running a kernel as Python, for as long as that is quicker than waiting for its machine code.

It runs on `plain_values`, and so gives what its machine code would. It may give up at any point,
since it cannot write to its arguments.
"""

import __future__

import ast
import builtins
import linecache
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from inspect import getfile, isfunction, ismodule, unwrap
from pathlib import Path
from typing import Any

from polydrift.kernels.plain_values import MODULES, native, plain, power

# In seconds of CPU, about as long as it takes to import numba, and then to compile one kernel.
_LOADING, _COMPILING = 0.3, 1.5
# The kernels take about as long as that import on a page and a translation of this total length.
_MOST_CHARACTERS = 12_000
_TURNS_BETWEEN_READINGS = 100

_spent = defaultdict[Callable[..., Any], float](float)
_deadline, _turns = 0.0, 0


class GaveUp(Exception):
    """The kernel has taken too long, or does what only its machine code can."""


def interpret(kernel: Callable[..., Any], arguments: tuple[Any, ...], n_characters: int = 0) -> Any:
    """Return a kernel's result. Raise `GaveUp` if its machine code must find that."""
    global _deadline
    if not _is_cached(kernel):
        left = _COMPILING - _spent[kernel]
    elif "numba" in sys.modules or n_characters > _MOST_CHARACTERS:
        left = 0
    else:
        left = _LOADING - sum(_spent.values())
    if left <= 0 or os.environ.get("POLYDRIFT_COMPILE"):
        raise GaveUp
    began = time.thread_time()
    _deadline = began + left
    try:
        return native(_rewritten(kernel)(*plain(arguments, is_read_only=True)))
    except Exception as error:
        # Such as a division by zero, or a number that its array would wrap around.
        raise GaveUp from error
    finally:
        _spent[kernel] += time.thread_time() - began


@cache
def _is_cached(kernel: Callable[..., Any]) -> bool:
    """Return whether numba seems to have stored its code. To ask numba would be to import it."""
    file = Path(getfile(kernel))
    index = f"{file.stem}.{kernel.__name__}-{kernel.__code__.co_firstlineno}.*.nbi"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return any(Path(chosen).glob(f"*/{index}"))
    # Where the installation is read-only, numba uses the user's folder.
    own = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return any(file.parent.glob(f"__pycache__/{index}")) or any(Path(own).glob(f"numba/*/{index}"))


def _turn() -> None:
    global _turns
    _turns += 1
    if not _turns % _TURNS_BETWEEN_READINGS and time.thread_time() > _deadline:
        raise TimeoutError


@cache
def _rewritten(function: Callable[..., Any]) -> Any:
    """Return the function as it must be for plain values, and so with all that it calls."""
    code, names = function.__code__, function.__globals__
    # `inspect.getsource` takes longer than most kernels run.
    last = max(end or 0 for _, end, _, _ in code.co_positions())
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 : last]
    tree = _Rewriter().visit(ast.parse("".join(line for line in lines if line[0] != "@")))
    space = {name: _global(names[name]) for name in code.co_names if name in names}
    space |= {"__native": native, "__power": power, "__turn": _turn}
    exec(compile(tree, f"<{code.co_name}>", "exec", __future__.annotations.compiler_flag), space)
    return space[code.co_name]


def _global(value: Any) -> Any:
    if ismodule(value):
        return MODULES[value]
    return _rewritten(unwrap(value)) if isfunction(unwrap(value)) else plain(value, True)


class _Rewriter(ast.NodeTransformer):
    # The loops, and calls of other kernels and parts, that it has met.
    _n_long = 0

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        if any(slices := _slices(node)):
            if isinstance(node.ctx, ast.Store):  # only numpy can fill a slice
                node.value = _call("__native", node, node.value)
        elif len(slices) > 1:
            node.value = ast.copy_location(ast.Attribute(node.value, "cells", ast.Load()), node)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        is_of_slice = isinstance(node.target, ast.Subscript) and any(_slices(node.target))
        if is_of_slice or isinstance(node.op, ast.Pow):
            raise TypeError("It would be computed by other rules than numba's.")
        return self.generic_visit(node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Pow) and not isinstance(node.left, ast.Constant):
            return _call("__power", node, node.left, node.right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self._n_long += isinstance(node.func, ast.Name) and not hasattr(builtins, node.func.id)
        return self.generic_visit(node)

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        """Read the clock in the loops that may do much in each turn."""
        before = self._n_long
        self.generic_visit(node)
        if self._n_long > before:
            node.body.insert(0, ast.copy_location(ast.Expr(_call("__turn", node)), node))
        self._n_long += 1
        return node

    visit_While = visit_For

    def visit_Name(self, node: ast.AST) -> ast.AST:
        return node  # most nodes, and there is nothing in them

    visit_Constant = visit_arguments = visit_Name


def _slices(node: ast.Subscript) -> list[bool]:
    """Return for each index whether it is a slice."""
    indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    return [isinstance(index, ast.Slice) for index in indices]


def _call(name: str, place: ast.AST, *arguments: ast.expr) -> ast.expr:
    function = ast.copy_location(ast.Name(name, ast.Load()), place)
    return ast.copy_location(ast.Call(function, list(arguments), []), place)
