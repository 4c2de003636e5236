"""Evaluating scalar formulas on arrays that broadcast against each other."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from mlirfuzz.oracle.arithmetic import apply
from mlirfuzz.oracle.bounded import Bounded, exactly, widen
from mlirfuzz.oracle.numerics import BOUNDS, Numerics
from mlirfuzz.program import scalar
from mlirfuzz.program.scalar import Apply, Element, Literal, Scalar


def evaluate_formulas(
    formulas: tuple[Scalar, ...], values: Sequence[Bounded], numerics: Numerics = BOUNDS
) -> list[Bounded]:
    """In the formulas, `Element(n)` stands for `values[n]`."""
    known: dict[Scalar, Bounded] = {}
    for step in steps_of(formulas):
        match step:
            case Element(operand):
                known[step] = values[operand]
            case Literal(value, dtype):
                known[step] = exactly(widen(np.array(value).astype(dtype.numpy), dtype))
            case Apply(args=args):
                known[step] = _apply(step, [known[arg] for arg in args], numerics)
    return [known[formula] for formula in formulas]


@lru_cache(maxsize=1 << 12)
def steps_of(formulas: tuple[Scalar, ...]) -> list[Scalar]:
    return list(scalar.walk(*formulas))


def _apply(step: Apply, args: list[Bounded], numerics: Numerics) -> Bounded:
    if all(arg.value.size for arg in args):
        return apply(step, args, numerics)
    shape = np.broadcast_shapes(*(arg.value.shape for arg in args))
    return exactly(widen(np.zeros(shape), step.dtype))
