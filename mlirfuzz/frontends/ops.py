"""The ops that front ends have for what linalg writes as a structured op.

The generator never draws these. They come from restating its programs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mlirfuzz.program.build import Builder
from mlirfuzz.program.composite import CompositeOp, Drawing, Variant
from mlirfuzz.program.composites.convolution import Convolution
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.scalar import Literal, Scalar, arith, cast
from mlirfuzz.program.terms import Term, accumulator_of, converted, pointwise, reduction, term


@dataclass(frozen=True)
class RestatedOp(CompositeOp):
    @classmethod
    def draw(cls, sketch: Drawing, source: int) -> Sequence[int]:
        return ()


@dataclass(frozen=True)
class Convert(RestatedOp):
    """A change of element type. Integers are signed, and a boolean counts as 0 or 1."""

    name = "convert"

    dtype: DType

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        def body(x: Scalar) -> Scalar:
            return cast(x, self.dtype, unsigned=x.dtype is DType.I1)

        return [pointwise(build, [term(build, operands[0])], body).node]


@dataclass(frozen=True)
class Einsum(RestatedOp):
    """A contraction of two tensors. Each string has a letter for each axis of a tensor.

    The result has the batch axes, the other axes of `left` and then those of `right`. Narrow floats
    are summed in f32 and rounded back. i8 operands, less their `zero_points`, give i32.
    """

    name = "einsum"

    left: str
    right: str
    result: str
    zero_points: tuple[int, ...] = (0, 0)

    @property
    def batch(self) -> str:
        return "".join(x for x in self.result if x in self.left and x in self.right)

    @property
    def summed(self) -> str:
        return "".join(x for x in self.left if x not in self.result)

    @property
    def is_matmul(self) -> bool:
        """Whether NumPy's `matmul` computes it."""
        if len(self.summed) != 1 or not self.left.endswith(self.summed):
            return False
        if not self.batch:
            return self.right.startswith(self.summed) and len(self.right) <= 2
        ranks = {len(self.left), len(self.right), len(self.batch) + 2}
        return len(ranks) == 1 and self.left[:-2] + self.summed == self.right[:-1]

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        dtype = build.dtype(operands[0])
        wide = accumulator_of(dtype)

        def product(*factors: Scalar) -> Scalar:
            pairs = zip(factors, self.zero_points, strict=True)
            return arith("mul", *(_centred(x, zero, wide) for x, zero in pairs))

        terms = Term(operands[0], tuple(self.left)), Term(operands[1], tuple(self.right))
        sums = reduction(build, terms, self.result, "add", product).node
        return [sums if dtype is DType.I8 else converted(build, sums, dtype)]

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        yield from _without_zero_points(self, operands)


@dataclass(frozen=True)
class IntegerConvolution(RestatedOp, Convolution):
    """A convolution of i8 operands, less their `zero_points`, into i32. Padding adds nothing."""

    name = "integer_convolution"

    zero_points: tuple[int, ...] = (0, 0)

    def decompose(self, build: Builder, operands: Sequence[int]) -> Sequence[int]:
        def centred(operand: int, zero: int) -> int:
            return pointwise(
                build, [term(build, operand)], lambda x: _centred(x, zero, DType.I32)
            ).node

        return super().decompose(build, list(map(centred, operands, self.zero_points)))

    def simpler(self, operands: Sequence[int]) -> Iterator[Variant]:
        yield from _without_zero_points(self, operands)


_KINDS: list[type[RestatedOp]] = [Convert, Einsum, IntegerConvolution]
RESTATED_OPS = {kind.name: kind for kind in _KINDS}


def _centred(x: Scalar, zero_point: int, wide: DType) -> Scalar:
    return arith("sub", cast(x, wide), Literal(zero_point, wide)) if zero_point else cast(x, wide)


def _without_zero_points(
    op: Einsum | IntegerConvolution, operands: Sequence[int]
) -> Iterator[Variant]:
    left, right = op.zero_points
    for zero_points in (0, 0), (left, 0), (0, right):
        yield replace(op, zero_points=zero_points), operands
