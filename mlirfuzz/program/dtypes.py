"""Element types, and how NumPy holds them."""

import re
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class DType(StrEnum):
    """An MLIR element type. Integers are signless, and are held as signed."""

    I1 = "i1"
    I2 = "i2"
    I4 = "i4"
    I8 = "i8"
    I16 = "i16"
    I32 = "i32"
    I64 = "i64"
    INDEX = "index"
    F4E2M1FN = "f4E2M1FN"
    F6E2M3FN = "f6E2M3FN"
    F6E3M2FN = "f6E3M2FN"
    F8E4M3FN = "f8E4M3FN"
    F8E4M3FNUZ = "f8E4M3FNUZ"
    F8E5M2 = "f8E5M2"
    F8E5M2FNUZ = "f8E5M2FNUZ"
    F8E8M0FNU = "f8E8M0FNU"
    F16 = "f16"
    BF16 = "bf16"
    F32 = "f32"
    F64 = "f64"

    @cached_property
    def numpy(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = np.dtype(_NUMPY[self])
        return dtype

    @cached_property
    def is_float(self) -> bool:
        return self[0] in "fb"

    @cached_property
    def bits(self) -> int:
        width = re.search(r"\d+", self)
        return int(width[0]) if width else 64

    @cached_property
    def precision(self) -> int:
        """Every integer of magnitude below `2**precision` is exact in this type."""
        return int(ml_dtypes.finfo(self.numpy).nmant) + 1 if self.is_float else self.bits - 1

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest finite value."""
        if self is DType.I1:
            return 0, 1
        if self.is_float:
            greatest = float(ml_dtypes.finfo(self.numpy).max)
            return -greatest, greatest
        return -(2**self.precision), 2**self.precision - 1

    @cached_property
    def smallest_normal(self) -> float:
        return float(ml_dtypes.finfo(self.numpy).smallest_normal)

    @classmethod
    def of(cls, array: Array) -> "DType":
        return next(dtype for dtype in cls if dtype.numpy == array.dtype)


PLAIN_DTYPES = (DType.F32, DType.I32, DType.INDEX, DType.I1)
"""The types that a shrunk case has, unless its bug needs others."""

_NUMPY: dict[DType, Any] = {
    DType.I1: np.bool_,
    DType.I2: ml_dtypes.int2,
    DType.I4: ml_dtypes.int4,
    DType.I8: np.int8,
    DType.I16: np.int16,
    DType.I32: np.int32,
    DType.I64: np.int64,
    DType.INDEX: np.int64,
    DType.F4E2M1FN: ml_dtypes.float4_e2m1fn,
    DType.F6E2M3FN: ml_dtypes.float6_e2m3fn,
    DType.F6E3M2FN: ml_dtypes.float6_e3m2fn,
    DType.F8E4M3FN: ml_dtypes.float8_e4m3fn,
    DType.F8E4M3FNUZ: ml_dtypes.float8_e4m3fnuz,
    DType.F8E5M2: ml_dtypes.float8_e5m2,
    DType.F8E5M2FNUZ: ml_dtypes.float8_e5m2fnuz,
    DType.F8E8M0FNU: ml_dtypes.float8_e8m0fnu,
    DType.F16: np.float16,
    DType.BF16: ml_dtypes.bfloat16,
    DType.F32: np.float32,
    DType.F64: np.float64,
}


def pack_bits(array: Array, bits: int) -> Array:
    """The low `bits` of each one-byte element, one after the other from the low bits up."""
    each = np.unpackbits(array.ravel().view(np.uint8), bitorder="little").reshape(-1, 8)
    return np.packbits(each[:, :bits], bitorder="little")


def unpack_bits(data: Array, bits: int) -> Array:
    """A byte for each whole element of `bits` that the bytes hold."""
    every = np.unpackbits(data, bitorder="little")
    each = every[: every.size - every.size % bits].reshape(-1, bits)
    return np.packbits(each, axis=1, bitorder="little").reshape(-1)
