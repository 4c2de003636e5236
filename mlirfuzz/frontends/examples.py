"""A tiny program for each op that a front end may have. A compiler is probed with these."""

from collections.abc import Iterator, Sequence

from mlirfuzz.frontends.dialects import Dialect
from mlirfuzz.frontends.ops import Convert, Einsum, IntegerConvolution
from mlirfuzz.frontends.terms import FrontEndBuilder, alone
from mlirfuzz.frontends.write import can_write, spelling
from mlirfuzz.program import model
from mlirfuzz.program.composite import CompositeOp
from mlirfuzz.program.composites import (
    convolution,
    elementwise,
    indexing,
    norms,
    ordering,
    reductions,
    sdpa,
    softmax,
)
from mlirfuzz.program.dtypes import DType
from mlirfuzz.program.model import Program, Type
from mlirfuzz.program.terms import term

_ROW, _MATRIX, _IMAGE = (Type((2,) * rank, DType.F32) for rank in (1, 2, 4))
_INTEGERS, _BOOLEANS = Type((2,), DType.I32), Type((2,), DType.I1)
# Strides, dilations, low and high pads, and groups.
_WINDOW = (1, 1), (1, 1), (0, 0), (0, 0), 1


def examples(dialect: Dialect) -> dict[str, Program]:
    """By the name of its spelling, a program of each op that the dialect's template has."""
    found = {}
    for program in [*_movements(dialect), *(alone(*pair) for pair in _composites())]:
        if can_write(program, dialect):
            found[spelling(program.nodes[program.results[0]], dialect)] = program
    return found


def _composites() -> Iterator[tuple[CompositeOp, Sequence[Type]]]:
    yield Convert(DType.F16), [_ROW]
    for kind in elementwise.FUNCTIONS:
        yield elementwise.Unary(kind), [_ROW]
    for kind in "add", "sub", "mul", "div", "max", "min":
        yield elementwise.Binary(kind, (0,)), [_ROW] * 2
    for kind in "and", "or", "xor":
        yield elementwise.Binary(kind, (0,)), [_INTEGERS] * 2
    for kind in "eq", "ne", "lt", "le", "gt", "ge":
        yield elementwise.Compare(kind, (0,)), [_ROW] * 2
    yield elementwise.Where((0,)), [_BOOLEANS, _ROW, _ROW]
    yield indexing.Take(0), [_MATRIX, _INTEGERS]
    for kind in "sum", "mean", "max", "min":
        yield reductions.Reduce(kind, (1,)), [_MATRIX]
    yield reductions.ArgMax(1, True, DType.I32), [_MATRIX]
    yield ordering.SortWithIndices(1, False, None), [_MATRIX]
    yield ordering.TopKOp(1, 1, True, False), [_MATRIX]
    yield ordering.ScanOp("add", 1, True), [_MATRIX]
    for kind in "set", "add", "max", "min":
        yield indexing.ScatterOp(kind, True), [_MATRIX, _INTEGERS, _MATRIX]
    yield softmax.Softmax(1), [_MATRIX]
    yield softmax.LogSoftmax(1), [_MATRIX]
    yield norms.LayerNorm(1, 1e-5), [_MATRIX, _ROW]
    yield norms.RmsNorm(1, 1e-5), [_MATRIX, _ROW]
    yield norms.GroupNorm(1, 1e-5), [_IMAGE, _ROW, _ROW]
    yield norms.BatchNorm(1e-5), [_IMAGE, *[_ROW] * 4]
    yield sdpa.ScaledDotProductAttention(2**-0.5, False, 1), [_IMAGE] * 3
    yield Einsum("mk", "kn", "mn"), [_MATRIX] * 2
    yield convolution.Linear(), [_MATRIX, _MATRIX, _ROW]
    yield convolution.Convolution(*_WINDOW), [_IMAGE] * 2
    yield convolution.TransposedConvolution(*_WINDOW, (0, 0)), [_IMAGE] * 2
    yield IntegerConvolution(*_WINDOW), [Type(_IMAGE.shape, DType.I8)] * 2
    for kind in "max", "average":
        yield convolution.Pool(kind, (2, 2), (1, 1), (1, 1), (0, 0), False, False), [_IMAGE]


def _movements(dialect: Dialect) -> Iterator[Program]:
    for add in _constant, _transpose, _broadcast, _reshape, _pad, _slice, _insert, _concat:
        build = FrontEndBuilder(dialect)
        yield build.finish(add(build, build.input(_MATRIX.shape, DType.F32)))


def _constant(build: FrontEndBuilder, _: int) -> int:
    return build.constant([1, 2], DType.F32)


def _transpose(build: FrontEndBuilder, matrix: int) -> int:
    return build.ordered(term(build, matrix), [1, 0]).node


def _broadcast(build: FrontEndBuilder, matrix: int) -> int:
    return build.expanded(term(build, matrix), [0, 1, 2], {2: 2}).node


def _reshape(build: FrontEndBuilder, matrix: int) -> int:
    return build.merge(matrix, 0)


def _pad(build: FrontEndBuilder, matrix: int) -> int:
    return build.pad(matrix, [0, 1], [0, 1], build.scalar(0, DType.F32))


def _slice(build: FrontEndBuilder, matrix: int) -> int:
    return build.add(model.Slice(Type((1, 2), DType.F32), (matrix,), (1, 0), (1, 1)))


def _insert(build: FrontEndBuilder, matrix: int) -> int:
    row = build.input([1, 2], DType.F32)
    return build.add(model.Insert(_MATRIX, (row, matrix), (1, 0), (1, 1)))


def _concat(build: FrontEndBuilder, matrix: int) -> int:
    return build.add(model.Concat(Type((4, 2), DType.F32), (matrix, matrix), 0))
