"""Arrays as the bytes of a HAL buffer, and names as the bytes of a module."""

from collections.abc import Sequence
from math import prod

import numpy as np

from mlirfuzz.program.dtypes import Array, DType, pack_bits, unpack_bits


def to_bytes(array: Array) -> bytes:
    """Row-major, with narrow elements packed from the low bits up."""
    dtype = DType.of(array)
    return (pack_bits(array, dtype.bits) if _is_packed(dtype) else array).tobytes()


def byte_count(shape: Sequence[int], dtype: DType) -> int:
    return (
        -(-prod(shape) * dtype.bits // 8)
        if _is_packed(dtype)
        else prod(shape) * dtype.numpy.itemsize
    )


def _is_packed(dtype: DType) -> bool:
    return 1 < dtype.bits < 8


def from_bytes(data: bytes, shape: Sequence[int], dtype: DType) -> Array:
    if _is_packed(dtype):
        elements = unpack_bits(np.frombuffer(data, np.uint8), dtype.bits)
        return elements[: prod(shape)].view(dtype.numpy).reshape(shape)
    if dtype is DType.I1:
        return (np.frombuffer(data, np.uint8, prod(shape)) & 1).astype(bool).reshape(shape)
    return np.frombuffer(data, dtype.numpy, prod(shape)).reshape(shape)


def stored_string(name: str) -> bytes:
    """A string as a module's FlatBuffer holds it."""
    return len(name).to_bytes(4, "little") + name.encode() + b"\0"


def shape_text(array: Array) -> str:
    """Its shape and type as `iree-run-module` writes them: `2x3xf32`."""
    return "x".join([*map(str, array.shape), DType.of(array)])
