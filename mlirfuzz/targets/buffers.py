"""Arrays as the bytes of a HAL buffer, and names as the bytes of a module."""

from collections.abc import Sequence
from math import prod

import numpy as np

from mlirfuzz.program.dtypes import Array, DType


def to_bytes(array: Array) -> bytes:
    """Row-major, with i4 packed two to a byte, the first in the low bits."""
    if DType.of(array) is not DType.I4:
        return array.tobytes()
    nibbles = np.append(array.astype(np.int8).view(np.uint8) & 15, [0] * (array.size % 2))
    return (nibbles[0::2].astype(np.uint8) | nibbles[1::2].astype(np.uint8) << 4).tobytes()


def byte_count(shape: Sequence[int], dtype: DType) -> int:
    return (prod(shape) + 1) // 2 if dtype is DType.I4 else prod(shape) * dtype.numpy.itemsize


def from_bytes(data: bytes, shape: Sequence[int], dtype: DType) -> Array:
    if dtype is DType.I4:
        pairs = np.frombuffer(data, np.int8)
        values = np.stack([pairs << 4 >> 4, pairs >> 4], axis=1).ravel()[: prod(shape)]
        return values.astype(dtype.numpy).reshape(shape)
    if dtype is DType.I1:
        return (np.frombuffer(data, np.uint8, prod(shape)) & 1).astype(bool).reshape(shape)
    return np.frombuffer(data, dtype.numpy, prod(shape)).reshape(shape)


def stored_string(name: str) -> bytes:
    """A string as a module's FlatBuffer holds it."""
    return len(name).to_bytes(4, "little") + name.encode() + b"\0"


def shape_text(array: Array) -> str:
    """Its shape and type as `iree-run-module` writes them: `2x3xf32`."""
    return "x".join([*map(str, array.shape), DType.of(array)])
