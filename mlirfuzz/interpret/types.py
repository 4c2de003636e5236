"""MLIR's types."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache

from mlirfuzz.interpret.errors import CannotInterpret
from mlirfuzz.interpret.syntax import closing, split
from mlirfuzz.program.dtypes import DType


class Kind(Enum):
    SCALAR = auto()
    TENSOR = auto()
    VECTOR = auto()
    MEMREF = auto()
    BINDING = auto()
    """`!iree_tensor_ext.dispatch.tensor`, or `!flow.dispatch.tensor` in older releases."""
    OTHER = auto()


@dataclass(frozen=True)
class IrType:
    text: str
    kind: Kind
    shape: tuple[int | None, ...] = ()
    """A dynamic dim is `None`."""
    element: str = ""
    attributes: tuple[str, ...] = ()
    """What follows the element type: an encoding, a layout or a memory space."""
    scalable: tuple[int, ...] = ()
    """The axes of a vector whose size is a multiple of `vscale`."""

    @cached_property
    def is_complex(self) -> bool:
        return self.element.startswith("complex<")

    @cached_property
    def dtype(self) -> DType:
        """The element type without its signedness, or the type of a complex number's parts."""
        name = self.element.removeprefix("complex<").removesuffix(">")
        try:
            return DType(re.sub("^[su]i", "i", name))
        except ValueError:
            raise CannotInterpret(f"the type {self.element or self.text} is unknown") from None

    def __str__(self) -> str:
        return self.text


_SHAPED = re.compile(r"(tensor|vector|memref)<((?:(?:\d+|\?|\[\d+\])x)*)(.*)>")
_BINDING = re.compile(r"!(?:flow|iree_tensor_ext)\.dispatch\.tensor<\w+:(.*)>")
_SCALAR = re.compile(r"index|[su]?i\d+|[bt]?f\d\w*|complex<\w+>")


@lru_cache(maxsize=1 << 14)
def parse_type(text: str) -> IrType:
    if _SCALAR.fullmatch(text):
        return IrType(text, Kind.SCALAR, (), text)
    if match := _BINDING.fullmatch(text):
        held = parse_type(match[1])
        return IrType(text, Kind.BINDING, held.shape, held.element, held.attributes)
    if not (match := _SHAPED.fullmatch(text)) or match[3].startswith("*"):
        return IrType(text, Kind.OTHER)
    dims = match[2].split("x")[:-1]
    shape = tuple(None if dim == "?" else int(dim.strip("[]")) for dim in dims)
    scalable = tuple(axis for axis, dim in enumerate(dims) if dim.startswith("["))
    element, *attributes = split(match[3])
    return IrType(text, Kind[match[1].upper()], shape, element, tuple(attributes), scalable)


def parse_signature(text: str) -> tuple[tuple[IrType, ...], tuple[IrType, ...]]:
    """The types on the two sides of `(a, b) -> c`."""
    end = closing(text, 0)
    results = text[end:].removeprefix(" -> ")
    if results.startswith("("):
        results = results[1:-1]
    return tuple(map(parse_type, split(text[1 : end - 1]))), tuple(map(parse_type, split(results)))
