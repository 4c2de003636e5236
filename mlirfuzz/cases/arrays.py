"""Arrays in `.npy` files, and in the notation of `iree-run-module`'s `--input`."""

import re
from collections.abc import Callable
from math import prod
from pathlib import Path
from tokenize import TokenError
from typing import BinaryIO, TypeVar

import numpy as np

from mlirfuzz.errors import UserError
from mlirfuzz.oracle.bounded import widen
from mlirfuzz.program.dtypes import Array, DType
from mlirfuzz.targets import buffers

T = TypeVar("T")

MOST_INPUT_ELEMENTS = 1 << 28

_TYPED = re.compile(r"\s*((?:\d+x)*)(?:[su](?=i))?([a-z]\w+)\s*(?:=(.*))?", re.S)


def save_array(file: Path | BinaryIO, array: Array) -> None:
    """Types that `.npy` cannot name are stored as their raw bits, one element to an integer."""
    named = array.dtype.kind in "bif" and array.dtype.type.__module__ == "numpy"
    np.save(file, array if named else array.view(f"u{array.itemsize}"))


def load_array(path: Path, dtype: DType | None) -> Array:
    """A `.npy` file as `dtype`, which the IR decides. It must hold that type or its raw bits."""
    return as_dtype(_map_npy(path), dtype, str(path))


def as_dtype(array: Array, dtype: DType | None, name: str) -> Array:
    """A copy of the array called `name`, in C order and of the type that the IR has."""
    array = np.array(array, array.dtype.newbyteorder("="), order="C")
    if dtype is None:  # Integers are signless in IREE.
        signless = array.view(f"i{array.itemsize}") if array.dtype.kind == "u" else array
        if not any(signless.dtype == known.numpy for known in DType):
            raise UserError(f"{name} holds {array.dtype}, which is no type of IREE's")
        return signless
    raw = array.dtype.kind in "uV" and (not dtype.is_float or dtype.numpy.isbuiltin != 1)
    if array.dtype != dtype.numpy and not (raw and array.itemsize == dtype.numpy.itemsize):
        raise UserError(f"{name} holds {array.dtype}, but the function has {dtype} there")
    return array.view(dtype.numpy)


def _map_npy(path: Path) -> Array:
    """Mapped and not read, so that a header cannot claim more memory than the file has bytes."""
    with path.open("rb") as file:
        start = file.read(len(np.lib.format.MAGIC_PREFIX))
    if start.startswith(b"PK"):
        raise UserError(f"{path} is an archive such as .npz; save each array with numpy.save")
    if start != np.lib.format.MAGIC_PREFIX:
        raise UserError(f"{path} is not a .npy file; give raw bytes with their type: 4xf32=@FILE")
    try:
        return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except (ValueError, EOFError, OverflowError, SyntaxError, TokenError) as error:
        raise UserError(f"{path} is cut short or damaged, or holds no numbers: {error}") from error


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
    values = _floats(words, dtype) if dtype.is_float else _integers(words, dtype)
    return np.full(shape, values[0]) if len(words) == 1 else values.reshape(shape)


def _floats(words: list[str], dtype: DType) -> Array:
    """Rounded to `dtype`, but never to an infinity or a NaN that was not written."""
    numbers = np.array([_number(float, word, dtype) for word in words])
    with np.errstate(over="ignore", invalid="ignore"):
        values = numbers.astype(dtype.numpy)
    for index in np.flatnonzero(~np.isfinite(values) & ~np.isnan(numbers)):
        if "inf" not in words[index].lower() or np.isnan(values[index]):
            raise UserError(f"{words[index][:40]} is outside the range of {dtype}")
    return values


def _integers(words: list[str], dtype: DType) -> Array:
    """IREE's integers have no sign, so -1 and 255 are the same i8."""
    numbers = [_number(int, word, dtype) for word in words]
    least, most = -(1 << (dtype.bits - 1)), (1 << dtype.bits) - 1
    for number in numbers:
        if not least <= number <= most:
            raise UserError(f"{number} is outside the range of {dtype}, {least} to {most}")
    bits = np.array([number % 2**64 for number in numbers], np.uint64)
    return bits.view(np.int64).astype(dtype.numpy)


def _number(convert: Callable[[str], T], word: str, dtype: DType) -> T:
    try:
        return convert(word)
    except ValueError as error:
        raise UserError(f"not a value of {dtype}: '{word[:40]}'") from error
