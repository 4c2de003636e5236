"""Sort, top-k and scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from mlirfuzz.program import model
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.composite import CompositeOp, Drawing
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import (
    Element,
    LoopIndex,
    arith,
    cast,
    ordering,
)
from mlirfuzz.program.terms import (
    neutral,
)

# One GPU thread may take a whole row, sorting it in quadratic time, and each step of a thread is
# slow under emulation.
_MOST_SERIAL_STEPS = 600


@dataclass(frozen=True)
class SortWithIndices(CompositeOp):
    """A stable sort along an axis. Its results are the values and, if asked for, their indices."""

    name = "sort"
    weight = 1.5
    needs_exact_source = True

    axis: int
    descending: bool
    index_type: DType | None

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        [source], index_type = operands, self.index_type
        payloads = []
        if index_type is not None:
            shape = build.shape(source)
            body, maps = cast(LoopIndex(self.axis), index_type), [identity_map(len(shape))]
            init = build.empty(shape, index_type)
            payloads.append(build.structured("generic", [init], maps, [False] * len(shape), body))
        region = ordering(build.dtype(source), descending=self.descending)
        op = model.Sort(build.type(source), (source, *payloads), self.axis, region, bool(payloads))
        return build.results(build.add(op), [build.type(x) for x in payloads])

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not (shape := sketch.shape(source)):
            return ()
        axis = sketch.axis(source)
        if sketch.elements([shape[axis]]) ** 2 > _MOST_SERIAL_STEPS:
            return ()
        index_type = sketch.rng.choice([None, DType.I32, DType.I64])
        return sketch.composite(cls(axis, sketch.chance(0.5), index_type), source)


@dataclass(frozen=True)
class TopKOp(CompositeOp):
    """The `count` greatest or least elements along an axis, in order, and their indices.

    With `first_wins`, the lower index wins a tie. Otherwise any may.
    """

    name = "top_k"
    weight = 1.5
    needs_exact_source = True
    least: ClassVar = {"count": 1}

    axis: int
    count: int
    greatest: bool
    first_wins: bool

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        shape, dtype = list(build.shape(operands[0])), build.dtype(operands[0])
        shape[self.axis] = self.count
        worst = neutral("max" if self.greatest else "min", dtype)
        values, indices = build.fill(shape, worst, dtype), build.fill(shape, 0, DType.I32)
        region = ordering(dtype, descending=self.greatest)
        op = model.TopK(
            build.type(values), (operands[0], values, indices), self.axis, region, self.first_wins
        )
        return build.results(build.add(op), [build.type(indices)])

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not (shape := sketch.shape(source)):
            return ()
        axis = sketch.axis(source)
        length = min(sketch.sizes(shape[axis]))
        if not (most := _MOST_SERIAL_STEPS // sketch.elements([shape[axis]])):
            return ()
        count = sketch.size("spatial", min(length, most))
        op = cls(axis, count, sketch.chance(0.7), sketch.chance(0.6))
        values, indices = sketch.composite(op, source)
        return [values, indices] if op.first_wins else [values]


@dataclass(frozen=True)
class ScanOp(CompositeOp):
    """The running sum (`add`), `max` or `min` along an axis. An exclusive scan lags by one."""

    name = "scan"
    weight = 1.5

    kind: str
    axis: int
    inclusive: bool

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        [source], dtype = operands, build.dtype(operands[0])
        rows = [dim for axis, dim in enumerate(build.shape(source)) if axis != self.axis]
        start = build.fill(rows, neutral(self.kind, dtype), dtype)
        region = arith(self.kind, Element(0, dtype), Element(1, dtype))
        op = model.Scan(build.type(source), (source, start), self.axis, region, self.inclusive)
        return [build.add(op)]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not sketch.shape(source):
            return ()
        kind, axis = sketch.rng.choice(["add", "add", "add", "max", "min"]), sketch.axis(source)
        length, dtype = sketch.elements([sketch.shape(source)[axis]]), sketch.dtype(source)
        is_inexact = kind == "add" and dtype.is_float and length > 2**dtype.precision // 8
        if is_inexact or length > _MOST_SERIAL_STEPS:
            return ()
        return sketch.composite(cls(kind, axis, kind != "add" or sketch.chance(0.7)), source)
