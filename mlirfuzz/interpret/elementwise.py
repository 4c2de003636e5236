"""Computing scalar formulas: on numbers, on whole arrays, or on symbols.

The oracle evaluates a reduction from the formula of its body, because it must see a sum in order
to allow for every order of summation. To get that formula, the body runs once on symbols.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from mlirfuzz.interpret.machine import Frame
from mlirfuzz.interpret.types import Type
from mlirfuzz.interpret.values import Value, complex_parts, lift, lower, make_complex
from mlirfuzz.oracle.arithmetic import apply
from mlirfuzz.oracle.bounded import Bounded, exactly, widen
from mlirfuzz.program import scalar
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Apply, Element, Gather, Literal, Scalar


@dataclass(eq=False)
class Trace:
    """The tensors that a formula reads. An `Element` or a `Gather` numbers them."""

    operands: list[Bounded] = field(default_factory=list)

    def formula(self, value: Value, dtype: DType) -> Scalar:
        if isinstance(value, Symbol):
            return value.formula
        number = lift(value)
        if number.exact and not number.value.ndim:
            return Literal(number.value.item(), dtype)
        return self.gather(number, (), dtype)

    def gather(self, tensor: Bounded, indices: Sequence[Value], dtype: DType) -> Scalar:
        self.operands.append(tensor)
        position = len(self.operands) - 1
        return Gather(position, tuple(self.formula(x, DType.INDEX) for x in indices), dtype)


@dataclass(frozen=True)
class Symbol:
    """A scalar of a body that is being traced. A complex scalar is a tuple of its two parts."""

    formula: Scalar
    trace: Trace


def trace_of(values: Sequence[Value]) -> Trace | None:
    return next((value.trace for value in values if isinstance(value, Symbol)), None)


def compute(frame: Frame, formula: Scalar, *values: Value) -> Value:
    """The value of a formula in which `Element(n)` stands for `values[n]`. Arrays broadcast."""
    return compute_all(frame, (formula,), values)[0]


def compute_all(frame: Frame, formulas: tuple[Scalar, ...], values: Sequence[Value]) -> list[Value]:
    if trace := trace_of(values):
        return _substitute(trace, formulas, values)
    known: dict[Scalar, Bounded] = {}
    for step in _steps(formulas):
        match step:
            case Element(operand):
                known[step] = lift(values[operand])
            case Literal(value, dtype):
                known[step] = exactly(widen(np.array(value).astype(dtype.numpy), dtype))
            case Apply(args=args):
                known[step] = _apply(frame, step, [known[arg] for arg in args])
    return [lower(known[formula]) for formula in formulas]


def _apply(frame: Frame, step: Apply, args: list[Bounded]) -> Bounded:
    if all(arg.value.size for arg in args):
        return apply(step, args, frame.machine.numerics)
    shape = np.broadcast_shapes(*(arg.value.shape for arg in args))
    return exactly(widen(np.zeros(shape), step.dtype))


@lru_cache(maxsize=1 << 12)
def _steps(formulas: tuple[Scalar, ...]) -> list[Scalar]:
    return list(scalar.walk(*formulas))


def _substitute(trace: Trace, formulas: tuple[Scalar, ...], values: Sequence[Value]) -> list[Value]:
    known: dict[Scalar, Scalar] = {}
    for step in _steps(formulas):
        if isinstance(step, Element):
            known[step] = trace.formula(values[step.operand], step.dtype)
        elif isinstance(step, Apply):
            known[step] = replace(step, args=tuple(known[arg] for arg in step.args))
        else:
            known[step] = step
    return [Symbol(known[formula], trace) for formula in formulas]


def parts(value: Value, type_: Type) -> tuple[Value, ...]:
    """The real and imaginary parts of a complex value. Any other value is its only part."""
    if not type_.is_complex:
        return (value,)
    return value if isinstance(value, tuple) else complex_parts(value)


def whole(values: Sequence[Value]) -> Value:
    """The value that has these parts."""
    if len(values) == 1:
        return values[0]
    return tuple(values) if trace_of(values) else make_complex(*values)


def choose(frame: Frame, condition: Value, yes: Value, no: Value, type_: Type) -> Value:
    """`arith.select`, for values of any type."""
    if isinstance(condition, int):
        return yes if condition else no
    dtype = type_.dtype
    formula = scalar.select(Element(0, DType.I1), Element(1, dtype), Element(2, dtype))
    pairs = zip(parts(yes, type_), parts(no, type_), strict=True)
    return whole([compute(frame, formula, condition, *pair) for pair in pairs])
