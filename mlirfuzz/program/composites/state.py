"""Tensors that live in globals, from one call to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from mlirfuzz.program.build import Builder, constant
from mlirfuzz.program.composite import Drawing, SpelledOp
from mlirfuzz.program.composites.elementwise import Binary
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Program, Shape, Type
from mlirfuzz.program.scalar import (
    Literal,
    arith,
)
from mlirfuzz.program.terms import (
    Term,
    pointwise,
)

# Larger constants make a finding's IR unreadable.
_MOST_CONSTANT_ELEMENTS = 2048


@dataclass(frozen=True)
class GlobalWeights(SpelledOp):
    """Weights that an initializer computes once, into a global."""

    name = "global_weights"
    weight = 0.5

    body: Program

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        return build.include(self.body, [])

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape = sketch.shape(source)
        if (weights := cls.draw_tensor(sketch, shape[-1:], sketch.dtype(source))) is None:
            return ()
        along = tuple(range(len(shape)))[-1:]
        return sketch.composite(Binary(sketch.rng.choice(["add", "mul"]), along), source, weights)

    @classmethod
    def draw_tensor(cls, sketch: Drawing, shape: Shape, dtype: DType) -> int | None:
        """A constant, or a transposed and shifted constant, if the shape is static and small."""
        if not _is_static(shape) or sketch.elements(shape) > _MOST_CONSTANT_ELEMENTS:
            return None
        build, loops = Builder(), tuple(range(len(shape)))
        values = [sketch.rng.choice([-2, -1, 1, 2, 3]) for _ in range(sketch.elements(shape))]
        if sketch.chance(0.3):
            value = build.add(constant(values, Type(shape, dtype)))
        else:
            stored = Term(build.add(constant(values, Type(shape[::-1], dtype))), loops[::-1])
            value = pointwise(
                build, [stored], lambda x: arith("sub", Literal(1, dtype), x), loops
            ).node
        return sketch.composite(cls(build.finish(value)))[0]


@dataclass(frozen=True)
class Cache(SpelledOp):
    """Writes a tensor into part of a mutable global, and returns the whole global.

    Every call writes the same part, so the rest must hold `initial` after any number of calls.
    """

    name = "cache"
    weight = 0.7
    least: ClassVar = {"before": 0, "after": 0}

    before: tuple[int, ...]
    after: tuple[int, ...]
    initial: int

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        value = build.scalar(self.initial, build.dtype(operands[0]))
        return [build.pad(operands[0], self.before, self.after, value)]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, rng = sketch.shape(source), sketch.rng
        if not shape or not _is_static(shape):
            return ()
        axis = 0 if sketch.chance(0.5) else sketch.axis(source)
        before, after = (
            tuple(size * (x == axis) for x in range(len(shape)))
            for size in (rng.randint(0, 3), rng.randint(1, 3))
        )
        return sketch.composite(cls(before, after, rng.choice([0, 0, 5])), source)


def _is_static(shape: Shape) -> bool:
    return all(isinstance(dim, int) for dim in shape)
