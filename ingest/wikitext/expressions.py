"""The expressions of `#expr` and `#ifexpr`, with the precedence that ParserFunctions gives them."""

import math
import operator
import re
from collections.abc import Callable

_TOKEN = re.compile(r"[0-9.]++|[a-z]++|[<>!]=|<>|\S")
_LONGEST = 200
_SIGN, _FUNCTION = 10, 9


def _round(number: float, places: float) -> float:
    scale = 10.0 ** int(places)
    return math.copysign(math.floor(abs(number) * scale + 0.5), number) / scale


_UNARY: dict[str, tuple[int, Callable[[float], float]]] = {
    "-": (_SIGN, operator.neg),
    "+": (_SIGN, operator.pos),
    "not": (_FUNCTION, operator.not_),
    "abs": (_FUNCTION, abs),
    "ln": (_FUNCTION, math.log),
    **{
        name: (_FUNCTION, getattr(math, name)) for name in ("floor", "ceil", "trunc", "sqrt", "exp")
    },
}
_BINARY: dict[str, tuple[int, Callable[[float, float], float]]] = {
    "e": (_SIGN, lambda a, b: a * math.pow(10, b)),
    "^": (8, math.pow),
    "*": (7, operator.mul),
    "/": (7, operator.truediv),
    "div": (7, operator.truediv),
    "mod": (7, lambda a, b: math.fmod(int(a), int(b))),
    "+": (6, operator.add),
    "-": (6, operator.sub),
    "round": (5, _round),
    "=": (4, operator.eq),
    "!=": (4, operator.ne),
    "<>": (4, operator.ne),
    "<": (4, operator.lt),
    ">": (4, operator.gt),
    "<=": (4, operator.le),
    ">=": (4, operator.ge),
    "and": (3, lambda a, b: bool(a and b)),
    "or": (2, lambda a, b: bool(a or b)),
}


def calculate(expression: str) -> str | None:
    """Return the result as MediaWiki prints it, or None for an error."""
    waiting = _TOKEN.findall(expression.lower().replace("−", "-"))[::-1]
    if not waiting:
        return ""
    if len(waiting) > _LONGEST:
        return None
    try:
        result = _value(waiting, 0)
    except (ArithmeticError, IndexError, ValueError):
        return None
    return None if waiting or not math.isfinite(result) else f"{result + 0.0:.14G}"


def _value(waiting: list[str], binding: int) -> float:
    """Take tokens from the end of the list, up to an operator that binds no more tightly."""
    token = waiting.pop()
    if token == "(":
        value = _value(waiting, 0)
        if waiting.pop() != ")":
            raise ValueError(token)
    elif token in _UNARY:
        strength, function = _UNARY[token]
        value = function(_value(waiting, strength))
    else:
        value = math.pi if token == "pi" else float(token)
    while waiting and waiting[-1] in _BINARY and _BINARY[waiting[-1]][0] > binding:
        strength, operation = _BINARY[waiting.pop()]
        value = operation(value, _value(waiting, strength))
    return float(value)
