"""Element types for the operands and the accumulator of a contraction."""

from random import Random
from typing import TypeAlias

from mlirfuzz.generate.options import GeneratorOptions
from mlirfuzz.generate.sizes import weighted
from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import Family, NamedOp
from mlirfuzz.program.terms import accumulator_of

Types: TypeAlias = tuple[DType, DType, DType]
"""Of the two operands, and of the accumulator."""

I8, I16, I32, I64 = DType.I8, DType.I16, DType.I32, DType.I64
F16, BF16, F32, F64 = DType.F16, DType.BF16, DType.F32, DType.F64

# How often each operand type is drawn, and with it each accumulator.
_OPERANDS = {I8: 4, I16: 1, I32: 2, I64: 0.5, F16: 2.5, BF16: 1.5, F32: 8, F64: 0.5}
_SOURCES = {I8: 0.7, I16: 0.3, I32: 2.5, I64: 0.5, F16: 3.5, BF16: 1, F32: 10, F64: 0.3}
_ACCUMULATORS: dict[DType, dict[DType, float]] = {
    I8: {I32: 14, I8: 1.5, I16: 1, I64: 0.5, F32: 0.5},
    I16: {I32: 6, I16: 3, I64: 0.5, I8: 0.5},
    I32: {I32: 10, I64: 1, I16: 0.5, I8: 0.5},
    I64: {I64: 6, I32: 1},
    F16: {F32: 5, F16: 5},
    BF16: {F32: 6, BF16: 4},
    F32: {F32: 24, F64: 0.5, F16: 0.5, BF16: 0.5},
    F64: {F64: 6, F32: 1},
}


def draw_types(rng: Random, op: NamedOp, options: GeneratorOptions) -> Types:
    choices = {dtype: _OPERANDS[dtype] for dtype in options.operand_types(op)}
    left = I8 if op.quantized and I8 in choices and rng.random() < 0.6 else weighted(rng, choices)
    if op.family is Family.POOLING and rng.random() < 0.7:
        return left, left, left
    allowed = {*choices, accumulator_of(left)}
    accumulator = weighted(rng, {x: w for x, w in _ACCUMULATORS[left].items() if x in allowed})
    right = weighted(rng, choices) if rng.random() < 0.15 else left
    return left, right if _converts(right, accumulator) else left, accumulator


def draw_source_type(rng: Random, options: GeneratorOptions, kind: type[CompositeOp]) -> DType:
    """The element type of a layer's source. Layers meet floats more often than matmuls do."""
    allowed = kind.source_types.intersection(options.dtypes)
    return weighted(rng, {x: weight for x, weight in _SOURCES.items() if x in allowed})


def _converts(operand: DType, accumulator: DType) -> bool:
    """Whether a named op has a cast between the two that is defined for every value."""
    if not operand.is_float or operand is accumulator:
        return True
    return accumulator.is_float and accumulator.bits != operand.bits
