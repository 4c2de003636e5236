"""Computing scalar formulas: on numbers, on whole arrays, or on symbols.

The oracle evaluates a reduction from the formula of its body, because it must see a sum in order
to allow for every order of summation. To get that formula, the body runs once on symbols.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.ir import Region
from mlirfuzz.interpret.machine import Frame
from mlirfuzz.interpret.types import IrType
from mlirfuzz.interpret.values import Value, complex_parts, lift, lower, make_complex
from mlirfuzz.oracle.bounded import Bounded
from mlirfuzz.oracle.formula import evaluate_formulas, steps_of
from mlirfuzz.program import scalar
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Apply, Element, Gather, Literal, Scalar


@dataclass(eq=False)
class FormulaInputs:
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
    trace: FormulaInputs


def trace_of(values: Sequence[Value]) -> FormulaInputs | None:
    return next((value.trace for value in values if isinstance(value, Symbol)), None)


def compute(frame: Frame, formula: Scalar, *values: Value) -> Value:
    """The value of a formula in which `Element(n)` stands for `values[n]`. Arrays broadcast."""
    return compute_all(frame, (formula,), values)[0]


def compute_all(frame: Frame, formulas: tuple[Scalar, ...], values: Sequence[Value]) -> list[Value]:
    if trace := trace_of(values):
        return _substitute(trace, formulas, values)
    results = evaluate_formulas(formulas, [lift(x) for x in values], frame.machine.numerics)
    return [lower(result) for result in results]


def region_formula(frame: Frame, region: Region) -> Scalar:
    """What a comparator or a combiner yields, with `Element(n)` for its argument `n`."""
    trace, block = FormulaInputs(), region.entry
    if any(type_.is_complex for type_ in block.argument_types):
        raise CannotInterpret("its region takes complex numbers")
    elements = (Element(number, x.dtype) for number, x in enumerate(block.argument_types))
    [result] = frame.run(region, [Symbol(element, trace) for element in elements])
    formula = trace.formula(result, block.ops[-1].operand_types[0].dtype)
    if trace.operands:
        raise CannotInterpret("its region reads a tensor or an inexact number from outside")
    return formula


def _substitute(
    trace: FormulaInputs, formulas: tuple[Scalar, ...], values: Sequence[Value]
) -> list[Value]:
    known: dict[Scalar, Scalar] = {}
    for step in steps_of(formulas):
        if isinstance(step, Element):
            known[step] = trace.formula(values[step.operand], step.dtype)
        elif isinstance(step, Apply):
            known[step] = replace(step, args=tuple(known[arg] for arg in step.args))
        else:
            known[step] = step
    return [Symbol(known[formula], trace) for formula in formulas]


def parts(value: Value, type_: IrType) -> tuple[Value, ...]:
    """The real and imaginary parts of a complex value. Any other value is its only part."""
    if not type_.is_complex:
        return (value,)
    return value if isinstance(value, tuple) else complex_parts(value)


def whole(values: Sequence[Value]) -> Value:
    """The value that has these parts."""
    if len(values) == 1:
        return values[0]
    return tuple(values) if trace_of(values) else make_complex(*values)


def choose(frame: Frame, condition: Value, yes: Value, no: Value, type_: IrType) -> Value:
    """`arith.select`, for values of any type."""
    if isinstance(condition, int):
        return yes if condition else no
    dtype = type_.dtype
    formula = scalar.select(Element(0, DType.I1), Element(1, dtype), Element(2, dtype))
    pairs = zip(parts(yes, type_), parts(no, type_), strict=True)
    return whole([compute(frame, formula, condition, *pair) for pair in pairs])
