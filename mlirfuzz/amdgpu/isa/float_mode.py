"""The MODE register, which says whether floating-point instructions flush subnormals to zero.

A kernel's descriptor gives its first value, and instructions change it. For example, a kernel that
flushes f32 subnormals keeps them during each division.
"""

import re
from collections.abc import Callable

import numpy as np

from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.isa.assembly import Instruction
from mlirfuzz.amdgpu.isa.operands import Reader, Writer, reader
from mlirfuzz.amdgpu.values import F16, F32, F64, U32, DType, Value, bits
from mlirfuzz.amdgpu.waves import KEEPS_SUBNORMALS, MODE, Step, Waves

# Each type has two bits, of which the low one keeps subnormal sources and the high one results.
_SUBNORMAL_SHIFTS = {F32: 4, F16: 6, F64: 6}
_HARDWARE_REGISTER = re.compile(r"hwreg\((\w+)(?:, (\d+), (\d+))?\)")
_SMALLEST_NORMAL_BITS = {"float16": 1 << 10, "bfloat16": 1 << 7, "float32": 1 << 23}


def without_subnormals(value: Value) -> Value:
    """`value` with a zero of the same sign in place of each subnormal."""
    word = bits(value)
    sign = word & 1 << 8 * value.itemsize - 1
    smallest_normal = _SMALLEST_NORMAL_BITS.get(value.dtype.name, 1 << 52)
    return np.where(word ^ sign < smallest_normal, sign, word).view(value.dtype)


def _flushed(waves: Waves, value: Value, keep_bit: int) -> Value:
    keeps = waves.sgprs[MODE] & keep_bit
    if keeps.ndim:
        return np.where(keeps, value, without_subnormals(value))
    return value if keeps else without_subnormals(value)


def flushing_reader(read: Reader, dtype: DType) -> Reader:
    """Reads a source of type `dtype` as the mode says."""
    if dtype not in _SUBNORMAL_SHIFTS:
        return read
    keep_bit = 1 << _SUBNORMAL_SHIFTS[dtype]
    return lambda waves: _flushed(waves, read(waves), keep_bit)


def flushing_result(evaluate: Reader, dtype: DType) -> Reader:
    """Gives a result of type `dtype` as the mode says."""
    if dtype not in _SUBNORMAL_SHIFTS:
        return evaluate
    keep_bit = 2 << _SUBNORMAL_SHIFTS[dtype]
    return lambda waves: _flushed(waves, evaluate(waves), keep_bit)


def flushing_writer(write: Writer, dtype: DType) -> Writer:
    """Writes a result of type `dtype` as the mode says."""
    if dtype not in _SUBNORMAL_SHIFTS:
        return write
    keep_bit = 2 << _SUBNORMAL_SHIFTS[dtype]
    return lambda waves, value: write(waves, _flushed(waves, value, keep_bit))


def _set_field(first: int, size: int, source: str) -> Step:
    """Sets `size` bits of the mode. Only those for subnormals may become anything but 0."""
    read, mask = reader(source, U32), np.uint32((1 << size) - 1 << first)

    def step(waves: Waves) -> None:
        field = read(waves) << first & mask
        if (field & ~KEEPS_SUBNORMALS).any() or mask >> 8:
            raise unsupported("a floating-point mode other than rounding to nearest")
        waves.sgprs[MODE] = waves.sgprs[MODE] & ~mask | field

    return step


def _set_register(instruction: Instruction) -> Step:
    *register, source = instruction.operands
    found = _HARDWARE_REGISTER.fullmatch(", ".join(register))
    if not found or found[1] not in ("HW_REG_MODE", "HW_REG_WAVE_MODE"):
        raise unsupported(f"{instruction.mnemonic} on a register other than MODE")
    return _set_field(int(found[2] or 0), int(found[3] or 32), source)


TRANSLATORS: dict[str, Callable[[Instruction], Step]] = {
    "s_round_mode": lambda instruction: _set_field(0, 4, instruction.operands[0]),
    "s_denorm_mode": lambda instruction: _set_field(4, 4, instruction.operands[0]),
    "s_setreg_b32": _set_register,
    "s_setreg_imm32_b32": _set_register,
}
