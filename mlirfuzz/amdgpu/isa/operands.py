"""Turns the text of an operand into a function that reads or writes it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeAlias

import numpy as np

from mlirfuzz.amdgpu.faults import unsupported
from mlirfuzz.amdgpu.values import (
    BF16,
    BOOL,
    F16,
    F32,
    F64,
    I64,
    U32,
    U64,
    UNSIGNED,
    DType,
    Value,
    bits,
    field,
    join,
    with_field,
)
from mlirfuzz.amdgpu.waves import EXEC, FIRST_AGPR, FIRST_TTMP, M0, SCC, VCC, Waves

Reader: TypeAlias = Callable[[Waves], Value]
Writer: TypeAlias = Callable[[Waves, Value], None]

# The high words of the flat addresses that lead to LDS and to scratch. No host address has them.
LDS_APERTURE = 0x0100_0000
SCRATCH_APERTURE = 0x0200_0000

# CDNA2 kernels set up the base of scratch here. The emulator has no use for it.
_FLAT_SCRATCH = 102

_SCALARS = {
    "vcc": VCC, "vcc_lo": VCC, "vcc_hi": VCC + 1,
    "exec": EXEC, "exec_lo": EXEC, "exec_hi": EXEC + 1,
    "m0": M0, "scc": SCC, "flat_scratch_lo": _FLAT_SCRATCH, "flat_scratch_hi": _FLAT_SCRATCH + 1,
    **{f"ttmp{number}": FIRST_TTMP + number for number in (7, 8, 9)},
}  # fmt: skip
_NAMED_CONSTANTS = {
    "null": 0,
    "off": 0,
    "src_shared_base": LDS_APERTURE << 32,
    "src_private_base": SCRATCH_APERTURE << 32,
}
_REGISTER = re.compile(r"([sva])(?:(\d+)(?:\.[lh])?|\[(\d+):\d+\])")
_INTEGER = re.compile(r"-?\d+|0x[0-9a-f]+")
_FLOAT = re.compile(r"-?\d+\.\d+")


@dataclass(frozen=True, slots=True)
class Register:
    vector: bool
    index: int


@dataclass(frozen=True, slots=True)
class SourceOperand:
    """An operand with the modifiers that are written around it."""

    text: str
    negated: bool = False
    absolute: bool = False
    sign_extended: bool = False


@cache
def register(text: str) -> Register | None:
    if text in _SCALARS:
        return Register(False, _SCALARS[text])
    if match := _REGISTER.fullmatch(text):
        first = FIRST_AGPR if match[1] == "a" else 0
        return Register(match[1] != "s", first + int(match[2] or match[3]))
    return None


def register_index(text: str) -> int:
    found = register(text)
    if found is None:
        raise unsupported(f"operand {text} in place of a register")
    return found.index


def source(text: str) -> SourceOperand:
    if text.startswith("sext("):
        return replace(source(text[5:-1]), sign_extended=True)
    if text.startswith("neg("):
        return replace(source(text[4:-1]), negated=True)
    if text.startswith("-") and not text[1].isdigit():
        return replace(source(text[1:]), negated=True)
    if text.startswith("|"):
        return replace(source(text[1:-1]), absolute=True)
    return SourceOperand(text)


def constant(text: str, dtype: DType) -> Value:
    """The 32 or 64 bits that a constant stands for in an operand of type `dtype`."""
    wide = dtype.itemsize == 8
    if _FLOAT.fullmatch(text):
        # Integer operands get the bits of an f32, even those of 16 bits.
        encoding = F64 if wide else dtype if dtype in (F16, BF16) else F32
        return bits(encoding.type(float(text))).astype(U64 if wide else U32)
    if text in _NAMED_CONSTANTS:
        number = _NAMED_CONSTANTS[text]
    elif _INTEGER.fullmatch(text):
        number = int(text, 0)
    else:
        raise unsupported(f"operand {text}")
    # A literal has 32 bits: the high ones of a float, the low ones of an integer.
    if text.startswith("0x") and number < 2**32:
        if dtype == F64:
            number <<= 32
        elif dtype == I64 and number >= 2**31:
            number -= 2**32
    return np.uint64(number % 2**64) if wide else np.uint32(number % 2**32)


def word_reader(text: str, dtype: DType = U32, word: int = 0) -> Reader:
    """Reads a whole register of an operand, whatever part of it `dtype` would take."""
    found = register(text)
    if found is None:
        value = constant(text, dtype)
        return lambda waves: value
    index = found.index + word
    if found.vector:
        return lambda waves: waves.vgprs[index]
    return lambda waves: waves.sgprs[index]


@cache
def reader(text: str, dtype: DType, high: bool = False) -> Reader:
    """Reads an operand as `dtype`. A boolean is SCC or a bit of a lane mask."""
    operand = source(text)
    if operand.sign_extended:
        raise unsupported("sext outside SDWA")
    return with_signs(_plain_reader(operand.text, dtype, high), operand, dtype)


def _plain_reader(text: str, dtype: DType, high: bool) -> Reader:
    half = int(high or text.endswith(".h"))
    if text == "scc":
        return word_reader(text)
    if dtype == BOOL:
        narrow, wide = reader(text, U32), reader(text, U64)
        return lambda waves: waves.lanes_of((narrow if waves.size == 32 else wide)(waves))
    if register(text) is None:
        value = field(constant(text, dtype), half, dtype)
        return lambda waves: value
    low = word_reader(text)
    if dtype == U32:
        return low
    if dtype.itemsize == 4:
        return lambda waves: low(waves).view(dtype)
    if dtype.itemsize < 4:
        return lambda waves: field(low(waves), half, dtype)
    upper = word_reader(text, word=1)
    return lambda waves: join(low(waves), upper(waves)).view(dtype)


def with_signs(read: Reader, operand: SourceOperand, dtype: DType) -> Reader:
    """Applies `|x|` and `-x`, which act on the sign bit whatever the type."""
    if not (operand.absolute or operand.negated):
        return read
    unsigned = UNSIGNED[dtype.itemsize].type
    sign = unsigned(1 << 8 * dtype.itemsize - 1)
    keep = ~sign if operand.absolute else ~unsigned(0)
    flip = sign if operand.negated else unsigned(0)
    return lambda waves: (bits(read(waves)) & keep ^ flip).view(dtype)


@cache
def writer(text: str, dtype: DType, high: bool = False) -> Writer:
    """Writes values of type `dtype`. One of 16 bits leaves the register's other half alone."""
    if text == "null":
        return lambda waves, value: None
    index = register_index(text)
    if text == "scc":
        return lambda waves, value: waves.set_sgpr(SCC, value)
    if dtype == BOOL:
        return lambda waves, value: waves.set_mask(
            index, value if waves.active is None else value & waves.active
        )
    store = Waves.set_vgpr if register(text) == Register(True, index) else Waves.set_sgpr
    half = int(high or text.endswith(".h"))

    def write_word(waves: Waves, value: Value) -> None:
        store(waves, index, value if value.dtype is U32 else value.view(U32))

    def write_half(waves: Waves, value: Value) -> None:
        store(waves, index, with_field(waves.vgprs[index], half, value))

    def write_pair(waves: Waves, value: Value) -> None:
        value = value.view(U64)
        store(waves, index, value.astype(U32))
        store(waves, index + 1, (value >> 32).astype(U32))

    write = {2: write_half, 8: write_pair}.get(dtype.itemsize, write_word)

    def write_exec(waves: Waves, value: Value) -> None:
        write(waves, value)
        waves.update_active()

    return write_exec if text.startswith("exec") else write
