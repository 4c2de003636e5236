"""Arrays in `.npy` files, and in the notation of `iree-run-module`'s `--input`."""

import re
from math import prod
from pathlib import Path

import numpy as np

from mlirfuzz.errors import UserError
from mlirfuzz.oracle.bounded import widen
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.targets import buffers

MOST_INPUT_ELEMENTS = 1 << 28

_TYPED = re.compile(r"\s*((?:\d+x)*)(?:[su](?=i))?([a-z]\w+)\s*(?:=(.*))?", re.S)


def save_array(path: Path, array: Array) -> None:
    """Types that `.npy` cannot name are stored as their raw bits, one element to an integer."""
    named = array.dtype.kind in "bif" and array.dtype.type.__module__ == "numpy"
    np.save(path, array if named else array.view(f"u{array.itemsize}"))


def load_array(path: Path, dtype: DType | None) -> Array:
    """A `.npy` file as `dtype`, which the IR decides. It must hold that type or its raw bits."""
    try:
        array = np.load(path, allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise UserError(f"{path} is not a .npy file of numbers") from error
    if not isinstance(array, np.ndarray):
        raise UserError(f"{path} is an archive, not one array")
    array = np.array(array, array.dtype.newbyteorder("="), order="C")
    if dtype is None:  # Integers are signless in IREE.
        signless = array.view(f"i{array.itemsize}") if array.dtype.kind == "u" else array
        if not any(signless.dtype == known.numpy for known in DType):
            raise UserError(f"{path} holds {array.dtype}, which is no type of IREE's")
        return signless
    raw = array.dtype.kind in "uV" and (not dtype.is_float or dtype.numpy.isbuiltin != 1)
    if array.dtype != dtype.numpy and not (raw and array.itemsize == dtype.numpy.itemsize):
        raise UserError(f"{path} holds {array.dtype}, but the function has {dtype} there")
    return array.view(dtype.numpy)


def format_array(array: Array) -> str:
    """As `2x2xf32=1 2 3 4`, with every value exact."""
    numbers: list[float] = widen(array, DType.of(array)).ravel().tolist()
    values = (repr(number).removesuffix(".0") for number in numbers)
    return f"{buffers.shape_text(array)}={' '.join(values)}"


def parse_array(text: str, dtype: DType | None) -> Array:
    """Read `@x.npy`, `4x4xf32=@x.bin`, `4x4xf32=1`, `2xi32=1 2`, or a bare number for a scalar."""
    if text.startswith("@"):
        return load_array(Path(text[1:]), dtype)
    typed = _TYPED.fullmatch(text)
    if not typed or typed[2] not in list(DType):
        if dtype is None or "=" in text:
            raise UserError(f"cannot read '{text[:40]}': write @x.npy, 2x3xf32=@x.bin or 2x3xf32=1")
        return _numbers(text, (), dtype)
    shape, written = tuple(map(int, typed[1].split("x")[:-1])), DType(typed[2])
    if dtype is not None and written.numpy != dtype.numpy:
        raise UserError(f"'{text[:40]}' is {written}, but the function has {dtype} there")
    if prod(shape) > MOST_INPUT_ELEMENTS:
        raise UserError(f"'{text[:40]}' has more than {MOST_INPUT_ELEMENTS} elements")
    values = (typed[3] or "0").strip()
    if not values.startswith("@"):
        return _numbers(values, shape, written)
    data, size = Path(values[1:]).read_bytes(), buffers.byte_count(shape, written)
    if len(data) != size:
        raise UserError(f"{values[1:]} has {len(data)} bytes, but {typed[1]}{written} takes {size}")
    return buffers.from_bytes(data, shape, written)


def _numbers(text: str, shape: tuple[int, ...], dtype: DType) -> Array:
    words = re.findall(r"[^\s,\[\]]+", text)
    if len(words) not in (1, prod(shape)):
        raise UserError(f"{len(words)} values were given for a shape of {list(shape)}")
    try:
        if dtype.is_float:
            values = np.array([float(word) for word in words])
        else:
            values = np.array([int(word) % 2**64 for word in words], np.uint64).view(np.int64)
    except ValueError as error:
        raise UserError(f"not a value of {dtype}: {str(error).rpartition(': ')[2]}") from error
    values = values.astype(dtype.numpy)
    return np.full(shape, values[0]) if len(words) == 1 else values.reshape(shape)
