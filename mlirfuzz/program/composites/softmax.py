"""Softmax along one axis, and its logarithm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import FLOATS, CompositeOp, Drawing, NativeOp, ParsedOp
from mlirfuzz.program.scalar import (
    Scalar,
    arith,
    cast,
    function,
)
from mlirfuzz.program.terms import (
    Term,
    accumulator_of,
    converted,
    other_loops,
    pointwise,
    reduction,
    term,
)


@dataclass(frozen=True)
class Softmax(NativeOp):
    """`linalg.softmax` along any axis."""

    name = "softmax"
    source_types = FLOATS
    mlir_name = "linalg.softmax"
    weight = 3

    axis: int

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        _, powers, total = _powers(build, term(build, operands[0]), self.axis)
        return [pointwise(build, [powers, total], lambda x, y: function("arith.divf", x, y)).node]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not sketch.shape(source):
            return ()
        op, dtype = cls(sketch.axis(source)), sketch.dtype(source)
        # A long sum in a narrow type is too inexact to judge, and models avoid it too.
        if sketch.elements([sketch.shape(source)[op.axis]]) > 2**dtype.precision // 32:
            [wide] = sketch.composite(op, converted(sketch, source, accumulator_of(dtype)))
            return [converted(sketch, wide, dtype)]
        return sketch.composite(op, source)

    @classmethod
    def read(cls, op: ParsedOp) -> tuple[Self, Sequence[int]]:
        return cls(op.integer("dimension")), [op.operand(0)]


@dataclass(frozen=True)
class LogSoftmax(CompositeOp):
    """The logarithm of softmax, computed in at least f32."""

    name = "log_softmax"
    source_types = FLOATS

    axis: int

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        dtype = build.dtype(operands[0])
        scores = term(build, converted(build, operands[0], accumulator_of(dtype)))
        peak, _, total = _powers(build, scores, self.axis)

        def body(x: Scalar, top: Scalar, whole: Scalar) -> Scalar:
            return cast(arith("sub", arith("sub", x, top), function("math.log", whole)), dtype)

        return [pointwise(build, [scores, peak, total], body).node]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not sketch.shape(source):
            return ()
        return sketch.composite(cls(sketch.axis(source)), source)


def _powers(build: Builder, scores: Term, axis: int) -> tuple[Term, Term, Term]:
    """The peak of each row, the exponentials of the scores less that peak, and their sums."""
    rows = other_loops(scores, axis)
    peak = reduction(build, [scores], rows, "max")
    powers = pointwise(
        build, [scores, peak], lambda x, top: function("math.exp", arith("sub", x, top))
    )
    return peak, powers, reduction(build, [powers], rows, "add")
