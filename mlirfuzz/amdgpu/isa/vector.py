"""Applies the vector ALU's tables under each of its encodings and modifiers."""

from dataclasses import replace
from functools import partial

import numpy as np

from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa import bitwise, compare, dpp, float_mode, floating, integer
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operands import (
    Reader,
    Writer,
    reader,
    source,
    with_signs,
    word_reader,
    writer,
)
from mlirfuzz.amdgpu.isa.operation import Function, Operation, assignment, evaluator, uniform
from mlirfuzz.amdgpu.values import (
    BOOL,
    I32,
    I64,
    SIGNED,
    U32,
    UNSIGNED,
    DType,
    Value,
    bits,
    field,
    with_field,
)
from mlirfuzz.amdgpu.waves import Step, Waves

OPERATIONS = integer.OPERATIONS | floating.OPERATIONS | compare.OPERATIONS
# Each comparison has a twin that writes EXEC.
EXEC_COMPARISONS = {name.replace("v_cmp_", "v_cmpx_"): name for name in compare.OPERATIONS}

# These see subnormal sources in every floating-point mode.
_READ_SUBNORMALS = ("v_cmp_class_", "v_div_fmas_")

# The parts of a register that SDWA can select, as a size in bytes and an index.
_SELECTIONS = {
    "DWORD": (4, 0),
    **{f"WORD_{index}": (2, index) for index in range(2)},
    **{f"BYTE_{index}": (1, index) for index in range(4)},
}


def translate(instruction: Instruction) -> Step:
    return step(instruction, OPERATIONS[instruction.name])


def translate_truth_table(instruction: Instruction) -> Step:
    """`v_bitop3`, whose modifier has a bit for each combination of three source bits."""
    table = instruction.number("bitop3")
    operation = uniform(instruction.name[-3:], 3, partial(bitwise.by_truth_table, table))
    return step(instruction.without("bitop3"), operation)


def step(instruction: Instruction, operation: Operation) -> Step:
    if instruction.encoding == "_sdwa":
        instruction.allow("clamp", "dst_sel", "dst_unused", "src0_sel", "src1_sel")
        readers, writers = _sdwa_operands(instruction, operation)
    else:
        instruction.allow("clamp", "op_sel", *(dpp.MODIFIERS if dpp.is_used(instruction) else ()))
        readers, writers = _operands(instruction, operation)
    if not instruction.name.startswith(_READ_SUBNORMALS):
        readers = list(map(float_mode.flushing_reader, readers, operation.source_types))
    writers = list(map(float_mode.flushing_writer, writers, operation.result_types))
    compute = clamped(instruction, operation)
    if dpp.is_used(instruction):
        return dpp.step(instruction, compute, readers, writers)
    return assignment(writers, evaluator(compute, readers))


def translate_exec_comparison(instruction: Instruction) -> Step:
    comparison = replace(instruction, name=EXEC_COMPARISONS[instruction.name])
    if dpp.is_used(instruction):
        raise unsupported(f"DPP on {instruction.name}")
    if not instruction.machine.architecture.exec_comparisons_write_mask:
        return translate(replace(comparison, operands=("exec", *instruction.operands)))
    write_mask = translate(comparison)
    copy_mask = assignment([writer("exec", BOOL)], reader(instruction.operands[0], BOOL))

    def write_both(waves: Waves) -> None:
        write_mask(waves)
        copy_mask(waves)

    return write_both


def clamped(instruction: Instruction, operation: Operation) -> Function:
    """The operation's function, under the `clamp` modifier if the instruction has it."""
    compute, dtype = operation.compute, operation.result_types[0]
    if "clamp" not in instruction.modifiers:
        return compute
    if dtype.kind == "f" and len(operation.results) == 1:
        zero, one = dtype.type(0), dtype.type(1)
        return lambda *sources: floating.minimum(floating.maximum(compute(*sources), zero), one)
    if not operation.saturates:
        raise unsupported(f"modifier clamp of {instruction.mnemonic}")
    limits = np.iinfo(dtype)
    return lambda *sources: np.clip(
        compute(*(value.astype(I64) for value in sources)), limits.min, limits.max
    ).astype(dtype)


def _operands(instruction: Instruction, operation: Operation) -> tuple[list[Reader], list[Writer]]:
    sources, results = operation.bind(instruction)
    source_types, result_type = operation.source_types, operation.result_types[0]
    # `op_sel` picks the high half of each 16-bit source and, last, of the result.
    *highs, result_high = [bool(flag) for flag in instruction.flags("op_sel", 0)] or [False]
    highs += [False] * (len(sources) - len(highs))
    if operation.sources[-1].implied == "dst":
        highs[len(sources) - 1] = result_high
    halved = zip([result_high, *highs], [result_type, *source_types], strict=False)
    if any(high and dtype.itemsize != 2 for high, dtype in halved):
        raise unsupported(f"modifier op_sel of {instruction.mnemonic}")
    readers = [reader(*source) for source in zip(sources, source_types, highs, strict=False)]
    writers = [writer(*pair) for pair in zip(results, operation.result_types, strict=True)]
    if result_type.itemsize == 2 and _clears_high_half(instruction):
        writers[0] = _sdwa_writer(results[0], "DWORD", "UNUSED_PAD")
    elif result_high:
        writers[0] = writer(results[0], result_type, True)
    return readers, writers


def _clears_high_half(instruction: Instruction) -> bool:
    """On CDNA, 16-bit instructions older than `op_sel` write the whole register.

    They are the ones with a short encoding, which gives them a suffix, and the `legacy` ones.
    """
    is_old = bool(instruction.encoding) or "_legacy_" in instruction.name
    return is_old and instruction.machine.architecture.clears_high_half


def _sdwa_operands(
    instruction: Instruction, operation: Operation
) -> tuple[list[Reader], list[Writer]]:
    sources, results = operation.bind(instruction)
    modifiers = instruction.modifiers
    readers = [
        _sdwa_reader(text, dtype, modifiers[f"src{index}_sel"])
        if f"src{index}_sel" in modifiers
        else reader(text, dtype)
        for index, (text, dtype) in enumerate(zip(sources, operation.source_types, strict=True))
    ]
    writers = [writer(*pair) for pair in zip(results, operation.result_types, strict=True)]
    if "dst_sel" in modifiers:
        writers[0] = _sdwa_writer(results[0], modifiers["dst_sel"], modifiers["dst_unused"])
    return readers, writers


def _sdwa_reader(text: str, dtype: DType, selection: str) -> Reader:
    operand = source(text)
    size, index = _SELECTIONS[selection]
    part = (SIGNED if operand.sign_extended else UNSIGNED)[size]
    whole = UNSIGNED[dtype.itemsize]
    read = word_reader(operand.text, dtype)
    return with_signs(
        lambda waves: field(read(waves), index, part).astype(whole).view(dtype), operand, dtype
    )


def _sdwa_writer(text: str, selection: str, unused: str) -> Writer:
    size, index = _SELECTIONS[selection]
    read, write = word_reader(text), writer(text, U32)

    def write_part(waves: Waves, value: Value) -> None:
        part = bits(value).astype(UNSIGNED[size])
        if unused == "UNUSED_PRESERVE":
            write(waves, with_field(read(waves), index, part))
        elif unused == "UNUSED_SEXT":
            write(waves, part.view(SIGNED[size]).astype(I32) << 8 * size * index)
        else:
            write(waves, part.astype(U32) << 8 * size * index)

    return write_part
