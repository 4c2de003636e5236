"""How the emulator holds a value for every lane of every wave at once."""

from typing import Any, TypeAlias

import ml_dtypes
import numpy as np

# A NumPy scalar or array that broadcasts to (waves, lanes). What is the same in every lane stays
# a scalar or a column, which is what makes address arithmetic and loop counters cheap. A value is
# never changed in place, so registers may share one. NumPy's stubs have no name for all this.
Value: TypeAlias = Any
DType: TypeAlias = np.dtype[Any]

BOOL: DType = np.dtype(np.bool_)
U8: DType = np.dtype(np.uint8)
I8: DType = np.dtype(np.int8)
U16: DType = np.dtype(np.uint16)
I16: DType = np.dtype(np.int16)
U32: DType = np.dtype(np.uint32)
I32: DType = np.dtype(np.int32)
U64: DType = np.dtype(np.uint64)
I64: DType = np.dtype(np.int64)
F16: DType = np.dtype(np.float16)
F32: DType = np.dtype(np.float32)
F64: DType = np.dtype(np.float64)
BF16: DType = np.dtype(ml_dtypes.bfloat16)

# By the names that mnemonics give them. The 8-bit floats depend on the architecture.
TYPES: dict[str, DType] = {
    "u8": U8, "i8": I8, "b8": U8,
    "fp4": np.dtype(ml_dtypes.float4_e2m1fn),
    "fp6": np.dtype(ml_dtypes.float6_e2m3fn), "bf6": np.dtype(ml_dtypes.float6_e3m2fn),
    "u16": U16, "i16": I16, "b16": U16, "f16": F16, "bf16": BF16,
    "u32": U32, "i32": I32, "b32": U32, "f32": F32,
    "u64": U64, "i64": I64, "b64": U64, "f64": F64,
}  # fmt: skip
UNSIGNED = {1: U8, 2: U16, 4: U32, 8: U64}
SIGNED = {1: I8, 2: I16, 4: I32, 8: I64}

# What registers and memory hold until they are written: a NaN as f16, bf16, f32 and f64, and an
# unlikely integer, so that a result which depends on it is wrong.
POISON = np.uint32(0x7FF57FF5)


def bits(value: Value) -> Value:
    return value if value.dtype is U32 else value.view(UNSIGNED[value.itemsize])


def join(low: Value, high: Value) -> Value:
    """The unsigned integer of twice the width that has these two halves."""
    upper = bits(high).astype(UNSIGNED[2 * high.itemsize])
    upper <<= 8 * high.itemsize
    return upper | bits(low)


def split_bits(words: Value, width: int) -> Value:
    """The last axis of `words` cut into fields of at most 8 bits, lowest first, a byte each."""
    single_bits = np.unpackbits(words.view(U8), axis=-1, bitorder="little")
    fields = single_bits.reshape(*words.shape[:-1], -1, width)
    return np.packbits(fields, axis=-1, bitorder="little")[..., 0]


def field(word: Value, index: int, dtype: DType) -> Value:
    """Element `index` of the `dtype`s packed in `word`, counting from its low end."""
    shifted = word >> 8 * dtype.itemsize * index if index else word
    return shifted.astype(UNSIGNED[dtype.itemsize]).view(dtype)


def with_field(word: Value, index: int, value: Value) -> Value:
    """The 32-bit `word` with element `index` replaced by `value`."""
    width = 8 * value.itemsize
    others = 0xFFFFFFFF ^ ((1 << width) - 1) << width * index
    placed = bits(value).astype(U32)
    return word & others | (placed << width * index if index else placed)
