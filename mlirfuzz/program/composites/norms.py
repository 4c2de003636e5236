"""Normalization layers. They compute in at least f32, and take a scale and a bias if given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod
from typing import ClassVar

from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import FLOATS, CompositeOp, Drawing, Variant
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import (
    Literal,
    Scalar,
    arith,
    cast,
    function,
)
from mlirfuzz.program.terms import (
    Term,
    accumulator_of,
    converted,
    mean,
    pointwise,
    term,
)

_EPSILONS = (1e-5, 1e-5, 1e-6, 1e-3)


@dataclass(frozen=True)
class LayerNorm(CompositeOp):
    """Layer norm over the last `axes` axes. The operands are the source, a scale and a bias."""

    name = "layer_norm"
    source_types = FLOATS
    weight = 2
    centres: ClassVar[bool] = True

    axes: int
    epsilon: float

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        source, *parameters = operands
        x = _widened(build, source)
        rows, row = x.loops[: -self.axes], x.loops[-self.axes :]
        normal = _normalized(build, x, rows, self.epsilon, centred=self.centres)
        return [_scaled(build, normal, [Term(p, row) for p in parameters], build.dtype(source))]

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        if len(operands) > 1:
            yield self, operands[:-1]

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype = sketch.shape(source), sketch.dtype(source)
        axes = 2 if len(shape) > 2 and sketch.chance(0.2) else 1
        if not shape or min(sketch.sizes(prod(shape[-axes:]))) < 3:
            return ()
        count = sketch.rng.choice([0, 1, 2, 2] if cls.centres else [0, 1, 1])
        parameters = [sketch.operand(shape[-axes:], dtype) for _ in range(count)]
        return sketch.composite(cls(axes, sketch.rng.choice(_EPSILONS)), source, *parameters)


@dataclass(frozen=True)
class RmsNorm(LayerNorm):
    """RMS norm: a layer norm that subtracts no mean and adds no bias."""

    name = "rms_norm"
    centres = False


@dataclass(frozen=True)
class GroupNorm(CompositeOp):
    """Group norm of a channels-first tensor. The operands are the source, a scale and a bias."""

    name = "group_norm"
    source_types = FLOATS
    least: ClassVar = {"groups": 1}

    groups: int
    epsilon: float

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        source, *parameters = operands
        grouped = build.split(source, 1, self.groups, build.shape(source)[1] // self.groups)
        normal = _normalized(build, _widened(build, grouped), (0, 1), self.epsilon, centred=True)
        merged = term(build, build.merge(normal.node, 1))
        return [_scaled(build, merged, [Term(p, (1,)) for p in parameters], build.dtype(source))]

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        yield self, operands[:1]

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        return sketch.image(dtype)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype = sketch.shape(source), sketch.dtype(source)
        if len(shape) < 3 or not isinstance(channels := shape[1], int):
            return ()
        groups = sketch.divisor(channels)
        if min(sketch.sizes(prod(shape[1:]))) < 3 * groups:
            return ()
        parameters = [
            sketch.operand([channels], dtype) for _ in range(sketch.rng.choice([0, 2, 2]))
        ]
        return sketch.composite(cls(groups, sketch.rng.choice(_EPSILONS)), source, *parameters)


@dataclass(frozen=True)
class BatchNorm(CompositeOp):
    """Batch norm for inference, on channels-first tensors.

    The operands are the source, the mean, the variance, a scale and a bias.
    """

    name = "batch_norm"
    source_types = FLOATS
    weight = 0.7

    epsilon: float

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        dtype = build.dtype(operands[0])

        def body(*elements: Scalar) -> Scalar:
            x, centre, variance, scale, bias = (cast(e, accumulator_of(dtype)) for e in elements)
            normal = _divided(arith("sub", x, centre), variance, self.epsilon)
            return cast(arith("add", arith("mul", normal, scale), bias), dtype)

        terms = [term(build, operands[0]), *(Term(p, (1,)) for p in operands[1:])]
        return [pointwise(build, terms, body).node]

    @classmethod
    def draw_source(cls, sketch: Drawing, dtype: DType) -> int:
        return sketch.image(dtype)

    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        shape, dtype = sketch.shape(source), sketch.dtype(source)
        if len(shape) < 2 or not isinstance(channels := shape[1], int):
            return ()
        centre, scale, bias = (sketch.operand([channels], dtype) for _ in range(3))
        variance = sketch.constant([sketch.rng.randint(2, 24) / 8 for _ in range(channels)], dtype)
        op = cls(sketch.rng.choice(_EPSILONS))
        return sketch.composite(op, source, centre, variance, scale, bias)


def _widened(build: Builder, source: int) -> Term:
    return term(build, converted(build, source, accumulator_of(build.dtype(source))))


def _normalized(
    build: Builder, x: Term, rows: Sequence[object], epsilon: float, *, centred: bool
) -> Term:
    if centred:
        x = pointwise(build, [x, mean(build, [x], rows)], lambda a, b: arith("sub", a, b))
    variance = mean(build, [x], rows, lambda a: arith("mul", a, a))
    return pointwise(build, [x, variance], lambda a, b: _divided(a, b, epsilon))


def _divided(x: Scalar, variance: Scalar, epsilon: float) -> Scalar:
    inverse = function("math.rsqrt", arith("add", variance, Literal(epsilon, x.dtype)))
    return arith("mul", x, inverse)


def _scaled(build: Builder, normal: Term, parameters: Sequence[Term], dtype: DType) -> int:
    if not parameters:
        return converted(build, normal.node, dtype)

    def body(x: Scalar, *scale_and_bias: Scalar) -> Scalar:
        for stem, parameter in zip(["mul", "add"], scale_and_bias, strict=False):
            x = arith(stem, x, cast(parameter, x.dtype))
        return cast(x, dtype)

    return pointwise(build, [normal, *parameters], body).node
