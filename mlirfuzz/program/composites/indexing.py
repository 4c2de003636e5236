"""Gathers and scatters, by indices that are passed in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mlirfuzz.program import model
from mlirfuzz.program.build import Builder, identity_map
from mlirfuzz.program.composite import CompositeOp, Drawing, NativeOp, ParsedOp
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Shape
from mlirfuzz.program.read.errors import Unreadable
from mlirfuzz.program.scalar import (
    Element,
    Gather,
    LoopIndex,
    arith,
    cast,
)


@dataclass(frozen=True)
class Take(CompositeOp):
    """Slices of a table along an axis, as an embedding looks them up.

    The axes of the indices take the place of that axis.
    """

    name = "take"

    axis: int

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        table, indices = operands
        rows, picks = build.shape(table), build.shape(indices)
        shape = (*rows[: self.axis], *picks, *rows[self.axis + 1 :])
        every, after = identity_map(len(shape)), self.axis + len(picks)
        position = (
            *map(LoopIndex, range(self.axis)),
            cast(Element(0, build.dtype(indices)), DType.INDEX),
            *map(LoopIndex, range(after, len(shape))),
        )
        nodes = indices, build.empty(shape, build.dtype(table)), table
        body = Gather(2, position, build.dtype(table))
        maps = every[self.axis : after], every
        return [build.structured("generic", nodes, maps, [False] * len(shape), body)]

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        return sketch.operand(sketch.rows()[::-1], dtype)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not (shape := sketch.shape(source)):
            return ()
        axis = 0 if sketch.chance(0.5) else sketch.axis(source)
        return sketch.composite(cls(axis), source, _draw_indices(sketch, shape, axis))


@dataclass(frozen=True)
class GatherRows(Take, NativeOp):
    """Slices along the first axis, as `iree_linalg_ext.gather`."""

    name = "gather"
    mlir_name = "iree_linalg_ext.gather"

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not (shape := sketch.shape(source)):
            return ()
        return sketch.composite(cls(0), source, _draw_indices(sketch, shape, 0))

    @classmethod
    def read(cls, op: ParsedOp) -> tuple[Self, Sequence[int]]:
        if op.operand_count != 3 or op.integers("dimension_map") != (0,):
            raise Unreadable("a mask, or indices into several axes")
        table, indices, init = (op.operand(number) for number in range(3))
        rank = batch_rank(op.build.shape(table), op.build.shape(init))
        if len(op.build.shape(indices)) > rank:  # The indices end in an axis of size 1.
            indices = op.build.merge(indices, rank - 1)
        return cls(0), [table, indices]


@dataclass(frozen=True)
class ScatterOp(CompositeOp):
    """Writes rows into a tensor. The operands are that tensor, the indices and the updates.

    `kind` is `set`, or `add`, `max` or `min` to combine with the old row. Indices may repeat unless
    they are `unique`, as those of `set` always are.
    """

    name = "scatter"
    weight = 2

    kind: str
    unique: bool

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        original, indices, updates = operands
        picks, dtype = build.shape(indices), build.dtype(original)
        indices = build.split(indices, len(picks) - 1, picks[-1], 1)
        new, old = Element(0, dtype), Element(1, dtype)
        region = new if self.kind == "set" else arith(self.kind, new, old)
        op = model.Scatter(build.type(original), (updates, indices, original), region, self.unique)
        return [build.add(op)]

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        return Take.draw_source(sketch, dtype)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        if not (shape := sketch.shape(source)):
            return ()
        kind = sketch.rng.choice(["set", "set", "add", "add", "max", "min"])
        op = cls(kind, kind == "set" or sketch.chance(0.3))
        if op.unique:
            count = sketch.size("wide", min(sketch.sizes(shape[0])))
            indices = sketch.input([count], sketch.rng.choice([DType.I32, DType.I64]))
        else:
            indices = _draw_indices(sketch, shape, 0)
        updates = sketch.operand([*sketch.shape(indices), *shape[1:]], sketch.dtype(source))
        return sketch.composite(op, source, indices, updates)


def batch_rank(table: Shape, rows: Shape) -> int:
    """How many of the first axes of gathered or scattered `rows` run along the indices."""
    rank = len(rows) - len(table) + 1
    if rank < 1 or any(
        a != b
        for a, b in zip(rows[rank:], table[1:], strict=True)
        if isinstance(a, int) or isinstance(b, int)
    ):
        raise Unreadable("it moves only a part of each row")
    return rank


def _draw_indices(sketch: Drawing, shape: Shape, axis: int) -> int:
    most = (1 << 15) // sketch.elements([*shape[:axis], *shape[axis + 1 :]])
    picks = [sketch.dim("wide", most)]
    if len(shape) < 4 and sketch.chance(0.3):
        picks.insert(0, sketch.dim("batch", most // sketch.elements(picks)))
    return sketch.input(picks, sketch.rng.choice([DType.I32, DType.I64]))
