"""Convolutions and matmuls of given sizes, as users list them for `--shapes`."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from math import prod

from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.named import WINDOWS

# What the oracle and one worker can check within 4 GB, and in minutes.
MOST_ELEMENTS = 1 << 26
MOST_ITERATIONS = 1 << 36


@dataclass(frozen=True)
class Window:
    stride: int = 1
    dilation: int = 1
    low: int = 0
    high: int = 0


class Direction(Enum):
    FORWARD = auto()
    BACKWARD_DATA = auto()
    BACKWARD_WEIGHTS = auto()


@dataclass(frozen=True)
class Problem:
    """Sizes by the letters of `NAMED_OPS`, for the operands in einsum's notation.

    A convolution has windows, and its `c` and `f` count the channels of one group. `dtypes` are
    those of the two operands. What the user left open is drawn.
    """

    operands: str
    dims: Mapping[str, int]
    windows: Mapping[str, Window]
    directions: tuple[Direction, ...] = tuple(Direction)
    dtypes: tuple[DType, DType] | None = None
    channels_last: bool | None = None

    @property
    def elements(self) -> int:
        """Of its largest tensor."""
        padded = {x: self.dims[x] + window.low + window.high for x, window in self.windows.items()}
        terms = self.operands.replace("->", ",").split(",")
        return max(prod(padded.get(letter, self.dims[letter]) for letter in term) for term in terms)

    @property
    def iterations(self) -> int:
        return prod(size for letter, size in self.dims.items() if letter not in WINDOWS)

    @property
    def within_limits(self) -> bool:
        return self.elements <= MOST_ELEMENTS and self.iterations <= MOST_ITERATIONS
