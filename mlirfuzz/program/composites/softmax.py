"""Softmax along one axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import Drawing, NativeOp, ParsedOp
from mlirfuzz.program.scalar import arith, function
from mlirfuzz.program.terms import pointwise, reduction, term


@dataclass(frozen=True)
class Softmax(NativeOp):
    """`linalg.softmax` along any axis."""

    name = "softmax"
    mlir_name = "linalg.softmax"

    axis: int

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        scores = term(build, operands[0])
        rows = [axis for axis in scores.loops if axis != self.axis]
        peak = reduction(build, [scores], rows, "max")
        powers = pointwise(
            build, [scores, peak], lambda x, top: function("math.exp", arith("sub", x, top))
        )
        total = reduction(build, [powers], rows, "add")
        return [pointwise(build, [powers, total], lambda x, y: function("arith.divf", x, y)).node]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        rank = len(sketch.shape(source))
        if not rank or not sketch.dtype(source).is_float:
            return ()
        axis = rank - 1 if sketch.chance(0.7) else sketch.rng.randrange(rank)
        return sketch.composite(cls(axis), source)

    @classmethod
    def read(cls, op: ParsedOp) -> tuple[Self, Sequence[int]]:
        return cls(op.integer("dimension")), [op.operand(0)]
