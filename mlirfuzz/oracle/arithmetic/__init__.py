"""What each `arith` and `math` op computes, with the bounds of its result. A table a family."""

import operator
from functools import reduce

from mlirfuzz.oracle.arithmetic import conversions, floats, integers
from mlirfuzz.oracle.arithmetic.rule import Rule
from mlirfuzz.oracle.bounded import Bounded, is_undefined, undefined_where
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.program.scalar import Apply

RULES: dict[str, Rule] = floats.RULES | integers.RULES | conversions.RULES


def apply(step: Apply, args: list[Bounded], numerics: Numerics = BOUNDS) -> Bounded:
    result = RULES[step.op](step, *args)
    if step.op != "arith.select" and not all(arg.exact for arg in args):
        result = undefined_where(reduce(operator.or_, map(is_undefined, args)), result)
    return numerics.result(result, step.dtype)
