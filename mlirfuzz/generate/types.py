"""Element types for the operands and the accumulator of a named op."""

from collections.abc import Sequence
from random import Random

from mlirfuzz.generate.sizes import weighted
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import Family, NamedOp

I8, I16, I32, I64 = DType.I8, DType.I16, DType.I32, DType.I64
F16, BF16, F32, F64 = DType.F16, DType.BF16, DType.F32, DType.F64

# How often each operand type is drawn, and with it each accumulator.
_OPERANDS = {I8: 5, I16: 1, I32: 2, I64: 0.6, F16: 2.5, BF16: 1.5, F32: 6, F64: 0.6}
_ACCUMULATORS: dict[DType, dict[DType, float]] = {
    I8: {I32: 12, I8: 2, I16: 1, I64: 0.5, F32: 0.5},
    I16: {I32: 6, I16: 3, I64: 0.5, I8: 0.5},
    I32: {I32: 10, I64: 1, I16: 0.5, I8: 0.5},
    I64: {I64: 6, I32: 1},
    F16: {F32: 5, F16: 5},
    BF16: {F32: 6, BF16: 4},
    F32: {F32: 20, F64: 0.5, F16: 0.5, BF16: 0.5},
    F64: {F64: 6, F32: 1},
}
OPERAND_TYPES = tuple(_OPERANDS)


def operand_types(op: NamedOp, allowed: Sequence[DType]) -> list[DType]:
    """Those of `allowed` that the op takes."""
    integers_only = op.quantized or op.combiner.endswith("u")
    return [dtype for dtype in allowed if not (integers_only and dtype.is_float)]


def draw_types(rng: Random, op: NamedOp, allowed: Sequence[DType]) -> tuple[DType, DType, DType]:
    """The types of the two operands, and of the accumulator."""
    choices = {dtype: _OPERANDS[dtype] for dtype in operand_types(op, allowed)}
    left = I8 if op.quantized and I8 in choices and rng.random() < 0.6 else weighted(rng, choices)
    if op.family is Family.POOLING and rng.random() < 0.7:
        return left, left, left
    accumulators = operand_types(op, list(_ACCUMULATORS[left]))
    accumulator = weighted(rng, {dtype: _ACCUMULATORS[left][dtype] for dtype in accumulators})
    right = weighted(rng, choices) if rng.random() < 0.15 else left
    return left, right if _converts(right, accumulator) else left, accumulator


def _converts(operand: DType, accumulator: DType) -> bool:
    """Whether a named op has a cast between the two that is defined for every value."""
    if not operand.is_float or operand is accumulator:
        return True
    return accumulator.is_float and accumulator.bits != operand.bits
