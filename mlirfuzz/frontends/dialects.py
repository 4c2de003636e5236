"""The dialects in which a program can be written."""

from collections.abc import Sequence
from enum import StrEnum

from mlirfuzz.errors import UserError


class Dialect(StrEnum):
    """Each front end has its spellings in the template of its name."""

    LINALG = "linalg"
    TORCH = "torch"
    ONNX = "onnx"
    STABLEHLO = "stablehlo"
    TOSA = "tosa"


FRONT_ENDS = tuple(dialect for dialect in Dialect if dialect is not Dialect.LINALG)


class Unspellable(Exception):
    """The dialect has no way to write some part of the program. The message names that part."""


def parse_dialects(names: Sequence[str]) -> tuple[Dialect, ...]:
    """The dialects of these names, in a fixed order."""
    lowered = [name.lower() for name in names]
    for name in lowered:
        if name not in list(Dialect):
            raise UserError(f"unknown dialect '{name}'; choose from {', '.join(Dialect)}")
    return tuple(dialect for dialect in Dialect if dialect in lowered)
