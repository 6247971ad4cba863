"""Vectors of floats that one instruction handles at once, which numba does not offer.

They are LLVM's portable vectors: it fits them to whatever registers the CPU has. Sums
have a fixed order, so every CPU gives the same bits. None is wider than 256 bits, since wider
ones lower the clock of some Xeons by a fifth. Nothing here checks bounds.
"""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

WIDTH = 8  # most sparse rows have no more entries
SPAN = 64  # topics of a dense row that are read together
TOPIC_BITS = 16
TOPIC_MASK = (1 << TOPIC_BITS) - 1

_INT, _LONG, _FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
_VECTOR = ir.VectorType(_FLOAT, WIDTH)


class Lanes(types.Type):  # type: ignore[misc]
    """WIDTH float32 values."""


_LANES = Lanes("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, _VECTOR)


def _operation(result: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function that emits LLVM instructions callable from kernels.

    It is given the builder and the arguments, with a pointer to its first item for an array.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return emit(builder, *arguments)

        def typed(context: Any, *kinds: Any) -> Any:
            cast = [types.int64 if isinstance(kind, types.Integer) else kind for kind in kinds]
            return result(*cast), generate

        typed.__signature__ = inspect.signature(emit)  # type: ignore[attr-defined]
        typed.__name__, typed.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(typed)

    return define


def _constant(values: Iterable[int]) -> Any:
    items = list(values)
    return ir.Constant(ir.VectorType(_INT, len(items)), items)


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, WIDTH), None)
    first = builder.insert_element(empty, value, _INT(0))
    return builder.shuffle_vector(first, empty, _constant([0] * WIDTH))


def _load(builder: Any, array: Any, start: Any, item: Any, offset: int = 0) -> Any:
    address = builder.gep(array, [builder.add(start, _LONG(offset))])
    return builder.load(builder.bitcast(address, ir.VectorType(item, WIDTH).as_pointer()), align=4)


def _has_topic(builder: Any, block: Any, topic: Any) -> Any:
    topics = builder.and_(block, _constant([TOPIC_MASK] * WIDTH))
    return builder.icmp_unsigned("==", topics, _repeat(builder, builder.trunc(topic, _INT)))


def _first(builder: Any, flags: Any, otherwise: Any) -> Any:
    bits = builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), _LONG)
    first = builder.cttz(bits, ir.IntType(1)(0))
    return builder.select(builder.icmp_unsigned("==", bits, _LONG(0)), otherwise, first)


@_operation(_LANES)
def weigh_dense(builder: Any, counts: Any, start: Any, weights: Any, first: Any) -> Any:
    """counts[start + k] × weights[k] for a SPAN of k from `first`, summed into lane k % WIDTH."""
    masses = [
        builder.fmul(
            _load(builder, counts, builder.add(start, first), _FLOAT, offset),
            _load(builder, weights, first, _FLOAT, offset),
        )
        for offset in range(0, SPAN, WIDTH)
    ]
    while half := len(masses) // 2:
        masses = list(map(builder.fadd, masses[:half], masses[half:]))
    return masses[0]


@_operation(_LANES)
def weigh_sparse(builder: Any, entries: Any, start: Any, weights: Any, without: Any) -> Any:
    """count × weights[topic] for WIDTH entries, each `count << 16 | topic`; 0 for one topic."""
    gathered = ir.Constant(_VECTOR, None)
    # Single loads, because gather instructions are slow on many CPUs.
    for lane in range(WIDTH):
        entry = builder.load(builder.gep(entries, [builder.add(start, _LONG(lane))]))
        weight = builder.load(builder.gep(weights, [builder.and_(entry, _INT(TOPIC_MASK))]))
        gathered = builder.insert_element(gathered, weight, _INT(lane))
    block = _load(builder, entries, start, _INT)
    counts = builder.lshr(block, _constant([TOPIC_BITS] * WIDTH))
    counts = builder.select(_has_topic(builder, block, without), _constant([0] * WIDTH), counts)
    return builder.fmul(builder.sitofp(counts, _VECTOR), gathered)


@_operation(types.int64)
def find(builder: Any, entries: Any, start: Any, topic: Any, otherwise: Any) -> Any:
    """The first of WIDTH entries that has this topic."""
    block = _load(builder, entries, start, _INT)
    return _first(builder, _has_topic(builder, block, topic), otherwise)


@_operation(_LANES)
def plus(builder: Any, left: Any, right: Any) -> Any:
    return builder.fadd(left, right)


@_operation(_LANES)
def running_sums(builder: Any, lanes: Any) -> Any:
    """Each lane plus all before it, in a step for each bit of a lane's number (Sklansky 1960)."""
    for bit in (1 << power for power in range(WIDTH.bit_length() - 1)):
        before = _constant((i & -bit) - 1 if i & bit else WIDTH + i for i in range(WIDTH))
        lanes = builder.fadd(lanes, builder.shuffle_vector(lanes, _VECTOR(None), before))
    return lanes


@_operation(types.float32)
def at(builder: Any, lanes: Any, lane: Any) -> Any:
    return builder.extract_element(lanes, lane)


@_operation(types.int64)
def first_above(builder: Any, lanes: Any, bound: Any) -> Any:
    """The first lane that exceeds `bound`, or else the last."""
    above = builder.fcmp_ordered(">", lanes, _repeat(builder, bound))
    return _first(builder, above, _LONG(WIDTH - 1))


@_operation(types.int64)
def lowest_bit(builder: Any, bits: Any) -> Any:
    """The number of the lowest bit that is set."""
    return builder.cttz(bits, ir.IntType(1)(0))


@_operation(types.void)
def prefetch(builder: Any, array: Any, index: Any) -> Any:
    """Ask for array[index] to be brought into the cache. Any index is safe."""
    address = builder.bitcast(builder.gep(array, [index]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, _INT(0), _INT(3), _INT(1)])
    return cgutils.get_null_value(cgutils.voidptr_t)


@_operation(types.int64)
def step(builder: Any, index: Any, stride: Any) -> Any:
    """index + stride, hidden from LLVM so that it does not unroll the loop that this advances.

    Rows are a few vectors long, and the branches into an unrolled loop are mispredicted.
    """
    kind = ir.FunctionType(_LONG, [_LONG])
    return builder.asm(kind, "", "=r,0", [builder.add(index, stride)], side_effect=False)
