"""`affine`: index arithmetic, and the loops and branches that hold no memory access."""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from mlirfuzz.interpret.affine_maps import AffineMap
from mlirfuzz.interpret.elementwise import compute
from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import DYNAMIC, Op
from mlirfuzz.interpret.machine import Frame, Rule, leave
from mlirfuzz.interpret.values import Value, integer
from mlirfuzz.program import scalar
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.formulas import AFFINE_OPERATORS, index
from mlirfuzz.program.scalar import Element

_DIVIDE = AffineMap(1, 1, ("d0 floordiv s0", "d0 mod s0"))
_MULTIPLY_ADD = AffineMap(2, 1, ("d0 * s0 + d1",))
_PAIR = Element(0, DType.INDEX), Element(1, DType.INDEX)


def evaluate(frame: Frame, map_: AffineMap, operands: Sequence[Value]) -> list[Value]:
    if all(type(operand) is int for operand in operands):
        try:
            return map_(*operands)
        except ZeroDivisionError:
            raise CannotInterpret("it divides by zero") from None
    elements = [Element(number, DType.INDEX) for number in range(len(operands))]
    return [compute(frame, index(x), *operands) for x in map_.evaluate(elements, AFFINE_OPERATORS)]


def _apply(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    return evaluate(frame, op.attr("map"), operands)


def _extreme(pick: Callable[[list[int]], int], frame: Frame, op: Op, *operands: Value) -> Value:
    results = _apply(frame, op, *operands)
    if all(type(result) is int for result in results):
        return pick(results)
    return reduce(partial(compute, frame, scalar.arith(pick.__name__, *_PAIR)), results)


def _basis(op: Op, dynamic: Sequence[Value], count: int) -> list[Value]:
    """The size of every digit but the first, which has no limit."""
    operands = iter(dynamic)
    static = op.attr("static_basis", [DYNAMIC] * len(dynamic))
    return [next(operands) if size == DYNAMIC else size for size in static][
        len(static) - count + 1 :
    ]


def _delinearize(frame: Frame, op: Op, linear: Value, *dynamic: Value) -> list[Value]:
    digits = []
    for size in reversed(_basis(op, dynamic, len(op.results))):
        linear, digit = evaluate(frame, _DIVIDE, (linear, size))
        digits.append(digit)
    return [linear, *reversed(digits)]


def _linearize(frame: Frame, op: Op, *operands: Value) -> Value:
    (linear, *digits), dynamic = op.segments(operands)
    for digit, size in zip(digits, _basis(op, dynamic, len(digits) + 1), strict=True):
        [linear] = evaluate(frame, _MULTIPLY_ADD, (linear, digit, size))
    return linear


def _for(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    lower, upper, carried = op.segments(operands)
    start = max(op.attr("lowerBoundMap")(*map(integer, lower)))
    stop = min(op.attr("upperBoundMap")(*map(integer, upper)))
    for position in range(start, stop, op.attr("step")):
        carried = frame.run(op.regions[0], [position, *carried])
    return list(carried)


def _if(frame: Frame, op: Op, *operands: Value) -> list[Value]:
    region = op.regions[0 if op.attr("condition").contains(*map(integer, operands)) else 1]
    return frame.run(region) if region.blocks else []


RULES: dict[str, Rule] = {
    "affine.apply": _apply,
    "affine.min": partial(_extreme, min),
    "affine.max": partial(_extreme, max),
    "affine.delinearize_index": _delinearize,
    "affine.linearize_index": _linearize,
    "affine.for": _for,
    "affine.if": _if,
    "affine.yield": leave,
}
