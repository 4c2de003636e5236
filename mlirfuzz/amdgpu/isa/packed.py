"""Instructions on several elements a register: packed math, mixed precision and dot products."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mlirfuzz.amdgpu.chips import Architecture
from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa import dot_rounding, vector
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.float_mode import flushing_reader, flushing_result, flushing_writer
from mlirfuzz.amdgpu.isa.operands import (
    Reader,
    SourceOperand,
    reader,
    register,
    with_signs,
    word_reader,
    writer,
)
from mlirfuzz.amdgpu.isa.operation import Function, assignment, evaluator, op
from mlirfuzz.amdgpu.isa.rounding import fma
from mlirfuzz.amdgpu.matrix_layouts import ELEMENT_BITS
from mlirfuzz.amdgpu.values import (
    F16,
    F32,
    TYPES,
    U8,
    U32,
    UNSIGNED,
    DType,
    Value,
    join,
    split_bits,
)
from mlirfuzz.amdgpu.waves import Step, Waves

_MODIFIERS = ("op_sel", "op_sel_hi", "neg_lo", "neg_hi", "clamp")

# The instruction that each packed one applies to both halves.
_HALVES = {
    **{f"v_pk_{name}_{t}": f"v_{name}_nc_{t}" for name in ("add", "sub") for t in ("i16", "u16")},
    **{
        f"v_pk_{name}": f"v_{name}"
        for name in (
            "mad_i16", "mad_u16", "mul_lo_u16", "min_i16", "min_u16", "max_i16", "max_u16",
            "lshlrev_b16", "lshrrev_b16", "ashrrev_i16",
            "add_f16", "mul_f16", "fma_f16", "min_f16", "max_f16",
            "minimum_f16", "maximum_f16", "minimum3_f16", "maximum3_f16",
            "add_f32", "mul_f32", "fma_f32",
        )
    },
}  # fmt: skip


def _half_reader(text: str, dtype: DType, high: int, negated: int) -> Reader:
    """Reads one of the two elements in a register or, if they have 32 bits, in a pair."""
    if dtype.itemsize == 2:
        read = reader(text, dtype, bool(high))
    elif high and register(text) is None and text != "0":
        raise unsupported("the high half of a constant in packed 32-bit math")
    else:
        read_word = word_reader(text, dtype, high)
        read = evaluator(lambda word: word.view(dtype), [read_word])
    return with_signs(read, SourceOperand(text, negated=bool(negated)), dtype)


def _half_readers(instruction: Instruction, types: list[DType], half: int) -> list[Reader]:
    """Reads the sources of the low or the high half of the result."""
    count = len(types)
    highs = instruction.flags("op_sel_hi" if half else "op_sel", count, default=half)
    negations = instruction.flags("neg_hi" if half else "neg_lo", count)
    sources = zip(instruction.operands[1 : count + 1], types, highs, negations, strict=False)
    return [_half_reader(*source) for source in sources]


def _pair(destination: str, low: Reader, high: Reader, dtype: DType) -> Step:
    write = writer(destination, UNSIGNED[2 * dtype.itemsize])
    return assignment([write], evaluator(join, [low, high]))


def _in_mode(compute: Function, readers: list[Reader], dtype: DType) -> Reader:
    flushing = [flushing_reader(read, dtype) for read in readers]
    return flushing_result(evaluator(compute, flushing), dtype)


def _packed(instruction: Instruction) -> Step:
    operation = vector.OPERATIONS[_HALVES[instruction.name]]
    dtype = operation.result_types[0]
    instruction.allow(*(_MODIFIERS if dtype.kind == "f" else ("op_sel", "op_sel_hi", "clamp")))
    compute = vector.clamped(instruction, operation)
    low, high = (
        _in_mode(compute, _half_readers(instruction, operation.source_types, half), dtype)
        for half in (0, 1)
    )
    return _pair(instruction.operands[0], low, high, dtype)


def _packed_move(instruction: Instruction) -> Step:
    """Each source gives one half of the result, so `op_sel_hi` has no say."""
    instruction.allow("op_sel", "op_sel_hi")
    low, high = _half_readers(instruction, [U32, U32], 0)
    return _pair(instruction.operands[0], low, high, U32)


def _mixed_fma(instruction: Instruction) -> Step:
    """An f32 FMA in which `op_sel_hi` marks the sources that are f16s."""
    instruction.allow("op_sel", "op_sel_hi", "clamp")
    destination, *sources = instruction.operands
    flags = zip(instruction.flags("op_sel_hi", 3), instruction.flags("op_sel", 3), strict=True)
    readers = [
        flushing_reader(reader(text, F16, bool(high)), F16)
        if is_half
        else flushing_reader(reader(text, F32), F32)
        for text, (is_half, high) in zip(sources, flags, strict=True)
    ]
    result = instruction.name[-3:]
    operation = op(
        f"f32 f32 f32 -> {result}",
        lambda *values: fma(*(x.astype(F32) for x in values)).astype(TYPES[result], copy=False),
    )
    write = writer(destination, TYPES[result], "mixhi" in instruction.name)
    write = flushing_writer(write, TYPES[result])
    return assignment([write], evaluator(vector.clamped(instruction, operation), readers))


def unpack(words: Value, element: str, architecture: Architecture) -> Value:
    """The elements in the last axis of `words`, lowest first. Narrower ones become bytes."""
    words = np.ascontiguousarray(words)
    if element in ("fp4", "fp6", "bf6"):
        return split_bits(words, ELEMENT_BITS[element]).view(TYPES[element])
    if element not in ("i4", "u4"):
        return words.view(architecture.element_type(element))
    pairs = words.view(U8)
    high_aligned = np.stack([pairs << 4, pairs], axis=-1).reshape(*pairs.shape[:-1], -1)
    return high_aligned.view(TYPES[f"{element[0]}8"]) >> 4


def element_types(instruction: Instruction, element: str) -> list[str]:
    """The types of two factors. Where the mnemonic says `iu`, `neg_lo` marks the signed ones."""
    if not element.startswith("iu"):
        return [element, element]
    *signs, negates_addend = instruction.flags("neg_lo", 3)
    if negates_addend:
        raise unsupported(f"modifier neg_lo on the addend of {instruction.mnemonic}")
    return [("i" if signed else "u") + element[2:] for signed in signs]


def _with_addend(instruction: Instruction) -> Instruction:
    """The short encodings add to their destination."""
    operands = instruction.operands
    return replace(instruction, operands=(*operands, operands[0])[:4])


def _integer_dot(instruction: Instruction) -> Step:
    *_, result, element = instruction.name.split("_")
    instruction.allow("clamp", *(["neg_lo"] if element.startswith("iu") else []))
    a_type, b_type = element_types(instruction, element)
    architecture = instruction.machine.architecture

    def compute(a: Value, b: Value, total: Value) -> Value:
        a = unpack(a.astype(U32, copy=False)[..., None], a_type, architecture).astype(total.dtype)
        b = unpack(b.astype(U32, copy=False)[..., None], b_type, architecture).astype(total.dtype)
        products = a * b
        for index in range(products.shape[-1]):
            total = total + products[..., index]
        return total

    operation = op(f"b32 b32 {result} -> {result}", compute, saturates=True)
    destination, *sources = _with_addend(instruction).operands
    readers = [reader(*pair) for pair in zip(sources, operation.source_types, strict=True)]
    write = writer(destination, TYPES[result])
    return assignment([write], evaluator(vector.clamped(instruction, operation), readers))


def _float_dot(instruction: Instruction) -> Step:
    *_, result, element = instruction.name.split("_")
    instruction.allow(*(["neg_lo", "neg_hi"] if result == "f32" else []))
    destination, _, _, addend = _with_addend(instruction).operands
    factors = [
        read for half in (0, 1) for read in _half_readers(instruction, [TYPES[element]] * 2, half)
    ]
    dtype = TYPES[result]
    sign = SourceOperand(addend, negated=bool(instruction.flags("neg_lo", 3)[2]))
    read_addend = with_signs(reader(addend, dtype), sign, dtype)

    is_inexact = instruction.machine.rounds_as_rdna3
    dot = dot_rounding.as_rdna3_rounds if is_inexact else dot_rounding.rounded_once

    def evaluate(waves: Waves) -> Value:
        a0, b0, a1, b1 = np.broadcast_arrays(*(read(waves) for read in factors))
        return dot(np.stack([a0, a1], axis=-1), np.stack([b0, b1], axis=-1), read_addend(waves))

    return assignment([writer(destination, dtype)], evaluate)


TRANSLATORS: dict[str, Callable[[Instruction], Step]] = {
    **dict.fromkeys(_HALVES, _packed),
    "v_pk_mov_b32": _packed_move,
    **dict.fromkeys(["v_fma_mix_f32", "v_fma_mixlo_f16", "v_fma_mixhi_f16"], _mixed_fma),
    **dict.fromkeys(
        [
            "v_dot2_i32_i16", "v_dot2_u32_u16", "v_dot2c_i32_i16",
            "v_dot4_i32_i8", "v_dot4_u32_u8", "v_dot4_i32_iu8", "v_dot4c_i32_i8",
            "v_dot8_i32_i4", "v_dot8_u32_u4", "v_dot8_i32_iu4", "v_dot8c_i32_i4",
        ],
        _integer_dot,
    ),
    **dict.fromkeys(
        [
            "v_dot2_f32_f16", "v_dot2_f32_bf16", "v_dot2acc_f32_f16", "v_dot2acc_f32_bf16",
            "v_dot2_f16_f16", "v_dot2_bf16_bf16",
        ],
        _float_dot,
    ),
}  # fmt: skip
