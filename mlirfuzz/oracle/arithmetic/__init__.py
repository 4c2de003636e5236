"""What each `arith` and `math` op computes, with the bounds of its result. A table a family."""

import operator
from functools import reduce

from mlirfuzz.oracle.arithmetic import conversions, floats, integers
from mlirfuzz.oracle.arithmetic.flags import with_flags
from mlirfuzz.oracle.arithmetic.rule import Rule
from mlirfuzz.oracle.bounded import Bounded, is_undefined, maybe_flushed, undefined_where
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.program.scalar import Apply

RULES: dict[str, Rule] = floats.RULES | integers.RULES | conversions.RULES

JUMPS = frozenset(
    {f"arith.{name}" for name in ("cmpf", "fptosi", "fptoui", "remf")}
    | {f"math.{name}" for name in ("floor", "ceil", "trunc", "round", "roundeven", "copysign")}
)
"""The ops on floats that are not continuous."""

# These only move bits, so they keep a subnormal argument even where arithmetic takes it for zero.
_KEEP_SUBNORMALS = {"arith.select", "arith.bitcast", "arith.negf", "arith.extf", "math.absf"}


def apply(step: Apply, args: list[Bounded], numerics: Numerics = BOUNDS) -> Bounded:
    def compute(args: list[Bounded], numerics: Numerics) -> list[Bounded]:
        return [numerics.result(_bounds(step, args, numerics), step.dtype)]

    if step.op in JUMPS:
        return numerics.across_jump(compute, args)[0]
    if "reassoc" in step.flags and numerics.implementation:
        # Regrouping can change a result by far more than its own last place.
        return numerics.implementation.choose_end(_bounds(step, args, numerics))
    return compute(args, numerics)[0]


def _bounds(step: Apply, args: list[Bounded], numerics: Numerics) -> Bounded:
    if step.op not in _KEEP_SUBNORMALS:
        args = [
            maybe_flushed(value, arg.dtype) if numerics.exactness.flushes(arg.dtype) else value
            for value, arg in zip(args, step.args, strict=True)
        ]
    result = RULES[step.op](step, *args)
    if step.flags:
        result = with_flags(step, args, result)
    if step.op == "arith.select" or all(arg.exact for arg in args):
        return result
    return undefined_where(reduce(operator.or_, map(is_undefined, args)), result)
