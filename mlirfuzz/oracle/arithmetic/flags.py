"""What an op's flags allow a compiler to do. A result that breaks a flag's promise is poison."""

from collections.abc import Callable
from functools import reduce

import numpy as np

from mlirfuzz.oracle.arithmetic.rule import Function, signed, uncertain, unsigned, with_error
from mlirfuzz.oracle.bounded import Bounded, undefined_where
from mlirfuzz.program.dtypes import Array
from mlirfuzz.program.scalar import Apply

_WITHOUT_WRAPPING: dict[str, Function] = {
    "arith.addi": np.add,
    "arith.subi": np.subtract,
    "arith.muli": np.multiply,
    "arith.shli": lambda value, count: value * np.exp2(count),
    "arith.trunci": np.positive,
}
# Units of roundoff, for the other partial results that a regrouped sum or product rounds.
_REGROUPING_ERROR = 4


def with_flags(step: Apply, args: list[Bounded], result: Bounded) -> Bounded:
    if "reassoc" in step.flags and step.op in ("arith.addf", "arith.subf", "arith.mulf"):
        size = abs(result.value) if step.op == "arith.mulf" else sum(abs(x.value) for x in args)
        result = with_error(result, 0, _REGROUPING_ERROR * 2.0**-step.dtype.precision * size)
    for flag in step.flags & _IS_POISON.keys():
        result = undefined_where(_IS_POISON[flag](step, args, result), result)
    return result


def _wraps(sign: Function, step: Apply, args: list[Bounded], result: Bounded) -> Array:
    """Wrapping changes a result by so much that even the rounding of f64 cannot hide it."""
    values = (sign(arg.value, step.args[0].dtype).astype(np.float64) for arg in args)
    change = _WITHOUT_WRAPPING[step.op](*values) - sign(result.value, step.dtype)
    return np.asarray(abs(change) >= 2.0 ** (step.dtype.bits - 1))


def _drops_bits(step: Apply, args: list[Bounded], _: Bounded) -> Array:
    sign: Function = unsigned if step.op.endswith("ui") else signed
    value, operand = (sign(arg.value, step.dtype) for arg in args)
    if "shr" in step.op:
        return np.asarray(value >> operand << operand != value)
    return np.asarray(np.fmod(value, operand) != 0)


def _any_float(test: Function) -> Callable[[Apply, list[Bounded], Bounded], Array]:
    def is_poison(_: Apply, args: list[Bounded], result: Bounded) -> Array:
        ends = (end for x in (*args, result) for end in (x.value, x.low, x.high))
        return np.asarray(reduce(np.logical_or, map(test, ends)))

    return is_poison


_IS_POISON: dict[str, Callable[[Apply, list[Bounded], Bounded], Array]] = {
    "nsw": lambda step, args, result: _wraps(signed, step, args, result),
    "nuw": lambda step, args, result: _wraps(unsigned, step, args, result) | uncertain(*args),
    "exact": _drops_bits,
    "nneg": lambda step, args, _: signed(args[0].low, step.args[0].dtype) < 0,
    "nnan": _any_float(np.isnan),
    "ninf": _any_float(np.isinf),
}
