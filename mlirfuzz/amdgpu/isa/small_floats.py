"""Conversions to and from floats of 8 bits or fewer, whose formats depend on the architecture."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from mlirfuzz.amdgpu.chips import Architecture
from mlirfuzz.amdgpu.isa import vector
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operation import op
from mlirfuzz.amdgpu.values import F32, F64, I32, TYPES, U8, DType, Value, field, join
from mlirfuzz.amdgpu.waves import Step

_NAN_SCALE, _SCALE_BIAS = 0xFF, 127


def power_of_two(scale: Value) -> Value:
    """The f64 that a biased exponent of 8 bits stands for."""
    return np.where(scale == _NAN_SCALE, np.nan, np.ldexp(1.0, scale.astype(I32) - _SCALE_BIAS))


def _widen(small: DType, instruction: Instruction) -> Step:
    byte = instruction.number("byte_sel")
    operation = op("b32 -> f32", lambda a: field(a, byte, small).astype(F32))
    return vector.step(instruction.without("byte_sel"), operation)


def _widen_pair(small: DType, instruction: Instruction) -> Step:
    operation = op("b16 -> b64", lambda a: join(*(field(a, i, small).astype(F32) for i in (0, 1))))
    return vector.step(instruction, operation)


def _narrow_pair(small: DType, instruction: Instruction) -> Step:
    operation = op(
        "f32 f32 -> b16", lambda *pair: join(*(np.asarray(x).astype(small) for x in pair))
    )
    return vector.step(instruction, operation)


def _widen_and_scale(small: DType, width: int, result: str, instruction: Instruction) -> Step:
    """Converts one element or a pair, which `op_sel` picks, and scales by an f32's exponent."""
    count = 2 if "_pk_" in instruction.name else 1
    low, high, *result_half = instruction.flags("op_sel", 3)
    first = (low + 2 * high) * count * width

    def compute(word: Value, scale: Value) -> Value:
        factor = power_of_two((scale >> 23).astype(U8))
        codes = (word >> first + width * index & (1 << width) - 1 for index in range(count))
        exact = (code.astype(U8).view(small).astype(F64) * factor for code in codes)
        values = [np.asarray(value).astype(TYPES[result]) for value in exact]
        return join(*values) if count == 2 else values[0]

    result_bits = 8 * TYPES[result].itemsize * count
    operation = op(f"b32 b32 -> b{result_bits}", compute)
    # What is left of `op_sel` picks the half that a 16-bit result goes to.
    modifiers = {**instruction.modifiers, "op_sel": f"[0,0,{result_half[-1]}]"}
    return vector.step(replace(instruction, modifiers=modifiers), operation)


def translators(architecture: Architecture) -> dict[str, Callable[[Instruction], Step]]:
    if architecture.small_floats is None:
        return {}
    table: dict[str, Callable[[Instruction], Step]] = {}
    for name in ("fp8", "bf8"):
        small = architecture.element_type(name)
        table[f"v_cvt_f32_{name}"] = partial(_widen, small)
        table[f"v_cvt_pk_f32_{name}"] = partial(_widen_pair, small)
        table[f"v_cvt_pk_{name}_f32"] = partial(_narrow_pair, small)
    results = ("f32", "f16", "pk_f32", "pk_f16", "pk_bf16")
    for result, (name, width) in product(results, [("fp8", 8), ("bf8", 8), ("fp4", 4)]):
        table[f"v_cvt_scalef32_{result}_{name}"] = partial(
            _widen_and_scale, architecture.element_type(name), width, result.removeprefix("pk_")
        )
    return table
