"""Reductions as frameworks state them, and arg-max."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.composite import CompositeOp, Drawing, NativeOp, ParsedOp
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.scalar import (
    Element,
    LoopIndex,
    Scalar,
    arith,
    cast,
    ordering,
    select,
)
from mlirfuzz.program.terms import (
    accumulator_of,
    converted,
    mean,
    neutral,
    reduction,
    term,
)


@dataclass(frozen=True)
class Reduce(CompositeOp):
    """The sum, mean, max or min along some axes, which the result lacks.

    Narrow floats are summed in f32.
    """

    name = "reduce"
    weight = 4

    kind: str
    axes: tuple[int, ...]

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        source, dtype = term(build, operands[0]), build.dtype(operands[0])
        kept = [axis for axis in source.loops if axis not in self.axes]
        if self.kind in ("max", "min"):
            return [reduction(build, [source], kept, self.kind).node]

        def widen(x: Scalar) -> Scalar:
            return cast(x, accumulator_of(dtype)) if dtype.is_float else x

        if self.kind == "mean":
            return [converted(build, mean(build, [source], kept, widen).node, dtype)]
        return [converted(build, reduction(build, [source], kept, "add", widen).node, dtype)]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not sketch.shape(source):
            return ()
        axes = {sketch.axis(source) for _ in range(sketch.rng.choice([1, 1, 2, 4]))}
        kind = sketch.rng.choice(["sum", "sum", "max", "min", "mean"])
        kind = "sum" if kind == "mean" and not sketch.dtype(source).is_float else kind
        return sketch.composite(cls(kind, tuple(sorted(axes))), source)


@dataclass(frozen=True)
class Moments(CompositeOp):
    """The sum, the sum of squares and perhaps the maximum along an axis, in one generic op."""

    name = "moments"

    axis: int
    with_peak: bool

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        shape, dtype = build.shape(operands[0]), accumulator_of(build.dtype(operands[0]))
        x = cast(Element(0, build.dtype(operands[0])), dtype)
        parts = [("add", x), ("add", arith("mul", x, x)), ("max", x)][: 3 if self.with_peak else 2]
        rows = [dim for axis, dim in enumerate(shape) if axis != self.axis]
        inits = [build.fill(rows, neutral(stem, dtype), dtype) for stem, _ in parts]
        yields = (arith(stem, y, Element(n, dtype)) for n, (stem, y) in enumerate(parts, 1))
        return _along(build, self.axis, operands[0], inits, *yields)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not sketch.shape(source):
            return ()
        return sketch.composite(cls(sketch.axis(source), sketch.chance(0.3)), source)


@dataclass(frozen=True)
class ArgMax(CompositeOp):
    """The greatest or least element along an axis, and the first index at which it occurs."""

    name = "arg_max"
    weight = 2
    needs_exact_source = True

    axis: int
    greatest: bool
    index_type: DType

    def start(self, dtype: DType) -> float:
        return neutral("max" if self.greatest else "min", dtype)

    def wins(self, dtype: DType) -> Scalar:
        """Whether the first of two elements is strictly better."""
        return ordering(dtype, descending=self.greatest)

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        shape, dtype = build.shape(operands[0]), build.dtype(operands[0])
        rows = (*shape[: self.axis], *shape[self.axis + 1 :])
        inits = build.fill(rows, self.start(dtype), dtype), build.fill(rows, 0, self.index_type)
        best = arith("max" if self.greatest else "min", Element(0, dtype), Element(1, dtype))
        here = cast(LoopIndex(self.axis), self.index_type)
        index = select(self.wins(dtype), here, Element(2, self.index_type))
        return _along(build, self.axis, operands[0], inits, best, index)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not sketch.shape(source):
            return ()
        op = cls(
            sketch.axis(source), sketch.chance(0.75), sketch.rng.choice([DType.I32, DType.I64])
        )
        values, indices = sketch.composite(op, source)
        return [indices] if sketch.chance(0.5) else [values, indices]


@dataclass(frozen=True)
class ArgCompare(ArgMax, NativeOp):
    """Arg-max or arg-min as `iree_linalg_ext.arg_compare`."""

    name = "arg_compare"
    mlir_name = "iree_linalg_ext.arg_compare"
    weight = 1

    @classmethod
    def read(cls, op: ParsedOp) -> tuple[Self, Sequence[int]]:
        if op.operand_count == 3:
            source, values, indices = map(op.operand, range(3))
            dtype = op.build.dtype(source)
            region = op.body(Element(0, dtype), Element(1, dtype))
            for greatest in True, False:
                found = cls(op.integer("dimension"), greatest, op.build.dtype(indices))
                starts = op.build.filled_with(values), op.build.filled_with(indices)
                if region == [found.wins(dtype)] and starts == (found.start(dtype), 0):
                    return found, [source]
        raise Unreadable("it is no plain arg-max or arg-min")


def _along(
    build: Builder, axis: int, source: int, inits: Sequence[int], *yields: Scalar
) -> list[int]:
    """The results of a generic op that reduces one axis of the source into several inits."""
    every = identity_map(len(build.shape(source)))
    maps = every, *[(*every[:axis], *every[axis + 1 :])] * len(inits)
    reductions = [number == axis for number in range(len(every))]
    first = build.structured("generic", [source, *inits], maps, reductions, *yields)
    return build.results(first, [build.type(init) for init in inits[1:]])
