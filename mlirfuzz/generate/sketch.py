"""A program being drawn, with the sizes at which its dynamic extents will run."""

from collections.abc import Sequence
from random import Random

from mlirfuzz.program.affine import Expr, name_of, substitute, variable
from mlirfuzz.program.build import Builder
from mlirfuzz.program.dtypes import DType

RUNS = 3
"""The input sets of a case. Each has its own sizes for the dynamic extents."""


class Sketch(Builder):
    def __init__(self, rng: Random) -> None:
        super().__init__()
        self.rng = rng
        self.extents: list[dict[str, int]] = [{} for _ in range(RUNS)]

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def extent(self, sizes: Sequence[int]) -> Expr:
        """A new dynamic extent, given its size in each run."""
        name = f"s{len(self.extents[0])}"
        for extents, size in zip(self.extents, sizes, strict=True):
            extents[name] = size
        return variable(name)

    def sizes(self, dim: Expr) -> list[int]:
        return [substitute(dim, extents) for extents in self.extents]

    def input(self, shape: Sequence[Expr], dtype: DType) -> int:
        """An argument. A dim that is worked out from extents becomes an extent of its own."""
        dims = [
            x if isinstance(x, int) or name_of(x) else self.extent(self.sizes(x)) for x in shape
        ]
        return super().input(dims, dtype)
